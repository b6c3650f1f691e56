"""The classes and functions that the package exports, with their members and parameters."""

import enum
import importlib
import inspect
import sys
from collections.abc import Iterator
from types import CodeType
from typing import Any

from zae_driver.surface.entry import Entry, spell, type_of

_Parameter = inspect.Parameter
_POSITIONAL = (_Parameter.POSITIONAL_ONLY, _Parameter.POSITIONAL_OR_KEYWORD)
_VARIADIC = (_Parameter.VAR_POSITIONAL, _Parameter.VAR_KEYWORD)


def entries() -> Iterator[Entry]:
    """Yield an entry for each name of `__all__`, and for all inside it."""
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


def _class(name: str, kind: type, plumbing: dict[str, str]) -> Iterator[Entry]:
    entry = Entry(name, "class", name, holds={"class": name})
    yield from [entry] if issubclass(kind, enum.Enum) else _callable(entry, kind)
    for base in kind.__mro__[1:]:
        if issubclass(base, BaseException) and not base.__name__.startswith("_"):
            yield Entry(f"{name} as a {base.__name__}", "base", base.__name__, name)
    own = [base for base in kind.__mro__ if base.__module__.startswith("zae_limiter")]
    members = {word for base in own for word in [*vars(base), *inspect.get_annotations(base)]}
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


def _kind(function: Any) -> str:
    return "coroutine" if inspect.iscoroutinefunction(inspect.unwrap(function)) else "function"


def _callable(entry: Entry, function: Any, has_self: bool = False) -> Iterator[Entry]:
    yield entry
    try:
        signature = inspect.signature(function)
    except ValueError:
        # An exception without an `__init__` of its own takes anything.
        entry.is_open_ended = True
        return
    if entry.kind != "class" and not has_self:
        entry.holds = type_of(signature.return_annotation, function.__module__)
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
                holds=type_of(parameter.annotation, function.__module__),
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
    offered = _names_used("zae_limiter.cli") | _names_used("zae_limiter.limits_cli")
    callers = dict.fromkeys(_names_used(repository.__module__), "repository")
    for kind in (limiter, lease):
        callers |= dict.fromkeys(_names_used(kind.__module__), "limiter")
    return {word: callers[word] for word in callers.keys() - offered - set(dir(limiter))}


def _names_used(module: str) -> set[str]:
    loader = getattr(sys.modules.get(module), "__loader__", None)
    return _names_in(loader.get_code(module)) if loader else set()


def _names_in(code: CodeType) -> set[str]:
    """Leave out the body of a class, which names the methods that it defines."""
    inner = (_names_in(one) for one in code.co_consts if isinstance(one, CodeType))
    return set(code.co_names if code.co_flags & inspect.CO_OPTIMIZED else ()).union(*inner)
