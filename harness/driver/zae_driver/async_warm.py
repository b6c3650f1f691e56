"""What `warm` does, for aiobotocore."""

import asyncio
import contextlib
from typing import Any

import aiobotocore.client
import aiobotocore.session
import botocore.session
from botocore.exceptions import ClientError

from zae_driver import async_transport, sdk_watch, short_path, warm


def share_async_clients(whole_sdk: bool) -> None:
    """Make aiobotocore hand out one session, and one client for each set of arguments."""
    session = aiobotocore.session.get_session()
    loader = botocore.session.get_session().get_component("data_loader")
    session.register_component("data_loader", loader)
    clients: dict[str, Any] = {}

    async def shared_client(*args: Any, **kwargs: Any) -> Any:
        key = warm.client_key(*args, **kwargs)
        if key not in clients:
            clients[key] = await type(session)._create_client(session, *args, **kwargs)
        return clients[key]

    session._create_client = shared_client
    aiobotocore.session.get_session = lambda: session

    async_transport.install(lambda request, deliver: deliver(warm.stock_reply(request)))
    asyncio.run(_call_each_service(shared_client))
    async_transport.install()
    if not whole_sdk and short_path.is_checked(aiobotocore):
        async_transport.install_short_path()
        for service in short_path.OPERATIONS:
            short_path.add_routes(asyncio.run(shared_client(service)))
    sdk_watch.watch_instances(aiobotocore.session.AioSession)
    sdk_watch.watch_instances(aiobotocore.client.AioBaseClient, is_client=True)


async def _call_each_service(client: Any) -> None:
    dynamodb = await client("dynamodb")
    for operation, arguments in warm.DYNAMODB_CALLS.items():
        with contextlib.suppress(ClientError):
            await getattr(dynamodb, operation)(**arguments)
    await (await client("sts")).get_caller_identity()
    await (await client("lambda")).get_function_configuration(FunctionName=warm.TABLE)
    await (await client("cloudformation")).describe_stacks(StackName=warm.TABLE)
    for service in warm.WAITERS:
        warm.share_waiters(await client(service))
