format: 2
title: The provisioner takes every level through every state, and finishes what a failed run left
claims: [behaviour/same-as-baseline]
behaviour_diff: ">=0.17"
tolerant: true
snapshot: false
actors: { app: ">=0.17" }
matrix:
  way:
    plain: { pause: 1s }
    buckets_denied: { first: { faults: [{ request: write bucket, inject: deny }] }, pause: 1s }
    queries_denied: { first: { faults: [{ request: Query, inject: deny }] }, pause: 1s }
    reads_denied: { first: { faults: [{ request: read config, inject: deny }] }, pause: 1s }
    writes_denied: { first: { faults: [{ request: write config, inject: deny }] }, pause: 1s }
    stale: { first: { faults: [{ request: GetItem, inject: stale_read }, { request: BatchGetItem, inject: stale_read }] }, pause: 1s }
    killed: { first: { faults: [{ request: write bucket, inject: kill }] }, pause: 20m }
    killed_just_now: { first: { faults: [{ request: write bucket, inject: kill }] }, pause: 1s }
short_pages: true
thorough: [{ way: [queries_denied, stale] }]
let:
  hard: { a: { capacity: 30, refill_period: 600 } }
  soft: { a: { capacity: 20, refill_amount: 10, soft: true }, cost: { capacity: 9 } }
  timed:
    a: { capacity: 30, schedule: [{ cron: "* 9-17 * * *", scale: 0.5 }] }
    cost: { capacity: 9, schedule: [{ cron: "* 3 * * *", capacity: 4, refill_amount: 2, refill_period_seconds: 9 }] }
    c: { capacity: 9, reset_schedule: [{ cron: "0 0 * * *" }] }
    d: { capacity: 9, reset_after_seconds: 600 }
  system: { limits: $hard }
  second: { system: $system, resources: { chat: { limits: $soft, disabled: true, cascade: false } }, entities: { alice: { resources: { _default_: { limits: $soft, disabled: bypass, cascade: true } } } } }
  third: { system: { limits: $soft }, resources: { chat: { limits: $soft } }, entities: { alice: { resources: { _default_: { limits: $hard, disabled: true }, chat: { limits: $timed, disabled: false } } } } }
  manifests:
    - { system: $system, resources: { chat: { limits: $hard, disabled: bypass } }, entities: { bob: { resources: { chat: { limits: $hard, disabled: false } } } } }
    - $second
    - $third
    - { system: $system, resources: { chat: { limits: $hard } }, entities: { alice: { resources: { chat: { limits: $hard, cascade: false } } } } }
    - { system: $system }
  traffic:
    each:
      of: { entity: [alice, bob], resource: [chat, embed] }
      steps: [acquire: { by: app, entity: $entity, resource: $resource, consume: { a: 1 } }]
steps:
  - deploy: { by: app, tolerant: false }
  - open: { by: app, config_cache_ttl: 0, tolerant: false }
  - provision: { manifest: { system: $system } }
  - create_entity: { by: app, entity: org, tolerant: false }
  - create_entity: { by: app, entity: alice, parent: org, cascade: true, tolerant: false }
  - $traffic
  - each:
      of: { manifest: $manifests }
      steps:
        - provision: { manifest: $manifest, use: $way.first }
        - wait: $way.pause
        - provision: { manifest: $manifest }
        - $traffic
        - wait: 20m
  - each:
      of: { manifest: [$second, $third] }
      steps:
        - cli: { by: app, arguments: [limits, apply, --full], manifest: $manifest, use: $way.first }
        - wait: $way.pause
        - cli: { by: app, arguments: [limits, apply, --full], manifest: $manifest }
        - wait: 20m
  - custom_resource: { by: app, manifest: { system: $system } }
  - each:
      of: { manifest: $manifests }
      steps: [custom_resource: { by: app, manifest: $manifest, use: $way.first }, wait: 20m]
  - stop: { by: app }
