format: 2
title: Cascade policies, soft limits and schedules are read back, and reach the buckets that exist
claims: [surface/calls, surface/lambdas]
actors: { app: { version: ">=0.17", api: $api } }
matrix: { api: [async, sync] }
snapshot: false
behaviour_diff: ">=0.17"
let:
  alice: { by: app, entity: alice, resource: chat }
  bob: { by: app, entity: bob, resource: embed }
  carol: { by: app, entity: carol, resource: batch }
  of_alice: { entity_id: alice, resource: chat }
  chat: { resource: chat }
  hard: { rpm: { capacity: 2 } }
  soft: { rpm: { capacity: 2, soft: true } }
  timed:
    rpm: { capacity: 60, schedule: [{ cron: "* 13 * * MON", scale: 0.5 }, { cron: "* 13-14 * * *", capacity: 6, refill_amount: 3, refill_period_seconds: 30 }] }
    tpm: { capacity: 100 }
steps:
  - deploy: { by: app }
  - set_limits: { by: app, limits: $hard }
  - set_limits: { by: app, resource: chat, limits: $hard }
  - create_entity: { by: app, entity: org }
  - create_entity: { by: app, entity: alice, parent: org }
  - acquire: { use: $alice, consume: { rpm: 2 }, expect: { admitted: 1 } }
  - acquire: { use: $bob, consume: { rpm: 2 }, expect: { admitted: 1 } }

  - set_limits: { by: app, limits: $soft }
  - show: { item: bucket, entity: bob, resource: embed, expect: { "b_rpm_soft*": { length: 1 } } }
  - show: { item: bucket, entity: alice, resource: chat, expect: { "b_rpm_soft*": [] } }
  - acquire: { use: $bob, consume: { rpm: 3 }, expect: { admitted: 1, lease: { overdrawn: [rpm] } } }
  - acquire: { use: $alice, consume: { rpm: 1 }, expect: { limited: 1 } }
  - call: { by: app, method: resolve_soft_limits, with: { entity_id: bob, resource: embed }, expect: { value: { rpm: true } } }
  - set_limits: { by: app, resource: chat, limits: $soft }
  - show: { item: bucket, entity: alice, resource: chat, expect: { "b_rpm_soft*": { length: 1 } } }
  - acquire: { use: $alice, consume: { rpm: 1 }, expect: { admitted: 1 } }
  - call: { by: app, method: delete_resource_defaults, with: $chat }
  - set_limits: { by: app, limits: $hard }
  - show: { item: bucket, entity: alice, resource: chat, expect: { "b_rpm_soft*": [] } }
  - acquire: { use: $alice, consume: { rpm: 1 }, expect: { limited: 1, retry_after: 60.001 } }
  - acquire: { use: $bob, consume: { rpm: 1 }, expect: { limited: 1, retry_after: 120.001 } }

  - set_cascade: { by: app, resource: chat, policy: true, expect: { value: 1 } }
  - set_cascade: { use: $alice, policy: false, expect: { value: 1 } }
  - call: { by: app, method: get_resource_cascade, with: $chat, expect: { value: true } }
  - call: { by: app, method: get_entity_cascade, with: $of_alice, expect: { value: false } }
  - call: { by: app, method: resolve_access, with: $of_alice, expect: { value: { cascade: false, cascade_level: entity, disabled: false } } }
  - set_cascade: { use: $alice, expect: { value: 1 } }
  - show: { item: bucket, entity: alice, resource: chat, expect: { cascade: true } }
  - set_cascade: { by: app, resource: chat, expect: { value: 1 } }
  - call: { by: app, method: get_resource_cascade, with: $chat, expect: { value: null } }
  - call: { by: app, method: get_entity_cascade, with: $of_alice, expect: { value: null } }
  - show: { item: bucket, entity: alice, resource: chat, expect: { cascade: false } }

  # Of two entries that match, the first wins. A limit without a schedule takes none from its neighbour.
  - set_limits: { by: app, resource: batch, limits: $timed }
  - acquire: { use: $carol, consume: { rpm: 1, tpm: 1 }, expect: { admitted: 1 } }
  - acquire: { use: $bob, consume: { rpm: 0 } }
  - provision: { manifest: { entities: { bob: { resources: { embed: { limits: $timed } } } } } }
  - show: { item: bucket, entity: bob, resource: embed, expect: { sched: "1h13w1s500;h13-14c6a3p30", sched_tz: UTC, b_tpm_sched: "-", b_rpm_sched: null } }
  - wait: 1h
  - call: { by: app, on: limiter, method: available, with: { entity_id: carol, resource: batch }, expect: { value: { rpm: 30, tpm: 100 } } }
  - drain: { use: $carol, consume: { rpm: 10, tpm: 30 }, expect: { admitted: 3, retry_after: 20.001 } }
  - drain: { use: $bob, consume: { rpm: 10 }, expect: { admitted: 3 } }
  - aggregate: { batches: 3, expect: { quiet: true } }
  - wait: 1h
  - drain: { use: $carol, consume: { rpm: 2 }, expect: { admitted: 3, retry_after: 20.001 } }
  # Ten seconds at a tenth of a token, and five at a whole one.
  - wait: 3590s
  - acquire: { use: $carol, consume: { rpm: 6 }, expect: { admitted: 1 } }
  - acquire: { use: $carol, consume: { rpm: 6 }, expect: { limited: 1, retry_after: 15.001 } }
  - wait: 2m
  - drain: { use: $carol, consume: { rpm: 20 }, expect: { admitted: 3 } }

  # An entity's `_default_` reaches each of its buckets that has no level of its own.
  - acquire: { use: $bob, resource: batch, consume: { rpm: 1 }, expect: { admitted: 1 } }
  - set_limits: { by: app, entity: bob, limits: { rpm: { capacity: 7, refill_amount: 5, refill_period: 20 } } }
  - show: { item: bucket, entity: bob, resource: batch, expect: { b_rpm_cp: 7000, b_rpm_ra: 5000, b_rpm_rp: 20000, sched: null, ttl_seconds: null } }
  - show: { item: bucket, entity: bob, resource: embed, expect: { b_rpm_cp: 60000, b_tpm_cp: 100000 } }
  - call: { by: app, on: limiter, method: delete_limits, with: { entity_id: bob } }
  - show: { item: bucket, entity: bob, resource: batch, expect: { b_rpm_cp: 60000, b_tpm_cp: 100000, sched_tz: UTC, ttl_seconds: 420 } }
  - show: { item: bucket, entity: bob, resource: embed, expect: { ttl_seconds: null } }
