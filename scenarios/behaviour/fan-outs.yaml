format: 2
title: A fan-out is overtaken while it finds its buckets, or before it writes one
claims: [behaviour/same-as-baseline]
behaviour_diff: ">=0.17"
tolerant: true
optional_faults: true
snapshot: false
actors: { app: { version: ">=0.17", api: $api }, other: { same_as: app, api: $api } }
matrix: { api: [async, sync] }
let:
  alice: { entity: alice, resource: chat }
  held: { by: app, hold: $rival.hold }
  writing: { before: write bucket }
  hard: { a: { capacity: 300 } }
  soft: { a: { capacity: 200, soft: true } }
  changes:
    - set_limits: { use: [$held, $alice], limits: $hard }
    - set_limits: { use: $held, entity: alice, limits: $soft }
    - delete_limits: { use: [$held, $alice] }
    - delete_limits: { use: $held, entity: alice }
    - set_limits: { use: $held, resource: chat, limits: $soft }
    - set_limits: { use: $held, resource: chat, limits: $hard }
    - bypass: { use: $held, resource: chat }
    - clear_disabled: { use: $held, resource: chat }
    - bypass: { use: $held, entity: alice }
    - clear_disabled: { use: $held, entity: alice }
    - set_cascade: { use: $held, resource: chat, policy: false }
    - set_parent: { use: $held, entity: alice, parent: org }
    - reset_bucket: { use: [$held, $alice] }
    - top_up: { use: [$held, $alice], amounts: { a: 1 } }
    - provision: { hold: $held.hold, manifest: { resources: { chat: { limits: $soft, disabled: bypass, cascade: false } } } }
    - provision: { hold: $held.hold, manifest: { resources: { chat: { limits: $hard } }, entities: { alice: { resources: { chat: { limits: $soft } } } } } }
    - provision: { hold: $held.hold, manifest: { resources: { chat: { limits: $hard } } } }
  rivals:
    - { hold: $writing, step: { delete_bucket: $alice } }
    - { hold: $writing, step: { set_parent: { by: other, entity: alice, parent: firm } } }
    - { hold: $writing, step: { acquire: { by: other, use: $alice, consume: { a: 1 }, path: slow } } }
    - { hold: { before: Query }, step: { wait: 3s } }
    - { hold: { before: BatchGetItem config }, step: { wait: 3s } }
    - { hold: { before: Query, nth: 2 }, step: { acquire: { by: other, entity: alice, resource: embed, consume: { a: 1 } } } }
steps:
  - deploy: { by: other, tolerant: false }
  - open: { by: other, config_cache_ttl: 0, tolerant: false }
  - set_limits: { by: other, limits: $hard, tolerant: false }
  - each: { of: { entity: [org, firm, alice] }, steps: [create_entity: { by: other, entity: $entity }] }
  - each:
      of: { rival: $rivals, change: $changes }
      steps:
        - acquire: { by: other, use: $alice, consume: { a: 3 }, path: slow }
        - wait: 2s
        - concurrently: { pick: in_order, lanes: [$change, $rival.step] }
  - stop: { by: app }
  - stop: { by: other }
