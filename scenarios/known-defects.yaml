format: 2
waivers:
  - change: "removed the attribute cascade_pending of {namespace}/SYSTEM# / #PROVISIONER"
    baseline: ">=0.16, <0.17"
    reason: 0.17 writes it only while a fan-out is unfinished, and both releases take its absence for an empty list.
  - { change: removed BucketState.effective_capacity_milli, baseline: "<0.15", reason: &grants "It belongs to the reclaim of quota shares, which ADR-145's grants replaced." }
  - { change: removed BucketState.from_limit(reclaimed_milli=), baseline: "<0.15", reason: *grants }
  - { change: removed Repository.reclaim_quota_surplus, baseline: "<0.15", reason: *grants }
  - change: changed the default of Repository.set_version_record(client_min_version=) from '0.0.0' to None
    baseline: "<0.15"
    reason: No writer may lower the minimum any more (ADR-141).
  - change: removed Repository.build_vu_reset
    baseline: ">=0.16, <0.17"
    reason: It built a request for the limiter, and sent nothing.
  - { change: moved BucketState(stored_vu_ms=) from place 18 to 20, baseline: ">=0.16, <0.17", reason: &read "The repository sets it as it reads a bucket." }
  - { change: moved BucketState(stored_vu_read=) from place 19 to 21, baseline: ">=0.16, <0.17", reason: *read }
  - change: a client keeps more for each distinct key
    baseline: ">=0.15, <0.17"
    reason: The rejection cache (ADR-147) keeps a state for each bucket, up to its `rejection_cache_size`, and 0.17 adds fields to that.
defects:
  - id: old-clients-locked-out
    title: A bucket that a new client creates can lock old clients out
    reason: >-
      An entity's level holds only a session limit, so a new client creates the bucket with only that balance. A client
      before 0.15 falls through to the resource's limits, finds no balance for them, and takes that for an empty one.
    example: >-
      A 0.14 client, whose limit is 5 a minute, is admitted 0 times of 10. It still is after 30 days.
    remedy: >-
      Upgrade every client first, or repeat the resource's limits on the entity's level. A bucket that already exists is
      freed only when a client from 0.15 on is next admitted on it.
    explains:
      - { invariant: too-few, cause: missing-balance, builds: "<0.15", at_most: { capacities: 1 } }
      - { invariant: retry-after, cause: missing-balance, builds: "<0.15", at_most: 1 }
      - { invariant: recovery, cause: missing-balance, builds: "<0.15", at_most: 1 }
    cases:
      - scenario: defects/old-clients-locked-out
        builds: { old: "<0.15" }
        observed: { at once.admitted: 0, after 30 days.admitted: 0, recovery/missing-balance: 1 }

  - id: stuck-after-rollback
    title: After a rollback, a spent session quota never comes back
    reason: >-
      A client before 0.15 debits the bucket's session balance but cannot open a new window, and its `set_limits` and
      `delete_limits` leave the balance in place. The entity's bucket has no TTL to remove it.
    example: >-
      With the quota spent and only 0.14 left, a client is admitted 1 time of 10 after 6 hours, and 0 after 30 days.
    remedy: >-
      Before rolling back, remove the limit with a tool from 0.15 on, and stop declaring it in `consume`. Its balance stays
      until the bucket is deleted, and affects only callers that declare it.
    explains:
      - { invariant: too-few, cause: stuck-window, builds: "<0.15", at_most: { capacities: 1 } }
      - { invariant: retry-after, cause: stuck-window, builds: "<0.15", at_most: 1 }
      - { invariant: recovery, cause: stuck-window, builds: "<0.15", at_most: 1 }
    cases:
      - scenario: defects/stuck-after-rollback
        builds: { old: "<0.15" }
        observed:
          after 6 hours.admitted: 1
          after 30 days.admitted: 0
          after a rewrite.admitted: 1
          recovery/stuck-window: 1

  - id: repeated-allowance
    title: The extra allowance after a sweep repeats within one window
    reason: >-
      Each slow-path write by a client before 0.15 shortens the bucket's TTL again, so the bucket can be swept, and its
      window restarted, many times. ADR-142 accepts one extra allowance.
    example: >-
      15 are admitted against a quota of 3, in 36 minutes of a 5-hour window.
    remedy: >-
      Until every client is upgraded, set session limits on entities, whose buckets have no TTL. Repeat the resource's other
      limits on the entity's level, or old clients are locked out.
    explains:
      - { invariant: quota, cause: swept-again, builds: "<0.15", at_most: { capacities: 1 } }
      - { invariant: too-few, cause: swept-again, builds: "<0.15", at_most: { capacities: 1 } }
    cases:
      - scenario: defects/repeated-allowance
        builds: { old: "<0.15" }
        observed: { quota/swept-again: 9 }

  - id: partial-downgrade
    title: A partial downgrade leaves the stamp too high
    reason: >-
      `deploy --no-aggregator` from an older CLI pushes its provisioner and, having left a Lambda alone, keeps the stamp.
      The newer `upgrade` then sees nothing to do, and the old provisioner silently drops a cascade policy.
    example: >-
      After 0.15.1 has deployed onto a stack from 0.16 on, `limits apply` with `cascade: true` exits 0 and stores no policy.
    remedy: After any deploy from an older CLI, run `zae-limiter upgrade --force` from the newest.
    explains:
      - { invariant: stamp, cause: partial-downgrade, builds: known, at_most: 1 }
    cases:
      - scenario: defects/partial-downgrade
        builds: { older: ">=0.15, <0.16" }
        observed:
          stamp/partial-downgrade: 1
          after upgrade.provisioner: "0.15.1"
          after apply.cascade: null

  - id: runaway-sharding
    title: An aggregator before 0.17 doubles a bucket's shards without end
    reason: >-
      Its own doubling is a write that still shows the low write capacity, so the next batch doubles again, with no
      traffic and no cap.
    example: >-
      After one hot moment, a bucket has 64 shards within six batches, against a cap of 32.
    remedy: Upgrade the Lambdas to 0.17.
    explains:
      - { invariant: shards, cause: runaway-aggregator, builds: "<0.17", at_most: 480 }
    cases:
      - scenario: defects/runaway-sharding
        builds: { aggregator: "<0.17" }
        observed: { after 6 batches.shards: 64, shards/runaway-aggregator: 32 }

  - id: window-unreadable-by-0-13
    title: A 0.13 client fails on a bucket that has a window
    reason: >-
      When it is refused by a session balance, 0.13 rebuilds the limit from the bucket and rejects its refill of zero.
      The acquire is then unavailable under `block`, and unlimited under `allow`.
    example: >-
      With the session limit spent, 10 acquires of 10 that declare it end in that way.
    remedy: Upgrade clients to 0.14 or later first. A 0.13 client that does not declare the limit is not affected.
    explains:
      - { invariant: error, cause: unreadable, builds: "<0.14", at_most: 1 }
      - { invariant: recovery, cause: unreadable, builds: "<0.14", at_most: 1 }
    cases:
      - scenario: defects/window-unreadable-by-0-13
        variant: { mode: block }
        observed: { declaring session.unavailable: 10 }
      - scenario: defects/window-unreadable-by-0-13
        variant: { mode: allow }
        observed: { declaring session.degraded: 10 }

  - id: early-ratchet
    title: A write that one gate refuses can still raise the minimum
    reason: >-
      Each gate raises the minimum as soon as it passes. A write with a session limit and a cascade policy, on Lambdas
      from 0.15, raises it to 0.15.0 and is then refused for the policy.
    remedy: Upgrade the Lambdas before using a feature. The raised minimum keeps out only clients that it was about to.
    explains:
      - { invariant: refused-write, cause: early-ratchet, builds: known, at_most: 1 }
    cases:
      - scenario: defects/early-ratchet
        observed: { refused-write/early-ratchet: 1 }

  - id: share-below-request
    title: A limit that is split over more shards than it has tokens admits nothing
    reason: >-
      A request must fit in one shard's share, and the shard count never falls. A quota of 3 over 4 shards leaves each
      0.75 (zae-limiter #475). A running client keeps the count even when the bucket is gone.
    example: >-
      A session quota of 3, on a bucket that traffic has split four ways, admits 0 in every later window.
    remedy: >-
      Keep each limit on a busy bucket at 32 times the largest request or more. To recover, delete the bucket's items and
      restart the clients.
    explains:
      - { invariant: too-few, cause: share-too-small, builds: known, at_most: { capacities: 1 } }
      - { invariant: recovery, cause: share-too-small, builds: known, at_most: 1 }
    cases:
      - scenario: defects/share-below-request
        observed: { in the next window.admitted: 0, recovery/share-too-small: 1 }
      - scenario: defects/remembered-shard-count
        observed: { after the sweep.admitted: 0, recovery/share-too-small: 1 }

  - id: removed-quota
    title: A spent quota that is removed from config goes on refusing
    reason: >-
      Neither `set_limits` nor the next slow pass takes the removed quota's balance off a bucket, and nothing resets it.
      Callers that still declare it are refused until the bucket's TTL runs out. Each slow-path write renews the TTL, and a
      bucket on an entity's limits has none. From 0.15 the same follows when a resource's spent quota is made a rate limit of
      the same name, as a 0.14 provisioner does to a session limit when it applies a manifest.
    example: >-
      A daily quota is spent and then removed. The next day a caller that still declares it is admitted 0 times of 3.
    remedy: Stop declaring a limit in `consume` before removing it, and give a rate limit that replaces it a new name.
    explains:
      - { invariant: too-few, cause: removed-limit, builds: known, at_most: { capacities: 1 } }
      - { invariant: retry-after, cause: removed-limit, builds: known, at_most: 1 }
      - { invariant: recovery, cause: removed-limit, builds: known, at_most: 1 }
    cases:
      - scenario: defects/removed-quota
        observed: { the next day.admitted: 0, recovery/removed-limit: 1 }
      - scenario: defects/removed-own-quota
        observed: { after 30 days.admitted: 0, recovery/removed-limit: 1 }
      - scenario: defects/removed-quota-now-a-rate
        observed: { the next day.admitted: 0, recovery/removed-limit: 1 }

  - id: lost-reset
    title: A calendar quota stops resetting when a caller that does not resolve it writes the bucket
    reason: >-
      That caller's slow pass removes `vu`, which sends the fast path to the slow path at the next reset. Once the quota is
      spent, the fast path refuses it for good. It takes a `limits` override, or a quota that was removed and put back.
    example: >-
      One caller passes a daily quota in `limits`, and another uses the same bucket without it. After 30 days the first is
      admitted 0 times of 3.
    remedy: Give every caller of a bucket the same limits. One slow-path acquire that resolves the quota frees the bucket.
    explains:
      - { invariant: too-few, cause: lost-reset, builds: known, at_most: { capacities: 1 } }
      - { invariant: retry-after, cause: lost-reset, builds: known, at_most: 1 }
      - { invariant: recovery, cause: lost-reset, builds: known, at_most: 1 }
    cases:
      - scenario: defects/lost-reset
        observed: { after 30 days.admitted: 0, recovery/lost-reset: 1 }

  - id: unopened-window
    title: A rate limit that is made a session quota can be spent without ever opening a window
    reason: >-
      `set_limits` gives the entity's bucket the window's length, and sets `vu` so that the next slow pass starts it. A
      caller with the old limit in its cache, or one before 0.15, removes `vu` and starts nothing. No reset ever falls due.
    example: >-
      0 of 3 are admitted after the 5-hour window should have ended.
    remedy: Give the session quota a new name. One slow-path acquire that resolves the quota frees the bucket.
    explains:
      - { invariant: too-few, cause: unopened-window, builds: known, at_most: { capacities: 1 } }
      - { invariant: retry-after, cause: unopened-window, builds: known, at_most: 1 }
      - { invariant: recovery, cause: unopened-window, builds: known, at_most: 1 }
    cases:
      - scenario: defects/unopened-window
        observed: { after 6 hours.admitted: 0, recovery/unopened-window: 1 }

  - id: stale-clone
    title: A shard that the aggregator adds just after a change of policy, or after disabling, misses that change
    reason: >-
      The aggregator makes a new shard from a stream record. If the bucket was restamped after that record was written,
      the fan-out has missed the shard, and the fast path obeys its old stamp. ADR-146 accepts this race for a bucket that
      an acquire creates. Here the gap is the stream's whole delay.
    example: >-
      10 requests of 20 skip the parent that they should debit, and a disabled resource admits 10 more.
    remedy: After changing the policy of a busy bucket or disabling it, let the aggregator catch up and repeat the call.
    explains:
      - { invariant: cascade, cause: stale-clone, builds: known, at_most: 1 }
      - { invariant: disabled, cause: stale-clone, builds: known, at_most: 1 }
      - { invariant: too-few, cause: stale-clone, builds: known, at_most: 1 }
    cases:
      - scenario: defects/stale-clone
        observed: { the new shard.cascade: false, cascade/stale-clone: 10 }
      - scenario: defects/stale-clone-of-disabled
        observed: { once disabled.admitted: 10 }

  - id: reset-at-stale-count
    title: A quota is granted twice when one shard counts fewer shards than the others
    reason: >-
      Each shard resets to the capacity divided by its own count. A shard that has missed a doubling, or that was made
      again after a sweep, takes the share of siblings that reset too. ADR-145 says that no shard resets at a stale count.
    example: >-
      A bucket of four shards is swept. A new client makes shard 0 again with a count of 1, and a client that remembers four
      makes the rest: 14 are admitted against a quota of 8 in the next period. Where a window ends before the aggregator has
      passed a doubling on to every shard, 15 are admitted against 12.
    remedy: Set quotas on entities, whose buckets are not swept, and keep the aggregator's backlog short.
    explains:
      - { invariant: quota, cause: stale-count, builds: known, at_most: { capacities: 1 } }
    cases:
      - scenario: defects/reset-at-stale-count
        observed: { in the next period.admitted: 6, quota/stale-count: 6 }
      - scenario: defects/reset-before-propagation
        observed: { in the next window.admitted: 15, quota/stale-count: 3 }

  - id: rewound-refill
    title: A client before 0.15 whose clock is behind makes the same refill count again and again
    reason: >-
      Each of its slow-path writes sets the bucket's time of refill to its own clock. The next client credits the
      difference between the clocks once more, and repeats any reset that lies between them.
    example: >-
      With one clock 10 seconds behind, each such write lets 5 more through a limit of 30 a minute, while no time passes.
      Just after midnight, 8 are admitted against a daily quota of 4.
    remedy: Keep the clients' clocks together, or upgrade them to 0.15.
    explains:
      - { invariant: rate, cause: rewound-refill, builds: "<0.15", at_most: { capacities: 1 } }
      - { invariant: quota, cause: rewound-refill, builds: "<0.15", at_most: { capacities: 1 } }
    cases:
      - scenario: defects/rewound-refill
        builds: { behind: "<0.15" }
        observed: { rate/rewound-refill: 15 }
      - scenario: defects/rewound-reset
        builds: { behind: "<0.15" }
        observed: { after its write.admitted: 4, quota/rewound-refill: 4 }

  - id: unmade-shard
    title: A 0.14 client cannot make a new shard of a calendar quota that is mostly spent
    reason: >-
      It fills a new shard only with what the others hold above their share. With nothing to move, it is refused and writes
      nothing. The shard is still missing after a reset, and so is its share.
    example: >-
      With no aggregator, 4 are admitted against a daily quota of 8 the next day, and after 30 days.
    remedy: Run an aggregator, which makes the shard, or upgrade the clients to 0.15.
    explains:
      - { invariant: too-few, cause: unmade-shard, builds: "<0.15", at_most: { capacities: 1 } }
      - { invariant: recovery, cause: unmade-shard, builds: "<0.15", at_most: 1 }
    cases:
      - scenario: defects/unmade-shard
        builds: { app: "<0.15" }
        observed: { the next day.admitted: 4, after 30 days.admitted: 4 }

  - id: remembered-policy
    title: A client before 0.16 carries one resource's cascade policy over to another
    reason: >-
      It remembers one cascade for each entity, learnt from the last bucket that it used. After a bucket that a policy made
      cascade, its next request debits the parent on any resource.
    example: >-
      1 request of 5 debits the parent on a resource that has no policy.
    remedy: Upgrade every client to 0.16 before setting a cascade policy.
    explains:
      - { invariant: cascade, cause: remembered-policy, builds: "<0.16", at_most: 1 }
      - { invariant: too-few, cause: remembered-policy, builds: "<0.16", at_most: 1 }
    cases:
      - scenario: defects/remembered-policy
        observed: { on the other resource.parent_debited: 1, cascade/remembered-policy: 1 }

  - id: interrupted-downgrade
    title: A downgrade that dies half way leaves the stamp too high
    reason: An older `deploy` uploads its code first and lowers the stamp last. The newer `upgrade` then sees nothing to do.
    example: >-
      `deploy` from 0.15.1 dies between the two, and after the newer `upgrade` the aggregator still runs 0.15.1.
    remedy: After any failed deploy from an older CLI, run `zae-limiter upgrade --force` from the newest.
    explains:
      - { invariant: stamp, cause: interrupted, builds: known, at_most: 1 }
    cases:
      - scenario: defects/interrupted-downgrade
        observed: { stamp/interrupted: 1, after upgrade.aggregator: "0.15.1" }

  - id: racing-deploys
    title: Two deploys at once can leave the stamp too high
    reason: Uploading and stamping are separate requests, so one CLI can stamp its version over another's older code.
    example: >-
      A 0.14 `deploy` runs between a newer one's uploads and its stamp. The stamp then opens the version gate to 0.14
      Lambdas.
    remedy: Run one deploy or upgrade at a time. After an overlap, run `zae-limiter upgrade --force` from the newest CLI.
    explains:
      - { invariant: stamp, cause: racing-deploys, builds: known, at_most: 1 }
    cases:
      - scenario: defects/racing-deploys
        observed: { stamp/racing-deploys: 1 }

  - id: busy-bucket-keeps-default
    title: A bucket that stays busy never takes on a changed default
    reason: >-
      Every slow pass renews the bucket's TTL and leaves its capacity and refill as they were. ADR-136 has a changed
      resource or system default arrive when the bucket expires, which a busy one never does. The same holds for the numbers
      of an override, and of an entity's limits that were deleted.
    example: >-
      A limit that is cut from 12 a minute to 3 still admits 12 after 75 minutes, against a TTL of 7.
    remedy: >-
      Set the limit on the entity, which rewrites its buckets at once.
    explains:
      - { invariant: rate, cause: stale-terms, builds: known, at_most: { capacities: 3 } }
      - { invariant: quota, cause: stale-terms, builds: known, at_most: { capacities: 2 } }
      - { invariant: too-few, cause: stale-terms, builds: known, at_most: { capacities: 1 } }
      - { invariant: retry-after, cause: stale-terms, builds: known, at_most: 1 }
      - { invariant: recovery, cause: stale-terms, builds: known, at_most: 1 }
    cases:
      - scenario: defects/busy-bucket-keeps-default
        variant: { level: resource }
        observed: { 75 minutes later.admitted: 12, rate/stale-terms: 126 }

  - id: mixed-terms
    title: A bucket can run on the capacity of one definition and the window or schedule of another
    reason: >-
      A slow pass takes a limit's window and schedules from the config or override that it resolved, and its capacity and
      refill from the bucket. A default of 12 a day that is changed to 4 an hour gives 12 an hour.
    example: >-
      One acquire with its own `limits` takes a scheduled capacity of 9 down to its base of 4.
    remedy: >-
      Set the limit on the entity, which rewrites its buckets at once.
    explains:
      - { invariant: rate, cause: mixed-terms, builds: known, at_most: { capacities: 3 } }
      - { invariant: quota, cause: mixed-terms, builds: known, at_most: { capacities: 2 } }
      - { invariant: too-few, cause: mixed-terms, builds: known, at_most: { capacities: 1 } }
      - { invariant: retry-after, cause: mixed-terms, builds: known, at_most: 1 }
      - { invariant: recovery, cause: mixed-terms, builds: known, at_most: 1 }
    cases:
      - scenario: defects/mixed-terms
        variant: { level: resource }
        observed:
          2 hours later.admitted: 0
          25 hours later.admitted: 12
          step 13.admitted: 12
          step 16.admitted: 12
          step 19.admitted: 12
          quota/mixed-terms: 24
      - scenario: defects/mixed-override
        observed: { the rest.admitted: 3, too-few/mixed-terms: 4 }

  - id: blamed-child
    title: A parent's refusal can name the child's limit too, and overstate the wait
    reason: >-
      On the fast path the child is debited before its parent refuses. The child's status is then worked out from that
      debited balance, though the debit is given back.
    example: >-
      The refusal says to wait 30 s where 15 are enough.
    explains:
      - { invariant: retry-after, cause: blamed-child, builds: known, at_most: 1 }
    cases:
      - scenario: defects/blamed-child
        observed: { refused.limited_by: [calls, firm/calls], refused.retry_after: 30.001, retry-after/blamed-child: 1 }

  - id: scheduled-wait
    title: The wait that a refusal gives is wrong across a schedule's boundary
    reason: >-
      The wait adds up the refill of each part of the schedule. The bucket is then credited for all that time at the rate in
      force when the caller returns.
    example: >-
      A caller who waits as told, across a boundary that lowers the rate, is refused again.
    explains:
      - { invariant: retry-after, cause: scheduled-wait, builds: known, at_most: 1 }
    cases:
      - scenario: defects/scheduled-wait
        observed: { after the wait.admitted: 0, retry-after/scheduled-wait: 1 }

  - id: refill-at-stale-count
    title: Shards that disagree on their count refill faster than the limit
    reason: >-
      Each shard refills at the rate divided by its own count. One that has missed a doubling, or was made again after a
      sweep while a client remembers more shards, takes its siblings' share too.
    example: >-
      After a sweep, a bucket refills 1.5 times as fast as its limit.
    explains:
      - { invariant: rate, cause: stale-count, builds: known, at_most: { capacities: 1 } }
    cases:
      - scenario: defects/refill-at-stale-count
        observed: { rate/stale-count: 30 }

  - id: stranded-refill
    title: A cascading child can lose the refill of some of its shards
    reason: >-
      When the shard that it drew is empty with refill due, it takes the slow path on another shard. Once those others are
      spent it is refused, and the first shard is never credited.
    explains:
      - { invariant: too-few, cause: stranded-refill, builds: known, at_most: { capacities: 1 } }
      - { invariant: recovery, cause: stranded-refill, builds: known, at_most: 1 }
    cases:
      - scenario: defects/stranded-refill
        observed: {}

  - id: late-refund
    title: A refund before 0.17 lands in a later period, or above the capacity
    reason: >-
      A rollback or a downward adjustment adds its tokens whatever has happened since the debit (zae-limiter #721).
    example: >-
      Yesterday's refund adds to today's quota: 16 are admitted against 10.
    remedy: >-
      Upgrade the clients to 0.17.
    explains:
      - { invariant: quota, cause: late-refund, builds: "<0.17", at_most: { capacities: 1 } }
      - { invariant: rate, cause: late-refund, builds: "<0.17", at_most: { capacities: 1 } }
    cases:
      - scenario: defects/late-refund
        builds: { app: "<0.17" }
        observed: { step 10.admitted: 6, quota/late-refund: 6 }
      - scenario: history/refund-after-reset
        builds: { app: "<0.17" }
        observed: { after the refund.admitted: 2 }

  - id: skipped-reset
    title: Before 0.17, an acquire with its own limits uses up the reset or refill of the stored ones
    reason: >-
      Its slow pass moves the bucket's one time of refill on, and credits only the limits that it resolved (zae-limiter
      #744).
    example: >-
      After the reset of a stored quota, 0 are admitted of 6.
    remedy: >-
      Upgrade the clients to 0.17.
    explains:
      - { invariant: too-few, cause: skipped-reset, builds: "<0.17", at_most: { capacities: 1 } }
      - { invariant: retry-after, cause: skipped-reset, builds: "<0.17", at_most: 1 }
    cases:
      - scenario: defects/skipped-reset
        builds: { app: "<0.17" }
        observed: { step 7.admitted: 0, too-few/skipped-reset: 6, recovery/lost-reset: 1 }
      - scenario: history/override-keeps-others
        builds: { app: "<0.17" }
        observed: { refill.admitted: 0, reset.admitted: 0 }

  - id: raced-cut
    title: Before 0.16, a cut that races an acquire leaves the old balance
    reason: >-
      A slow pass that read the bucket before the cut refills it by the old limit afterwards, and reopens the fast path
      (zae-limiter #701).
    example: >-
      A limit that is cut to 5 during an acquire admits 59.
    remedy: >-
      Upgrade the clients to 0.16.
    explains:
      - { invariant: rate, cause: raced-cut, builds: "<0.16", at_most: { capacities: 1 } }
      - { invariant: quota, cause: raced-cut, builds: "<0.16", at_most: { capacities: 1 } }
    cases:
      - scenario: defects/raced-cut
        builds: { app: "<0.16" }
        observed: { step 8.admitted: 59, rate/raced-cut: 54 }
      - scenario: history/cut-in-flight
        builds: { app: "<0.16" }
        observed: { after the cut.admitted: 8 }

  - id: missed-clamp
    title: An older writer can keep a cut from reaching a balance
    reason: >-
      A setter sends the next acquire to the slow path, which cuts each balance to its new limit. A writer that does not
      resolve that limit reopens the fast path and cuts nothing.
    example: >-
      A 0.14 client's acquire keeps a cut from reaching a session quota: 10 are admitted against 4.
    explains:
      - { invariant: quota, cause: missed-clamp, builds: "<0.17", at_most: { capacities: 1 } }
      - { invariant: rate, cause: missed-clamp, builds: "<0.17", at_most: { capacities: 1 } }
    cases:
      - scenario: defects/missed-clamp
        builds: { next: "<0.15" }
        observed: { after the cut.admitted: 10, quota/missed-clamp: 6 }

  - id: child-made-bucket
    title: Before 0.16, an entity whose bucket its child made does not debit its own parent
    reason: >-
      The child's acquire stamps that bucket as not cascading, and the fast path obeys the stamp (zae-limiter #684).
      A process that has learnt the parent does debit it, and reports an outage where the parent refuses.
    example: >-
      8 are admitted against the parent's limit of 3.
    remedy: >-
      Upgrade the clients to 0.16.
    explains:
      - { invariant: cascade, cause: child-made-bucket, builds: "<0.16", at_most: 1 }
      - { invariant: disabled, cause: child-made-bucket, builds: "<0.16", at_most: 1 }
      - { invariant: error, cause: child-made-bucket, builds: "<0.16", at_most: 1 }
    cases:
      - scenario: defects/child-made-bucket
        builds: { app: "<0.16" }
        observed: { step 8.admitted: 8, step 8.parent_debited: 0, cascade/child-made-bucket: 8 }
      - scenario: defects/child-made-bucket-outage
        builds: { app: "<0.16" }
        observed: { spent.limited: 0, spent.unavailable: 1, error/child-made-bucket: 1 }
      - scenario: history/three-generations
        builds: { app: "<0.16" }
        observed: { middle.parent_debited: 0 }

  - id: inherited-reset
    title: An admin before 0.15 can give a session quota another limit's reset
    reason: >-
      Limits that it sets for all of an entity's resources put their schedule on every bucket of that entity. A session
      quota there takes it on, and the aggregator refills the quota at each reset.
    example: >-
      Another limit's hourly reset refills a session quota of 10, by 22 to 40 in four hours.
    remedy: >-
      Upgrade the admin tools to 0.15.
    explains:
      - { invariant: rate, cause: inherited-schedule, builds: "<0.15", at_most: { capacities: 3 } }
      - { invariant: quota, cause: inherited-schedule, builds: "<0.15", at_most: { capacities: 2 } }
      - { invariant: too-few, cause: inherited-schedule, builds: "<0.15", at_most: { capacities: 1 } }
      - { invariant: retry-after, cause: inherited-schedule, builds: "<0.15", at_most: 1 }
      - { invariant: recovery, cause: inherited-schedule, builds: "<0.15", at_most: 1 }
    cases:
      - scenario: defects/inherited-reset
        builds: { admin: "<0.15", new: "<0.16" }
        observed: { step 26.admitted: 1, quota/inherited-schedule: 40 }
      - scenario: defects/inherited-reset
        builds: { admin: "<0.15", new: ">=0.16" }
        observed: { step 26.admitted: 1, quota/inherited-schedule: 22 }

  - id: unrecorded-reset
    title: With clients before 0.15 and a later aggregator, a split grants part of a quota again in every period
    reason: >-
      ADR-145 accepts that once, for a shard that an old client made. But each reset by an old client leaves the shard
      without a record of its grant again.
    example: >-
      On three days, 24, 20 and 18 are admitted against a daily quota of 16.
    explains:
      - { invariant: quota, cause: unrecorded-reset, builds: "<0.15", at_most: { capacities: 0.5 } }
    cases:
      - scenario: defects/unrecorded-reset
        builds: { lambda: ">=0.15" }
        observed: { step 9.admitted: 8, step 17.admitted: 4, step 25.admitted: 2, quota/unrecorded-reset: 6 }

  - id: split-loss
    title: Before 0.15, a split loses part of a quota
    reason: >-
      Each shard is cut to its new share, and what is cut off need not reach another shard (zae-limiter #637).
    example: >-
      Three splits leave 31 of a quota's 60.
    remedy: >-
      Upgrade the clients to 0.15.
    explains:
      - { invariant: too-few, cause: split-loss, builds: "<0.15", at_most: { capacities: 1 } }
    cases:
      - scenario: defects/split-loss
        builds: { app: "<0.15" }
        observed: { step 13.admitted: 31, too-few/split-loss: 29 }
      - scenario: history/split-quota
        builds: { app: "<0.15" }
        observed: { left.admitted: 3 }

  - id: punctuated-name
    title: Before 0.15, a limit with a dot or a hyphen in its name cannot be written
    reason: >-
      The name is legal, but goes into DynamoDB expressions as it is. Acquires are unavailable, and refunds are lost.
    remedy: >-
      Upgrade the clients to 0.15.
    explains:
      - { invariant: rate, cause: punctuated-name, builds: "<0.15", at_most: { capacities: 3 } }
      - { invariant: quota, cause: punctuated-name, builds: "<0.15", at_most: { capacities: 2 } }
      - { invariant: too-few, cause: punctuated-name, builds: "<0.15", at_most: { capacities: 1 } }
      - { invariant: retry-after, cause: punctuated-name, builds: "<0.15", at_most: 1 }
      - { invariant: recovery, cause: punctuated-name, builds: "<0.15", at_most: 1 }
      - { invariant: error, cause: punctuated-name, builds: "<0.15", at_most: 1 }
      - { invariant: cascade, cause: punctuated-name, builds: "<0.15", at_most: 1 }
    cases:
      - scenario: defects/punctuated-name
        builds: { app: "<0.15" }
        observed: { step 3.admitted: 0, step 3.unavailable: 1, error/punctuated-name: 1, recovery/punctuated-name: 1 }
      - scenario: history/punctuated-names
        builds: { app: "<0.15" }
        observed:
          { adjustment.refused: 1, adjustment.unavailable: 1, debit.admitted: 0, debit.refused: 1, debit.unavailable: 2,
            fast.b_calls.v2_tk: null, fast.b_per-min_tk: null, rollback.refused: 1, rollback.unavailable: 1,
            slow.b_calls.v2_tk: 10000, slow.b_per-min_tk: 10000 }

  - id: unsynced-manifest
    title: In 0.13, a manifest that changes an entity's limit never reaches its bucket
    reason: >-
      The provisioner writes the config and leaves the bucket, which has no TTL (zae-limiter #481).
    example: >-
      A limit that a manifest cuts from 40 to 4 goes on admitting 40.
    remedy: >-
      Upgrade the Lambdas to 0.14.
    explains:
      - { invariant: rate, cause: unsynced-limits, builds: "<0.14", at_most: { capacities: 1 } }
      - { invariant: quota, cause: unsynced-limits, builds: "<0.14", at_most: { capacities: 1 } }
      - { invariant: too-few, cause: unsynced-limits, builds: "<0.14", at_most: { capacities: 1 } }
      - { invariant: retry-after, cause: unsynced-limits, builds: "<0.14", at_most: 1 }
      - { invariant: recovery, cause: unsynced-limits, builds: "<0.14", at_most: 1 }
    cases:
      - scenario: defects/unsynced-manifest
        builds: { app: "<0.14" }
        observed: { step 7.admitted: 40, step 10.admitted: 40, step 13.admitted: 40, rate/unsynced-limits: 108 }
      - scenario: history/changed-manifest
        builds: { app: "<0.14" }
        observed: { cut.admitted: 3, removed.admitted: 4 }

  - id: kept-entity-default
    title: An entity's buckets keep its `_default_` limits after that level is removed
    reason: >-
      The limiter's `delete_limits` and the provisioner look for limits to fall back on only at the system level. With none
      there they leave every bucket as it is, even where its resource has limits. Those buckets have no TTL.
    example: >-
      30 days after a `_default_` of 8 a minute is removed, 8 are admitted against the resource's 4.
    remedy: >-
      Set system defaults before removing the level.
    cases:
      - scenario: defects/kept-entity-default
        variant: { system: none }
        observed: { 30 days later.admitted: 8, rate/stale-terms: 4 }

  - id: expiring-entity-default
    title: A bucket that falls back to its entity's `_default_` is given a TTL
    reason: >-
      When an entity's level for one resource is removed, the limiter's `delete_limits` and the provisioner take whatever
      governs next for a resource or system default. ADR-136 keeps a bucket under `_default_` for good, with its debt and
      its count of use.
    example: >-
      Under a `_default_` of 4 a minute, the bucket expires after 7 minutes.
    remedy: >-
      Set the entity's `_default_` limits again with `set_limits`.
    cases:
      - scenario: defects/expiring-entity-default
        observed: { afterwards.ttl_seconds: 420 }

  - id: skipped-refill
    title: When the aggregator refills one limit, the bucket's other limits lose their refill
    reason: >-
      It leaves out each limit that it thinks has enough, but moves the bucket's one time of refill on for all of them.
    example: >-
      0 are admitted of the 30 that are due.
    explains:
      - { invariant: too-few, cause: skipped-refill, builds: known, at_most: { capacities: 1 } }
      - { invariant: retry-after, cause: skipped-refill, builds: known, at_most: 1 }
    cases:
      - scenario: defects/skipped-refill
        observed: { after 30 s.admitted: 0, above its base.admitted: 15, too-few/skipped-refill: 35 }

  - id: dropped-refund
    title: In 0.17, the lease that adds a session quota to a bucket can lose its refund
    reason: >-
      If the bucket holds none of the limits that the lease resolved, its refund is taken for one from an earlier period,
      and dropped.
    example: >-
      The first lease loses its rollback, and 2 are admitted of 6.
    explains:
      - { invariant: too-few, cause: dropped-refund, builds: ">=0.17, known", at_most: { capacities: 1 } }
      - { invariant: retry-after, cause: dropped-refund, builds: ">=0.17, known", at_most: 1 }
    cases:
      - scenario: defects/dropped-refund
        builds: { app: ">=0.17" }
        observed: { afterwards.admitted: 2, too-few/dropped-refund: 4 }

  - id: unsynced-change
    title: In 0.13, a change to an entity's limit does not hold at once
    reason: >-
      A cut leaves the old balance to be spent, and a change to the limits for all of an entity's resources reaches no
      bucket (zae-limiter #469, #487).
    example: >-
      After a cut from 8 to 2, 7 are admitted.
    remedy: Upgrade the clients to 0.14.
    cases:
      - scenario: history/changed-limit
        builds: { app: "<0.14" }
        observed: { cut.admitted: 7, deleted.admitted: 5, rate/unexplained: 10 }

  - id: expiring-own-bucket
    title: In 0.13, a bucket expires although its limits are the entity's own
    reason: >-
      Limits for all of an entity's resources are taken for defaults when the TTL is chosen (zae-limiter #489).
    example: >-
      The bucket has a TTL of 420 s where it should have none.
    remedy: Upgrade the clients to 0.14.
    cases:
      - scenario: history/bucket-lifetime
        builds: { app: "<0.14" }
        observed: { bucket.ttl_seconds: 420 }

  - id: refusal-splits
    title: In 0.13, a request that should be refused splits a hot bucket and is admitted
    reason: >-
      The client doubles the shards before it looks at the limit, and the new shard starts full (zae-limiter #480).
    example: >-
      A spent bucket admits one more, and has two shards.
    remedy: Upgrade the clients to 0.14.
    cases:
      - scenario: history/refusal-splits-nothing
        builds: { app: "<0.14" }
        observed: { bucket.shards: 2, spent.admitted: 1, rate/unexplained: 1 }

  - id: shared-write-capacity
    title: In 0.13, the aggregator divides each shard's write capacity by the shard count
    reason: >-
      It treats the reserved limit like any other, though each shard has a partition of its own (zae-limiter #519).
    example: >-
      One of two shards gains 1 write where 2 are due.
    remedy: Upgrade the Lambdas to 0.14.
    cases:
      - scenario: history/write-capacity
        builds: { app: "<0.14" }
        observed: { refilled.b_wcu_tk: 1000 }

  - id: unseeded-limit
    title: Before 0.15, a limit that is added to a level refuses every request on the buckets that exist
    reason: >-
      No write gives the new limit a balance (zae-limiter #633).
    example: >-
      0 are admitted of 2, at each of the four levels.
    remedy: Upgrade the clients to 0.15.
    cases:
      - scenario: history/added-limit
        builds: { app: "<0.15" }
        observed: { new limit.admitted: 0, recovery/unexplained: 9, too-few/unexplained: 4 }
      - scenario: history/added-to-shards
        builds: { app: "<0.15" }
        observed: { new limits.admitted: 0 }

  - id: no-wait-after-race
    title: Before 0.15, a request that loses a race is told to retry at once
    reason: >-
      The wait is worked out from the balance that it read before the race (zae-limiter #633).
    example: >-
      The refusal says 0 s where 20 are needed.
    remedy: Upgrade the clients to 0.15.
    cases:
      - scenario: history/lost-race-wait
        builds: { app: "<0.15" }
        observed: { loser.retry_after: 0.0 }

  - id: reading-command-writes
    title: Before 0.15, a command that only reads can deploy a stack or update its Lambdas
    reason: >-
      It opens the table as an application does, making whatever is missing (zae-limiter #646, #648).
    example: >-
      `check` on a name with no stack deploys one.
    remedy: Upgrade the command-line tool to 0.15.
    cases:
      - scenario: history/reading-commands
        builds: { app: "<0.15" }
        observed: { command.changed: 4 }

  - id: upgrade-needs-aggregator
    title: Before 0.15, `upgrade` fails on a stack that has no aggregator
    reason: >-
      It pushes code to a function that does not exist (zae-limiter #644).
    example: >-
      The command exits 1.
    remedy: Upgrade the command-line tool to 0.15.
    cases:
      - scenario: history/upgraded-stack
        builds: { app: "<0.15" }
        variant: { flags: no-aggregator }
        observed: { error/unexplained: 1, upgrade.exit: 1 }

  - id: stale-tags
    title: Before 0.15, `upgrade` leaves the stack's version tags as they were
    reason: >-
      It writes tags only where they are missing (zae-limiter #663).
    example: >-
      After an upgrade to 0.14.0 they say 0.13.0.
    remedy: Upgrade the command-line tool to 0.15.
    cases:
      - scenario: history/upgraded-stack
        builds: { app: "<0.15" }
        observed: { tags.tags: { "zae-limiter:version": "0.13.0" } }

  - id: credit-above-capacity
    title: Before 0.16, a credit can lift a balance above its capacity
    reason: >-
      A release or a refund is added whole, and the fast path spends it without looking at the capacity (zae-limiter #679,
      #681).
    example: >-
      6 are admitted against a capacity of 3.
    remedy: Upgrade the clients and the Lambdas to 0.16.
    cases:
      - scenario: history/credit-above-capacity
        builds: { app: "<0.16" }
        observed: { after the credit.admitted: 6, after the rollback.admitted: 7 }
      - scenario: history/credit-and-aggregator
        builds: { app: "<0.16" }
        observed: { afterwards.admitted: 6 }

  - id: refunded-work
    title: Before 0.16, an adjustment that cannot be written refunds the whole lease
    reason: >-
      The failure rolls the lease back, although its work is done and part of the adjustment may have landed (zae-limiter
      #682).
    example: >-
      A child that spent 6 of its 20 tokens is left with 24.
    remedy: Upgrade the clients to 0.16.
    explains:
      - { invariant: rate, cause: refunded-work, builds: "<0.16", at_most: { capacities: 1 } }
      - { invariant: quota, cause: refunded-work, builds: "<0.16", at_most: { capacities: 1 } }
    cases:
      - scenario: history/failed-adjustment
        builds: { app: "<0.16" }
        observed: { child.b_calls_tk: 24000, parent.b_calls_tk: 20000, afterwards.admitted: 20, after more work.admitted: 8 }

  - id: debited-grandparent
    title: Before 0.16, a child's request can debit its grandparent
    reason: >-
      A process that knows that the parent cascades, and has not met the child, cascades twice (zae-limiter #686).
    example: >-
      The grandparent loses 5 tokens that no lease holds.
    remedy: Upgrade the clients to 0.16.
    cases:
      - scenario: history/grandparent
        builds: { app: "<0.16" }
        observed: { cascade/unexplained: 1, grandparent.b_calls_tk: 13000 }

  - id: ignored-system-disable
    title: Before 0.16, a manifest that disables the system level is applied without that
    reason: >-
      No such setting exists, and the provisioner drops the key (zae-limiter #693).
    example: >-
      The apply succeeds, and nothing is disabled.
    remedy: Upgrade the Lambdas to 0.16.
    cases:
      - scenario: history/system-disabled
        builds: { app: "<0.16" }
        observed: { apply.changed: 2, apply.outcome: ok }

  - id: refund-to-nothing
    title: Before 0.17, a refund to a bucket that has expired locks its entity out
    reason: >-
      The refund makes an item that holds a balance and no limit, and that never expires (zae-limiter #721).
    example: >-
      Of 3 requests, at most 2 are admitted, and none a year later.
    remedy: Upgrade the clients to 0.17.
    cases:
      - scenario: history/refund-after-expiry
        builds: { app: "<0.15" }
        observed:
          { afterwards.admitted: 0, afterwards.unavailable: 1, bucket.exists: true, error/unexplained: 2,
            recovery/unexplained: 2 }
      - scenario: history/refund-after-expiry
        builds: { app: ">=0.15, <0.17" }
        observed: { afterwards.admitted: 1, bucket.exists: true, recovery/unexplained: 2, too-few/unexplained: 3 }

  - id: stacked-reset
    title: Before 0.17, a reset is added on top of a refund that races it
    reason: >-
      A client or the aggregator works out what to add from a balance that the refund has since raised (zae-limiter #730).
    example: >-
      7 are admitted against a daily quota of 4.
    remedy: Upgrade the clients and the Lambdas to 0.17.
    cases:
      - scenario: history/refund-under-reset
        builds: { app: "<0.17" }
        observed: { new day.admitted: 7, quota/unexplained: 6 }

  - id: conflict-as-outage
    title: Before 0.17, a write that meets a transaction is taken for an outage
    reason: >-
      It is not tried again. Under `allow` the request goes unlimited, and a split leaves a shard at its old count
      (zae-limiter #724, #729).
    example: >-
      One conflict lets a request through with no debit.
    remedy: Upgrade the clients to 0.17.
    explains:
      - { invariant: error, cause: conflict-as-outage, builds: "<0.17", at_most: 1 }
    cases:
      - scenario: history/contention
        builds: { app: "<0.15" }
        observed:
          { always.degraded: 1, always.limited: 0, always.refused: 1, error/unexplained: 2, once.admitted: 0,
            once.degraded: 1, once.refused: 1 }
      - scenario: history/contention
        builds: { app: ">=0.15, <0.17" }
        observed: { always.degraded: 1, always.limited: 0, once.admitted: 0, once.degraded: 1 }
      - scenario: history/contended-split
        builds: { app: "<0.17" }
        observed: { second shard.shard_count: 2, split.admitted: 0, split.unavailable: 1 }

  - id: denial-as-outage
    title: Before 0.17, a missing permission is taken for an outage
    reason: >-
      Under `allow`, each request that IAM denies goes unlimited (zae-limiter #751).
    example: >-
      A client that may not write buckets is never limited.
    remedy: Upgrade the clients to 0.17.
    explains:
      - { invariant: error, cause: denial-as-outage, builds: "<0.17", at_most: 1 }
    cases:
      - scenario: history/denied
        builds: { app: "<0.15" }
        observed: { denied.degraded: 1, denied.refused: 1, denied.unavailable: 0, error/unexplained: 1 }
      - scenario: history/denied
        builds: { app: ">=0.15, <0.17" }
        observed: { denied.degraded: 1, denied.unavailable: 0 }

  - id: untrimmed-shard
    title: In 0.16, a shard that a credit has lifted too high can be passed over
    reason: >-
      It needs a slow pass, and a request that draws an empty shard first takes it for empty too (zae-limiter #741).
    example: >-
      5 are admitted of the 6 that it holds.
    remedy: Upgrade the clients to 0.17.
    explains:
      - { invariant: too-few, cause: untrimmed-shard, builds: ">=0.16, <0.17", at_most: { capacities: 0.5 } }
    cases:
      - scenario: history/credited-shard
        builds: { app: "<0.17" }
        observed: { after the credit.admitted: 5, then.tokens: { calls: 1 } }

  - id: spent-before-reset
    title: Before 0.17, a request that loses a race at a reset spends the last period's tokens
    reason: >-
      Its second try debits the balance as it stands, and a later pass then grants the whole quota (zae-limiter #743).
    example: >-
      7 are admitted against a daily quota of 4.
    remedy: Upgrade the clients to 0.17.
    cases:
      - scenario: history/lost-race-reset
        builds: { app: "<0.17" }
        observed: { quota/unexplained: 3, rest of the day.admitted: 4 }
      - scenario: history/lost-race-setter
        builds: { app: "<0.17" }
        observed: { quota/unexplained: 6, rest of the day.admitted: 10 }

  - id: raced-new-quota
    title: Before 0.17, a request that loses a race while it adds a quota is refused by that quota
    reason: >-
      Its second try cannot give the quota a balance, and reports it as exceeded (zae-limiter #771, #775).
    example: >-
      A request for 3 is refused by an untouched quota of 4.
    remedy: Upgrade the clients to 0.17.
    explains:
      - { invariant: too-few, cause: raced-new-limit, builds: "<0.17", at_most: { capacities: 1 } }
    cases:
      - scenario: history/lost-race-new-quota
        builds: { app: "<0.17" }
        observed: { afterwards.admitted: 4, loser.admitted: 0, loser.limited_by: [calls, pages] }

  - id: unfinished-apply
    title: Before 0.17, an apply can leave a removed limit on its bucket
    reason: >-
      A limit that is dropped from a level is not taken off, and a removal that fails to reach a bucket is not tried again
      (zae-limiter #739).
    example: >-
      The bucket keeps a capacity of 2 where the resource gives 5.
    remedy: Upgrade the Lambdas to 0.17.
    cases:
      - scenario: history/dropped-limit
        builds: { app: "<0.17" }
        observed: { bucket.b_pages_cp: 1000 }
      - scenario: history/failed-sync
        builds: { app: "<0.17" }
        observed: { after the removal.b_calls_cp: 2000 }

  - id: unpurged-levels
    title: Before 0.17, purging a namespace leaves the levels that a manifest wrote
    reason: >-
      They lack one key of the index through which a namespace's items are found (zae-limiter #778).
    example: >-
      The purge removes 2 items where at least 5 are due.
    remedy: Upgrade the Lambdas to 0.17.
    cases:
      - scenario: history/purged-manifest
        builds: { app: "<0.17" }
        observed: { purge.changed: 2 }

  - id: acquire-policy-cannot-write
    title: Before 0.17, a client that has only an acquire policy cannot acquire
    reason: >-
      The table's policy grants TransactWriteItems, which is no IAM action, in place of PutItem and UpdateItem. The
      namespace's policy lacks PutItem, so it cannot create a bucket (zae-limiter #750).
    remedy: Run `zae-limiter upgrade` from 0.17 or later.
    cases:
      - scenario: aws/own-policies
        builds: { app: "<0.17" }
        observed: { first acquire.admitted: 0, first acquire.unavailable: 1 }
      - scenario: aws/own-policies
        builds: { app: "<0.15" }
        variant: { scope: namespace }
        observed: { first acquire.refused: 1, error/raw-error: 1 }

  - id: namespace-policy-cannot-delete
    title: Before 0.17, a namespace's full-access policy cannot delete an entity
    reason: "It lacks BatchWriteItem (zae-limiter #742)."
    remedy: Run `zae-limiter upgrade` from 0.17 or later.
    cases:
      - scenario: aws/own-policies
        builds: { ops: "<0.17" }
        variant: { scope: namespace }
        observed: { deletion.outcome: refused }

  - id: raw-error
    title: Before 0.15, an error on a slow pass's write ignores `on_unavailable`
    reason: The write is made after the code that turns an error into `RateLimiterUnavailable`, or lets the request through.
    example: Under `allow`, a 0.14 client whose transaction is throttled raises botocore's `TransactionCanceledException`.
    explains:
      - { invariant: error, cause: raw-error, builds: "<0.15", at_most: 1 }
    cases:
      - scenario: defects/raw-error
        builds: { app: "<0.15" }
        observed: { throttled.degraded: 0, throttled.refused: 1, error/raw-error: 1 }

  - id: first-page-only
    title: Several readers return only the first page of a query
    reason: >-
      `get_children`, `get_buckets` and `get_resource_buckets` send one query and ignore its cursor. DynamoDB ends a page at
      1 MB at the latest. `available` takes a bucket that it was not shown for a full one.
    example: With one item on a page, each returns one of two, and `available` gives 10 for a bucket that holds 0.
    cases:
      - scenario: defects/first-page-only
        observed:
          children.value: [{ id: alice }]
          buckets.value: [{ resource: chat }]
          users.value: [{ entity_id: alice }]
          available.value: { rpm: 10 }

  - id: index-lag
    title: A fan-out misses a bucket that its index does not show yet
    reason: >-
      Buckets are found through a global secondary index, which is eventually consistent. The second query follows the first
      at once, so both can miss a new bucket. ADR-150 accepts this for `set_parent`; ADR-125 allows only for an acquire that
      is in flight.
    example: A bucket is made, and its resource is disabled within the second. Two minutes later the bucket still admits.
    remedy: Repeat the call a few seconds later.
    explains:
      - { invariant: disabled, cause: index-lag, builds: known, at_most: 1 }
      - { invariant: cascade, cause: index-lag, builds: known, at_most: 1 }
    cases:
      - scenario: defects/index-lag
        observed: { afterwards.admitted: 1, disabled/index-lag: 1 }

  - id: audit-never-archived
    title: No audit event reaches the archive
    reason: >-
      The event source mapping passes a deletion only if its partition key begins with `AUDIT#`. Every audit key begins with
      its namespace's id, so the aggregator never sees one, and an event that expires is gone.
    example: An event expires after 90 days, and nothing is put in S3. With the filter off, the same record is archived.
    cases:
      - scenario: defects/audit-never-archived
        observed: { after expiry.archived: [] }

  - id: blamed-bystander
    title: An acquire of several resources that loses a race blames limits that have room
    reason: >-
      The cancelled transaction returns only the bucket whose condition failed. Every limit of a bucket that it does not
      return is reported as exceeded.
    example: A caller is refused 3 pages of which 1 is left. The refusal also names another resource, which has 50 calls for the 2 asked.
    cases:
      - scenario: defects/blamed-bystander
        observed: { refused.limited_by: [calls, pages] }

  - id: wildcard-reset
    title: A reset schedule of five stars is stored in a form that no release can read
    reason: >-
      The compact form leaves out each field that is a star, so only its version marker is left. Readers refuse that.
    example: The setter accepts a reset at `* * * * *`. Every acquire on that level then finds the limiter unavailable.
    cases:
      - scenario: defects/wildcard-reset
        variant: { cron: stars }
        observed: { first.admitted: 0, first.unavailable: 1, config/unexplained: 1, error/unexplained: 1, recovery/unexplained: 1 }

  - id: stuck-soft-retry
    title: The provisioner cannot finish the interrupted removal of a resource's last limit, if that was soft
    reason: >-
      The retry no longer knows the limit's name, and no other level gives one. It sends an update with no attributes, which
      DynamoDB refuses.
    example: Each later apply returns the same error, for as long as the bucket exists.
    cases:
      - scenario: defects/stuck-soft-retry
        observed: { repeat.errors: 1, next repeat.errors: 1, error/unexplained: 2 }

  - id: former-parent-disabled
    title: A running client refuses a child as disabled for a parent to which it no longer cascades
    reason: >-
      The client remembers the cascade policy, and learns of a change only from the child's bucket. Once that has expired, the
      parent's disabled bucket ends each acquire before a new one is made.
    example: A cascade is turned off and the parent is disabled. An hour later, the child is refused 3 times of 3.
    remedy: Restart the client.
    cases:
      - scenario: defects/former-parent-disabled
        observed: { after expiry.admitted: 0, after expiry.refused: 3, disabled/unexplained: 3 }

  - id: unaudited-write
    title: A setter that is given an invalid principal makes its change, and then refuses
    reason: >-
      The principal is checked only when the audit event is made, after the write. The change stays, and no event records it.
    example: "`create_entity` with a `#` in its principal raises ValidationError, and the entity exists."
    cases:
      - scenario: defects/unaudited-write
        observed: { refused.changed: 1, refused-write/unexplained: 1 }

  - id: stranded-operation
    title: An older admin who deletes an entity leaves the records of its resets and top-ups
    reason: >-
      0.17 deletes them with the entity. An older release does not know them, and a reset or an ordinary top-up raises no minimum
      that would keep it away.
    example: The record of a reset outlives its entity, until it expires after three days.
    cases:
      - scenario: defects/stranded-operation
        builds: { old: "<0.17" }
        observed: { record.exists: true }
      - { scenario: new/reset, builds: { new: ">=0.17, <0.18" }, observed: { delete-entity/strands: true } }
      - { scenario: new/reset_bucket, builds: { new: ">=0.17, <0.18" }, observed: { delete-entity/strands: true } }
      - { scenario: new/top_up, builds: { new: ">=0.17, <0.18" }, observed: { delete-entity/strands: true } }

  - id: archive-blocks-delete
    title: Once an audit event has been archived, `zae-limiter delete` takes the table and leaves the stack
    reason: >-
      The archive's bucket has no `DeletionPolicy`, and nothing empties it. CloudFormation cannot delete a bucket that holds an
      object. It shows only where the stream's filter lets audit events through.
    example: >-
      `delete` exits 1, and the stack is DELETE_FAILED.
    cases:
      - scenario: defects/archive-blocks-delete
        observed: { delete.exit: 1 }

  - id: reply-too-long
    title: A large manifest cannot be applied through CloudFormation
    reason: >-
      The provisioner lists every change in its reply, and CloudFormation takes no more than 4,096 bytes. By then the limits
      have been written.
    example: >-
      Creating the custom resource fails for 70 resources, and works for 30.
    remedy: >-
      Apply the manifest with `zae-limiter limits apply`.
    cases:
      - scenario: defects/reply-too-long
        observed: { create.outcome: refused }
