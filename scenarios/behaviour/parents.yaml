format: 2
title: A child's acquire meets its parent in every state
claims: [behaviour/same-as-baseline]
behaviour_diff: ">=0.17"
tolerant: true
snapshot: false
actors: { app: { version: ">=0.17", api: $api }, other: { same_as: app, api: $api } }
matrix:
  api: [async, sync]
  caller:
    warm: { keys: {} }
    cold: { keys: {}, first: { restart: { by: app } } }
    slow: { keys: { path: slow } }
    several: { keys: { also: { spare: { a: 1 } } } }
thorough: [{ caller: slow }]
let:
  kinds:
    - { resource: rate, a: { capacity: 12, refill_period: 600 } }
    - { resource: session, a: { capacity: 12, reset_after_seconds: 600 } }
  cost: { capacity: 60, refill_amount: 40, refill_period: 600 }
  here: { entity: $event.child, resource: $kind.resource }
  above: { entity: $event.parent, resource: $kind.resource }
  own: { by: other, use: $here }
  parents: { by: other, use: $above }
  takes: { by: app, use: [$here, $caller.keys], consume: { a: 2, cost: 5 } }
  spends_cost: { acquire: { use: $parents, consume: { cost: 55 } } }
  splits: [heat: { use: $above, left: 0 }, acquire: { use: $parents, consume: { cost: 1 } }, cool: $above]
  events:
    - { child: c1, parent: plain }
    - { child: c2, parent: gone, then: [delete_bucket: $above] }
    - { child: c3, parent: empty, then: [acquire: { use: $parents, consume: { a: 9 } }] }
    - { child: c4, parent: refilling, then: [$spends_cost, wait: 2m] }
    - { child: c5, parent: refilled-and-denied, then: [$spends_cost, wait: 2m], keys: { faults: [{ request: read bucket, inject: deny }] } }
    - { child: c6, parent: next-period, then: [$spends_cost, wait: 10m, acquire: { use: $own, consume: { a: 0 }, path: slow }, wait: 5m] }
    - { child: c7, parent: disabled, then: [disable: $parents] }
    - { child: c8, parent: disabled-and-gone, then: [disable: $parents, delete_bucket: $here] }
    - { child: c9, parent: bypassed, then: [$spends_cost, bypass: $parents] }
    - { child: c10, parent: soft, then: [set_limits: { use: $parents, limits: { a: $kind.a, cost: { capacity: 5, soft: true } } }] }
    - { child: c11, parent: without-cost, then: [set_limits: { use: $parents, limits: { a: $kind.a } }, delete_bucket: $above, acquire: { use: $parents, consume: { a: 1 } }] }
    - { child: c12, parent: topped-up, then: [top_up: { use: $parents, amounts: { a: 3 } }, $spends_cost, wait: 2m] }
    - { child: c13, parent: of-an-empty-child, then: [set_limits: { use: $own, limits: { a: $kind.a, cost: { capacity: 4 } } }] }
    - { child: c14, parent: of-a-bypassed-child, then: [bypass: $own, acquire: { use: $parents, consume: { a: 9 } }] }
    - { child: c15, parent: of-a-disabled-child, then: [disable: $own] }
    - { child: c16, parent: turned-off, then: [set_cascade: { use: $own, policy: false }] }
    - { child: c17, parent: empty-and-turned-off, then: [set_cascade: { use: $own, by: app, policy: false }, acquire: { use: $parents, by: app, consume: { a: 9 }, times: 2 }], keys: { path: slow } }
    - { child: c18, parent: left, then: [set_parent: { by: other, entity: $event.child }] }
    - { child: c19, parent: replaced, then: [set_parent: { by: other, entity: $event.child, parent: plain }] }
    - { child: c20, parent: overridden, keys: { limits: { cost: $cost }, consume: { cost: 5 }, path: slow } }
    - { child: c21, parent: disabled-and-short-elsewhere, then: [disable: $parents, delete_bucket: $here], keys: { also: { spare: { a: 51 } } } }
    - { child: c22, parent: of-a-disabled-child-short-elsewhere, then: [disable: $own, delete_bucket: $here], keys: { also: { spare: { a: 51 } } } }
    - { child: c23, parent: replaced-by-an-empty-child, then: [set_limits: { use: $own, limits: { a: $kind.a, cost: { capacity: 4 } } }, acquire: { use: $own, consume: { cost: 4 } }, set_parent: { by: other, entity: $event.child, parent: plain }] }
    - { child: c24, parent: grown, then: [$spends_cost, set_limits: { use: $parents, limits: { a: $kind.a, cost: $cost, c: $cost } }, wait: 2m] }
    - { child: c25, parent: busy, then: [heat: { use: $above, left: 0 }, wait: 1s] }
    - { child: c26, parent: hot, then: [heat: { use: $above, left: 0 }] }
    - { child: c27, parent: split, then: $splits, keys: { times: 5 } }
    - { child: c28, parent: of-a-split-child, then: [heat: { use: $here, left: 0 }], keys: { times: 5 } }
    - { child: c29, parent: of-a-drained-split-child, then: [heat: { use: $here, left: 0 }, acquire: $takes, cool: $here], keys: { consume: { cost: 14 }, times: 5 } }
    - { child: c30, parent: split-and-drained, then: $splits, keys: { consume: { cost: 9 }, times: 7 } }
    - { child: c31, parent: contended, keys: { faults: [{ request: write bucket, inject: conflict }] } }
steps:
  - deploy: { by: other, tolerant: false }
  - set_limits: { by: other, resource: spare, limits: { a: { capacity: 50 } }, tolerant: false }
  - each:
      of: { kind: $kinds }
      steps: [set_limits: { by: other, resource: $kind.resource, limits: { a: $kind.a, cost: $cost } }]
  - each:
      of: { event: $events }
      steps:
        - create_entity: { by: other, entity: $event.parent }
        - create_entity: { by: other, entity: $event.child, parent: $event.parent, cascade: true }
        - each: { of: { kind: $kinds }, steps: [acquire: { by: app, use: $here, consume: { a: 2, cost: 5 } }] }
        - $caller.first
        - each:
            of: { kind: $kinds }
            steps:
              - $event.then
              - acquire: { use: [$takes, $event.keys], adjust: { cost: -2 } }
              - acquire: { use: $takes, rollback: true }
              - acquire: { use: $takes, consume: { a: 9, cost: 1 }, times: 2 }
  - stop: { by: app }
  - stop: { by: other }
