format: 2
title: Every opener and gated writer meets every state of the version record
claims: [behaviour/same-as-baseline]
behaviour_diff: ">=0.17"
tolerant: true
optional_faults: true
snapshot: false
actors:
  app: { version: ">=0.17", api: $api }
  other: { same_as: app, api: $api }
  early: { same_as: app, api: $api, calls_itself: 0.16.0rc2 }
matrix: { api: [async, sync] }
let:
  here: { by: app, entity: alice, resource: chat }
  session: { a: { capacity: 5, reset_after_seconds: 600 } }
  overrides: { acquire: { use: $here, consume: { a: 1 }, limits: $session } }
  writers:
    - set_limits: { use: $here, limits: $session }
    - set_limits: { by: app, limits: $session }
    - set_limits: { by: app, resource: embed, limits: $session }
    - $overrides
    - set_cascade: { use: $here, policy: true }
    - bypass: $here
    - set_parent: { by: app, entity: alice }
    - top_up: { by: app, entity: alice, resource: batch, amounts: { a: 1 } }
    - provision: { manifest: { resources: { embed: { limits: $session, cascade: true, disabled: bypass } } } }
    - provision: { manifest: { resources: { embed: { limits: { a: { capacity: 5, soft: true } } }, shut: { disabled: true } } } }
    - provision: { manifest: { resources: { embed: { disabled: bypass } } } }
  records:
    - { stamp: $app, minimum: "0.0.0" }
    - { stamp: "0.14.9", minimum: "0.0.0" }
    - { stamp: "0.15.0", minimum: "0.15.0rc1" }
    - { stamp: "0.16.0rc1", minimum: soon }
    - { stamp: v0.16, minimum: "0.15.0.dev1" }
    - { stamp: "0.17.0rc1", minimum: "0.17" }
    - { stamp: "99.0.0", minimum: "0.0.0" }
    - { stamp: unknown, minimum: "0.0.0" }
    - { stamp: $app, minimum: "99.0.0" }
    - { forget: stamp }
    - { forget: record }
steps:
  - deploy: { by: other }
  - create_entity: { by: other, entity: alice }
  - set_limits: { by: other, resource: batch, limits: { a: { capacity: 5, reset_schedule: [{ cron: "0 0 * * *" }] } } }
  - each:
      of: { record: $records }
      steps:
        - set_version: { stamp: $app, minimum: "0.0.0" }
        - open: { by: app }
        - set_version: $record
        - $writers
        - each:
            of: { way: [{ connect: true }, {}, { auto_update: true }] }
            steps: [set_version: { stamp: $app }, set_version: $record, open: { by: app, use: $way }, $overrides]
  - each:
      of: { fault: [{ request: write version, inject: deny }, { request: read version, inject: deny }, { request: read, inject: deny }] }
      steps:
        - set_version: { stamp: $app, minimum: "0.0.0" }
        - open: { by: app }
        - set_limits: { use: $here, limits: $session, faults: [$fault] }
        - set_version: { forget: record }
        - open: { by: app, faults: [$fault] }
        - open: { by: app, connect: true, faults: [$fault] }
  - set_version: { stamp: $app, minimum: "0.0.0" }
  - open: { by: app }
  - concurrently:
      pick: in_order
      lanes:
        - set_limits: { use: $here, limits: $session, hold: { before: write version } }
        - set_cascade: { use: $here, by: other, policy: true }
  - each:
      of: { writer: [set_cascade: { use: $here, policy: true }, provision: { manifest: { resources: { embed: { limits: $session } } } }] }
      steps: [seed: { item: version, remove: [client_min_version] }, open: { by: app }, $writer]
  - set_version: { stamp: $app, minimum: "0.0.0" }
  - provision: { manifest: { resources: { embed: { limits: $session } } }, faults: [{ request: write version, inject: deny }] }
  - concurrently:
      pick: in_order
      lanes:
        - provision: { manifest: { resources: { embed: { limits: $session } } }, hold: { before: write version } }
        - set_cascade: { use: $here, by: other, policy: true }
  - set_version: { forget: record }
  - concurrently: { pick: in_order, lanes: [open: { by: app, hold: { before: write version } }, open: { by: other }] }
  - each:
      of: { stamp: ["0.16.0rc1", "0.16.0rc2", "0.16.0"], minimum: ["0.0.0", "0.16.0rc1", "0.16.0rc3", "0.16.0"] }
      steps: [set_version: { stamp: $stamp, minimum: $minimum }, open: { by: early }, set_cascade: { use: $here, by: early, policy: false }]
  - stop: { by: early }

  # A record is stamped only once every Lambda that the stack has runs this build.
  - each:
      of:
        stack:
          - { flags: [--no-aggregator] }
          - { flags: [--no-provisioner] }
          - { builder: { enable_provisioner: false } }
      steps:
        - cli: { by: other, arguments: [delete, --yes] }
        - deploy: { by: other, flags: $stack.flags }
        - set_version: { forget: record }
        - open: { by: app, builder: $stack.builder }
        - $overrides
        - set_version: { stamp: "0.16.0" }
        - open: { by: app, auto_update: true, faults: [{ request: provisioner, inject: deny }] }
  - cli: { by: other, arguments: [delete, --yes] }
  - open: { by: app, namespace: blue, auto_update: true }
  - stop: { by: app }
  - stop: { by: other }
