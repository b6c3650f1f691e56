"""The keys of a manifest and of the custom resource, and what the template takes and gives."""

import contextlib
import dataclasses
import functools
import importlib
import logging
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import yaml

from zae_driver.surface.entry import Entry, spell, type_of

Keys = tuple[str, ...]
# What the sample calls its resources, entities and limits.
_CHOSEN = "sample"
# A key may be read only for some kind of limit.
_SHAPES: list[dict[str, Any]] = [
    {},
    {"reset_schedule": [{"cron": "0 0 * * *"}]},
    {"reset_after_seconds": 60},
    {"schedule": [{"cron": "* * * * *", "scale": 2}]},
]


def entries(site: Path) -> Iterator[Entry]:
    """Yield them all."""
    yield from _manifest()
    yield from _custom_resource()
    yield from _template(site / "zae_limiter/infra/cfn_template.yaml")


def _sample(spelt: Callable[[str], str], shape: dict[str, Any]) -> dict[str, Any]:
    def level() -> dict[str, Any]:
        return {spelt("limits"): {_CHOSEN: {spelt("capacity"): 1, **shape}}}

    return {
        spelt("namespace"): "default",
        spelt("system"): level(),
        spelt("resources"): {_CHOSEN: level()},
        spelt("entities"): {_CHOSEN: {spelt("resources"): {_CHOSEN: level()}}},
    }


class _Watched(dict[str, Any]):
    """Notes which keys a parser tests for, and which it reads."""

    def __init__(self, given: dict[str, Any], path: Keys, seen: dict[Keys, bool]) -> None:
        super().__init__(
            (key, _Watched(value, (*path, key), seen) if isinstance(value, dict) else value)
            for key, value in given.items()
        )
        self._path, self._seen = path, seen

    def __contains__(self, key: object) -> bool:
        self._seen.setdefault((*self._path, str(key)), False)
        return super().__contains__(key)

    def __getitem__(self, key: str) -> Any:
        self._seen[*self._path, key] = True
        return super().__getitem__(key)

    def get(self, key: str, default: Any = None) -> Any:
        self._seen[*self._path, key] = True
        return super().get(key, default)


def _keys_read(parse: Callable[[Any], Any], sample: Callable[[], dict[str, Any]]) -> set[Keys]:
    """Leave out a key that the parser tests for only to refuse it."""

    def watch(document: dict[str, Any]) -> dict[Keys, bool]:
        seen: dict[Keys, bool] = {}
        with contextlib.suppress(Exception):
            parse(_Watched(document, (), seen))
        return seen

    def is_read_if_there(keys: Keys) -> bool:
        document = inner = sample()
        for key in keys[:-1]:
            inner = inner[key]
        inner.setdefault(keys[-1], True)
        return watch(document).get(keys, False)

    return {keys for keys, is_read in watch(sample()).items() if is_read or is_read_if_there(keys)}


def _key(document: str, kind: str, keys: Keys) -> Entry:
    path = ["*" if key == _CHOSEN else key for key in keys]
    return Entry(f"{document} {'.'.join(path)}", kind, path[-1])


def _manifest() -> Iterator[Entry]:
    parse = importlib.import_module("zae_limiter_provisioner.manifest").LimitsManifest.from_dict
    types = dict(_field_types(parse(_sample(str, {})), ()))
    read = (_keys_read(parse, functools.partial(_sample, str, shape)) for shape in _SHAPES)
    # A parser that copies its map cannot be watched, but its result still has the fields.
    for keys in sorted(set(types).union(*read)):
        entry = _key("manifest", "manifest_key", keys)
        entry.holds = types.get(keys, "any")
        yield from entry.with_choices(f"{entry.name}={{}}")


def _field_types(parsed: Any, path: Keys) -> Iterator[tuple[Keys, Any]]:
    if isinstance(parsed, dict) and _CHOSEN in parsed:
        yield from _field_types(parsed[_CHOSEN], (*path, _CHOSEN))
    for field in dataclasses.fields(parsed) if dataclasses.is_dataclass(parsed) else ():
        yield (*path, field.name), type_of(field.type, type(parsed).__module__)
        yield from _field_types(getattr(parsed, field.name), (*path, field.name))


def _custom_resource() -> Iterator[Entry]:
    handler = importlib.import_module("zae_limiter_provisioner.handler").on_event

    def parse(properties: Any) -> None:
        handler({"RequestType": "Create", "ResourceProperties": properties}, None)

    def sample() -> dict[str, Any]:
        return {**_sample(str.capitalize, {}), "NamespaceId": _CHOSEN}

    # The handler reads its properties, and is stopped as it turns to the table.
    logging.disable()
    with mock.patch("boto3.client", side_effect=RuntimeError):
        found = _keys_read(parse, sample)
    return (_key("custom resource", "property", keys) for keys in sorted(found))


def _template(path: Path) -> Iterator[Entry]:
    class Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
        """Reads a function such as `!Sub` as its text."""

    Loader.add_multi_constructor("!", lambda _loader, _tag, node: str(node.value))
    template = yaml.load(path.read_bytes(), Loader)
    for word, said in template.get("Parameters", {}).items():
        entry = Entry(f"template parameter {word}", "template_parameter", word)
        entry.is_required = "Default" not in said
        entry.default = None if entry.is_required else spell(str(said["Default"]))
        if choices := said.get("AllowedValues"):
            entry.holds = {"one_of": {str(choice): str(choice) for choice in choices}}
        yield from entry.with_choices(f"{entry.name}={{}}")
    for word, said in template.get("Outputs", {}).items():
        yield Entry(f"template output {word}", "template_output", word)
        if export := said.get("Export", {}).get("Name"):
            yield Entry(f"template export {export}", "template_output", str(export))
