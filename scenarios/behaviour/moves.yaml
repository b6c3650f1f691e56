format: 2
title: An entity is moved, or made anew, while its buckets are written
claims: [behaviour/same-as-baseline]
behaviour_diff: ">=0.17"
tolerant: true
snapshot: false
actors: { app: { version: ">=0.17", api: $api }, other: { same_as: app, api: $api } }
matrix:
  api: [async, sync]
  caller: { one: {}, several: { also: { spare: { a: 1 } } } }
let:
  here: { entity: $event.entity, resource: chat }
  who: { by: other, entity: $event.entity }
  takes: { by: app, use: [$here, $caller], consume: { a: 2 } }
  moves: { set_parent: { use: $who, parent: firm } }
  moves_unseen: { set_parent: { use: $who, parent: firm, faults: [{ request: write bucket, inject: deny }] } }
  passes: { acquire: { by: other, use: $here, consume: { a: 1 }, path: slow } }
  deletes: { call: { by: other, method: delete_entity, with: { entity_id: $event.entity } } }
  made_anew: [$deletes, create_entity: { use: $who, parent: firm, cascade: true }]
  of_another: { seed: { item: bucket, use: $here, set: { pinc: "2020-01-01T00:00:00Z", pgen: 7 } } }
  events:
    - { entity: moved, before: $passes, meanwhile: $moves }
    - { entity: moved-twice, before: [$passes, $moves], meanwhile: [set_parent: { use: $who, parent: org }, $passes] }
    - { entity: moved-when-new, meanwhile: $moves }
    - { entity: moved-and-used, meanwhile: [$moves, $passes] }
    - { entity: detached, before: $passes, meanwhile: [set_parent: $who] }
    - { entity: deleted, before: $passes, meanwhile: $deletes }
    - { entity: anew, before: $passes, meanwhile: $made_anew }
    - { entity: anew-and-used, before: $passes, meanwhile: [$made_anew, $passes] }
    - { entity: outlived, before: [$passes, $of_another], meanwhile: [wait: 1s] }
    - { entity: outlived-and-used, before: [$passes, $of_another], meanwhile: $passes }
    - { entity: outlived-and-anew, before: [$passes, $of_another], meanwhile: [$made_anew, $passes] }
    - { entity: parent-made, before: [delete_bucket: { entity: org, resource: chat }], meanwhile: [acquire: { by: other, entity: org, resource: chat, consume: { a: 1 } }] }
    - { entity: parent-refilled, before: [wait: 5s], meanwhile: [acquire: { by: other, entity: org, resource: chat, consume: { a: 1 }, path: slow }] }
    - { entity: child-made, before: [delete_bucket: { entity: org, resource: chat }], meanwhile: $passes }
steps:
  - deploy: { by: other, tolerant: false }
  - set_limits: { by: other, limits: { a: { capacity: 500, refill_period: 600 } }, tolerant: false }
  - create_entity: { by: other, entity: org, tolerant: false }
  - create_entity: { by: other, entity: firm, tolerant: false }
  - each:
      of: { event: $events }
      steps:
        - create_entity: { use: $who, parent: org, cascade: true }
        - $event.before
        - wait: 1s
        - concurrently:
            pick: in_order
            lanes:
              - acquire: { use: $takes, path: slow, adjust: { a: -1 }, hold: { before: write bucket } }
              - $event.meanwhile
        - acquire: { use: $takes, times: 2 }

  # The mover knows more than the bucket's stamp.
  - each:
      of: { event: [{ entity: stale, parent: org }, { entity: adopted }] }
      steps:
        - create_entity: { use: $who, parent: $event.parent }
        - set_cascade: { by: other, use: $here, policy: true }
        - acquire: { use: $takes, times: 2 }
        - set_parent: { use: $moves_unseen.set_parent, by: app }
        - acquire: { use: $takes, times: 2 }
        - acquire: { use: $takes, consume: { a: 499 } }
        - acquire: { use: $takes, path: slow }
        - call: { by: other, method: get_audit_events, with: { entity_id: $event.entity } }
  - stop: { by: app }
  - stop: { by: other }
