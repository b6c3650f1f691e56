format: 2
title: The aggregator refills, resets and splits every kind of bucket
claims: [behaviour/same-as-baseline]
behaviour_diff: ">=0.17"
tolerant: true
optional_faults: true
snapshot: false
actors: { app: ">=0.17" }
matrix:
  kind:
    rate: { a: { capacity: 24, refill_period: 600 }, cost: $cost }
    session: { a: { capacity: 24, reset_after_seconds: 600 }, cost: $cost }
    calendar: { a: { capacity: 24, reset_schedule: [{ cron: "*/10 * * * *" }] }, cost: $cost }
    timed:
      a: { capacity: 24, refill_period: 600, schedule: [{ cron: "10-19,30-39,50-59 * * * *", scale: 0.5 }] }
      cost: $cost
      d: { capacity: 8, refill_period: 600, schedule: [{ cron: "* * * * MON", capacity: 16 }] }
    mixed:
      a: { capacity: 24, reset_schedule: [{ cron: "*/10 * * * *" }], schedule: [{ cron: "10-19,30-39,50-59 * * * *", scale: 0.5 }] }
      cost: $cost
      d: { capacity: 8, reset_schedule: [{ cron: "0 * * * *" }] }
      f: { capacity: 4, reset_schedule: [{ cron: "0 0 29 2 *" }] }
      e: { capacity: 16, reset_after_seconds: 900 }
thorough: [{ kind: [rate, calendar] }]
let:
  cost: { capacity: 240, refill_period: 600 }
  here: { entity: $event.entity, resource: chat }
  takes: { by: app, use: $here, consume: { a: 1, cost: 1 } }
  spends: { acquire: { use: $takes, consume: { a: 4, cost: 110 }, times: 2 } }
  runs: { aggregate: { batches: 3 } }
  heats: [heat: $here, acquire: $takes]
  splits: [$heats, $runs, cool: $here]
  fills: { acquire: { use: $takes, consume: { a: 0 }, times: 5 } }
  tops_up: { top_up: { by: app, use: $here, amounts: { a: 7 } } }
  ungranted: { seed: { item: bucket, use: $here, remove: [b_a_gc, b_d_gc] } }
  held: { aggregate: { hold: { before: TransactWriteItems } } }
  damages: [{ sched: 9z }, { rsched: 9z }, { b_a_sched: 9z }, { b_a_rsched: 9z }]
  rescheduled:
    a: { capacity: 24, reset_schedule: [{ cron: "*/5 * * * *" }] }
    cost: { capacity: 240, refill_period: 600, schedule: [{ cron: "* * * * *", scale: 0.5 }] }
    d: { capacity: 8, reset_schedule: [{ cron: "*/2 * * * *" }] }
  events:
    - { entity: idle, then: [acquire: $takes, wait: 1m] }
    - { entity: busy, then: [$spends, wait: 1m] }
    - { entity: in-debt, then: [acquire: { use: $takes, adjust: { a: 30, cost: 300 } }, wait: 1m] }
    - { entity: overtaken, then: [$spends, wait: 1m, aggregate: { faults: [{ request: write bucket, inject: deny }] }, acquire: { use: $takes, path: slow }, aggregate: { redeliver: true }] }
    - { entity: refunded, then: [$spends, wait: 1m, aggregate: { faults: [{ request: write bucket, inject: deny }] }, acquire: { use: $takes, adjust: { cost: -9 } }, aggregate: { redeliver: true }] }
    - { entity: next-period, then: [$spends, wait: 10m] }
    - { entity: two-passes, then: [$spends, wait: 10m, acquire: { use: $takes, path: slow }, $spends, wait: 2m] }
    - { entity: topped-up, then: [$tops_up, $spends, wait: 1m] }
    - { entity: topped-up-last-period, then: [$tops_up, $spends, wait: 10m] }
    - { entity: lowered, then: [$spends, set_limits: { by: app, use: $here, limits: { a: $kind.a, cost: { capacity: 10 } } }, wait: 1m] }
    - { entity: raised, then: [$spends, set_limits: { by: app, use: $here, limits: { a: $kind.a, cost: { capacity: 300, refill_period: 900 } } }, wait: 1m] }
    - { entity: split, then: $splits }
    - { entity: split-twice, then: [$splits, $fills, $splits] }
    - { entity: split-twice-at-once, then: [heat: { use: $here, left: 0 }, acquire: $takes, heat: { use: $here, left: 0 }, acquire: $takes, cool: $here] }
    - { entity: split-when-spent, then: [$spends, $splits] }
    - { entity: split-and-busy, then: [$splits, acquire: { use: $takes, consume: { a: 2, cost: 55 }, times: 4 }, wait: 1m] }
    - { entity: split-topped-up, then: [$tops_up, $splits] }
    - { entity: split-ungranted, then: [$ungranted, $splits, $fills, $ungranted, $splits] }
    - { entity: split-in-the-next-period, then: [$heats, aggregate: {}, wait: 10m] }
    - { entity: split-and-rolled, then: [$splits, $fills, $runs, wait: 10m, acquire: { use: $takes, consume: { a: 2 } }, wait: 1s, $runs, $splits] }
    - { entity: split-and-reset, then: [$splits, $spends, reset_bucket: { by: app, use: $here }, acquire: $takes, $runs, $splits] }
    - { entity: split-unread, then: [$splits, $heats, aggregate: {}, aggregate: { faults: [{ request: read bucket, inject: deny }] }, cool: $here] }
    - { entity: split-unwritten, then: [$heats, aggregate: { faults: [{ request: write bucket, inject: deny }] }, aggregate: { redeliver: true }, aggregate: { redeliver: true }, cool: $here] }
    - { entity: split-contended, then: [$heats, aggregate: {}, aggregate: { faults: [{ request: TransactWriteItems, inject: conflict }] }, cool: $here] }
    - { entity: split-and-moved, before: [create_entity: { by: app, entity: split-and-moved }], then: [$heats, aggregate: {}, set_parent: { by: app, entity: split-and-moved, parent: org }, $runs, cool: $here] }
    - { entity: split-on-an-old-record, then: [$heats, aggregate: {}, cool: $here, wait: 10m, acquire: { use: $takes, path: slow }] }
    - { entity: split-again-meanwhile, then: [$heats, aggregate: {}, concurrently: { pick: in_order, lanes: [$held, seed: { item: bucket, use: $here, set: { shard_count: 4 } }] }, cool: $here] }
    - { entity: split-and-spent-meanwhile, then: [$heats, aggregate: {}, cool: $here, concurrently: { pick: in_order, lanes: [$held, acquire: { use: $takes, consume: { a: 9 }, times: 2 }] }] }
    - { entity: split-denied, then: [$heats, aggregate: {}, aggregate: { faults: [{ request: TransactWriteItems, inject: deny }] }, cool: $here] }
    - { entity: rolled-late, then: [$splits, $fills, $spends, $runs, wait: 10m, acquire: { use: $takes, path: slow }, wait: 10m] }
    - { entity: rolled-when-spent, then: [$splits, acquire: { use: $takes, consume: { a: 2 }, times: 8 }, $runs, wait: 10m, acquire: { use: $takes, path: slow }] }
    - { entity: unrecorded, then: [$spends, wait: 1m, aggregate: { faults: [{ request: UpdateItem, inject: deny }] }] }
    - { entity: unfiltered, then: [$spends, create_entity: { by: app, entity: unfiltered }, wait: 1m, aggregate: { unfiltered: true }] }
    - { entity: nearly-hot, then: [heat: { use: $here, left: 201 }, acquire: $takes, $runs, acquire: $takes, $runs, cool: $here] }
    - { entity: cooled-meanwhile, then: [$heats, wait: 1s, $runs, heat: { use: $here, left: 150 }, acquire: $takes, wait: 40ms, $runs, cool: $here] }
    - { entity: rescheduled, then: [$spends, set_limits: { by: app, use: $here, limits: $rescheduled }, acquire: $takes, wait: 10m] }
    - { entity: cooled, then: [$heats, wait: 1s, $runs, cool: $here] }
    - { entity: at-the-cap, then: [seed: { item: bucket, use: $here, set: { shard_count: 16 } }, $splits, $splits] }
steps:
  - deploy: { by: app, flags: [--snapshot-windows, monthly], tolerant: false }
  - set_limits: { by: app, resource: chat, limits: $kind, tolerant: false }
  - create_entity: { by: app, entity: org, tolerant: false }
  - open: { by: app, config_cache_ttl: 0, tolerant: false }
  - each:
      of: { event: $events }
      steps:
        - $event.before
        - acquire: $takes
        - $event.then
        - $runs
        - acquire: { use: $takes, consume: { a: 2, cost: 2 }, times: 2 }
        - $runs
  - each:
      of: { event: [{ entity: damaged }], damage: $damages }
      steps:
        - $spends
        - seed: { item: bucket, use: $here, set: $damage }
        - wait: 1m
        - $runs
        - seed: { item: bucket, use: $here, set: { shard_count: 2 } }
        - $runs
        - delete_bucket: $here
        - restart: { by: app }
  - stop: { by: app }
