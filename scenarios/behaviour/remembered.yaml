format: 2
title: What a client remembers of refusals, parents and outages is used, and forgotten in time
claims: [behaviour/same-as-baseline]
behaviour_diff: ">=0.17"
tolerant: true
snapshot: false
actors: { app: { version: ">=0.17", api: $api }, other: { same_as: app, api: $api } }
matrix: { api: [async, sync] }
let:
  here: { entity: $event.child, resource: chat }
  above: { entity: $event.parent, resource: chat }
  own: { by: other, use: $here }
  parents: { by: other, use: $above }
  takes: { by: app, use: $here, consume: { a: 5 } }
  child_spent: { acquire: { use: $takes, consume: { a: 8 } } }
  parent_spent: [acquire: { use: $parents, consume: { a: 36 } }, acquire: $takes]
  parent_split: [heat: { use: $above, left: 0 }, acquire: { use: $parents, consume: { cost: 1 } }, cool: $above, acquire: { use: $takes, consume: { a: 0 }, times: 4 }]
  child_split: [heat: { use: $here, left: 0 }, acquire: { use: $takes, consume: { a: 0 } }, cool: $here]
  unseen: { faults: [{ request: write bucket, inject: deny }] }
  moves: { set_parent: { by: app, entity: $event.child, parent: firm, use: $unseen } }
  loose: { set_cascade: { use: $own, policy: false } }
  deleted: { call: { by: other, method: delete_entity, with: { entity_id: $event.child } } }
  anew: [$deleted, create_entity: { by: other, entity: $event.child, parent: firm, cascade: true }]
  events:
    - { child: c1, parent: spent, then: $parent_spent }
    - { child: c2, parent: spent-and-known, then: [acquire: { use: $parents, by: app, consume: { a: 36 } }, wait: 999ms], keys: { consume: { a: 5, other: 0 } } }
    - { child: c3, parent: spent-and-topped-up, then: [$parent_spent, top_up: { use: $parents, by: app, amounts: { a: 9 } }] }
    - { child: c4, parent: spent-and-disabled, then: [$parent_spent, disable: $parents, wait: 1s] }
    - { child: c5, parent: disabled-above-a-spent-child, then: [$child_spent, disable: $parents, acquire: { use: $parents, by: app, consume: { a: 1 } }] }
    - { child: c6, parent: of-a-spent-and-disabled-child, then: [$child_spent, disable: $own, wait: 1s] }
    - { child: c7, parent: of-a-spent-and-bypassed-child, then: [$child_spent, bypass: $own, acquire: { use: $takes, consume: { a: 1 } }] }
    - { child: c8, parent: of-a-refunded-child, then: [acquire: { use: $child_spent.acquire, adjust: { a: -8 } }] }
    - { child: c9, parent: of-a-child-denied-its-refund, then: [acquire: { use: $child_spent.acquire, adjust: { a: -8 }, faults: [{ request: write bucket, inject: deny, nth: 3 }] }] }
    - { child: c10, parent: spent-above-a-loose-child, then: [$loose, acquire: { use: $takes, consume: { a: 1 }, path: slow }, acquire: { use: $parents, by: app, consume: { a: 36 } }] }
    - { child: c11, parent: of-an-expiring-child, then: [$child_spent, seed: { item: bucket, use: $here, set: { ttl: 1767614400 } }, wait: 1s] }
    - { child: c12, parent: left-unseen, then: [$loose, acquire: { use: $takes, consume: { a: 1 } }, $moves] }
    - { child: c13, parent: left-unseen-and-tied, then: [$loose, acquire: { use: $takes, consume: { a: 1 } }, set_cascade: { use: [$own, $unseen] }, $moves] }
    - { child: c14, parent: left-in-turn, then: [set_parent: { by: other, entity: $event.child, parent: firm }, acquire: { use: $takes, consume: { a: 1 } }, seed: { item: bucket, use: $here, set: { pgen: 1, parent_id: $event.parent } }] }
    - { child: c15, parent: left-and-spent, then: [acquire: { use: $parents, consume: { a: 36 } }, set_parent: { by: other, entity: $event.child, parent: firm }] }
    - { child: c16, parent: left-and-gone, then: [set_parent: { by: other, entity: $event.child, parent: firm }, delete_bucket: $above, delete_bucket: $here] }
    - { child: c17, parent: of-a-child-made-anew, then: [set_parent: { by: app, entity: $event.child, parent: $event.parent }, $anew, acquire: { use: $own, consume: { a: 1 } }] }
    - { child: c18, parent: of-a-deleted-child, then: [$deleted, call: { by: app, method: get_entity, with: { entity_id: $event.child } }] }
    - { child: c19, parent: of-a-child-tied-by-policy, then: [set_cascade: { use: $own, by: app, policy: false }, set_cascade: { use: $own, by: app, policy: true }] }
    - { child: c20, parent: short-elsewhere, then: [delete_bucket: $here], keys: { also: { spare: { a: 99 } } } }
    - { child: c21, parent: loose-and-short-elsewhere, then: [$loose, disable: $parents, delete_bucket: $here], keys: { also: { spare: { a: 99 } } } }
    - { child: c22, parent: disabled-and-short-elsewhere, then: [disable: { by: other, entity: $event.parent }, delete_bucket: $here, restart: { by: app }], keys: { also: { spare: { a: 99 } } } }
    - { child: c23, parent: of-a-disabled-child-short-elsewhere, then: [disable: $own, delete_bucket: $here], keys: { also: { spare: { a: 99 } } } }
    - { child: c24, parent: of-a-stranger-short-elsewhere, then: [$deleted, acquire: { use: $own, resource: spare, consume: { a: 1 } }], keys: { also: { spare: { a: 99 } } } }
    - { child: c25, parent: split-and-half-spent, then: [$parent_split, seed: { item: bucket, use: $above, set: { b_a_tk: 0 } }], keys: { consume: { a: 1 }, times: 8 } }
    - { child: c26, parent: split-and-expired, then: [$parent_split, seed: { item: bucket, use: $above, set: { ttl: 1 } }, seed: { item: bucket, use: $above, shard: 1, set: { ttl: 1 } }], keys: { consume: { a: 1 } } }
    - { child: c27, parent: split-and-changed, then: [$parent_split, set_limits: { use: $parents, limits: { a: { capacity: 50 }, cost: $cost } }, set_limits: { use: $own, limits: $small }], keys: { consume: { a: 1 } } }
    - { child: c28, parent: of-a-half-spent-child, then: [$child_split, acquire: { use: $takes, times: 3 }, wait: 1m], keys: { consume: { a: 1 }, times: 6 } }
    - { child: c29, parent: of-a-split-and-tied-child, then: [$loose, $child_split, seed: { item: bucket, use: $here, set: { b_a_tk: 0 } }, seed: { item: bucket, use: $here, shard: 1, set: { cascade: true } }], keys: { consume: { a: 1 }, times: 4 } }
  cost: { capacity: 60 }
  small: { a: { capacity: 12, refill_period: 600 }, cost: $cost }
  outage: { by: app, entity: firm, resource: chat, consume: { a: 1 }, faults: [{ request: any, inject: server_error }] }
steps:
  - deploy: { by: other, tolerant: false }
  - set_limits: { by: other, limits: { a: { capacity: 40, refill_period: 6000 }, cost: $cost }, on_unavailable: allow, tolerant: false }
  - create_entity: { by: other, entity: firm, tolerant: false }
  - set_limits: { by: other, entity: firm, limits: { a: { capacity: 900 }, cost: $cost }, tolerant: false }

  # In an outage it goes by the last mode that it read, until it is told to forget.
  - acquire: { by: app, entity: firm, resource: chat, consume: { a: 1 } }
  - wait: 61s
  - acquire: $outage
  - call: { by: app, method: invalidate_config_cache }
  - acquire: $outage
  - each:
      of: { event: $events }
      steps:
        - create_entity: { by: other, entity: $event.parent, parent: firm, cascade: true }
        - create_entity: { by: other, entity: $event.child, parent: $event.parent, cascade: true }
        - set_limits: { use: $own, limits: $small }
        - acquire: { use: $takes, consume: { a: 1 }, also: { spare: { a: 1 } }, times: 2 }
        - $event.then
        - acquire: { use: [$takes, { times: 3 }, $event.keys] }
        - call: { by: app, method: get_cache_stats, read: [local_rejections] }
  - stop: { by: app }
  - stop: { by: other }
