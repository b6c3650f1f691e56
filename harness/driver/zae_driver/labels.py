"""Tells the harness which texts are ids, cursors and messages: two builds may differ in those."""

import base64
import inspect
import json
import sys
import uuid
from collections.abc import Callable
from typing import Any

# The attributes and keys under which zae-limiter explains something in words.
_EXPLANATIONS = {"message", "reason", "cause", "description", "errors", "body"}
# Fewer random bytes could spell an ordinary number.
_LEAST_ID_BYTES = 6
_UUID_CUTS = (12, 16, 20, 24, 32)

_untold: dict[str, str] = {}


def watch_ids() -> None:
    """Label each UUID and ULID as it is made. Call this once the build is imported."""
    _untold.clear()
    make_uuid = uuid.UUID.__init__

    def make_labelled(self: uuid.UUID, *arguments: Any, **options: Any) -> None:
        make_uuid(self, *arguments, **options)
        if self.version == 4:
            spellings = [str(self), *(self.hex[:length] for length in _UUID_CUTS)]
            _untold.update(dict.fromkeys(spellings, "id"))

    uuid.UUID.__init__ = make_labelled  # type: ignore[method-assign]
    if ulid := getattr(sys.modules.get("ulid"), "ULID", None):
        spell = ulid.__str__
        ulid.__str__ = lambda self: _labelled(spell(self), "id")


def entropy(drawn: bytes) -> bytes:
    """Label the tokens that these random bytes spell."""
    if len(drawn) >= _LEAST_ID_BYTES:
        _labelled(drawn.hex(), "id")
        _labelled(base64.urlsafe_b64encode(drawn).rstrip(b"=").decode(), "id")
    return drawn


def result(method: Callable[..., Any], returned: Any) -> None:
    """Label what a method that takes a `cursor` returns after its page."""
    match returned:
        case (_, str(cursor)) if "cursor" in inspect.signature(method).parameters:
            _labelled(cursor, "cursor")


def explanations(record: Any) -> Any:
    """Label the explanations in a record of the library's own. A user's map has none."""
    for name in _EXPLANATIONS & record.keys() if isinstance(record, dict) else ():
        value = record[name]
        for text in value if isinstance(value, list) else [value]:
            if isinstance(text, str) and text:
                _labelled(text, "message")
    return record


def take() -> str:
    """Return the labels that the harness has not been told, as JSON. Empty if there are none."""
    told = json.dumps(_untold) if _untold else ""
    _untold.clear()
    return told


def _labelled(text: str, label: str) -> str:
    _untold[text] = label
    return text
