format: 2
title: Balances and clocks stand exactly at each edge, and one step to either side
claims: [behaviour/same-as-baseline]
behaviour_diff: ">=0.17"
tolerant: true
snapshot: false
actors: { app: { version: ">=0.17", api: $api }, other: { same_as: app, api: $api } }
matrix: { api: [async, sync] }
let:
  # A thousandth of a token comes back each second.
  drip: { capacity: 1, refill_period: 1000 }
  kinds:
    - { resource: drip, a: $drip }
    - { resource: soft, a: { capacity: 1, refill_period: 1000, soft: true } }
    - { resource: session, a: { capacity: 1, reset_after_seconds: 60 } }
    - { resource: calendar, a: { capacity: 1, reset_schedule: [{ cron: "*/2 * * * *" }] } }
  here: { by: app, entity: $edge.entity, resource: $kind.resource }
  bucket: { item: bucket, entity: $edge.entity, resource: $kind.resource }
  looks:
    call:
      by: app
      on: limiter
      method: check_availability
      with: { entity_id: $edge.entity, resource: $kind.resource, needed: { a: 1 } }
      read: [allowed, bypassed, retry_after_seconds, statuses]
  balances:
    - { entity: in-debt, set: { b_a_tk: -1 } }
    - { entity: empty, set: { b_a_tk: 0 } }
    - { entity: nearly, set: { b_a_tk: 999 } }
    - { entity: just, set: { b_a_tk: 1000, b_cost_tk: 0 } }
    - { entity: over, set: { b_a_tk: 1001 } }
    - { entity: last-write, set: { b_a_tk: 1000, b_wcu_tk: 1000, b_cost_tk: 999 } }
  instants:
    - { entity: early, after: 56999ms, rest: 63001ms }
    - { entity: stamp-ends, after: 57s, rest: 63s }
    - { entity: late, after: 59999ms, rest: 60001ms }
    - { entity: window-ends, after: 60s, rest: 60s }
    - { entity: reset, after: 2m, rest: 2m }
steps:
  - deploy: { by: app, flags: [--snapshot-windows, monthly], tolerant: false }
  - each:
      of: { kind: $kinds }
      steps: [set_limits: { by: app, resource: $kind.resource, limits: { a: $kind.a, cost: { capacity: 2, refill_period: 1 } } }]
  - each:
      of: { edge: $balances, kind: $kinds }
      steps:
        - acquire: { use: $here, consume: { a: 0 } }
        - each:
            of:
              use:
                - acquire: { use: $here, consume: { a: 1 }, within: [{ method: release, amounts: { a: 1 } }, { method: consume, amounts: { a: 1 } }] }
                - acquire: { use: $here, consume: { a: 1, cost: 1 }, limits: { a: $drip, cost: { capacity: 2, refill_period: 1 } } }
                - [wait: 1s, acquire: { use: $here, consume: { a: 1, cost: 0 }, path: slow, rollback: true }]
                - [$looks, top_up: { use: $here, amounts: { a: 1 } }, $looks]
                - reset_bucket: $here
            steps: [seed: { use: $bucket, set: $edge.set }, call: { by: app, method: invalidate_config_cache }, $use]
  - aggregate: { batches: 30 }

  # With the jitter of a compared case, a stamp lasts 57 s. Each round starts on an even minute.
  - wait: 96s
  - each:
      of: { edge: $instants }
      steps:
        - each: { of: { kind: $kinds }, steps: [acquire: { use: $here, consume: { a: 1 } }] }
        - bypass: { by: other, entity: $edge.entity, resource: drip }
        - wait: $edge.after
        - each:
            of: { kind: $kinds }
            steps: [$looks, acquire: { use: $here, consume: { a: 2 } }, acquire: { use: $here, consume: { cost: 1 } }, acquire: { use: $here, consume: { a: 1 } }]
        - wait: $edge.rest
  - stop: { by: app }
  - stop: { by: other }
