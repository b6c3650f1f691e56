"""Loads a Lambda function, with only its zip and boto3 importable."""

import importlib
import os
import sys
import sysconfig
import time
import uuid
from collections.abc import Callable
from typing import Any

from zae_driver import labels
from zae_driver.link import Message


class _Context:
    """The attributes of Lambda's context object."""

    function_version = "$LATEST"
    memory_limit_in_mb = 256
    log_group_name = "log-group"
    log_stream_name = "log-stream"

    def __init__(self, name: str, timeout_seconds: int) -> None:
        self.function_name = name
        self.invoked_function_arn = f"arn:aws:lambda:us-east-1:123456789012:function:{name}"
        self.aws_request_id = str(uuid.uuid4())
        self._deadline = time.monotonic() + timeout_seconds

    def get_remaining_time_in_millis(self) -> int:
        return int((self._deadline - time.monotonic()) * 1000)


def load(
    root: str, name: str, handler: str, environment: dict[str, str], timeout_seconds: int
) -> dict[str, Callable[..., Any]]:
    """Import the handler from the unpacked zip in `root`."""
    installed = {sysconfig.get_path("purelib"), sysconfig.get_path("platlib")}
    sys.path[:] = [root, *(entry for entry in sys.path if entry not in installed)]
    os.environ.update(environment, AWS_LAMBDA_FUNCTION_NAME=name)
    if environment.get("ENABLE_ARCHIVAL") == "true":
        # Each invocation asks for this client, which takes longer to make than the rest of it.
        sys.modules["boto3"].client("s3")
    module, _, attribute = handler.rpartition(".")
    try:
        entry_point = getattr(importlib.import_module(module), attribute)
    except Exception as error:
        entry_point = _failing_with(error)

    def invoke(event: Message) -> Any:
        return labels.explanations(entry_point(event, _Context(name, timeout_seconds)))

    def call_module(module: str, function: str, arguments: list[Any]) -> Any:
        target = getattr(importlib.import_module(module), function)
        return target(sys.modules["boto3"].client("dynamodb"), *arguments)

    return {"invoke": invoke, "module": call_module}


def _failing_with(error: Exception) -> Callable[[Message, _Context], Any]:
    """As on Lambda, a zip that cannot be imported fails each invocation."""

    def fail(_event: Message, _context: _Context) -> Any:
        raise error

    return fail
