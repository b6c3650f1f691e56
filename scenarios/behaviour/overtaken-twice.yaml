format: 2
title: A slow pass is overtaken, and so is its second try
claims: [behaviour/same-as-baseline]
behaviour_diff: ">=0.17"
tolerant: true
optional_faults: true
snapshot: false
actors: { app: { version: ">=0.17", api: $api }, other: { same_as: app, api: $api }, third: { same_as: app } }
matrix:
  api: [async, sync]
  caller: { one: {}, several: { also: { spare: { a: 1 } } } }
let:
  session: { capacity: 12, reset_after_seconds: 600 }
  cost: { capacity: 60, refill_period: 6000 }
  here: { entity: $event.child, resource: chat }
  above: { entity: $event.parent, resource: chat }
  own: { by: other, use: $here }
  parents: { by: other, use: $above }
  passes: { acquire: { use: $own, consume: { cost: 1 }, path: slow } }
  parent_passes: { acquire: { use: $parents, consume: { cost: 1 }, path: slow } }
  parent_lost: { delete_bucket: $above }
  alone: { acquire: { use: $own, consume: { cost: 1 }, limits: { cost: $cost }, path: slow } }
  refilled: { seed: { item: bucket, use: $here, set: { rf: 1767614400000 } } }
  moves: { set_parent: { by: other, entity: $event.child, parent: firm } }
  moves_back: { set_parent: { by: third, entity: $event.child, parent: $event.parent } }
  outlived: { seed: { item: bucket, use: $here, set: { pinc: "2020-01-01T00:00:00Z", pgen: 7 } } }
  next_period: [$passes, wait: 11m]
  grown: [$passes, set_limits: { use: $own, limits: { a: $session, cost: $cost, c: $session, d: $cost } }, wait: 1s]
  with_new: { consume: { cost: 10, c: 1, d: 1 } }
  softly: { limits: { a: { capacity: 12, reset_after_seconds: 600, soft: true }, cost: { capacity: 60, soft: true }, c: $session, d: $cost } }
  bypassed: [$passes, bypass: $own]
  usual: { consume: { a: 2, cost: 10 }, hold: { before: write bucket, again: 2 } }
  replanned: { hold: { before: write bucket, again: 3 } }
  events:
    - { child: c1, parent: made-later, before: [$passes, $parent_lost], first: [$refilled], second: [acquire: { use: $parent_passes.acquire, by: third }] }
    - { child: c2, parent: made-and-spent, before: [$passes, $parent_lost], first: [$refilled], second: [acquire: { use: $parents, by: third, consume: { cost: 55 } }] }
    - { child: c3, parent: made-beside-a-spent-child, before: [$passes, $parent_lost], first: [acquire: { use: $own, consume: { cost: 51 }, path: slow }, $parent_lost], second: [acquire: { use: $parent_passes.acquire, by: third }] }
    - { child: c4, parent: moved-later, before: [$passes, $parent_lost], first: [$refilled], second: [set_parent: { by: third, entity: $event.parent, parent: firm }] }
    - { child: c5, parent: of-a-child-made-later, before: [$parent_passes, wait: 1s], first: [$parent_passes], second: [acquire: { use: $passes.acquire, by: third }] }
    - { child: c6, parent: left-and-rejoined, first: [$moves], second: [$moves_back] }
    - { child: c7, parent: of-a-claimed-child, before: [$passes, $outlived, $parent_lost], second: [set_parent: { by: third, entity: $event.parent, parent: firm }] }
    - { child: c8, parent: of-a-deleted-claimant, before: [$passes, $outlived], first: [call: { by: other, method: delete_entity, with: { entity_id: $event.child } }, $passes] }
    - { child: c9, parent: period-lost-twice, before: $next_period, keys: $replanned, first: [$refilled], second: [seed: { item: bucket, use: $here, set: { rf: 1767614400001 } }] }
    - { child: c10, parent: seed-lost-twice, before: $grown, keys: { use: [$with_new, $replanned] }, first: [$refilled], second: [seed: { item: bucket, use: $here, set: { rf: 1767614400001 } }] }
    - { child: c11, parent: seed-lost-and-short, before: $grown, keys: $with_new, first: [seed: { item: bucket, use: $here, set: { rf: 1767614400000, b_cost_tk: 9999 } }] }
    - { child: c12, parent: seed-lost-and-exact, before: $grown, keys: { consume: { a: 1, cost: 0, c: 1 } }, first: [seed: { item: bucket, use: $here, set: { rf: 1767614400000, b_a_tk: 1000, b_cost_tk: -1 } }] }
    - { child: c13, parent: seed-lost-and-one-short, before: $grown, keys: { consume: { a: 1, c: 1 } }, first: [seed: { item: bucket, use: $here, set: { rf: 1767614400000, b_a_tk: 999 } }] }
    - { child: c14, parent: seed-lost-and-softened, before: $grown, keys: $with_new, first: [acquire: { use: $own, consume: { cost: 55 }, limits: { cost: $cost } }, set_limits: { use: [$own, $softly] }, $refilled] }
    - { child: c15, parent: seed-lost-and-lapsed, before: $grown, keys: $with_new, first: [seed: { item: bucket, use: $here, set: { rf: 1767614400000, b_cost_tk: 0, b_cost_soft: 1 } }] }
    - { child: c16, parent: seed-lost-while-soft, before: [$passes, set_limits: { use: [$own, $softly] }, wait: 1s], keys: { consume: { cost: 70, c: 1 } }, first: [$refilled] }
    - { child: c17, parent: rate-seeded-twice, before: $grown, keys: { consume: { cost: 1, d: 1 } }, first: [$refilled], second: [acquire: { use: $own, by: third, consume: { d: 59 }, path: slow }] }
    - { child: c18, parent: period-lost-and-rate-seeded, before: [$grown, wait: 11m], keys: { consume: { a: 1, d: 1 } }, first: [$alone] }
    - { child: c19, parent: period-lost-and-softened, before: $next_period, first: [set_limits: { use: [$own, $softly] }] }
    - { child: c20, parent: softened-and-one-short, before: [$passes, wait: 1s], first: [set_limits: { use: [$own, $softly] }, acquire: { use: $own, consume: { cost: 55 } }, acquire: { use: $parents, consume: { a: 11 } }] }
    - { child: c21, parent: exact-and-one-short, before: [$passes, wait: 1s], keys: { consume: { a: 2, cost: 10 } }, first: [seed: { item: bucket, use: $here, set: { rf: 1767614400000, b_a_tk: 2000, b_cost_tk: 0 } }] }
    - { child: c22, parent: bypass-ended, before: $bypassed, first: [seed: { item: bucket, use: $here, remove: [bypass] }], second: [bypass: { use: $own, by: third }] }
    - { child: c23, parent: bypass-ended-later, before: [$bypassed, wait: 1s], first: [$parent_passes], second: [clear_disabled: { use: $own, by: third }] }
    - { child: c24, parent: own-bypass-ended, before: [$passes, bypass: $parents], first: [clear_disabled: $parents] }
    - { child: c25, parent: own-bypass-kept, before: [$passes, bypass: $parents, wait: 1s], first: [$refilled] }
    - { child: c26, parent: gone-with-its-child, before: [$passes, wait: 1s], first: [$refilled], second: [delete_bucket: $here] }
steps:
  - deploy: { by: other, tolerant: false }
  - set_limits: { by: other, resource: chat, limits: { a: $session, cost: $cost }, tolerant: false }
  - set_limits: { by: other, resource: spare, limits: { a: { capacity: 500 } }, tolerant: false }
  - create_entity: { by: other, entity: firm, tolerant: false }
  - open: { by: app, config_cache_ttl: 0, tolerant: false }
  - each:
      of: { event: $events }
      steps:
        - create_entity: { by: other, entity: $event.parent }
        - create_entity: { by: other, entity: $event.child, parent: $event.parent, cascade: true }
        - $event.before
        - concurrently:
            pick: in_order
            lanes:
              - acquire:
                  by: app
                  path: slow
                  adjust: { cost: -1 }
                  use: [$here, $caller, $usual, $event.keys]
              - [wait: 1ms, $event.first]
              - [call: { by: third, method: ping, hold: { before: any } }, $event.second]
  - stop: { by: app }
  - stop: { by: other }
  - stop: { by: third }
