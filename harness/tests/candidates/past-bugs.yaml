# Bugs that zae-limiter fixed and that no release from 0.13.0 on shows. Each candidate is made as in candidates.yaml, and
# undoes the fix of the issue whose number starts its name. The scenario that it names must fail.

# Limits that change
- name: 294-setter-leaves-buckets
  caught_by: history/changed-limit
  module: zae_limiter/repository.py
  lines: |
    _during(Repository, "set_limits", _stub(Repository, "_sync_bucket_params"))
- name: 327-deletion-leaves-buckets
  caught_by: history/changed-limit
  module: zae_limiter/sync_repository.py
  lines: |
    SyncRepository.reconcile_bucket_to_defaults = lambda *args, **kwargs: None
- name: 468-change-reaches-first-shard
  caught_by: history/changed-shards
  module: zae_limiter/repository.py
  lines: |
    _discover = Repository._discover_entity_bucket_pks
    async def _first_shards(self, *args):
        return [key for key in await _discover(self, *args) if key.endswith("#0")]
    _during(Repository, "_sync_bucket_params", _swap(Repository, "_discover_entity_bucket_pks", _first_shards))
- name: 508-refill-ignores-a-change
  caught_by: history/cut-before-refill
  module: zae_limiter_aggregator/processor.py
  lines: |
    def _unpinned(request):
        request["ConditionExpression"] = request["ConditionExpression"].replace("attribute_not_exists(#vu)", "(attribute_not_exists(#vu) OR attribute_exists(PK))")
    _during(_this, "try_refill_bucket", _requests(_unpinned))
- name: 234-config-expires
  caught_by: history/bucket-lifetime
  module: zae_limiter/repository.py
  lines: |
    _serialize = Repository._serialize_composite_limits
    def _expiring(self, limits, item):
        item["ttl"] = {"N": str(self._now_ms() // 1000 + 86400)}
        return _serialize(self, limits, item)
    Repository._serialize_composite_limits = _expiring
- name: 271-default-buckets-never-expire
  caught_by: history/bucket-lifetime
  module: zae_limiter/limiter.py
  lines: |
    _is_custom_config = lambda source: True
- name: 293-deletion-restores-no-ttl
  caught_by: history/bucket-lifetime
  module: zae_limiter/repository.py
  lines: |
    _build = Repository._build_bucket_param_update
    Repository._build_bucket_param_update = lambda self, limits, _, *rest, **named: _build(self, limits, 0, *rest, **named)
- name: 297-entity-default-unresolved
  caught_by: history/bucket-lifetime
  module: zae_limiter/repository.py
  lines: |
    _fetch = Repository.batch_get_configs
    async def _without_defaults(self, *args, **kwargs):
        found = await _fetch(self, *args, **kwargs)
        return {key: level for key, level in found.items() if not key[1].endswith("_default_")}
    Repository.batch_get_configs = _without_defaults

# Leases
- name: 309-debit-on-exit
  caught_by: history/lease-scope
  module: zae_limiter/lease.py
  lines: |
    _enter, _leave = Lease._commit_initial, Lease._commit_adjustments
    async def _nothing(self, *args, **kwargs):
        pass
    async def _both(self):
        await _enter(self)
        await _leave(self)
    Lease._commit_initial, Lease._commit_adjustments = _nothing, _both
- name: 455-undeclared-limit-adjusted
  caught_by: history/lease-scope
  module: zae_limiter/lease.py
  lines: |
    Lease._scoped = lambda self, resource: self.entries

# Shards
- name: 439-client-makes-no-shard
  caught_by: history/split-bucket
  module: zae_limiter/limiter.py
  lines: |
    _split = RateLimiter._shard_after_wcu_exhaustion
    async def _stays(self, *args):
        return 0, (await _split(self, *args))[1]
    RateLimiter._shard_after_wcu_exhaustion = _stays
- name: 466-query-reads-first-shard
  caught_by: history/split-bucket
  module: zae_limiter/repository.py
  lines: |
    _buckets = Repository.get_buckets
    async def _first_shard(self, entity_id, resource=None, shard_id=0):
        resources = [resource] if resource else {own.resource for own in await _buckets(self, entity_id)}
        return [bucket for own in resources for bucket in await _buckets(self, entity_id, own, shard_id)]
    Repository.get_buckets = _first_shard
- name: 475-refusal-quotes-whole-limit
  caught_by: history/split-bucket
  module: zae_limiter/models.py
  lines: |
    _per_shard = Limit.per_shard
    Limit.per_shard = lambda self, shard_count, *rest, **named: _per_shard(self, 1, *rest, **named)
- name: 474-parent-stays-on-first-shard
  caught_by: history/hot-parent
  module: zae_limiter/repository.py
  lines: |
    _select = Repository.select_shard
    def _first(self, *args, **kwargs):
        return 0, _select(self, *args, **kwargs)[1]
    _during(Repository, "speculative_consume", _swap(Repository, "select_shard", _first))
- name: 587-new-shard-mints-quota
  caught_by: history/split-quota
  module: zae_limiter/models.py
  lines: |
    def plan_quota_grant(siblings, shard_id, shard_count, share_milli):
        return QuotaGrant(None, share_milli)
- name: 642-spent-share-granted-again
  caught_by: history/split-quota
  module: zae_limiter/models.py
  lines: |
    _plan = plan_quota_grant
    def plan_quota_grant(siblings, shard_id, shard_count, share_milli):
        grant = _plan(siblings, shard_id, shard_count, share_milli)
        return grant if grant.tokens_milli else QuotaGrant(None, share_milli)

# Faults, races and counting
- name: 332-conflict-not-retried
  caught_by: history/partial-answers
  module: zae_limiter/lease.py
  lines: |
    _is_transaction_conflict = lambda error: False
- name: 366-outage-forgets-the-mode
  caught_by: history/partial-answers
  module: zae_limiter/repository.py
  lines: |
    Repository._on_unavailable_cache = property(lambda self: None, lambda self, mode: None)
- name: 444-partial-batch-taken-for-whole
  caught_by: history/partial-answers
  module: zae_limiter/repository.py
  lines: |
    async def _once(self, keys, consistent_read=False, **_):
        asked = {self.table_name: {"Keys": keys, "ConsistentRead": consistent_read}}
        answer = await (await self._get_client()).batch_get_item(RequestItems=asked)
        return answer["Responses"].get(self.table_name, [])
    Repository._batch_get_all = _once
- name: 248-last-writer-wins
  caught_by: history/lost-race-wait
  module: zae_limiter/lease.py
  lines: |
    def _always(request):
        if "ConditionExpression" in request:
            request["ConditionExpression"] += " OR attribute_exists(PK)"
    _during(Lease, "_commit_initial", _requests(_always))
- name: 179-usage-from-balances
  caught_by: history/refill-and-usage
  module: zae_limiter_aggregator/processor.py
  lines: |
    _extract = extract_deltas
    def extract_deltas(record):
        deltas = _extract(record)
        for delta in deltas:
            old, new = (int(record["dynamodb"][image][f"b_{delta.limit_name}_tk"]["N"]) for image in ("OldImage", "NewImage"))
            delta.tokens_delta = old - new
        return deltas
- name: 428-slow-pass-finds-no-bucket
  caught_by: history/refill-and-usage
  module: zae_limiter/repository.py
  lines: |
    _during(Repository, "batch_get_entity_and_buckets", _stub(Repository, "_deserialize_composite_bucket", []))
- name: 434-colon-refused
  caught_by: history/punctuated-names
  module: zae_limiter/models.py
  lines: |
    RESOURCE_PATTERN = re.compile(r"[A-Za-z][\w./-]*$|_default_$")

# Schedules and quotas
- name: 530-quota-says-retry-now
  caught_by: history/quota-wait
  module: zae_limiter/schedule.py
  lines: |
    _during(_this, "retry_after_with_schedule", _stub(_this, "next_reset_edge"))
- name: 538-reset-not-stored
  caught_by: history/quota-wait
  module: zae_limiter/repository.py
  lines: |
    _serialize = Repository._serialize_composite_limits
    def _without_resets(self, limits, item):
        _serialize(self, limits, item)
        for name in [name for name in item if name.endswith("_rsched")]:
            del item[name]
        return item
    Repository._serialize_composite_limits = _without_resets
- name: 545-quota-described-as-a-rate
  caught_by: history/quota-wait
  module: zae_limiter/exceptions.py
  lines: |
    RateLimitExceeded._limit_shape = staticmethod(
        lambda status, now_ms: {name: getattr(status.limit, name) for name in ("capacity", "refill_amount", "refill_period_seconds")})
- name: 574-reset-sought-for-a-week
  caught_by: history/quota-wait
  module: zae_limiter/schedule.py
  lines: |
    _reset_scan = lambda parsed: _granularity((parsed,))
- name: 532-quota-ttl-divides-by-zero
  caught_by: history/scheduled-lifetime
  module: zae_limiter/schema.py
  lines: |
    _recovery = _recovery_seconds
    _recovery_seconds = lambda limit: limit.capacity / limit.refill_amount if limit.is_quota else _recovery(limit)
- name: 557-ttl-ignores-the-schedule
  caught_by: history/scheduled-lifetime
  module: zae_limiter/schema.py
  lines: |
    entry_params = lambda capacity, amount, period, entry: (capacity, amount, period)
- name: 518-refusal-quotes-unscheduled-limit
  caught_by: history/own-schedule
  module: zae_limiter/models.py
  lines: |
    _per_shard = Limit.per_shard
    Limit.per_shard = lambda self, *rest, **named: _per_shard(replace(self, schedule=()), *rest, **named)
- name: 541-schedule-inherited
  caught_by: history/own-schedule
  module: zae_limiter/repository.py
  lines: |
    _encode = Repository._encode_one_tuple
    Repository._encode_one_tuple = staticmethod(lambda named, encoder: _encode([own for own in named if own[1]], encoder))
- name: 543-manifest-schedule-not-stored
  caught_by: history/own-schedule
  module: zae_limiter_provisioner/applier.py
  lines: |
    _build = _build_limit_item
    def _build_limit_item(*args, **kwargs):
        return {name: value for name, value in _build(*args, **kwargs).items() if not name.endswith("_sched")}
- name: 540-short-day-stepped-over
  caught_by: history/short-day
  module: zae_limiter/schedule.py
  lines: |
    def _next_probe(parsed, t_ms, unit):
        step = {"minute": 60_000, "hour": 3_600_000, "day": 86_400_000}[unit]
        return (t_ms // step + 1) * step
- name: 569-fraction-accepted
  caught_by: history/bad-numbers
  module: zae_limiter/schedule.py
  lines: |
    _validate = ScheduleEntry.__post_init__
    ScheduleEntry.__post_init__ = lambda self: None if isinstance(self.capacity, float) else _validate(self)
- name: 570-huge-scale-accepted
  caught_by: history/bad-numbers
  module: zae_limiter/schedule.py
  lines: |
    MAX_SCALE = math.inf
- name: 559-unreadable-schedule-crashes
  caught_by: history/unreadable-config
  module: zae_limiter/repository.py
  lines: |
    _during(Repository, "_decode_stored_schedule", _swap(_this, "RateLimiterUnavailable", lambda text, **_: ValueError(text)))
- name: 621-unreadable-window-crashes
  caught_by: history/unreadable-config
  module: zae_limiter/repository.py
  lines: |
    _read = Repository._deserialize_composite_limits
    def _windows_first(self, item):
        [int(value["N"]) for name, value in item.items() if name.endswith("_rsa")]
        return _read(self, item)
    Repository._deserialize_composite_limits = _windows_first
- name: 556-scaled-quota-drips
  caught_by: history/quota-wait
  module: zae_limiter/schedule.py
  lines: |
    _scaled = entry_params
    entry_params = lambda *args: tuple(max(1, own) for own in _scaled(*args))

# Manifests and the stack
- name: 554-false-as-text-is-true
  caught_by: history/template-values
  module: zae_limiter_provisioner/handler.py
  lines: |
    _coerce_disabled = lambda value, where: bool(value)
- name: 563-failed-sync-ends-the-apply
  caught_by: history/failed-sync
  module: zae_limiter_provisioner/handler.py
  lines: |
    _sync, _record, _errors = _sync_bucket_param_changes, _write_provisioner_state, []
    def _sync_bucket_param_changes(*args, **kwargs):
        errors, failed = _sync(*args, **kwargs)
        _errors[:] = errors
        return errors, failed
    def _write_provisioner_state(*args, **kwargs):
        if _errors:
            raise RuntimeError(_errors.pop())
        return _record(*args, **kwargs)
- name: 433-provisioner-needs-the-aggregator
  caught_by: history/new-stack
  module: zae_limiter/models.py
  lines: |
    StackOptions.deploys_provisioner_lambda = StackOptions.deploys_aggregator_lambda
- name: 445-empty-export
  caught_by: history/new-stack
  module: zae_limiter/infra/stack_manager.py
  lines: |
    _load = StackManager._load_template
    StackManager._load_template = lambda self: _load(self).replace("    Condition: HasRoleNameFormat\n", "")
- name: 539-quota-shown-as-a-rate
  caught_by: history/new-stack
  module: zae_limiter/cli.py
  lines: |
    _format_limit = lambda limit: f"{limit.name}: {limit.refill_amount}/sec"
- name: 274-deploy-stamps-nothing
  caught_by: history/new-stack
  module: zae_limiter/repository.py
  lines: |
    _stamp = Repository.set_version_record
    Repository.set_version_record = lambda self, **named: _stamp(self, **{**named, "lambda_version": None})
- name: 242-policies-lack-batch-reads
  caught_by: aws/own-policies
  module: zae_limiter/infra/stack_manager.py
  lines: |
    _load = StackManager._load_template
    StackManager._load_template = lambda self: _load(self).replace("dynamodb:BatchGetItem", "dynamodb:GetItem")
- name: 398-id-starts-with-a-hyphen
  caught_by: history/namespace-ids
  module: zae_limiter/repository.py
  lines: |
    import secrets
    class _AnyStart(str):
        startswith = lambda self, prefix: False
    _draw = secrets.token_urlsafe
    _during(Repository, "_register_namespace", _swap(secrets, "token_urlsafe", lambda size: _AnyStart(_draw(size))))
- name: 655-tagless-version-unreadable
  caught_by: history/tagless-client
  module: zae_limiter/version.py
  lines: |
    _parse = parse_version
    parse_version = lambda text: _parse("unreadable" if re.match(r"\d+\.\d+\.dev", text) else text)
- name: 752-upgrade-keeps-the-template
  caught_by: history/upgraded-stack
  module: zae_limiter/infra/stack_manager.py
  lines: |
    async def _unchanged(self):
        return {"status": "no_changes", "changes": []}
    StackManager.apply_template = _unchanged
