format: 2
title: A resource's limit becomes one of another kind, while its buckets still hold the old
claims: [behaviour/same-as-baseline]
behaviour_diff: ">=0.17"
tolerant: true
snapshot: false
actors: { app: { version: ">=0.17", api: $api } }
matrix: { api: [async, sync] }
let:
  rate: { a: { capacity: 12, refill_period: 600 }, cost: $cost }
  timed: { a: { capacity: 12, refill_period: 600, schedule: [{ cron: "* * * * MON", scale: 0.5 }] }, cost: $cost }
  session: { a: { capacity: 12, reset_after_seconds: 600 }, cost: $cost }
  short_session: { a: { capacity: 12, reset_after_seconds: 60 }, cost: $cost }
  calendar: { a: { capacity: 12, reset_schedule: [{ cron: "0 0 1 * *" }] }, cost: $cost }
  often: { a: { capacity: 12, reset_schedule: [{ cron: "*/2 * * * *" }] }, cost: $cost }
  soft: { a: { capacity: 12, refill_period: 600, soft: true }, cost: $cost }
  cost: { capacity: 60, refill_period: 60 }
  changes:
    - { resource: r1, from: $rate, to: $timed }
    - { resource: r2, from: $timed, to: $session }
    - { resource: r3, from: $rate, to: $often }
    - { resource: r4, from: $session, to: $rate }
    - { resource: r5, from: $session, to: $short_session }
    - { resource: r6, from: $short_session, to: $session }
    - { resource: r7, from: $session, to: $often }
    - { resource: r8, from: $calendar, to: $often }
    - { resource: r9, from: $often, to: $session }
    - { resource: r10, from: $calendar, to: $rate }
    - { resource: r11, from: $soft, to: $session }
    - { resource: r12, from: $calendar, to: { cost: $cost } }
    - { resource: r13, from: { cost: $cost }, to: $often }
  here: { by: app, entity: $way.entity, resource: $change.resource }
  looks: { call: { by: app, on: limiter, method: check_availability, with: { entity_id: $way.entity, resource: $change.resource, needed: { a: 11 } } } }
  ways:
    - { entity: passed, first: { acquire: { use: $here, consume: { a: 3, cost: 1 }, adjust: { a: -1 }, path: slow } } }
    - { entity: overridden, first: { acquire: { use: $here, consume: { cost: 1 }, limits: { cost: $cost }, path: slow } } }
    - { entity: topped-up, first: { top_up: { use: $here, amounts: { cost: 1 } } } }
    - { entity: reset, first: { reset_bucket: $here } }
    - { entity: child, first: { acquire: { use: $here, consume: { a: 1, cost: 9 }, rollback: true } } }
steps:
  - deploy: { by: app, flags: [--snapshot-windows, monthly], tolerant: false }
  - open: { by: app, config_cache_ttl: 0, tolerant: false }
  - create_entity: { by: app, entity: org, tolerant: false }
  - create_entity: { by: app, entity: child, parent: org, cascade: true, tolerant: false }
  # Its own bucket has room, so that only the parent's needs a slow pass.
  - set_limits: { by: app, entity: child, limits: { a: { capacity: 99 }, cost: { capacity: 99 } }, tolerant: false }
  - each:
      of: { change: $changes }
      steps:
        - set_limits: { by: app, resource: $change.resource, limits: $change.from }
        - each: { of: { way: $ways }, steps: [acquire: { use: $here, consume: { a: 5, cost: 55 } }] }
        - top_up: { by: app, entity: topped-up, resource: $change.resource, amounts: { a: 2 } }
        - set_limits: { by: app, resource: $change.resource, limits: $change.to }
        - wait: 2m
        - each: { of: { way: $ways }, steps: [$looks, $way.first, acquire: { use: $here, consume: { a: 8 } }] }
  - stop: { by: app }
