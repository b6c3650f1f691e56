"""Goes into a candidate: changes the SDK in ways that only the whole SDK would act on."""

import importlib
from unittest import mock

import aiobotocore.session
import boto3
from zae_limiter import Repository


def _fail(*_args, **_kwargs):
    raise RuntimeError("patched")


def _make_it_fail(how, client):
    match how:
        case "function":
            mock.patch("botocore.client.prepare_request_dict", _fail).start()
        case "class":
            importlib.import_module("botocore.signers").RequestSigner.sign = _fail
        case "code":
            awsrequest = importlib.import_module("botocore.awsrequest")
            awsrequest.AWSRequest.prepare.__code__ = _fail.__code__
        case "object":
            client._endpoint.http_session.send = _fail
        case "own-class":
            type(client)._make_request = _fail
        case "session":
            boto3.Session().events.register("before-call", _fail)


async def _first_error(_repository, how):
    client = boto3.client("dynamodb")
    _make_it_fail(how, client)
    if how == "session":
        client = boto3.client("dynamodb")
    elif how == "async-session":
        session = aiobotocore.session.get_session()
        session.register("before-call", _fail)
        client = await session.create_client("dynamodb").__aenter__()
    try:
        result = client.scan(TableName="zae-compat")
        _ = await result if how == "async-session" else result
    except RuntimeError as error:
        return str(error)
    return "none"


Repository.first_error = _first_error
