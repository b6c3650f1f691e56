format: 2
title: A provisioner's run meets another writer, or what an earlier run left unfinished
claims: [behaviour/same-as-baseline]
behaviour_diff: ">=0.17"
tolerant: true
snapshot: false
actors: { app: ">=0.17", other: { same_as: app } }
let:
  hard: { a: { capacity: 30 }, cost: { capacity: 9 } }
  soft: { a: { capacity: 20, soft: true }, cost: { capacity: 9, soft: true } }
  fewer: { a: { capacity: 10, reset_after_seconds: 60 } }
  nested: vendor/chat
  alice: { entity: alice, resource: $nested }
  plain: { system: { limits: $hard }, resources: { vendor/chat: { limits: $hard } }, entities: { alice: { resources: { vendor/chat: { limits: $hard } } } } }
  flagged:
    system: { limits: $soft }
    resources: { vendor/chat: { limits: $soft, disabled: bypass, cascade: false } }
    entities: { alice: { resources: { vendor/chat: { limits: $fewer, disabled: false, cascade: true } } } }
  bare: { system: { limits: $fewer }, resources: { vendor/chat: { disabled: true } }, entities: { alice: { resources: { vendor/chat: { disabled: bypass } } } } }
  traffic:
    each:
      of: { entity: [alice, bob], resource: [$nested, embed] }
      steps: [acquire: { by: app, entity: $entity, resource: $resource, consume: { a: 1 } }]
  flags:
    - set_limits: { by: other, limits: $soft }
    - set_limits: { by: other, resource: $nested, limits: $soft, cascade: false }
    - disable: { by: other, resource: $nested }
    - set_limits: { by: other, use: $alice, limits: $fewer, cascade: true }
    - disable: { by: other, use: $alice }
  races:
    - { from: $flagged, to: $plain, hold: { before: write config }, meanwhile: [set_limits: { by: other, resource: $nested, limits: { c: { capacity: 1, soft: true } } }] }
    - { from: $plain, to: { system: { limits: { a: { capacity: 31 } } }, resources: { vendor/chat: { limits: { a: { capacity: 31 } } } } }, hold: { before: write config }, meanwhile: $flags }
    - { from: $plain, to: $flagged, hold: { before: write bucket }, meanwhile: $flags }
    - { from: $plain, to: $flagged, hold: { before: write bucket }, meanwhile: [provision: { by: other, manifest: $bare }] }
    - { from: $flagged, to: $bare, hold: { before: UpdateItem, nth: 2 }, meanwhile: [provision: { by: other, manifest: $plain }] }
    - { from: $bare, to: {}, hold: { before: write config }, meanwhile: $flags }
    - { from: $plain, to: $flagged, hold: { before: write bucket }, meanwhile: [delete_bucket: $alice] }
  killed: { faults: [{ request: write bucket, inject: kill }] }
  by_hand: { FullApply: true, Resources: { vendor/chat: { Limits: { a: { Capacity: 30 } }, Disabled: true, Cascade: false } } }
steps:
  - deploy: { by: app, tolerant: false }
  - open: { by: app, config_cache_ttl: 0, tolerant: false }
  - create_entity: { by: app, entity: org, tolerant: false }
  - create_entity: { by: app, entity: alice, parent: org, tolerant: false }
  - each:
      of: { race: $races }
      steps:
        - provision: { manifest: $race.from }
        - $traffic
        - concurrently: { pick: in_order, lanes: [provision: { manifest: $race.to, hold: $race.hold }, $race.meanwhile] }

  # Two runs both take up what a third left, and a full apply is resumed.
  - provision: { manifest: $plain }
  - $traffic
  - provision: { manifest: $flagged, use: $killed }
  - wait: 20m
  - concurrently: { pick: in_order, lanes: [provision: { manifest: $plain, hold: { before: UpdateItem } }, provision: { by: other, manifest: $plain, use: $killed }] }
  - wait: 20m
  - provision: { manifest: $flagged, faults: [{ request: DeleteItem, inject: kill }] }
  - provision: { manifest: $flagged, faults: [{ request: UpdateItem, inject: lost_reply, nth: 1 }] }
  - provision: { manifest: $bare }
  - provision: { manifest: $bare, faults: [{ request: write bucket, inject: deny }] }
  - custom_resource: { by: app, properties: $by_hand, use: $killed }
  - wait: 20m
  - custom_resource: { by: app, properties: $by_hand }
  - seed: { item: bucket, use: $alice, set: { cascade: true } }
  - custom_resource: { by: app, properties: $by_hand }
  - stop: { by: app }
  - stop: { by: other }
