format: 2
title: A split bucket is drained, grown, reset and raced for
claims: [behaviour/same-as-baseline]
behaviour_diff: ">=0.17"
tolerant: true
optional_faults: true
snapshot: false
actors: { app: { version: ">=0.17", api: $api }, other: { same_as: app, api: $api } }
matrix:
  api: [async, sync]
  kind:
    rate: { capacity: 24, refill_period: 600 }
    session: { capacity: 24, reset_after_seconds: 600 }
    calendar: { capacity: 24, reset_schedule: [{ cron: "*/10 * * * *" }], schedule: [{ cron: "* * * 6 *", scale: 2 }] }
let:
  cost: { capacity: 240, refill_period: 600 }
  here: { entity: $event.entity, resource: chat }
  admin: { by: other, use: $here }
  takes: { by: app, use: $here, consume: { a: 1, cost: 1 } }
  heats: { heat: { use: $here, left: 0 } }
  splits: [$heats, acquire: $takes, cool: $here]
  fills: { acquire: { use: $takes, consume: { a: 0 }, times: 6 } }
  grown: { set_limits: { use: $admin, limits: { a: $kind, cost: $cost, c: $kind } } }
  with_c: { consume: { a: 1, c: 2 } }
  conflicts: { path: slow, times: 6, faults: [{ request: UpdateItem, inject: conflict }] }
  several: { also: { spare: { a: 1 } } }
  grown_short: { set_limits: { use: $admin, limits: { a: $kind, cost: $cost, c: { capacity: 24, reset_after_seconds: 60 } } } }
  a_lost: [seed: { item: bucket, use: $here, shard: 1, remove: [b_a_*] }, seed: { item: bucket, use: $here, set: { b_a_gc: 1, b_a_tk: 20000 } }]
  stamp_conflicts:
    - { request: write bucket, inject: conflict, nth: 3 }
    - { request: write bucket, inject: conflict, nth: 4 }
    - { request: write bucket, inject: conflict, nth: 5 }
    - { request: write bucket, inject: conflict, nth: 6 }
  events:
    - { entity: two, then: $splits }
    - { entity: four, then: [$splits, $splits] }
    - { entity: eight, then: [$splits, $fills, $splits, $splits], keys: { consume: { a: 2 }, adjust: { a: -1 } } }
    - { entity: several, then: $heats, keys: $several }
    - { entity: several-refused, then: [$heats, acquire: { use: $takes, also: { spare: { a: 99 } }, path: fast }, cool: $here] }
    - { entity: too-large, then: [$heats, acquire: { use: $takes, consume: { a: 13, cost: 1 } }, cool: $here] }
    - { entity: spent, then: [acquire: { use: $takes, consume: { a: 21 } }, $splits] }
    - { entity: next-period, then: [$splits, $splits, wait: 10m] }
    - { entity: next-period-split, then: [$splits, wait: 10m, acquire: $takes, $splits] }
    - { entity: next-period-looked-at, then: [$splits, $fills, wait: 10m, acquire: $takes, $looks, top_up: { use: $admin, amounts: { a: 3 } }] }
    - { entity: grown, then: [$splits, $fills, $grown], keys: $with_c }
    - { entity: grown-and-split, then: [$splits, $grown, acquire: { use: [$takes, $with_c] }, $splits], keys: $with_c }
    - { entity: topped-up, then: [top_up: { use: $admin, amounts: { a: 7 } }, $splits, top_up: { use: $admin, amounts: { a: 5, cost: 3 } }] }
    - { entity: topped-up-late, then: [$splits, wait: 11m, top_up: { use: $admin, amounts: { a: 5 } }] }
    - { entity: reset, then: [$splits, $splits, reset_bucket: { use: $admin, limits: [a] }] }
    - { entity: bypassed, then: [bypass: $admin, $splits, wait: 61s], keys: { times: 3 } }
    - { entity: ungranted, then: [seed: { item: bucket, use: $here, remove: [b_a_gc] }, $splits, top_up: { use: $admin, amounts: { a: 2 } }] }
    - { entity: lagging, then: $lags }
    - { entity: lagging-reset, then: [$lags, reset_bucket: $admin] }
    - { entity: lagging-next-period, then: [$lags, wait: 10m] }
    - { entity: lagging-and-grown, then: [$lags, $grown], keys: $with_c }
    - { entity: lagging-denied, then: [$lags, wait: 10m], keys: { faults: [{ request: Query, inject: deny }] } }
    - { entity: grown-in-the-next-period, then: [$splits, $grown, acquire: { use: [$takes, $with_c] }, wait: 10m, $splits], keys: $with_c }
    - { entity: made-in-the-next-period, then: [seed: { item: bucket, use: $here, set: { shard_count: 4 } }, acquire: { use: $takes, consume: { a: 99 } }, wait: 10m] }
    - { entity: at-the-cap, then: [seed: { item: bucket, use: $here, set: { shard_count: 16 } }, $splits, $splits] }
    - { entity: at-the-cap-and-hot, then: [seed: { item: bucket, use: $here, set: { shard_count: 32 } }, $heats, acquire: $takes, cool: $here] }
    - { entity: last-writes, then: [heat: { use: $here, left: 2 }, acquire: { use: $takes, consume: { a: 22 } }, wait: 1ms, acquire: $takes, acquire: { use: $takes, consume: { a: 21 } }, cool: $here] }
    - { entity: refilling, then: [$splits, acquire: { use: $takes, consume: { cost: 60 }, times: 4 }, wait: 61s], keys: { path: slow, consume: { cost: 5 } } }
    - { entity: uneven, then: [$splits, $fills, $splits, acquire: { use: $takes, consume: { a: 1, cost: 7 }, times: 3 }, top_up: { use: $admin, amounts: { a: 11, cost: 11 } }] }
    - { entity: unpropagated-in-contention, then: [$splits, $fills, $heats, acquire: { use: $takes, faults: $stamp_conflicts }, cool: $here] }
    - { entity: grown-before-the-split, then: [$splits, $fills, $grown, acquire: { use: [$takes, $with_c] }, wait: 1s], keys: { use: $with_c, path: slow, times: 6 } }
    - { entity: overridden-and-refused, then: [$grown, acquire: { use: [$takes, $with_c] }, wait: 5m, $heats, acquire: { use: $takes, consume: { a: 13 }, limits: { a: $kind } }, cool: $here] }
    - { entity: overridden-late-and-refused, then: [$grown_short, acquire: { use: [$takes, $with_c] }, $splits, $fills, wait: 2m, $a_lost, acquire: { use: $takes, consume: { a: 13 }, limits: { a: $kind }, times: 4 }] }
    - { entity: undoubled, then: [$heats, acquire: { use: $takes, faults: [{ request: write bucket, inject: deny, nth: 2 }] }, cool: $here] }
    - { entity: unpropagated, then: [$splits, $fills, $heats, acquire: { use: $takes, faults: [{ request: write bucket, inject: deny, nth: 3 }] }, cool: $here] }
    - { entity: lagging-contended, then: [$lags, wait: 10m], keys: { use: $conflicts } }
    - { entity: lagging-grown-and-contended, then: [$lags, $grown], keys: { use: [$conflicts, $with_c] } }
    - { entity: unsplit, then: [$heats, acquire: { use: $takes, faults: [{ request: write bucket, inject: conflict }] }, cool: $here] }
    - { entity: contended, then: [$heats, acquire: { use: $takes, faults: [{ request: TransactWriteItems, inject: conflict }] }, cool: $here] }
    - { entity: several-contended, then: [$heats, acquire: { use: [$takes, $several], faults: [{ request: TransactWriteItems, inject: conflict }] }, cool: $here] }
  looks: { call: { by: app, on: limiter, method: check_availability, with: { entity_id: $event.entity, resource: chat, needed: { a: 23 } } } }
  # A second doubling that does not reach shard 1.
  lags: [$splits, $fills, seed: { item: bucket, use: $here, set: { shard_count: 4 } }, seed: { item: bucket, use: $here, shard: 1, remove: [b_a_gc] }]
  races:
    - { entity: both-split, hold: { before: write bucket, nth: 2 }, meanwhile: [acquire: { use: $takes, by: other }] }
    - { entity: both-make, hold: { before: write bucket, nth: 3 }, meanwhile: [acquire: { use: $takes, by: other, times: 4 }] }
    - { entity: donor-spent, hold: { before: write bucket, nth: 3 }, meanwhile: [cool: $here, acquire: { use: $takes, by: other, consume: { a: 20 } }] }
    - { entity: split-again, hold: { before: write bucket, nth: 3 }, meanwhile: [seed: { item: bucket, use: $here, set: { shard_count: 4 } }] }
    - { entity: split-when-made, hold: { before: GetItem bucket }, meanwhile: [seed: { item: bucket, use: $here, set: { shard_count: 4 } }] }
    - { entity: period-ends, hold: { before: write bucket, nth: 3 }, meanwhile: [wait: 10m, acquire: { use: $takes, by: other }] }
steps:
  - deploy: { by: other, tolerant: false }
  - set_limits: { by: other, resource: chat, limits: { a: $kind, cost: $cost }, tolerant: false }
  - set_limits: { by: other, resource: spare, limits: { a: { capacity: 50 } }, tolerant: false }
  - open: { by: app, config_cache_ttl: 0, tolerant: false }
  - each:
      of: { event: $races }
      steps:
        - acquire: { use: $takes, consume: { a: 3 } }
        - $heats
        - concurrently: { pick: in_order, lanes: [acquire: { use: $takes, hold: $event.hold }, $event.meanwhile] }
        - cool: $here
        - acquire: { use: $takes, consume: { a: 3 }, times: 4 }
  - each:
      of: { event: $events }
      steps:
        - acquire: { use: $takes, consume: { a: 3 } }
        - $event.then
        - acquire: { use: [$takes, { times: 4 }, $event.keys] }
        - $looks
        - acquire: { use: $takes, consume: { a: 5, cost: 1 }, times: 6 }
  - stop: { by: app }
  - stop: { by: other }
