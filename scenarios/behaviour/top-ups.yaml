format: 2
title: Top-ups and resets meet every kind of bucket, under each setting of a bucket's lifetime
claims: [behaviour/same-as-baseline]
behaviour_diff: ">=0.17"
tolerant: true
snapshot: false
actors: { app: { version: ">=0.17", api: $api } }
matrix:
  api: [async, sync]
  settings:
    short: { builder: { bucket_ttl_multiplier: 1, rejection_cache_size: 1, stamp_ttl: 10 } }
    endless: { builder: { bucket_ttl_multiplier: 0 }, rejection_cache_ttl: 0 }
let:
  kinds:
    - { resource: rate, a: { capacity: 12, refill_period: 600 } }
    - { resource: session, a: { capacity: 12, reset_after_seconds: 600 } }
    - { resource: calendar, a: { capacity: 12, reset_schedule: [{ cron: "*/10 * * * *" }] } }
    - { resource: soft, a: { capacity: 12, reset_after_seconds: 600, soft: true } }
  cost: { capacity: 60 }
  here: { by: app, entity: $event.entity, resource: $kind.resource }
  named: { entity_id: $event.entity, resource: $kind.resource }
  used: { acquire: { use: $here, consume: { a: 7, cost: 50 } } }
  keyed: { call: { by: app, method: top_up, with: { entity_id: $event.entity, resource: $kind.resource, amounts: { a: 2 }, idempotency_key: once } } }
  made: { create_entity: { by: app, entity: $event.entity } }
  events:
    - { entity: new }
    - { entity: used, then: [$used, wait: 3s] }
    - { entity: in-debt, then: [acquire: { use: $here, consume: { a: 7 }, adjust: { a: 9 } }] }
    - { entity: next-period, then: [$used, top_up: { use: $here, amounts: { a: 1 } }, wait: 10m] }
    - { entity: own, then: [$used, set_limits: { use: $here, limits: { a: $kind.a } }] }
    - { entity: without-a, then: [acquire: { use: $here, consume: { cost: 1 }, limits: { cost: $cost } }, reset_bucket: $here, $used] }
    - { entity: keyed, then: [$made, $keyed, $keyed, wait: 1s, call: { by: app, method: delete_entity, with: { entity_id: keyed } }, $made, $keyed] }
  looks:
    call:
      by: app
      on: limiter
      method: check_availability
      with: { entity_id: $event.entity, resource: $kind.resource, needed: { a: 17, cost: 1 } }
      read: [allowed, needed, exceeded, deficit, retry_after_seconds, statuses]
steps:
  - deploy: { by: app, tolerant: false }
  - open: { by: app, use: $settings, tolerant: false }
  - each:
      of: { kind: $kinds }
      steps: [set_limits: { by: app, resource: $kind.resource, limits: { a: $kind.a, cost: $cost } }]
  - each:
      of: { event: $events, kind: $kinds }
      steps:
        - $event.then
        - $looks
        - top_up: { use: $here, amounts: { a: 4, cost: 3 } }
        - $looks
        - acquire: { use: $here, consume: { a: 6 }, times: 4 }
        - reset_bucket: $here
        - $used
        - call: { by: app, on: limiter, method: available, with: $named }
  - stop: { by: app }
