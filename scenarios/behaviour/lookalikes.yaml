format: 2
title: A call on one name leaves alone the names that begin with it, and the same name in another namespace
claims: [behaviour/same-as-baseline]
behaviour_diff: ">=0.17"
tolerant: true
snapshot: false
actors: { app: { version: ">=0.17", api: $api } }
matrix: { api: [async, sync] }
let:
  here: { by: app, entity: al, resource: gpt-4 }
  of_al: { entity_id: al, resource: gpt-4 }
  usual: { a: { capacity: 50 }, a_b: { capacity: 40 } }
  fewer: { a: { capacity: 30, soft: true } }
  places:
    - { entity: al, resource: gpt-4 }
    - { entity: al, resource: gpt-4o }
    - { entity: al, resource: gpt-4/mini }
    - { entity: alice, resource: gpt-4 }
    - { entity: al, resource: gpt-4, namespace: default-2 }
  traffic: { each: { of: { place: $places }, steps: [acquire: { by: app, use: $place, consume: { a: 1, a_b: 1 } }] } }
  outage: { consume: { a: 1 }, faults: [{ request: any, inject: server_error }] }
  readers:
    - { method: get_buckets, with: $of_al }
    - { method: get_resource_buckets, with: { resource: gpt-4, limit_name: a } }
    - { method: get_usage_snapshots, with: $of_al }
    - { method: get_usage_snapshots, with: { resource: gpt-4 } }
    - { method: get_usage_summary, with: { entity_id: al } }
    - { method: get_audit_events, with: { entity_id: al } }
    - { method: get_children, with: { parent_id: org } }
    - { method: list_entities_with_custom_limits, with: { resource: gpt-4 } }
    - { method: check_availability, on: limiter, with: $of_al }
  writers:
    - [disable: $here, $traffic, bypass: $here, $traffic, clear_disabled: $here]
    - [disable: { by: app, resource: gpt-4 }, clear_disabled: { by: app, resource: gpt-4 }]
    - [disable: { by: app, entity: al }, clear_disabled: { by: app, entity: al }]
    - [set_cascade: { use: $here, policy: true }, $traffic, set_cascade: { by: app, resource: gpt-4, policy: true }]
    - [set_limits: { use: $here, limits: $fewer }, delete_limits: $here]
    - [set_limits: { by: app, resource: gpt-4, limits: $fewer }, delete_limits: { by: app, resource: gpt-4 }]
    - [top_up: { use: $here, amounts: { a: 1 } }, reset_bucket: { use: $here, limits: [a] }]
    - [set_parent: { by: app, entity: al, parent: org-2 }]
    - [provision: { manifest: { entities: { al: { resources: { gpt-4: { limits: $fewer, disabled: true, cascade: true } } } } } }]
    - [provision: { manifest: { resources: { gpt-4: { limits: $fewer, disabled: true, cascade: true } } } }, provision: { manifest: {} }]
    - [call: { by: app, method: delete_entity, with: { entity_id: al } }]
steps:
  - deploy: { by: app, tolerant: false }
  - call: { by: app, method: register_namespace, with: { namespace: default-2 }, tolerant: false }
  - set_limits: { by: app, limits: $usual, on_unavailable: allow, tolerant: false }
  - create_entity: { by: app, entity: org }
  - create_entity: { by: app, entity: org-2 }
  - create_entity: { by: app, entity: al, parent: org }
  - create_entity: { by: app, entity: alice, parent: org-2 }

  # A namespace that it enters in an outage does not fail open because the first would.
  - acquire: { use: $here, consume: { a: 1 } }
  - acquire: { use: [$here, $outage], namespace: default-2, faults: [{ request: config, inject: deny }, { request: bucket, inject: server_error }] }
  - acquire: { use: [$here, $outage] }

  - set_limits: { by: app, namespace: default-2, limits: $usual }
  - set_limits: { by: app, entity: al, resource: gpt-4o, limits: $usual }
  - repeat: { times: 2, steps: [$traffic] }
  - each: { of: { place: $places }, steps: [acquire: { by: app, use: $place, consume: { a: 15 }, times: 3 }] }
  - wait: 20s
  - aggregate: { batches: 2 }
  - each: { of: { reader: $readers }, steps: [call: { by: app, use: $reader }] }
  - each: { of: { steps: $writers }, steps: [$steps] }
  - $traffic
  - stop: { by: app }
