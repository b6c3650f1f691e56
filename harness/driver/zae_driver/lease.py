"""Enters a lease, works with it and ends it, through the async API or its sync twin."""

import asyncio
import contextlib
import dataclasses
import inspect
import itertools
import warnings
from typing import Any

from zae_driver import turns, witness
from zae_driver.link import Message
from zae_driver.outcome import UnsupportedError, call_if_offered, details

_PROPERTIES = ("consumed", "overdrawn", "bypassed")
_METHODS = ("consume", "adjust", "release")


class _WorkFailedError(Exception):
    """Raised inside a lease to make the limiter roll it back."""


class SwallowedExceptionError(Exception):
    """The lease ended quietly, though the work inside it had raised."""


@dataclasses.dataclass
class Work:
    """What a caller does inside its lease."""

    adjust: Message
    rollback: bool
    held_for_ms: int | None = None
    within: list[Message] = dataclasses.field(default_factory=list)
    describe: bool = False


async def use(manager: Any, work: Work) -> Message:
    """Do the work inside the lease that `manager` gives."""
    if not work.describe:
        return await _use(manager, work)
    with warnings.catch_warnings(record=True, action="always") as given:
        seen = await _use(manager, work)
    # Any release may deprecate something, and the collector warns when it likes.
    incidental = (DeprecationWarning, ResourceWarning)
    kinds = [own.category for own in given if not issubclass(own.category, incidental)]
    return {**seen, "warnings": sorted(kind.__name__ for kind in kinds)}


def exhaust(result: Any) -> Any:
    """Do the work of a generator or a `contextmanager`, which a call alone leaves undone."""
    if inspect.isasyncgen(result):
        return _items(result)
    if inspect.isgenerator(result):
        return list(result)
    # `contextlib` keeps the generator there.
    return _entered(result) if hasattr(result, "gen") else result


async def _items(generator: Any) -> list[Any]:
    return [item async for item in generator]


async def _entered(manager: Any) -> None:
    async with contextlib.AsyncExitStack() as stack:
        await _enter(stack, manager)


async def _enter(stack: contextlib.AsyncExitStack, manager: Any) -> Any:
    if hasattr(manager, "__aenter__"):
        return await stack.enter_async_context(manager)
    return stack.enter_context(manager)


async def _use(manager: Any, work: Work) -> Message:
    seen: Message = {}
    failure: Exception | None = None
    try:
        async with contextlib.AsyncExitStack() as stack:
            lease = await _enter(stack, manager)
            caught = await _work_in(lease, work, seen)
            if work.rollback:
                failure = caught or _WorkFailedError()
                raise failure
    except Exception as error:
        if error is not failure:
            raise
    else:
        if work.rollback:
            message = "what the caller raised inside the lease never came out of it"
            raise SwallowedExceptionError(message)
    if work.describe:
        seen["afterwards"] = await _late_calls(lease)
    return {"degraded": lease.degraded, **seen}


async def _work_in(lease: Any, work: Work, seen: Message) -> Exception | None:
    """Return the last exception that the caller caught."""
    is_busy = work.held_for_ms is not None or work.adjust or work.within or work.rollback
    if is_busy and not lease.degraded:
        turns.announce_admission()
    if work.held_for_ms is not None:
        # A wait is rounded up to whole milliseconds, so float error must not add one.
        await asyncio.sleep((work.held_for_ms - 0.5) / 1000)
    if work.adjust:
        await _settled(lease.adjust(**work.adjust))
    caught = None
    for call in work.within:
        caught = await _call(lease, seen, **call) or caught
    if work.describe:
        seen.update(_describe(lease))
    return caught


async def _call(
    lease: Any, seen: Message, method: str, amounts: Message, resource: str | None
) -> Exception | None:
    """Note how a call ended. The caller catches what it raises, and keeps its lease."""
    endings = seen.setdefault("calls", [])
    try:
        target = lease if resource is None else call_if_offered(lease, "resource", name=resource)
        await _settled(call_if_offered(target, method, **amounts))
    except UnsupportedError:
        raise
    except Exception as error:
        witness.raised(error)
        endings.append(type(error).__name__)
        seen["raised"] = details(error)
        return error
    endings.append("ok")
    return None


async def _late_calls(lease: Any) -> Message:
    """Note how each method ends once the lease has, on it and on its first resource."""
    targets = {"": lease}
    for name in getattr(lease, "resources", ())[:1]:
        targets["resource."] = lease.resource(name)
    amounts = dict.fromkeys(lease.consumed, 1)
    endings = {}
    for (prefix, target), method in itertools.product(targets.items(), _METHODS):
        try:
            await _settled(getattr(target, method)(**amounts))
            endings[prefix + method] = "ok"
        except Exception as error:
            endings[prefix + method] = type(error).__name__
    return endings


def _describe(lease: Any) -> Message:
    def properties(target: Any) -> Message:
        return {name: getattr(target, name, None) for name in _PROPERTIES}

    resources = {name: properties(lease.resource(name)) for name in getattr(lease, "resources", ())}
    return {**properties(lease), "resources": resources}


async def _settled(result: Any) -> None:
    if inspect.isawaitable(result):
        await result
