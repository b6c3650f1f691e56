format: 2
title: Whatever undoes a debit of a split bucket returns it to the shard that paid
claims: [behaviour/same-as-baseline]
behaviour_diff: ">=0.17"
tolerant: true
snapshot: false
actors: { app: { version: ">=0.17", api: $api }, other: { same_as: app, api: $api } }
matrix: { api: [async, sync] }
let:
  child: { entity: alice, resource: chat }
  parent: { entity: org, resource: chat }
  spare: { entity: alice, resource: spare }
  own: { by: other, use: $child }
  parents: { by: other, use: $parent }
  ample: { a: { capacity: 4000, refill_period: 600 } }
  scant: { a: { capacity: 4, refill_period: 600 } }
  takes: { by: app, use: $child, consume: { a: 2 }, times: 3 }
  events:
    - { keys: { rollback: true } }
    - { keys: { adjust: { a: -1 }, path: slow } }
    - { keys: { also: { spare: { a: 2000 } } } }
    - { keys: { also: { spare: { a: 1 } }, rollback: true } }
    - { then: [set_limits: { use: $own, limits: $scant }], back: [set_limits: { use: $own, limits: $ample }] }
    - { then: [set_limits: { use: $parents, limits: $scant }], back: [set_limits: { use: $parents, limits: $ample }] }
    - { then: [disable: $own], back: [enable: $own] }
    - { then: [disable: $parents], back: [enable: $parents] }
    - { then: [set_cascade: { use: $own, policy: false }], back: [set_cascade: { use: $own, policy: true }] }
    - { then: [set_parent: { by: other, entity: alice, parent: firm }] }
steps:
  - deploy: { by: other, tolerant: false }
  - open: { by: app, config_cache_ttl: 0, rejection_cache_ttl: 0, tolerant: false }
  - create_entity: { by: other, entity: org }
  - create_entity: { by: other, entity: firm }
  - create_entity: { by: other, entity: alice, parent: org, cascade: true }
  - set_limits: { by: other, limits: $ample }
  - each:
      of: { bucket: [$parent, $child, $spare] }
      steps:
        - acquire: { by: app, use: $bucket, consume: { a: 1 } }
        - repeat: { times: 2, steps: [heat: { use: $bucket, left: 0 }, acquire: { by: app, use: $bucket, consume: { a: 1 } }] }
        - cool: $bucket
  - each:
      of: { event: $events }
      steps:
        - wait: 10m
        - acquire: { use: $takes, times: 6, path: slow }
        - $event.then
        - acquire: { use: [$takes, $event.keys] }
        - $event.back
  - stop: { by: app }
  - stop: { by: other }
