"""Loads a build as applications and operators use it: its library and its CLI."""

import contextlib
import functools
import importlib
import io
import site as site_module
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from zae_driver import template, witness
from zae_driver.client import Client
from zae_driver.link import Message
from zae_driver.package import BUILDERS

_IMPORTED_ON_FIRST_USE = ("encodings.ascii", "importlib.readers", "zae_limiter.version")


def load(site: str, packages: Message) -> dict[str, Callable[..., Any]]:
    """Import the build that is installed in `site`, and return the calls that an actor answers."""
    sys.path.insert(0, site)
    site_module.addsitedir(site)
    for kind, (module, builder) in BUILDERS.items():
        _use_cached_package(importlib.import_module(module), builder, kind, packages[kind])
    importlib.import_module("zae_limiter.cli")
    for module in _IMPORTED_ON_FIRST_USE:
        # One that cannot be imported fails again where the build imports it.
        with contextlib.suppress(Exception):
            importlib.import_module(module)
    template.prepare(site)
    client = Client(importlib.import_module("zae_limiter"))
    return {
        "open": client.open,
        "repository": client.call_repository,
        "acquire": client.acquire,
        "cli": _run_cli,
    }


def _use_cached_package(module: Any, builder: str, kind: str, failure: str | None) -> None:
    """Upload the name of the zip that this builder made at install time, not the zip again."""
    original = getattr(module, builder)

    @functools.wraps(original)
    def cached() -> bytes:
        if failure is not None:
            raise RuntimeError(failure)
        return kind.encode()

    for loaded in list(sys.modules.values()):
        if getattr(loaded, "__dict__", {}).get(builder) is original:
            setattr(loaded, builder, cached)


def _run_cli(arguments: list[str], manifest: str | None) -> Message:
    output = io.StringIO()
    with contextlib.ExitStack() as stack:
        if manifest is not None:
            # The folder's name differs from run to run, and must not reach the output.
            folder = stack.enter_context(tempfile.TemporaryDirectory())
            stack.enter_context(contextlib.chdir(folder))
            Path("limits.yaml").write_text(manifest, encoding="utf-8")
            arguments = [*arguments, "--file", "limits.yaml"]
        stack.enter_context(contextlib.redirect_stdout(output))
        stack.enter_context(contextlib.redirect_stderr(output))
        status: object = 0
        try:
            sys.modules["zae_limiter.cli"].cli.main(arguments, prog_name="zae-limiter")
        except SystemExit as stop:
            status = stop.code or 0
            # A command prints the exception that it caught, and exits.
            witness.raised(stop.__context__ if status else None)
    return {"exit": status if isinstance(status, int) else 1, "output": output.getvalue()}
