"""The classes and functions that the package exports, with their members and parameters."""

import dis
import enum
import importlib
import inspect
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from zae_driver.surface.entry import Entry, annotated_classes, spell, type_of

_Parameter = inspect.Parameter
_POSITIONAL = (_Parameter.POSITIONAL_ONLY, _Parameter.POSITIONAL_OR_KEYWORD)
_VARIADIC = (_Parameter.VAR_POSITIONAL, _Parameter.VAR_KEYWORD)


def entries() -> Iterator[Entry]:
    """Yield an entry for each name of `__all__`, each class that those use, and all inside them."""
    package = importlib.import_module("zae_limiter")
    exports = {name: getattr(package, name) for name in package.__all__ if hasattr(package, name)}
    plumbing = _plumbing(package)
    for name, export in exports.items():
        if inspect.isclass(export):
            yield from _class(name, export, plumbing if name.endswith("Repository") else {})
        elif inspect.isroutine(export):
            yield from _callable(Entry(name, _kind(export), name), export)
        else:
            yield Entry(name, "attribute", name)
    for name, kind in list(annotated_classes.items()):
        if name not in exports and not kind.__name__.startswith("_"):
            yield from _class(name, kind, {})


def _class(name: str, kind: type, plumbing: dict[str, str]) -> Iterator[Entry]:
    entry = Entry(name, "class", name, holds={"class": name})
    yield from [entry] if issubclass(kind, enum.Enum) else _callable(entry, kind)
    for base in kind.__mro__[1:]:
        if issubclass(base, BaseException) and not base.__name__.startswith("_"):
            yield Entry(f"{name} as a {base.__name__}", "base", base.__name__, name)
    own = [base for base in kind.__mro__ if base.__module__.startswith("zae_limiter")]
    members = {word for base in own for word in _members(base)}
    for word in sorted(word for word in members if not word.startswith("_")):
        member = getattr(kind, word, None)
        entry = Entry(
            f"{name}.{word}", "attribute", word, name, callers=plumbing.get(word, "users")
        )
        if inspect.isfunction(member) or inspect.ismethod(member):
            entry.kind = _kind(member)
            is_plain = inspect.isfunction(inspect.getattr_static(kind, word))
            yield from _callable(entry, member, has_self=is_plain)
        else:
            yield entry


def _members(kind: type) -> list[str]:
    constructor = getattr(vars(kind).get("__init__"), "__code__", None)
    instructions = dis.get_instructions(constructor) if constructor else ()
    assigned = [one.argval for one in instructions if one.opname == "STORE_ATTR"]
    return [*vars(kind), *inspect.get_annotations(kind), *assigned]


def _kind(function: Any) -> str:
    tests = (inspect.iscoroutinefunction, inspect.isasyncgenfunction)
    return "coroutine" if any(test(inspect.unwrap(function)) for test in tests) else "function"


def _callable(entry: Entry, function: Any, has_self: bool = False) -> Iterator[Entry]:
    yield entry
    try:
        signature = inspect.signature(function)
    except ValueError:
        # An exception without an `__init__` of its own takes anything.
        entry.is_open_ended = True
        return
    if entry.kind != "class" and entry.callers == "users":
        returned = type_of(signature.return_annotation, function.__module__)
        entry.holds = "any" if has_self else returned
    for position, parameter in enumerate(list(signature.parameters.values())[has_self:]):
        if parameter.kind in _VARIADIC:
            entry.is_open_ended = True
        elif not parameter.name.startswith("_"):
            is_required = parameter.default is _Parameter.empty
            described = Entry(
                f"{entry.name}({parameter.name}=)",
                "parameter",
                parameter.name,
                entry.name,
                holds="any"
                if entry.callers == "limiter"
                else type_of(parameter.annotation, function.__module__),
                default=None if is_required else spell(parameter.default),
                is_required=is_required,
                position=position if parameter.kind in _POSITIONAL else None,
                callers=entry.callers,
            )
            yield from described.with_choices(f"{entry.name}({parameter.name}={{}})")


def _plumbing(package: Any) -> dict[str, str]:
    """Return who calls each method that neither the limiter nor a command offers to users."""
    limiter, lease, repository = (
        getattr(package, name, object) for name in ("RateLimiter", "Lease", "Repository")
    )
    importlib.import_module("zae_limiter.cli")
    offered = _called_in("zae_limiter.cli", r"\w+") | _called_in("zae_limiter.limits_cli", r"\w+")
    callers = dict.fromkeys(_called_in(repository.__module__, "self"), "repository")
    for kind in (limiter, lease):
        callers |= dict.fromkeys(_called_in(kind.__module__, "repo(?:sitory)?"), "limiter")
    return {word: callers[word] for word in callers.keys() - offered - set(dir(limiter))}


def _called_in(module: str, receiver: str) -> set[str]:
    path = getattr(sys.modules.get(module), "__file__", None)
    text = Path(path).read_text(encoding="utf-8") if path else ""
    # What a docstring shows is for users. A method that is only named is called back later.
    code = "".join(text.split('"""')[::2])
    return set(re.findall(rf"{receiver}\.(\w+)", code))
