"""Notices a build that may have changed the AWS SDK.

To change a part of the SDK, a build must first get it from a module, a session or a client. So
those are watched, and any use of them beyond the everyday names counts as a change. Comparing the
whole SDK with a copy would cost each fork more than the short path saves.
"""

import sys
from collections.abc import Mapping
from types import ModuleType
from typing import Any

_SDK = ("aiobotocore", "boto3", "botocore")
# importlib only looks whether a name is there. The importing module then gets it itself.
_TRUSTED = (*_SDK, "importlib", "zae_driver")
# What these give acts alike on the short path and on the whole SDK.
_EVERYDAY_MODULES = {"boto3.dynamodb.conditions", "boto3.dynamodb.types", "botocore.exceptions"}
_EVERYDAY_NAMES = {
    "aiobotocore.config": {"AioConfig"},
    "aiobotocore.session": {"AioSession", "get_session"},
    "boto3": {"Session", "client", "resource"},
    "boto3.session": {"Session"},
    # Powertools calls this at import, to add to the user agent.
    "botocore": {"register_initializer"},
    "botocore.config": {"Config"},
}
_EVERYDAY_MEMBERS = {"client", "create_client", "endpoint_url", "region_name", "resource"}

_is_touched = False
# `type(client)` is a way to a class that no attribute guards, so classes are compared.
_classes_now: list[Mapping[str, Any]] = []
_classes_then: list[Mapping[str, Any]] = []


def is_untouched() -> bool:
    """Whether the SDK is surely as the driver left it."""
    return not _is_touched and _classes_now == _classes_then


def watch_modules() -> None:
    """Watch each module of the SDK that is loaded. Their later submodules follow."""
    for module in list(sys.modules.values()):
        if type(module) is ModuleType and _is_sdk_module(module):
            module.__class__ = _WatchedModule


def watch_instances(*classes: Any, is_client: bool = False) -> None:
    """Watch the objects of these classes. A client's public members are all everyday ones."""

    def read(self: object, name: str) -> Any:
        value = object.__getattribute__(self, name)
        is_public = is_client and not name.startswith("_")
        if not (is_public or name in _EVERYDAY_MEMBERS or _is_introspection(name)):
            _note_use()
        return value

    def write(self: object, name: str, value: Any) -> None:
        _note_use()
        object.__setattr__(self, name, value)

    for kind in classes:
        kind.__getattribute__, kind.__setattr__ = read, write
        _classes_now.append(vars(kind))
        _classes_then.append(dict(vars(kind)))


class _WatchedModule(ModuleType):
    def __getattribute__(self, name: str) -> Any:
        value = super().__getattribute__(name)
        module = super().__getattribute__("__name__")
        is_everyday = module in _EVERYDAY_MODULES or name in _EVERYDAY_NAMES.get(module, ())
        if not (is_everyday or _is_introspection(name) or _is_sdk_module(value)):
            _note_use()
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        if _is_sdk_module(value) and value.__name__ == f"{self.__name__}.{name}":
            watch_modules()
        else:
            _note_use()
        super().__setattr__(name, value)

    def __delattr__(self, name: str) -> None:
        _note_use()
        super().__delattr__(name)


def _is_sdk_module(value: Any) -> bool:
    return issubclass(type(value), ModuleType) and value.__name__.partition(".")[0] in _SDK


def _is_introspection(name: str) -> bool:
    return name.startswith("__") and name != "__dict__"


def _note_use() -> None:
    """Count the access that is under way, unless the SDK or the driver makes it."""
    global _is_touched
    user = sys._getframe(2).f_globals.get("__name__", "")
    if user.partition(".")[0] not in _TRUSTED:
        _is_touched = True
