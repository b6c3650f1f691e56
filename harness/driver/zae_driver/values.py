"""Turns the plain arguments of a scenario into the objects that zae-limiter takes."""

import datetime
import importlib
from types import ModuleType
from typing import Any

from zae_driver.link import Message
from zae_driver.outcome import UnsupportedError, call_if_offered


def find(package: Any, path: str) -> Any:
    """Return what a dotted path names in the package. An empty one names the package."""
    found = package
    for name in filter(None, path.split(".")):
        if isinstance(found, ModuleType) and not hasattr(found, name):
            try:
                importlib.import_module(f"{found.__name__}.{name}")
            except ModuleNotFoundError:
                raise UnsupportedError(path) from None
        found = getattr(found, name, None)
        if found is None:
            raise UnsupportedError(path)
    return found


def arguments(package: Any, given: Message) -> Message:
    """Convert a call's keyword arguments."""
    return {name: _argument(package, name, value) for name, value in given.items()}


def _argument(package: Any, name: str, value: Any) -> Any:
    if name == "limits" and isinstance(value, dict):
        return [
            call_if_offered(package, "Limit", name=limit, **arguments(package, fields))
            for limit, fields in value.items()
        ]
    if name == "reset_after" and isinstance(value, int | float):
        return datetime.timedelta(seconds=value)
    if name in ("schedule", "sched") and isinstance(value, list):
        return tuple(call_if_offered(package, "ScheduleEntry", **entry) for entry in value)
    if name in ("reset_schedule", "reset_sched") and isinstance(value, list):
        entry_class = getattr(package, "ScheduleEntry", None)
        return tuple(call_if_offered(entry_class, "reset", **entry) for entry in value)
    return _value(package, value)


def _value(package: Any, value: Any) -> Any:
    match value:
        case {"make": str(path), **rest} if rest.keys() <= {"with"}:
            owner, _, name = path.rpartition(".")
            given = arguments(package, value.get("with", {}))
            return call_if_offered(find(package, owner), name, **given)
        case {"time": str(text), **rest} if not rest:
            return datetime.datetime.fromisoformat(text)
        case {"seconds": int(seconds) | float(seconds), **rest} if not rest:
            return datetime.timedelta(seconds=seconds)
        case {"callback": returned, **rest} if not rest:
            return lambda *_, **__: returned
        case {"set": list(items), **rest} if not rest:
            return frozenset(_value(package, items))
        case {"map": dict(items), **rest} if not rest:
            return {key: _value(package, item) for key, item in items.items()}
        case {"tuple": list(items), **rest} if not rest:
            return tuple(_value(package, items))
        case list(items):
            return [_value(package, item) for item in items]
        case _:
            return value
