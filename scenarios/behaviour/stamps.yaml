format: 2
title: Soft limits and bypasses come and go, and their stamps lapse or are missed
claims: [behaviour/same-as-baseline]
behaviour_diff: ">=0.17"
tolerant: true
snapshot: false
actors: { app: { version: ">=0.17", api: $api }, other: { same_as: app, api: $api } }
matrix:
  api: [async, sync]
  caller: { fast: {}, slow: { path: slow }, several: { also: { spare: { a: 1 } } } }
thorough: [{ caller: slow }]
let:
  kinds:
    - resource: rate
      hard: { capacity: 12, refill_period: 6000 }
      soft: { capacity: 12, refill_period: 6000, soft: true }
    - resource: session
      hard: { capacity: 12, reset_after_seconds: 6000 }
      soft: { capacity: 12, reset_after_seconds: 6000, soft: true }
  cost: { capacity: 60, refill_period: 6000 }
  here: { entity: $event.entity, resource: $kind.resource }
  admin: { by: other, use: $here }
  takes: { by: app, use: [$here, $caller], consume: { a: 5, cost: 1 } }
  used: { acquire: { use: $takes, times: 2 } }
  missed: { faults: [{ request: write bucket, inject: deny }] }
  soft: { use: $admin, limits: { a: $kind.soft, cost: $cost } }
  hard: { use: $admin, limits: { a: $kind.hard, cost: $cost } }
  # With the jitter of a compared case, a stamp lasts 57 s.
  lapses: { wait: 60s }
  short_of_cost: { acquire: { use: $takes, consume: { a: 1, cost: 61 } } }
  held: { acquire: { use: $takes, path: slow, hold: { before: write bucket } } }
  held_refusal: { acquire: { use: $short_of_cost.acquire, path: slow, hold: { before: write bucket } } }
  slow_reader: { acquire: { use: $takes, path: slow, hold: { before: read bucket } } }
  slowly_refused: { acquire: { use: $short_of_cost.acquire, path: slow } }
  refused_elsewhere: { acquire: { use: $takes, path: slow, also: { spare: { a: 501 } } } }
  events:
    - { entity: soft, then: [set_limits: $soft, $used] }
    - { entity: softened, then: [$used, set_limits: $soft] }
    - { entity: soft-lapsed, then: [set_limits: $soft, $used, wait: 56999ms, acquire: $takes, wait: 1ms] }
    - { entity: soft-lapsed-and-refused, then: [set_limits: $soft, $used, $lapses, $short_of_cost] }
    - { entity: hardened, then: [set_limits: $soft, $used, set_limits: $hard] }
    - { entity: softening-missed, then: [$used, set_limits: { use: [$soft, $missed] }, $lapses, $short_of_cost] }
    - { entity: hardening-missed, then: [set_limits: $soft, $used, set_limits: { use: [$hard, $missed] }, $lapses] }
    - { entity: hardening-missed-in-time, then: [set_limits: $soft, acquire: $takes, set_limits: { use: [$hard, $missed] }, $lapses] }
    - { entity: soft-overridden, then: [set_limits: $soft, $used, acquire: { by: app, use: $here, consume: { a: 5, cost: 1 }, limits: { a: $kind.hard, cost: $cost } }] }
    - { entity: softly-overridden, then: [$used, acquire: { by: app, use: $here, consume: { a: 5, cost: 1 }, limits: { a: $kind.soft, cost: $cost } }] }
    - { entity: soft-topped-up, then: [set_limits: $soft, top_up: { use: $admin, amounts: { a: 2 } }, $used] }
    - { entity: soft-overtaken, then: [set_limits: $soft, $used, wait: 1s, concurrently: { pick: in_order, lanes: [$held, acquire: { use: $takes, by: other, path: slow }] }] }
    - { entity: hardened-meanwhile, then: [set_limits: $soft, $used, concurrently: { pick: in_order, lanes: [$held, set_limits: $hard] }] }
    - { entity: renewed-meanwhile, then: [set_limits: $soft, $used, $lapses, concurrently: { pick: in_order, lanes: [$held_refusal, set_limits: $hard] }] }
    - { entity: softening-missed-and-passed, then: [acquire: $takes, set_limits: { use: [$soft, $missed] }, wait: 61s, acquire: { use: $takes, path: slow }] }
    - { entity: bypassed, then: [bypass: $admin, $used] }
    - { entity: bypassed-later, then: [$used, bypass: $admin] }
    - { entity: bypass-lapsed, then: [bypass: $admin, $used, wait: 56999ms, acquire: $takes, wait: 1ms] }
    - { entity: bypass-ended, then: [bypass: $admin, $used, clear_disabled: $admin] }
    - { entity: bypass-missed, then: [acquire: $takes, bypass: { use: [$admin, $missed] }, acquire: { use: $takes, path: slow }] }
    - { entity: bypass-missed-and-refused, then: [$used, bypass: { use: [$admin, $missed] }] }
    - { entity: end-missed, then: [acquire: $takes, bypass: $admin, $used, clear_disabled: { use: [$admin, $missed] }, $lapses] }
    - { entity: end-missed-and-refused, then: [$used, bypass: $admin, clear_disabled: { use: [$admin, $missed] }, $lapses] }
    - { entity: ended-meanwhile, then: [$used, bypass: $admin, concurrently: { pick: in_order, lanes: [$held, clear_disabled: $admin] }] }
    - { entity: made-meanwhile, then: [bypass: $admin, concurrently: { pick: in_order, lanes: [$held, acquire: { use: $takes, by: other }] }] }
    - { entity: soft-lapsed-and-grown, then: [set_limits: $soft, $used, set_limits: { use: [$admin, $missed], limits: { a: $kind.soft, cost: $cost, c: $kind.soft } }, $lapses, $short_of_cost] }
    - { entity: renewal-denied, then: [set_limits: $soft, $used, $lapses, acquire: { use: [$slowly_refused.acquire, $missed] }] }
    - { entity: renewal-overtaken, then: [set_limits: $soft, $used, $lapses, concurrently: { pick: in_order, lanes: [$held_refusal, set_limits: $soft] }] }
    - { entity: soft-in-time-and-refused, then: [set_limits: $soft, $used, wait: 1s, $slowly_refused] }
    - { entity: softly-overridden-when-new, then: [acquire: { by: app, use: $here, consume: { a: 5 }, limits: { a: $kind.soft, cost: $cost } }] }
    - { entity: softly-overridden-and-refused, then: [$used, acquire: { by: app, use: $here, consume: { a: 1, cost: 61 }, limits: { a: $kind.soft, cost: $cost } }] }
    - { entity: bypass-lapsed-and-refused-elsewhere, then: [bypass: $admin, $used, $lapses, $refused_elsewhere] }
    - { entity: bypass-in-time-and-refused-elsewhere, then: [bypass: $admin, $used, wait: 1s, $refused_elsewhere] }
    - { entity: bypass-missed-and-refused-elsewhere, then: [$used, bypass: { use: [$admin, $missed] }, $refused_elsewhere] }
    - { entity: end-missed-and-refused-elsewhere, then: [bypass: $admin, $used, clear_disabled: { use: [$admin, $missed] }, $refused_elsewhere] }
    - { entity: bypassed-slowly, then: [bypass: $admin, $used, concurrently: { pick: in_order, lanes: [$slow_reader, wait: 3s] }] }
    - { entity: softened-slowly, then: [set_limits: $soft, $used, concurrently: { pick: in_order, lanes: [$slow_reader, wait: 3s] }] }
    - { entity: bypassed-for-nothing, then: [bypass: $admin, acquire: { use: $takes, consume: { cost: 1 }, path: slow }, acquire: { use: $takes, consume: { other: 1 }, path: slow }] }
    - { entity: bypassed-and-gone, then: [bypass: $admin, $used, delete_bucket: $here, clear_disabled: $admin] }
    - { entity: bypassed-and-topped-up, then: [bypass: $admin, top_up: { use: $admin, amounts: { a: 2 } }] }
steps:
  - deploy: { by: other, tolerant: false }
  - set_limits: { by: other, resource: spare, limits: { a: { capacity: 500 } }, tolerant: false }
  - each:
      of: { kind: $kinds }
      steps: [set_limits: { by: other, resource: $kind.resource, limits: { a: $kind.hard, cost: $cost } }]
  - each:
      of: { event: $events, kind: $kinds }
      steps:
        - $event.then
        - call: { by: app, on: limiter, method: check_availability, with: { entity_id: $event.entity, resource: $kind.resource, needed: { a: 9 } } }
        - acquire: { use: $takes, adjust: { a: -1, cost: 1 } }
        - acquire: { use: $takes, within: [{ method: consume, amounts: { a: 9 } }], rollback: true }
  - stop: { by: app }
  - stop: { by: other }
