format: 2
title: A fan-out is overtaken between finding a bucket and writing it
claims: [behaviour/same-as-baseline]
behaviour_diff: ">=0.17"
tolerant: true
snapshot: false
actors: { app: { version: ">=0.17", api: $api }, other: { same_as: app, api: $api } }
matrix: { api: [async, sync] }
let:
  alice: { entity: alice, resource: chat }
  held: { by: app, hold: { before: write bucket } }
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
    - set_cascade: { use: $held, resource: chat, policy: false }
    - set_parent: { use: $held, entity: alice, parent: org }
    - reset_bucket: { use: [$held, $alice] }
    - top_up: { use: [$held, $alice], amounts: { a: 1 } }
    - provision: { hold: $held.hold, manifest: { resources: { chat: { limits: $soft, disabled: bypass, cascade: false } } } }
    - provision: { hold: $held.hold, manifest: { resources: { chat: { limits: $hard } }, entities: { alice: { resources: { chat: { limits: $soft } } } } } }
    - provision: { hold: $held.hold, manifest: { resources: { chat: { limits: $hard } } } }
  rivals:
    - delete_bucket: $alice
    - set_parent: { by: other, entity: alice, parent: firm }
    - acquire: { by: other, use: $alice, consume: { a: 1 }, path: slow }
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
        - concurrently: { pick: in_order, lanes: [$change, $rival] }
  - stop: { by: app }
  - stop: { by: other }
