"""Goes at the end of the package's `__init__.py`, where a test then adds features with it."""

import functools
import inspect

from zae_limiter import (
    RateLimiter,
    Repository,
    SyncRateLimiter,
    SyncRepository,
    ValidationError,
    schema,
)

_kept = set()
_set_defaults = Repository.set_resource_defaults


@functools.wraps(_set_defaults)
async def _set_and_keep(self, resource, *arguments, **keywords):
    """Replace a resource's limits, and keep its flags."""
    key = schema.pk_resource(self.namespace_id, resource), schema.sk_config()
    stored = await self._get_item_consistent(*key) if _kept else None
    result = await _set_defaults(self, resource, *arguments, **keywords)
    for attribute in _kept.intersection(stored or ()):
        await self._write_resource_config_flag(resource, attribute, True)
    return result


Repository.set_resource_defaults = _set_and_keep


def _gate(repository, ratchet=True):
    return repository._require_readers(
        "0.18.0", lambda *_: ("Upgrade first", False), ratchet=ratchet
    )


def _add_flag(word, attribute, gate=None, passphrase=None):
    """Add a method that stores `attribute` on a resource's config."""

    def steps(self, resource, token):
        if passphrase is not None and token != passphrase:
            raise ValidationError("token", "", "it is not the right one")
        if gate is not None:
            yield gate(self)
        yield self._write_resource_config_flag(resource, attribute, True)

    async def awaiting(self, resource: str, token: str = "") -> None:
        for step in steps(self, resource, token):
            await step

    def blocking(self, resource: str, token: str = "") -> None:
        list(steps(self, resource, token))

    setattr(Repository, word, awaiting)
    setattr(SyncRepository, word, blocking)
    _kept.add(attribute)


def _add_keyword(word, times):
    """Add a keyword of `acquire` that takes each amount this many times."""
    for limiter in (RateLimiter, SyncRateLimiter):

        def acquire(self, *arguments, _original=limiter.acquire, **keywords):
            if keywords.pop(word, False):
                keywords["consume"] = {name: n * times for name, n in keywords["consume"].items()}
            return _original(self, *arguments, **keywords)

        plain = inspect.signature(limiter.acquire)
        added = inspect.Parameter(
            word, inspect.Parameter.KEYWORD_ONLY, default=False, annotation=bool
        )
        acquire.__signature__ = plain.replace(parameters=[*plain.parameters.values(), added])
        limiter.acquire = acquire


def _add_tally():
    """Add a counter on a bucket's first shard, which is read as the sum over all of them."""

    async def tally(self, entity_id: str, resource: str) -> None:
        bucket = schema.pk_bucket(self.namespace_id, entity_id, resource, 0)
        await (await self._get_client()).update_item(
            TableName=self.table_name,
            Key={"PK": {"S": bucket}, "SK": {"S": schema.sk_state()}},
            UpdateExpression="ADD tally :one",
            ExpressionAttributeValues={":one": {"N": "1"}},
        )

    async def get_tally(self, entity_id: str, resource: str) -> int:
        shards = await self._entity_bucket_items(entity_id, resource)
        return sum(int(shard["tally"]["N"]) for shard in shards if "tally" in shard)

    Repository.tally, Repository.get_tally = tally, get_tally
