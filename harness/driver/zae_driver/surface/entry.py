"""One entry of a surface, and the type of value that it takes."""

import collections.abc
import contextlib
import dataclasses
import datetime
import decimal
import enum
import re
import sys
import types
import typing
from collections.abc import Iterator
from typing import Any

_SCALARS = {
    bool: "flag",
    int: "whole",
    float: "fraction",
    decimal.Decimal: "whole",
    str: "text",
    datetime.timedelta: "duration",
    datetime.datetime: "time",
    type(None): "nothing",
}
_COLLECTIONS = (
    (collections.abc.Mapping, "map"),
    (tuple, "tuple"),
    (collections.abc.Set, "set"),
    (collections.abc.Iterable, "list"),
)
# The library's classes that have been seen in an annotation, by their names.
annotated_classes: dict[str, type] = {}


@dataclasses.dataclass
class Entry:
    """The harness's `domain::surface::Entry` says what each field means."""

    name: str
    kind: str
    word: str
    owner: str | None = None
    holds: Any = "any"
    default: str | None = None
    is_required: bool = False
    position: int | None = None
    is_open_ended: bool = False
    callers: str = "users"

    def with_choices(self, spelling: str) -> Iterator["Entry"]:
        """Yield itself, and an entry for each value that its type lists."""
        yield self
        for word, value in _choices(self.holds):
            holds = {"one_of": {word: value}}
            yield Entry(spelling.replace("{}", word), "choice", word, self.name, holds)


def spell(default: Any) -> str:
    """Return a default as a text that is the same in every process."""
    if isinstance(default, set | frozenset):
        return repr(sorted(default, key=repr))
    if isinstance(default, float) and default.is_integer():
        return repr(int(default))
    if isinstance(default, enum.Enum):
        return repr(default.value)
    # A sentinel or a function can be renamed, and no caller can tell.
    return re.sub(r"<.*>", "<unset>", repr(default))


def type_of(annotation: Any, module: str) -> Any:
    """Describe an annotation that is written in `module`."""
    if isinstance(annotation, typing.ForwardRef):
        annotation = annotation.__forward_arg__
    if isinstance(annotation, str):
        # A name that is imported only for type checkers is most often one of these.
        known = {"timedelta": datetime.timedelta, "datetime": datetime.datetime}
        for source in ("typing", "collections.abc", "zae_limiter.models", "zae_limiter", module):
            known.update(getattr(sys.modules.get(source), "__dict__", {}))
        with contextlib.suppress(Exception):
            return type_of(eval(annotation, known), module)
        return "any"
    origin, parts = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Literal:
        return {"one_of": {str(part): _written(part) for part in parts}}
    if origin in (typing.Union, types.UnionType):
        return {"either": [type_of(part, module) for part in parts]}
    kind = type(None) if annotation is None else origin or annotation
    if not isinstance(kind, type):
        return "any"
    if issubclass(kind, enum.Enum):
        return {"one_of": {str(member.value): _written(member) for member in kind}}
    if kind in _SCALARS:
        return _SCALARS[kind]
    for base, word in _COLLECTIONS:
        if issubclass(kind, base):
            item = parts[-1 if word == "map" else 0] if parts else Any
            return {word: type_of(item, module)}
    if not kind.__module__.startswith("zae_limiter"):
        return "callback" if kind.__name__ == "Callable" else "any"
    annotated_classes[name_of(kind)] = kind
    return {"class": name_of(kind)}


def name_of(kind: type) -> str:
    """Return the path by which a scenario's `make` finds a class."""
    is_exported = getattr(sys.modules["zae_limiter"], kind.__name__, None) is kind
    module = "" if is_exported else f"{kind.__module__.partition('.')[2]}."
    return f"{module}{kind.__name__}"


def _written(value: Any) -> Any:
    if isinstance(value, enum.Enum):
        return {"make": name_of(type(value)), "with": {"value": value.value}}
    return value


def _choices(holds: Any) -> Iterator[tuple[str, Any]]:
    match holds:
        case {"one_of": dict(values)}:
            yield from values.items()
        case {"either": list(parts)}:
            for part in parts:
                yield from _choices(part)
