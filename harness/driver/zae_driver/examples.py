"""Finds the values that a build's docstrings, docs and tests pass to its new inputs."""

import ast
import collections
import contextlib
import datetime
import json
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_MOST_VALUES = 4
_LONGEST_CALL = 600
# No example's path may reach a call.
_PLAIN = re.compile(r"[\w*][\w *:,+/-]{0,40}")


def main(site: Path) -> None:
    """Read what is wanted as JSON, and print what is found."""
    wanted = json.load(sys.stdin)
    with tempfile.TemporaryDirectory() as folder:
        sources = Path(wanted["sources"] or folder)
        if sources.is_file():
            shutil.unpack_archive(sources, folder)
            sources = next(Path(folder).iterdir())
        paths = [*site.glob("zae_limiter*/**/*.py"), *sources.rglob("*")] if wanted["words"] else []
        # Tests pass what must be refused too, so they come last.
        paths.sort(key=lambda path: ("tests" in path.parts, path))
        texts = (
            path.read_text("utf-8", "replace")
            for path in paths
            if path.suffix in (".md", ".py", ".yaml") and path.is_file()
        )
        values: dict[str, list[Any]] = collections.defaultdict(list)
        for text in texts:
            for word, value in _passed_in(text, wanted["callables"], wanted["words"]):
                if value not in values[word] and len(values[word]) < _MOST_VALUES:
                    values[word].append(value)
        own = sources / wanted["uses_file"]
        uses = own.read_text("utf-8-sig") if own.is_file() else None
    json.dump({"values": values, "uses": uses}, sys.stdout)


def _passed_in(
    text: str, callables: dict[str, list[str]], words: list[str]
) -> Iterator[tuple[str, Any]]:
    for name, parameters in callables.items():
        for found in re.finditer(rf"\.{name}\(", text) if name in text else ():
            call = _expression("f" + text[found.end() - 1 :][:_LONGEST_CALL])
            for word, argument in zip(parameters, getattr(call, "args", ()), strict=False):
                yield from ((word, value) for value in _value(argument))
    for word in (word for word in words if word in text):
        space = " " if word.startswith("-") else "="
        for found in re.finditer(rf"(?<![\w-]){re.escape(word)}(?:=|\"?: |{space})", text):
            line = text[found.end() :][:_LONGEST_CALL].partition("\n")[0]
            yield from ((word, value) for value in _value(_expression(line)))
            # What a command line or YAML leaves bare, and what a parameter's description quotes.
            bare = re.fullmatch(r"([a-z0-9][\w:*/-]*)(?:\s+[#\\-].*)?\s*", line)
            quoted = re.findall(r"(?:``|[\"'])+([\w*][^\"'`]*)(?:``|[\"'])", line)
            texts = [*(bare.groups() if bare and "=" not in found[0] else ()), *quoted]
            yield from ((word, one) for one in texts if _PLAIN.fullmatch(one))


def _expression(text: str) -> ast.expr | None:
    """Return the shortest that the text begins with."""
    for end in re.finditer(r"[,)#]|$", text):
        for stop in (end.start(), end.end()):
            with contextlib.suppress(SyntaxError, ValueError):
                return ast.parse(text[:stop].strip(), mode="eval").body
    return None


def _value(node: ast.expr | None) -> Iterator[Any]:
    """Yield it as a scenario writes it, if it is a literal or a `timedelta` of literals."""
    with contextlib.suppress(Exception):
        match node:
            case ast.Call(func=function, keywords=parts) if "timedelta" in ast.unparse(function):
                given = {str(part.arg): ast.literal_eval(part.value) for part in parts}
                yield {"seconds": int(datetime.timedelta(**given).total_seconds())}
            case ast.expr():
                value = json.loads(json.dumps(ast.literal_eval(node), allow_nan=False))
                if value is not None and (not isinstance(value, str) or _PLAIN.fullmatch(value)):
                    yield value


if __name__ == "__main__":
    main(Path(sys.argv[1]))
