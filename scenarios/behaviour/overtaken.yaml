format: 2
title: A slow pass is overtaken between its read and its write
claims: [behaviour/same-as-baseline]
behaviour_diff: ">=0.17"
tolerant: true
optional_faults: true
snapshot: false
actors: { app: { version: ">=0.17", api: $api }, other: { same_as: app, api: $api } }
matrix:
  api: [async, sync]
  bucket: { new: { made: 0, age: 0s }, refilling: { made: 1, age: 30s }, of_the_last_period: { made: 1, age: 11m } }
let:
  kinds:
    - { resource: rate, a: { capacity: 12, refill_period: 600 } }
    - { resource: session, a: { capacity: 12, reset_after_seconds: 600 } }
    - { resource: calendar, a: { capacity: 12, reset_schedule: [{ cron: "*/10 * * * *" }] } }
    - { resource: timed, a: { capacity: 12, refill_period: 600, schedule: [{ cron: "10-19,30-39,50-59 * * * *", scale: 0.5 }] } }
    - { resource: soft, a: { capacity: 12, refill_period: 600, soft: true } }
  cost: { capacity: 60, refill_amount: 40, refill_period: 600 }
  here: { entity: $event.entity, resource: $kind.resource }
  rival: { by: other, use: $here, path: slow }
  admin: { by: other, use: $here }
  grown: { set_limits: { use: $admin, limits: { a: $kind.a, cost: $cost, c: $kind.a } } }
  with_c: { consume: { a: 1, c: 4 } }
  usual: { consume: { a: 4, cost: 10 }, adjust: { a: -1 }, path: slow, hold: { before: write bucket } }
  slow_read: { hold: { before: read bucket } }
  conflicts:
    - { request: write bucket, inject: conflict, nth: 2 }
    - { request: write bucket, inject: conflict, nth: 3 }
    - { request: write bucket, inject: conflict, nth: 4 }
    - { request: write bucket, inject: conflict, nth: 5 }
  events:
    - { entity: shared, meanwhile: [acquire: { use: $rival, consume: { a: 2 } }] }
    - { entity: emptied, meanwhile: [acquire: { use: $rival, consume: { a: 3, cost: 1 }, times: 3 }] }
    - { entity: exact, meanwhile: [acquire: { use: $rival, consume: { a: 5, cost: 45 }, path: fast }] }
    - { entity: in-debt, meanwhile: [acquire: { use: $rival, consume: { a: 1 }, adjust: { a: 14 }, path: fast }] }
    - { entity: refunded, meanwhile: [acquire: { use: $rival, consume: { cost: 0 }, adjust: { cost: -3 }, path: fast }] }
    - { entity: denied, keys: { faults: [{ request: write bucket, inject: deny, nth: 2 }] }, meanwhile: [acquire: { use: $rival, consume: { cost: 1 } }] }
    - { entity: deleted, meanwhile: [acquire: { use: $rival, consume: { a: 1 } }, delete_bucket: $here] }
    - { entity: changed, meanwhile: [set_limits: { use: $admin, limits: { a: $kind.a, cost: { capacity: 90 } } }] }
    - { entity: reset, meanwhile: [reset_bucket: $admin] }
    - { entity: topped-up, meanwhile: [top_up: { use: $admin, amounts: { a: 5 } }] }
    - { entity: late, keys: $slow_read, meanwhile: [wait: 10m] }
    - { entity: early-and-grown, before: $grown, keys: { use: [$slow_read, $with_c] }, meanwhile: [wait: 1s] }
    - { entity: late-and-grown, before: $grown, keys: { use: [$slow_read, $with_c] }, meanwhile: [wait: 10m] }
    - { entity: grown, before: $grown, keys: $with_c, meanwhile: [acquire: { use: $rival, consume: { c: 3 } }] }
    - { entity: grown-and-emptied, before: $grown, keys: $with_c, meanwhile: [acquire: { use: $rival, consume: { c: 9 } }] }
    - { entity: grown-unseen, before: $grown, keys: $with_c, meanwhile: [acquire: { use: $rival, consume: { cost: 1 }, limits: { cost: $cost } }] }
    - { entity: overridden, keys: { limits: { cost: $cost }, consume: { cost: 7 }, adjust: { cost: -2 } }, meanwhile: [acquire: { use: $rival, consume: { a: 1 } }] }
    - { entity: several, keys: { also: { spare: { a: 2 } } }, meanwhile: [acquire: { use: $rival, consume: { a: 2 } }] }
    - { entity: nothing-taken, keys: { consume: { a: 0, cost: 0 } }, meanwhile: [acquire: { use: $rival, consume: { a: 1 } }] }
    - { entity: short-of-cost, keys: { consume: { a: 0, cost: 30 } }, meanwhile: [acquire: { use: $rival, consume: { a: 1, cost: 30 } }] }
    - { entity: short-and-grown, before: $grown, keys: { consume: { cost: 30, c: 4 } }, meanwhile: [acquire: { use: $rival, consume: { cost: 30 }, limits: { cost: $cost } }] }
    - { entity: several-unseen, before: $grown, keys: { use: $with_c, also: { spare: { a: 2 } } }, meanwhile: [acquire: { use: $rival, consume: { cost: 1 }, limits: { cost: $cost } }] }
    - { entity: softened, meanwhile: [set_limits: { use: $admin, limits: { a: $kind.a, cost: { capacity: 60, soft: true } } }, acquire: { use: $rival, consume: { cost: 55 } }] }
    - { entity: longer-window, before: [acquire: { use: $rival, consume: { a: 1 } }], keys: { limits: { a: { capacity: 12, reset_after_seconds: 900 }, cost: $cost } }, meanwhile: [wait: 1s] }
    - { entity: contended-throughout, keys: { faults: $conflicts }, meanwhile: [acquire: { use: $rival, consume: { cost: 1 } }] }
    - { entity: contended, keys: { faults: [{ request: write bucket, inject: conflict, nth: 2 }] }, meanwhile: [acquire: { use: $rival, consume: { cost: 1 } }] }
steps:
  - deploy: { by: other, tolerant: false }
  - each:
      of: { kind: $kinds }
      steps: [set_limits: { by: other, resource: $kind.resource, limits: { a: $kind.a, cost: $cost } }]
  - set_limits: { by: other, resource: spare, limits: { a: { capacity: 50 } }, tolerant: false }
  - open: { by: app, config_cache_ttl: 0, tolerant: false }
  - each:
      of: { event: $events, kind: $kinds }
      steps:
        - acquire: { use: $rival, consume: { a: 3, cost: 5 }, times: $bucket.made }
        - $event.before
        - wait: $bucket.age
        - concurrently:
            pick: in_order
            lanes:
              - acquire: { by: app, use: [$here, $usual, $event.keys] }
              - $event.meanwhile
        - acquire: { by: app, use: $here, consume: { a: 5, cost: 1 } }
  - stop: { by: app }
  - stop: { by: other }
