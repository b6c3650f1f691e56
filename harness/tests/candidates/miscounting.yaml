# Each candidate is the 0.17.0 wheel with `lines` added to the end of `module`, where `_this` is that module.
# No scenario was written for any: `explore --runs 256` must find it. `errs` is how it goes wrong.
# Those marked `held_out` were written after the last change to the model and the generator.

- name: refill-halved
  errs: too-few
  module: zae_limiter/bucket.py
  lines: |
    _refill = refill_bucket
    def refill_bucket(*, refill_amount_milli, **rest):
        return _refill(refill_amount_milli=refill_amount_milli // 2, **rest)
- name: refill-a-quarter-too-fast
  errs: too-many
  module: zae_limiter/bucket.py
  lines: |
    _refill = refill_bucket
    def refill_bucket(*, refill_amount_milli, **rest):
        return _refill(refill_amount_milli=refill_amount_milli * 5 // 4, **rest)
- name: rollback-lost
  errs: too-few
  module: zae_limiter/lease.py
  lines: |
    async def _forget(self):
        self._rolled_back = True
    Lease._rollback = _forget
- name: debt-lost
  errs: too-many
  module: zae_limiter/lease.py
  lines: |
    _writes = Lease._adjust_writes
    Lease._adjust_writes = lambda self, delta: _writes(self, lambda entry: min(delta(entry), 0))
- name: schedule-ignored
  errs: too-many
  module: zae_limiter/schedule.py
  lines: |
    def effective_params(cp_milli, ra_milli, rp_ms, sched, now_ms):
        return cp_milli, ra_milli, rp_ms
- name: setters-raise
  errs: crash
  module: zae_limiter/repository.py
  lines: |
    async def _raise(self, *arguments, **options):
        raise ValueError("no")
    Repository.set_limits = Repository.set_resource_defaults = Repository.set_system_defaults = _raise
- name: wait-halved
  errs: too-many
  module: zae_limiter/bucket.py
  lines: |
    _wait = retry_after_for_deficit
    def retry_after_for_deficit(*arguments):
        return _wait(*arguments) / 2
- name: child-not-repaid
  errs: too-few
  module: zae_limiter/limiter.py
  lines: |
    async def _keep(self, *arguments, **options):
        pass
    RateLimiter._compensate_child = _keep
- name: aggregator-refills-twice
  errs: too-many
  module: zae_limiter_aggregator/processor.py
  lines: |
    _refill = refill_bucket
    def refill_bucket(*, refill_amount_milli, **rest):
        return _refill(refill_amount_milli=refill_amount_milli * 2, **rest)
- name: aggregator-refills-half
  errs: too-few
  module: zae_limiter_aggregator/processor.py
  lines: |
    _refill = refill_bucket
    def refill_bucket(*, refill_amount_milli, **rest):
        return _refill(refill_amount_milli=refill_amount_milli // 2, **rest)
- name: top-up-one-short
  errs: too-few
  module: zae_limiter/repository.py
  lines: |
    _operate = Repository._operate_on_bucket
    def _short(self, operation, entity, resource, amounts, *rest):
        less = amounts and {name: max(amount - 1, min(amount, 1)) for name, amount in amounts.items()}
        return _operate(self, operation, entity, resource, less, *rest)
    Repository._operate_on_bucket = _short

- name: session-window-a-tenth-too-long
  errs: too-few
  held_out: true
  module: zae_limiter/models.py
  lines: |
    _end = BucketState.window_end_ms.fget
    BucketState.window_end_ms = property(
        lambda self: _end(self) and _end(self) + self.reset_after_seconds * 100
    )
- name: last-token-withheld-on-the-slow-path
  errs: too-few
  held_out: true
  module: zae_limiter/bucket.py
  lines: |
    _consume = try_consume
    def try_consume(state, requested, now_ms):
        result = _consume(state, requested, now_ms)
        return replace(result, success=False) if requested and result.new_tokens_milli == 0 else result
- name: adjustment-charged-twice
  errs: too-few
  held_out: true
  module: zae_limiter/sync_lease.py
  lines: |
    _writes = SyncLease._adjust_writes
    SyncLease._adjust_writes = lambda self, delta: _writes(self, lambda entry: delta(entry) + max(delta(entry), 0))
- name: reset-does-nothing-to-named-limits
  errs: too-few
  held_out: true
  module: zae_limiter/repository.py
  lines: |
    _reset = Repository.reset_bucket
    async def _only_whole(self, entity_id, resource, limits=None):
        return None if limits else await _reset(self, entity_id, resource)
    Repository.reset_bucket = _only_whole
- name: aggregator-debits-the-batch-again
  errs: too-few
  held_out: true
  module: zae_limiter_aggregator/processor.py
  lines: |
    _refill = refill_bucket
    def refill_bucket(**terms):
        result = _refill(**terms)
        return replace(result, new_tokens_milli=result.new_tokens_milli - 1000)
- name: rollback-refunded-twice
  errs: too-many
  held_out: true
  module: zae_limiter/lease.py
  lines: |
    _writes = Lease._adjust_writes
    Lease._adjust_writes = lambda self, delta: _writes(self, lambda entry: delta(entry) + min(delta(entry), 0))
- name: time-zones-ignored
  errs: too-many
  held_out: true
  module: zae_limiter/schedule.py
  lines: |
    _parse = parse_cron
    def parse_cron(cron, tz="UTC"):
        return _parse(cron, "UTC")
- name: debt-forgiven-by-the-slow-path
  errs: too-many
  held_out: true
  module: zae_limiter/bucket.py
  lines: |
    _refill = refill_bucket
    def refill_bucket(*, tokens_milli, **rest):
        return _refill(tokens_milli=max(tokens_milli, 0), **rest)
- name: aggregator-ignores-the-shard-count
  errs: too-many
  held_out: true
  module: zae_limiter_aggregator/processor.py
  lines: |
    _try = try_refill_bucket
    def try_refill_bucket(table, state, now_ms):
        return _try(table, replace(state, shard_count=1), now_ms)
- name: aggregator-crashes-on-a-quota
  errs: crash
  held_out: true
  module: zae_limiter_aggregator/processor.py
  lines: |
    def prev_reset_edge(*arguments):
        raise KeyError("edge")
