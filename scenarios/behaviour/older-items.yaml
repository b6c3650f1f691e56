format: 2
title: A bucket or entity that lacks what later releases added, or holds a stray value, is used, credited, stamped and split
claims: [behaviour/same-as-baseline]
behaviour_diff: ">=0.17"
tolerant: true
snapshot: false
actors: { app: { version: ">=0.17", api: $api.name } }
matrix:
  # The Lambdas are the same for both.
  api: { async: { name: async, has_lambdas: true }, sync: { name: sync, has_lambdas: false } }
let:
  limits:
    rate: { capacity: 24, refill_period: 600 }
    session: { capacity: 24, reset_after_seconds: 600 }
    daily: { capacity: 24, reset_schedule: [{ cron: "0 0 * * *" }], schedule: [{ cron: "* * * * *", scale: 0.5 }] }
  here: { entity: $old.entity, resource: chat }
  named: { entity_id: $old.entity, resource: chat }
  takes: { by: app, use: $here, consume: { rate: 2, session: 2, daily: 2 } }
  ages: [seed: { item: bucket, use: $here, remove: $old.bucket, set: $old.stray }, seed: { item: entity, entity: $old.entity, remove: $old.record }]
  olds:
    - { entity: before-moves, bucket: [pgen, pinc], record: [pgen, pinc] }
    - { entity: undated, bucket: [pinc], record: [pinc, created_at, metadata, name] }
    - { entity: before-cascades, bucket: [cascade, parent_id, pgen], record: [cascade, pgen] }
    - { entity: orphan, bucket: [parent_id, pgen, pinc], record: [parent_id] }
    - { entity: uncounted, bucket: [b_rate_tc, b_session_tc, b_daily_tc], record: [metadata] }
    - { entity: before-grants, bucket: [b_*_gc, b_*_wa], record: [] }
    - { entity: before-shards, bucket: [shard_count, b_*_gc], record: [] }
    - { entity: unopened, bucket: [b_*_ws, b_*_wa, vu], record: [] }
    - { entity: before-sessions, bucket: [b_*_ws, b_*_wa, b_*_rsa, b_*_gc], record: [] }
    - { entity: before-schedules, bucket: ["*sched*", vu, b_*_gc], record: [] }
    - { entity: miscounted, stray: { b_rate_gc: 2, b_rate_tu: 5000, b_ghost_tk: 1000, b_ghost_tc: 0 }, record: [] }
  uses:
    - acquire: { use: $takes, adjust: { session: -1, daily: -1 }, within: [{ method: consume, amounts: { rate: 1 } }] }
    - acquire: { use: $takes, consume: { rate: 25 }, times: 2 }
    - acquire: { use: $takes, path: slow, rollback: true }
    - call: { by: app, on: limiter, method: check_availability, with: { entity_id: $old.entity, resource: chat, needed: { session: 24, daily: 12 } } }
    - call: { by: app, method: top_up, with: { entity_id: $old.entity, resource: chat, amounts: { session: 3, daily: 1 }, idempotency_key: once } }
    - call: { by: app, method: top_up, with: { entity_id: $old.entity, resource: chat, amounts: { session: 3, daily: 1 }, idempotency_key: once } }
    - call: { by: app, method: get_entity, with: { entity_id: $old.entity } }
    - set_cascade: { by: app, use: $here }
    - [heat: { use: $here, left: 0 }, acquire: $takes, cool: $here]
    - [heat: $here, acquire: $takes, aggregate: { batches: 9, when: $api.has_lambdas }, cool: $here]
    - reset_bucket: { by: app, use: $here }
    - [wait: 11m, acquire: $takes]
    - set_parent: { by: app, entity: $old.entity }
steps:
  - deploy: { by: app, flags: [--snapshot-windows, monthly], tolerant: false }
  - set_limits: { by: app, resource: chat, limits: $limits, tolerant: false }
  - create_entity: { by: app, entity: org, tolerant: false }
  - set_limits: { by: app, entity: org, limits: { rate: { capacity: 900 } }, tolerant: false }
  - each:
      of: { old: $olds }
      steps:
        - create_entity: { by: app, entity: $old.entity, parent: org, cascade: true }
        - acquire: $takes
        - restart: { by: app }
        - each: { of: { use: $uses }, steps: [$ages, wait: 1s, $use] }
        - $ages
  - provision: { manifest: { resources: { chat: { limits: $limits, cascade: false } } } }
  - provision: { manifest: { resources: { chat: { limits: $limits } } } }
  - stop: { by: app }
