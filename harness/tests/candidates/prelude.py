"""Goes before each candidate's own lines, in the module that they change."""

import contextlib
import functools
import inspect
from unittest import mock

# Not their classes: a build that takes one leaves the short path.
from botocore import retryhandler, validate


def _during(owner, name, *patches):
    """Apply `patches` only while one function or method runs."""
    original = getattr(owner, name)

    @contextlib.contextmanager
    def patched():
        with contextlib.ExitStack() as stack:
            for patch in patches:
                stack.enter_context(patch())
            yield

    async def awaiting(*args, **kwargs):
        with patched():
            return await original(*args, **kwargs)

    wrapper = awaiting if inspect.iscoroutinefunction(original) else patched()(original)
    setattr(owner, name, functools.wraps(original)(wrapper))


def _stub(owner, name, result=None):
    """Make a patch under which a function does nothing but return `result`."""
    return lambda: mock.patch.object(owner, name, return_value=result)


def _swap(owner, name, value):
    """Make a patch under which a name has another value."""
    return lambda: mock.patch.object(owner, name, value)


def _requests(change):
    """Make a patch under which `change` edits each AWS request before it is sent."""
    serialize = validate.ParamValidationDecorator.serialize_to_request

    def edited(self, request, operation):
        change(request)
        return serialize(self, request, operation)

    return _swap(validate.ParamValidationDecorator, "serialize_to_request", edited)


def _inconsistent(request):
    for part in (request, *request.get("RequestItems", {}).values()):
        if isinstance(part, dict):
            part.pop("ConsistentRead", None)


def _unconditional(request):
    if request.pop("ConditionExpression", None):
        request.get("ExpressionAttributeValues", {}).pop(":stored", None)


def _never_retry(code):
    """Make the SDK give up at once on one error."""
    check = retryhandler.MultiChecker.__call__

    def checked(self, attempt, response, exception):
        is_it = response is not None and response[1].get("Error", {}).get("Code") == code
        return not is_it and check(self, attempt, response, exception)

    retryhandler.MultiChecker.__call__ = checked
