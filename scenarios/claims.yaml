format: 2
claims:
  - id: hidden-config/stored-under-w
    record: ADR-142
    kind: guarantee
    statement: Each setter, and the provisioner, stores a `reset_after` limit under `w_` and other limits under `l_`.
  - id: hidden-config/other-limits-enforced
    record: ADR-142
    kind: guarantee
    statement: A client before 0.15 goes on enforcing the other limits of a level that holds a `reset_after` limit.
  - id: hidden-config/visible-limit-fails-level
    record: ADR-142
    kind: guarantee
    statement: The hiding is needed. Stored under `l_`, the same limit costs a client before 0.15 the whole level.
  - id: hidden-config/unreleased-items-move
    record: ADR-142
    kind: guarantee
    statement: A `reset_after` limit that an unreleased build left under `l_` is enforced, and its next write moves it to `w_`.
  - id: hidden-config/falls-through
    record: ADR-142
    kind: guarantee
    statement: To a client before 0.15, a level with only `reset_after` limits is empty, so the next level applies.
  - id: hidden-config/both-prefixes-read
    record: ADR-142
    kind: guarantee
    statement: From 0.15, every reader of config finds the limits under both prefixes.
  - id: hidden-config/corrupt-items
    record: ADR-142
    kind: guarantee
    statement: From 0.15, every reader rejects a name stored under both prefixes, and a `w_` limit with no window length.
  - id: hidden-config/buckets-shared
    record: ADR-142
    kind: guarantee
    statement: A client before 0.15 can read and rewrite a bucket that carries a window.
  - id: hidden-config/old-shards-funded
    record: ADR-142
    kind: guarantee
    statement: Shards that a client before 0.15 creates add nothing to a quota.
  - id: hidden-config/window-rolls-once
    record: ADR-142
    kind: guarantee
    statement: The clock of a client before 0.15 cannot make a window open twice.
  - id: hidden-config/not-enforced-by-old
    record: ADR-142
    kind: risk
    statement: A client before 0.15 does not enforce a `reset_after` limit on the requests that it serves.
    bound: Those clients' share of the traffic, within the level's other limits.
    explains:
      - { invariant: quota, cause: unenforced, builds: "<0.15", at_most: { capacities: 1 } }
  - id: hidden-config/old-admin-drops-limit
    record: ADR-142
    kind: risk
    statement: When an admin tool before 0.15 rewrites a level, the hidden limit is lost and its balance stays on the buckets.
    bound: The levels that it rewrites.
  - id: hidden-config/old-ttl-sweep
    record: ADR-142
    kind: risk
    statement: A client before 0.15 shortens a bucket's TTL, and a bucket that is swept in mid-window starts its window again.
    bound: One extra allowance in a window.
    explains:
      - { invariant: quota, cause: swept, builds: "<0.15", at_most: { capacities: 1 } }
      - { invariant: too-few, cause: swept, builds: "<0.15", at_most: { capacities: 1 } }
  - id: hidden-config/leftover-spent
    record: ADR-142
    kind: risk
    statement: After a write by a client before 0.15, what is left of an ended window can be spent beside the new allowance.
    bound: The unspent part of one allowance.
    explains:
      - { invariant: quota, cause: leftover, builds: "<0.15", at_most: { capacities: 1 } }
  - id: hidden-config/inherited-schedule
    record: ADR-142
    kind: risk
    statement: An admin tool before 0.15 can change the item-level schedule that a hidden limit inherits on a bucket.
    bound: The buckets of the entity whose limits it sets.

  - id: version-gate/refuses-old-lambdas
    record: ADR-141
    kind: guarantee
    statement: Every writer refuses a `reset_after` limit, and changes nothing, unless the stamp shows Lambdas from 0.15 on.
  - id: version-gate/admits-and-ratchets
    record: ADR-141
    kind: guarantee
    statement: With Lambdas from 0.15 on, a config write of such a limit raises the minimum to 0.15.0. An override does not.
  - id: version-gate/development-builds
    record: ADR-141
    kind: guarantee
    statement: A development build passes the gate under its own stamp, and raises the minimum no higher than itself.
  - id: version-gate/minimum-never-lowered
    record: ADR-141
    kind: guarantee
    statement: No writer from 0.15 on lowers the minimum, not even in a race.
  - id: version-gate/minimum-enforced
    record: ADR-141
    kind: guarantee
    statement: A client from 0.15 on refuses to start when it is below the minimum.
  - id: version-gate/other-limits-free
    record: ADR-141
    kind: guarantee
    statement: Writing any other limit costs no read of the version record, and needs no stamp.
  - id: version-gate/stamp-earned
    record: ADR-141
    kind: guarantee
    statement: A writer stamps its version only if it made the stack, or pushed code to every Lambda that exists.
  - id: version-gate/upgrade-any-shape
    record: ADR-141
    kind: guarantee
    statement: "`upgrade` and auto-update push code to the Lambdas that a stack has, and so earn the stamp on any stack."
  - id: version-gate/unsure-probe
    record: ADR-141
    kind: guarantee
    statement: A writer that cannot tell whether a Lambda exists does not stamp.
  - id: version-gate/no-downgrade-below-minimum
    record: ADR-141
    kind: guarantee
    statement: A CLI from 0.15 on that is below the minimum cannot `upgrade` a stack or apply limits to it.
  - id: version-gate/provisioner-gated
    record: ADR-141
    kind: guarantee
    statement: The provisioner refuses a gated manifest before it writes anything, since one before 0.15 stores a quota as a rate.
  - id: version-gate/quota-survives-sharding
    record: ADR-141
    kind: guarantee
    statement: "An aggregator from 0.15 on funds a quota's new shard from the old one, so sharding adds nothing (zae-limiter #587)."
  - id: version-gate/old-aggregator-mints
    record: ADR-141
    kind: risk
    statement: "An aggregator before 0.15 that is put back gives each new shard a fresh share of a `reset_after` quota (zae-limiter #587)."
    bound: Half of the quota for each doubling of the shards.
    explains:
      - { invariant: quota, cause: old-aggregator-clone, builds: "<0.15", at_most: { capacities: 0.5 } }
  - id: version-gate/old-cli-undoes
    record: ADR-141
    kind: risk
    statement: A CLI before 0.15 puts its own Lambdas back, and resets the minimum.
    bound: The stamp falls with them, so that later writes are refused.
  - id: version-gate/deploy-ignores-minimum
    record: ADR-141
    kind: risk
    statement: "`deploy` does not check the minimum, so an older CLI can downgrade the Lambdas."
    bound: The stamp falls with them, and the minimum stays.
  - id: version-gate/checked-at-open
    record: ADR-141
    kind: risk
    statement: A process checks the minimum, and the stamp for overrides, only when it opens. Clients before 0.15 never do.
    bound: Until the process restarts. Config setters always read the stamp afresh.
  - id: version-gate/rollback-refused
    record: ADR-141
    kind: risk
    statement: If the properties before a refused CloudFormation update were gated too, its rollback is refused as well.
    bound: The stack waits in UPDATE_ROLLBACK_FAILED, and the stored limits are untouched.

  - id: cascade/resolution
    record: ADR-146
    kind: guarantee
    statement: The policy comes from the entity's resource level, its `_default_`, the resource, then its META flag, and never from system config.
  - id: cascade/no-parent
    record: ADR-146
    kind: guarantee
    statement: An entity without a parent never cascades.
  - id: cascade/no-policy
    record: ADR-146
    kind: guarantee
    statement: With no policy set, old and new clients both follow the entity's META flag.
  - id: cascade/fan-out
    record: ADR-146
    kind: guarantee
    statement: Setting, clearing or deleting a policy restamps every bucket, each resolved for itself from consistent reads.
  - id: cascade/slow-pass-heals
    record: ADR-146
    kind: guarantee
    statement: Every slow-path write stamps the bucket with the resolved policy.
  - id: cascade/fast-path-reads-nothing
    record: ADR-146
    kind: guarantee
    statement: The fast path decides from the bucket's stamp, and reads no config.
  - id: cascade/gated
    record: ADR-146
    kind: guarantee
    statement: Every writer of a policy needs Lambdas from 0.16 on, and raises the minimum to 0.16.0.
  - id: cascade/missed-fan-out
    record: ADR-146
    kind: risk
    statement: A bucket that is created while the policy changes can miss the fan-out.
    bound: Until that bucket's next slow pass.
    explains:
      - { invariant: cascade, cause: missed-fan-out, builds: known, at_most: 1 }
      - { invariant: disabled, cause: missed-fan-out, builds: known, at_most: 1 }
      - { invariant: too-few, cause: missed-fan-out, builds: known, at_most: 1 }
  - id: cascade/old-admin-drops-policy
    record: ADR-146
    kind: risk
    statement: When an admin tool or provisioner before 0.16 rewrites a level, its policy is lost.
    bound: The levels that it rewrites. Their buckets keep the old stamp until a slow pass.
  - id: cascade/old-client-stamps-meta
    record: ADR-146
    kind: risk
    statement: A client before 0.16 stamps its buckets from the META flag, and newer clients obey that stamp.
    bound: Until a newer client's next slow pass on that bucket.
    explains:
      - { invariant: cascade, cause: old-writer, builds: "<0.17", at_most: 1 }
      - { invariant: too-few, cause: old-writer, builds: "<0.17", at_most: 1 }
      - { invariant: disabled, cause: old-writer, builds: "<0.17", at_most: 1 }

  - id: sharded-quota/unrecorded-grant
    record: ADR-145
    kind: risk
    statement: A quota's shard that a client before 0.15 created has no record of its grant, so a doubling can grant part of it again.
    bound: That shard's share before the doubling, once, until the quota next resets.
    explains:
      - { invariant: quota, cause: unrecorded-grant, builds: "<0.15", at_most: { capacities: 0.5 } }

  - id: soft-limits/gated
    record: ADR-151
    kind: guarantee
    statement: Every writer of a soft limit or a bypass needs Lambdas from 0.17 on, and raises the minimum to 0.17.0.
  - id: soft-limits/hard-to-older
    record: ADR-151
    kind: risk
    statement: A client before 0.17 enforces a soft limit as a hard one, and its rewrite of the level makes it hard.
    bound: It only ever admits less.
  - id: top-up/gated
    record: ADR-149
    kind: guarantee
    statement: A top-up beyond a quota's plan needs Lambdas from 0.17 on, and raises the minimum to 0.17.0.
  - id: top-up/clamped-by-older
    record: ADR-149
    kind: risk
    statement: A write by a client before 0.17 cuts a topped-up balance back to the plan.
    bound: The amount topped up is lost. Nothing extra is admitted.
    explains:
      - { invariant: too-few, cause: clamped-top-up, builds: "<0.17", at_most: { capacities: 3 } }
      - { invariant: retry-after, cause: clamped-top-up, builds: "<0.17", at_most: 1 }
  - id: parent-move/gated
    record: ADR-150
    kind: guarantee
    statement: "`set_parent` needs Lambdas from 0.17 on, and raises the minimum to 0.17.0."
  - id: parent-move/warm-older-client
    record: ADR-150
    kind: risk
    statement: After `set_parent`, a running client before 0.17 debits the former parent.
    bound: One acquire, after which it has seen the bucket's new stamp.

  - id: rollout/state-survives
    record: Rollouts
    kind: guarantee
    statement: Config and balances survive each stage of an upgrade, a rollback and a second upgrade.
  - id: rollout/old-tables-read
    record: Rollouts
    kind: guarantee
    statement: A build reads all of a table that an earlier release wrote, and carries on from its balances.
  - id: rollout/new-tables-read
    record: Rollouts
    kind: guarantee
    statement: An earlier release either refuses a newer table, or enforces the limits in it that it knows.
  - id: rollout/limits-shared
    record: Rollouts
    kind: guarantee
    statement: Clients of different releases draw on one balance, under every kind of limit that both know.
  - id: inspect/predictions-hold
    record: zae-compat
    kind: guarantee
    statement: What each rule of `zae-compat inspect` predicts is what the real builds then do.
  - id: inspect/remedies-work
    record: zae-compat
    kind: guarantee
    statement: Each remedy that `zae-compat inspect` prints ends in working traffic and no finding.

  - id: defaults/reach-buckets-on-expiry
    record: ADR-136
    kind: risk
    statement: A changed resource or system default reaches a bucket only when that expires and is made again.
    bound: The TTL that the bucket had, which is seven times its time to recover.
    explains:
      - { invariant: rate, cause: pending-default, builds: known, at_most: { capacities: 3 } }
      - { invariant: quota, cause: pending-default, builds: known, at_most: { capacities: 2 } }
      - { invariant: too-few, cause: pending-default, builds: known, at_most: { capacities: 1 } }

  - id: history/limit-changes
    record: Past bugs
    kind: guarantee
    statement: A limit that is changed, added or deleted holds on the buckets that exist, at each level that promises it.
  - id: history/refunds
    record: Past bugs
    kind: guarantee
    statement: A lease gives back only what it declared, to the period of its debit, and never above the capacity.
  - id: history/cascade
    record: Past bugs
    kind: guarantee
    statement: A cascading request debits its parent, and no one else.
  - id: history/shards
    record: Past bugs
    kind: guarantee
    statement: Splitting a hot bucket changes neither what it admits nor what it reports.
  - id: history/faults
    record: Past bugs
    kind: guarantee
    statement: A conflict, a partial answer or a missing permission lets no request past its limit.
  - id: history/races
    record: Past bugs
    kind: guarantee
    statement: A request that loses a race is judged by what the winner left.
  - id: history/counting
    record: Past bugs
    kind: guarantee
    statement: Refill and usage are counted on both paths, for every legal name.
  - id: history/schedules
    record: Past bugs
    kind: guarantee
    statement: Schedules and quotas are stored, enforced and reported as they were written.
  - id: history/manifests
    record: Past bugs
    kind: guarantee
    statement: A manifest takes effect whole, is refused, or is finished by the next apply.
  - id: history/operations
    record: Past bugs
    kind: guarantee
    statement: A deploy or an upgrade leaves the whole stack current, and a command that reads changes nothing.

  - id: storage/same-as-baseline
    record: Storage
    kind: guarantee
    statement: A release stores every item, attribute, index key and TTL as the one before did, and that one reads its items as its own.

  - id: behaviour/same-as-baseline
    record: API
    kind: guarantee
    statement: In races, under faults and on split buckets, each call answers and stores what it did in the release before.

  - id: surface/items-shared
    record: Storage
    kind: guarantee
    statement: What one release stores, each other release reads, lists, changes and deletes.
  - id: surface/tenants-apart
    record: Storage
    kind: guarantee
    statement: One namespace's writes and deletes never touch another's, and its callers never see another's.
  - id: surface/calls
    record: API
    kind: guarantee
    statement: Each public call returns and raises what it documents, through the async API and its sync twin.
  - id: surface/commands
    record: API
    kind: guarantee
    statement: Each command does to the table and the stack what the library would, and prints what it found.
  - id: surface/lambdas
    record: API
    kind: guarantee
    statement: Clients read what the aggregator and the provisioner write, and both read back their own records.

  - id: aws/own-policies
    record: AWS
    kind: guarantee
    statement: A release's clients, admin tools and Lambdas work under the policies and roles of its own template (ADR-152).
  - id: aws/policies-confine
    record: AWS
    kind: guarantee
    statement: An acquire policy writes nothing but buckets, a read policy nothing at all, and a namespace's policy reaches no other namespace.
  - id: aws/policies-lag
    record: AWS
    kind: risk
    statement: Until the stack's template is upgraded, a 0.17 client or aggregator under the stack's policies cannot create a bucket or a shard.
    bound: Nothing is admitted unlimited, buckets that exist keep working, and `upgrade` ends it.
  - id: aws/stack-accepted
    record: AWS
    kind: guarantee
    statement: CloudFormation accepts a release's template and parameters, whichever parts of the stack are switched off.
  - id: aws/stack-updated
    record: AWS
    kind: guarantee
    statement: An upgrade changes an older stack's table in place, and keeps each index that the older release queries.
  - id: aws/pages-followed
    record: AWS
    kind: guarantee
    statement: Fan-outs, purges and the listings of namespaces read on until DynamoDB gives no cursor.
  - id: aws/second-look
    record: AWS
    kind: guarantee
    statement: A fan-out asks the index twice, so it reaches a bucket that the first answer missed.
  - id: aws/errors-handled
    record: AWS
    kind: guarantee
    statement: An acquire that meets one of DynamoDB's passing errors is debited once, and one that stays throttled is unavailable and debits nothing.
  - id: aws/table-settings
    record: AWS
    kind: guarantee
    statement: The table's TTL removes idle buckets, and its stream has both images of an item.
  - id: aws/audit-archived
    record: AWS
    kind: guarantee
    statement: The aggregator, under its own role, archives each expired audit event that is delivered to it.
  - id: aws/stream-retried
    record: AWS
    kind: guarantee
    statement: A batch that fails is split and retried, a record waits 15 minutes or more, and the failure destination hears of each that is given up.
  - id: aws/lambdas-in-time
    record: AWS
    kind: guarantee
    statement: Each Lambda finishes a small job within its timeout, even after the SDK has backed off for some seconds.
  - id: aws/interrupted-fan-out
    record: AWS
    kind: risk
    statement: When an error ends a fan-out, the config is written and the buckets that were not reached keep their stamps.
    bound: The caller gets the error, and a repeat of the call reaches them.
    explains:
      - { invariant: disabled, cause: interrupted, builds: known, at_most: 1 }
  - id: aws/stream-shards
    record: AWS
    kind: guarantee
    statement: Usage is counted once, in whatever order the stream's shards are delivered, and when two run at once.
  - id: aws/stack-deleted
    record: AWS
    kind: guarantee
    statement: A stack that has archived no audit event can be deleted, and takes its table with it.
  - id: aws/reply-size
    record: AWS
    kind: guarantee
    statement: The provisioner's reply to CloudFormation for a manifest of 30 resources keeps within 4,096 bytes.

  - id: hosts/any-region
    record: AWS
    kind: guarantee
    statement: Clients, commands and Lambdas work in any region, account and partition, named by an argument or by the environment.
  - id: hosts/slow-network
    record: AWS
    kind: guarantee
    statement: A client waits 5 s for each request, and the aggregator finishes a full batch at 50 ms for each.
  - id: hosts/good-guest
    record: API
    kind: guarantee
    statement: A client keeps no more memory for each key than the release before, and `close()` closes its AWS clients.
