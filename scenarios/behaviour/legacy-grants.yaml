format: 2
title: Quota shards that do not record their grant, or have a new window to apply, are sized and split
claims: [behaviour/same-as-baseline]
behaviour_diff: ">=0.17"
tolerant: true
optional_faults: true
snapshot: false
actors: { app: { version: ">=0.17", api: $api } }
matrix: { api: [async, sync] }
let:
  midnight: [{ cron: "0 0 * * *" }]
  a: { capacity: 48, reset_schedule: $midnight, schedule: [{ cron: "* * * * *", scale: 0.5 }] }
  limits:
    a: $a
    halved: $a
    own: { capacity: 48, reset_schedule: [{ cron: "0 0 1 * *" }], schedule: [{ cron: "* * * * *", scale: 2 }] }
    plain: { capacity: 48, reset_schedule: $midnight }
    session: { capacity: 48, reset_after_seconds: 600 }
    rate: { capacity: 48, refill_period: 600 }
  here: { entity: $event.entity, resource: chat }
  first: { item: bucket, use: $here }
  second: { item: bucket, use: $here, shard: 1 }
  takes: { by: app, use: $here, consume: { a: 1, session: 1, rate: 1 } }
  runs: { aggregate: { batches: 9 } }
  doubled: { seed: { use: $first, set: { shard_count: 4 } } }
  unrecorded: [seed: { use: $first, remove: [b_*_gc] }, seed: { use: $second, remove: [b_*_gc], set: $event.balances }]
  full: { b_a_tk: 24000, b_halved_tk: 12001, b_own_tk: 48000, b_plain_tk: 24001, b_session_tk: 48001 }
  shares: { b_a_tk: 12000, b_halved_tk: 12000, b_own_tk: 48001, b_plain_tk: 24000, b_session_tk: 1 }
  spent: { b_a_tk: 0, b_halved_tk: 1, b_own_tk: -1000, b_plain_tk: 0, b_session_tk: 0 }
  only_a: { acquire: { use: $takes, consume: { a: 1 }, limits: { a: $a }, path: slow, times: 6 } }
  tops_up: { top_up: { by: app, use: $here, amounts: { a: 7, halved: 7, own: 7, plain: 7, session: 7, rate: 7 } } }
  # One shard opens the next window, and the other is spent from before it applies that.
  rolled: [wait: 10m, acquire: { use: $takes, path: slow }, seed: { use: $first, set: { b_session_wtc: 0 } }, seed: { use: $second, set: { b_session_wtc: 0 } }]
  looks: { call: { by: app, on: limiter, method: check_availability, with: { entity_id: $event.entity, resource: chat, needed: { session: 48 } } } }
  dropped: { seed: { use: $first, remove: [b_halved_*, b_own_*, b_plain_*, b_session_*] } }
  events:
    - { entity: full-topped-up, balances: $full, then: [$unrecorded, $tops_up] }
    - { entity: shares-topped-up, balances: $shares, then: [$unrecorded, $doubled, $tops_up] }
    - { entity: full-reset, balances: $full, then: [$unrecorded, $doubled, reset_bucket: { by: app, use: $here, limits: [rate] }] }
    - { entity: full-cloned, balances: $full, then: [$unrecorded, $doubled, $runs] }
    - { entity: shares-cloned, balances: $shares, then: [$unrecorded, $doubled, $runs] }
    - { entity: spent-cloned, balances: $spent, then: [$unrecorded, $doubled, $runs] }
    - { entity: full-cloned-in-part, balances: $full, then: [$unrecorded, $dropped, $doubled, $runs] }
    - { entity: shares-cloned-in-part, balances: $shares, then: [$unrecorded, $dropped, $doubled, $runs] }
    - { entity: miscounted-and-cloned, then: [seed: { use: $second, set: { b_plain_gc: 0, b_rate_tc: 90000 } }, $doubled, wait: 1m, $runs, seed: { use: $second, set: { b_plain_gc: 2 } }] }
    - { entity: cloned-and-outrun, then: [$doubled, concurrently: { pick: in_order, lanes: [aggregate: { hold: { before: TransactWriteItems } }, seed: { use: $first, set: { shard_count: 8 } }] }] }
    - { entity: cloned-from-an-old-period, then: [wait: 10m, $doubled, seed: { use: $second, set: { b_session_ws: 4000000000000, b_session_wa: 4000000000000 } }, $runs] }
    - { entity: cloned-and-denied, then: [$doubled, aggregate: { faults: [{ request: write bucket, inject: deny, nth: 1 }] }] }
    - { entity: cloned-and-unchecked, then: [$doubled, aggregate: { faults: [{ request: read bucket, inject: deny, nth: 3 }] }] }
    - { entity: cloned-and-cut-off, then: [$doubled, aggregate: { faults: [{ request: read bucket, inject: lost_reply }] }] }
    - { entity: rolled-and-aggregated, then: [$rolled, seed: { use: $first, set: { b_session_tc: 5000 } }, seed: { use: $second, set: { b_session_tc: 3000 } }, $runs] }
    - { entity: rolled-and-refunded, then: [$rolled, seed: { use: $first, set: { b_session_tc: -2000 } }, seed: { use: $second, set: { b_session_tc: -2000 } }, $looks, $runs] }
    - { entity: rolled-and-topped-up, then: [$rolled, $looks, $tops_up] }
    - { entity: rolled-unmarked, then: [$rolled, seed: { use: $first, remove: [b_*_wtc, b_*_wa] }, seed: { use: $second, remove: [b_*_wtc, b_*_wa] }, $looks, $runs] }
    - { entity: rolled-and-passed, then: [$rolled, $looks, acquire: { use: $takes, consume: { session: 23 }, times: 3 }] }
    - { entity: full-made, balances: $full, then: [$unrecorded, $doubled, acquire: { use: $takes, times: 8 }] }
    - { entity: spent-made, balances: $spent, then: [$unrecorded, $doubled, acquire: { use: $takes, consume: { rate: 1 }, times: 8 }] }
    - { entity: made-in-part, balances: $full, then: [wait: 1d, $unrecorded, $doubled, acquire: { use: $takes, consume: { rate: 49 }, times: 4 }, $only_a] }
steps:
  - deploy: { by: app, flags: [--snapshot-windows, monthly], tolerant: false }
  - set_limits: { by: app, resource: chat, limits: $limits, tolerant: false }
  - each:
      of: { event: $events }
      steps:
        - acquire: $takes
        - heat: { use: $here, left: 0 }
        - acquire: $takes
        - cool: $here
        - $runs
        - $event.then
        - $looks
  - stop: { by: app }
