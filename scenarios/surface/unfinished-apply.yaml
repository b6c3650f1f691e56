format: 2
title: One build's provisioner finishes the fan-out that another's left undone
claims: [surface/items-shared, surface/lambdas]
actors: { first: ">=0.16", second: ">=0.17" }
snapshot: false
let:
  rpm: { rpm: { capacity: 10 } }
  cascading:
    resources: { chat: { limits: $rpm, cascade: true }, embed: { limits: $rpm } }
    entities: { alice: { resources: { embed: { limits: $rpm, cascade: true } } } }
  resources: [chat, embed]
steps:
  - deploy: { by: first }
  - create_entity: { by: first, entity: org }
  - create_entity: { by: first, entity: alice, parent: org }
  - provision: { by: first, manifest: { resources: { chat: { limits: $rpm }, embed: { limits: $rpm } } } }
  - each: { of: { resource: $resources }, steps: [acquire: { by: first, entity: alice, resource: $resource, consume: { rpm: 1 } }] }
  - provision: { by: first, manifest: $cascading, faults: [{ request: write bucket, inject: deny }], tolerant: true }
  - each: { of: { resource: $resources }, steps: [show: { item: bucket, entity: alice, resource: $resource, expect: { cascade: false } }] }
  - upgrade: { by: second, flags: [--force] }
  - provision: { manifest: $cascading }
  - each: { of: { resource: $resources }, steps: [show: { item: bucket, entity: alice, resource: $resource, expect: { cascade: true } }] }
