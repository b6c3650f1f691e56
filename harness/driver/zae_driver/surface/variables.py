"""The environment variables that the library and its Lambdas read, and no template sets."""

import ast
from collections.abc import Iterator
from pathlib import Path

from zae_driver.surface.entry import Entry

_READERS = ("environ", "environ.get", "getenv")
# These run no limiter of a fleet.
_TOOLS = {"loadtest", "locust.py", "local.py"}


def entries(site: Path) -> Iterator[Entry]:
    """Yield an entry for each variable of the build that is installed in `site`."""
    templates = "".join(path.read_text("utf-8") for path in site.glob("zae_limiter/infra/*.yaml"))
    for path in site.glob("zae_limiter*/**/*.py"):
        source = path.read_bytes()
        may_read = b"environ" in source or b"getenv" in source
        if may_read and _TOOLS.isdisjoint(path.relative_to(site).parts):
            for name in _read_in(ast.parse(source)):
                if f"{name}:" not in templates:
                    yield Entry(f"${name}", "variable", name)


def _read_in(module: ast.Module) -> Iterator[str]:
    constants = {
        ast.unparse(node.targets[0]): node.value
        for node in module.body
        if isinstance(node, ast.Assign)
    }
    for node in ast.walk(module):
        match node:
            case (
                ast.Call(func=reader, args=[name, *_])
                | ast.Subscript(value=reader, slice=name, ctx=ast.Load())
            ) if ast.unparse(reader).removeprefix("os.") in _READERS:
                value = constants.get(ast.unparse(name), name)
                if isinstance(value, ast.Constant):
                    yield str(value.value)
