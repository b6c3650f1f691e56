format: 2
title: The bucket changes while a lease on it is open
claims: [behaviour/same-as-baseline]
behaviour_diff: ">=0.17"
tolerant: true
snapshot: false
actors: { app: { version: ">=0.17", api: $api }, other: { same_as: app, api: $api } }
matrix:
  api: [async, sync]
  ending:
    refund: { path: fast, adjust: { a: -3, cost: -8 } }
    rollback: { path: slow, rollback: true }
    both_ways: { path: slow, adjust: { a: -1, cost: 20 } }
let:
  kinds:
    - { resource: rate, a: { capacity: 12, refill_period: 600 }, cost: $cost }
    - { resource: session, a: { capacity: 12, reset_after_seconds: 600 }, cost: { capacity: 60, reset_schedule: [{ cron: "0 0 1 * *" }] } }
    - { resource: calendar, a: { capacity: 12, reset_schedule: [{ cron: "*/10 * * * *" }] }, cost: $cost }
    - { resource: timed, a: { capacity: 12, refill_period: 600, schedule: [{ cron: "10-19,30-39,50-59 * * * *", scale: 0.5 }] }, cost: $cost }
    - { resource: soft, a: { capacity: 12, refill_period: 600, soft: true }, cost: $cost }
  cost: { capacity: 60, refill_amount: 40, refill_period: 600 }
  here: { entity: $event.entity, resource: $kind.resource }
  admin: { by: other, use: $here }
  passes: { acquire: { use: $admin, path: slow, consume: { a: 1 } } }
  tops_up: { top_up: { use: $admin, amounts: { a: 5 } } }
  resets: { reset_bucket: $admin }
  events:
    - { entity: quiet }
    - { entity: new, first: { times: 0 } }
    - { entity: refilled, keys: { held_for: 9m }, meanwhile: [wait: 8m, $passes] }
    - { entity: next-period, keys: { held_for: 12m }, meanwhile: [wait: 11m, $passes] }
    - { entity: next-period-unseen, keys: { held_for: 12m } }
    - { entity: reset, meanwhile: $resets }
    - { entity: reset-before, before: $resets }
    - { entity: reset-twice, before: $resets, meanwhile: $resets }
    - { entity: topped-up, meanwhile: $tops_up }
    - { entity: topped-up-before, before: $tops_up }
    - { entity: lowered, meanwhile: [set_limits: { use: $admin, limits: { a: $kind.a, cost: { capacity: 46 } } }] }
    - { entity: deleted, meanwhile: [delete_bucket: $here] }
    - { entity: disabled, meanwhile: [disable: $admin] }
    - { entity: bypassed, meanwhile: [bypass: $admin] }
    - { entity: bypassed-before, before: { bypass: $admin } }
    - { entity: denied, keys: { faults: [{ request: write bucket, inject: deny, nth: 2 }] } }
    - { entity: denied-later, keys: { faults: [{ request: write bucket, inject: deny, nth: 3 }] }, meanwhile: $resets }
    - { entity: several, keys: { also: { spare: { a: 2 } } }, meanwhile: $resets }
    - { entity: outlasting, keys: { held_for: 12m, within: [{ method: consume, amounts: { a: 12 } }, { method: consume, amounts: { a: 13 } }] } }
    - entity: used
      keys:
        within:
          - { method: consume, amounts: { a: 2, cost: 1 } }
          - { method: consume, amounts: { a: 9 } }
          - { method: release, amounts: { cost: 4 } }
          - { method: adjust, amounts: { a: 7 } }
          - { method: consume, amounts: { a: 0, cost: 1 } }
steps:
  - deploy: { by: other, tolerant: false }
  - each:
      of: { kind: $kinds }
      steps: [set_limits: { by: other, resource: $kind.resource, limits: { a: $kind.a, cost: $kind.cost } }]
  - set_limits: { by: other, resource: spare, limits: { a: { capacity: 50 } }, tolerant: false }
  - each:
      of: { event: $events, kind: $kinds }
      steps:
        - acquire: { use: [$admin, $event.first], consume: { a: 1, cost: 5 } }
        - $event.before
        - concurrently:
            pick: in_order
            lanes:
              - acquire: { by: app, consume: { a: 4, cost: 10 }, use: [$here, $ending, { held_for: 2s }, $event.keys] }
              - [wait: 1s, $event.meanwhile]
        - acquire: { by: app, use: $here, consume: { a: 11, cost: 1 } }
  - stop: { by: app }
  - stop: { by: other }
