format: 2
title: Tenants with the same entities and resources never touch each other
about: >-
  One build holds the namespace `blue`, and the other reaches `green` and `default` from one process, whose caches they share.
claims: [surface/tenants-apart]
actors: { one: { api: $api }, two: { api: $api } }
matrix: { api: [async, sync] }
thorough: [{ one: middle }, { two: middle }, { api: sync, one: other }, { api: sync, two: other }]
snapshot: false
behaviour_diff: ">=0.17"
let:
  blue: { by: one }
  green: { by: two, namespace: green }
  plain: { by: two }
  alice: { entity: alice, resource: chat }
  takes: { use: $alice, consume: { rpm: 1 } }
  of_alice: { entity_id: alice, resource: chat }
steps:
  - deploy: { by: one }
  - open: { by: two, auto_update: true }
  - open: { by: one, namespace: blue, auto_update: true }
  - call: { by: two, method: register_namespace, with: { namespace: green }, keep: { green: value } }
  - call: { use: $green, method: namespace_id, expect: { value: { kept: green } } }
  - call: { use: $green, method: namespace_name, expect: { value: green } }
  - call: { use: $blue, method: namespace_name, expect: { value: blue } }
  - call: { by: two, namespace: nowhere, method: ping, expect: { error: NamespaceNotFoundError } }

  - set_limits: { use: $blue, resource: chat, limits: { rpm: { capacity: 3 } } }
  - set_limits: { use: $green, resource: chat, limits: { rpm: { capacity: 5 } } }
  - set_limits: { use: $plain, limits: { rpm: { capacity: 2 } } }
  - create_entity: { use: $green, entity: org }
  - create_entity: { use: $green, entity: alice, parent: org, cascade: true }
  - create_entity: { use: $blue, entity: alice }
  - acquire: { use: [$green, $alice], consume: { rpm: 0 } }
  - acquire: { use: [$blue, $alice], consume: { rpm: 0 } }
  - acquire: { use: [$plain, $takes], times: 4, expect: { admitted: 2, parent_debited: 0 } }
  - acquire: { use: [$green, $takes], times: 4, expect: { admitted: 4, parent_debited: 4 } }
  - acquire: { use: [$plain, $takes], expect: { admitted: 0 } }
  - acquire: { use: [$blue, $takes], times: 2, expect: { admitted: 2, parent_debited: 0 } }
  - aggregate: {}
  - call: { use: $green, method: get_usage_summary, with: { entity_id: alice, window_type: daily }, expect: { value: { total: { rpm: 4 } } } }
  - call: { use: $blue, method: get_usage_summary, with: { resource: chat, window_type: daily }, expect: { value: { total: { rpm: 2 } } } }
  - call: { use: $blue, method: get_children, with: { parent_id: org }, expect: { value: [] } }
  - call: { use: $plain, method: get_entity, with: { entity_id: alice }, expect: { value: null } }
  - call: { use: $plain, method: list_resources_with_defaults, expect: { value: [] } }
  - call: { use: $plain, method: get_audit_events, with: { entity_id: alice }, expect: { value: [] } }
  - call: { use: $blue, method: get_system_defaults, expect: { value: [[], null] } }
  - call: { use: $blue, method: get_resource_buckets, with: { resource: chat, limit_name: rpm }, expect: { value: [{ entity_id: alice }] } }

  # Each call that fans out to buckets stays at home.
  - disable: { use: $blue, resource: chat }
  - acquire: { use: [$blue, $takes], expect: { error: ResourceDisabled } }
  - acquire: { use: [$green, $takes], times: 2, expect: { admitted: 1 } }
  - clear_disabled: { use: $blue, resource: chat }
  - disable: { use: $green, entity: alice }
  - set_limits: { use: [$green, $alice], limits: { rpm: { capacity: 50 } } }
  - acquire: { use: [$blue, $takes], times: 2, expect: { admitted: 1 } }
  - call: { use: $blue, method: list_entities_with_custom_limits, with: { resource: chat }, expect: { value: [[], null] } }
  - call: { use: $blue, method: list_resources_with_entity_configs, expect: { value: [] } }
  - provision: { namespace: blue, manifest: { entities: { alice: { resources: { chat: { limits: { rpm: { capacity: 7 } } } } } } } }
  - provision: { namespace: green, manifest: { resources: { embed: { limits: { rpm: { capacity: 9 } } } } } }
  - call: { use: $blue, method: get_limits, with: $of_alice, expect: { value: [{ capacity: 7 }] } }
  - call: { use: $green, method: get_limits, with: $of_alice, expect: { value: [{ capacity: 50 }] } }
  - call: { use: $blue, method: delete_entity, with: { entity_id: alice } }
  - show: { namespace: blue, item: entity, entity: alice, expect: { exists: false } }
  - show: { namespace: green, item: entity, entity: alice, expect: { exists: true, parent_id: org } }

  # A purge takes one tenant's items, and its name then starts empty.
  - call: { use: $blue, method: delete_namespace, with: { namespace: green } }
  - call: { use: $blue, method: purge_namespace, with: { namespace_id: { kept: green } } }
  - call: { use: $green, method: get_entity, with: { entity_id: org }, expect: { value: null } }
  - call: { use: $green, method: get_resource_defaults, with: { resource: embed }, when: { two: ">=0.17" }, expect: { value: [] } }
  - call: { use: $green, method: get_resource_defaults, with: { resource: chat }, expect: { value: [] } }
  - call: { use: $green, method: get_audit_events, with: { entity_id: org }, expect: { value: [] } }
  - call: { use: $green, method: get_usage_snapshots, with: { resource: chat }, expect: { value: [[], null] } }
  - call: { use: $green, method: get_resource_buckets, with: { resource: chat }, expect: { value: [] } }
  - call: { use: $green, method: list_resources_with_defaults, expect: { value: [] } }
  - call: { use: $blue, method: get_resource_defaults, with: { resource: chat }, expect: { value: [{ capacity: 3 }] } }
  - acquire: { use: [$plain, $takes], expect: { admitted: 0 } }
  - open: { by: two, namespace: green }
  - acquire: { use: [$plain, $takes], expect: { error: ValidationError } }
  - set_limits: { use: $plain, limits: { rpm: { capacity: 1 } } }
  - restart: { by: two }
  - acquire: { use: [$plain, $takes], times: 2, expect: { admitted: 1 } }
