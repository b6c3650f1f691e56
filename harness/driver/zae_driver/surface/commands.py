"""The `zae-limiter` command's subcommands, options and arguments."""

import importlib
from collections.abc import Iterator
from typing import Any

from zae_driver.surface.entry import Entry, spell

_TYPES = {
    "Bool": "flag",
    "Int": "whole",
    "IntRange": "whole",
    "Float": "fraction",
    "FloatRange": "fraction",
    "Path": "file",
    "File": "file",
}


def entries() -> Iterator[Entry]:
    """Yield an entry for each, named by the words that a user types."""
    root = importlib.import_module("zae_limiter.cli").cli
    return _command(Entry("zae-limiter", "command", "zae-limiter"), root)


def _command(entry: Entry, command: Any) -> Iterator[Entry]:
    yield entry
    facts = [parameter.to_info_dict() for parameter in command.params]
    # An argument's name is not typed, so its place stands for it.
    for position, fact in enumerate(one for one in facts if "is_flag" not in one):
        name = f"{entry.name} <{position + 1}>"
        argument = _parameter(Entry(name, "argument", fact["name"], entry.name), fact)
        argument.position = position
        yield from argument.with_choices(f"{name}={{}}")
    for fact in (one for one in facts if "is_flag" in one):
        for word in [*fact["opts"], *fact["secondary_opts"]]:
            is_alias = not word.startswith("--") and len(fact["opts"]) > 1
            option = Entry(f"{entry.name} {word}", "alias", word, entry.name)
            if is_alias:
                yield option
            else:
                option.kind = "switch" if fact["is_flag"] or fact["count"] else "option"
                yield from _parameter(option, fact).with_choices(f"{option.name}={{}}")
    for word, inner in getattr(command, "commands", {}).items():
        yield from _command(Entry(f"{entry.name} {word}", "command", word, entry.name), inner)


def _parameter(entry: Entry, fact: dict[str, Any]) -> Entry:
    choices = fact["type"].get("choices")
    entry.holds = _TYPES.get(fact["type"]["param_type"], "text")
    if choices:
        entry.holds = {"one_of": {str(choice): str(choice) for choice in choices}}
    entry.is_required = fact["required"]
    # click's releases spell "none" in several ways.
    default = spell(fact["default"])
    entry.default = "None" if default in ("False", "()", "<unset>") else default
    return entry
