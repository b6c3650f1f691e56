format: 2
title: Namespaces are found, listed, deleted, recovered and purged by another build
claims: [surface/items-shared, surface/tenants-apart, surface/calls]
actors: { writer: { api: $api }, reader: { api: $api } }
matrix: { api: [async, sync] }
thorough: [{ writer: middle }, { reader: middle }, { api: sync, writer: other }, { api: sync, reader: other }]
snapshot: false
behaviour_diff: ">=0.17"
let:
  blue: { name: blue, namespace_id: { kept: blue }, created_at: "2026-01-05T12:00:00Z" }
  by_id: { namespace_id: { kept: blue } }
  named: { namespace: blue }
steps:
  - deploy: { by: writer }
  - open: { by: reader, auto_update: true }
  - call: { by: writer, method: register_namespace, with: $named, keep: { blue: value }, expect: { changed: 2 } }
  - call: { by: reader, method: register_namespace, with: $named, expect: { value: { kept: blue }, changed: 0 } }
  - call: { by: writer, method: register_namespaces, with: { namespaces: [red, blue] }, keep: { red: value.red }, expect: { value: { blue: { kept: blue } } } }
  - call: { by: reader, method: get_namespace, with: $named, expect: { value: { name: blue, namespace_id: { kept: blue }, status: active, created_at: "2026-01-05T12:00:00Z" } } }
  - call: { by: reader, method: get_namespace, with: { namespace: nowhere }, expect: { value: null } }
  - call: { by: reader, method: list_namespaces, expect: { value: [$blue, { name: default }, { name: red, namespace_id: { kept: red } }] } }
  - call: { by: reader, method: list_orphan_namespaces, expect: { value: [] } }
  - call: { by: reader, method: register_namespace, with: { namespace: _ }, expect: { error: ValidationError } }
  - call: { by: reader, method: register_namespaces, with: { namespaces: [fine, _] }, expect: { error: ValidationError } }
  - call: { by: reader, method: delete_namespace, with: { namespace: _ }, expect: { error: ValidationError } }
  - call: { by: reader, method: register_namespace, with: { namespace: denied }, faults: [{ request: write, inject: deny }], expect: { error: ClientError } }
  - call: { by: reader, method: recover_namespace, with: $by_id, expect: { error: NamespaceStateError, raised: { namespace_name: blue, state: active }, changed: 0 } }
  - call: { by: reader, method: purge_namespace, with: $by_id, expect: { error: NamespaceStateError, raised: { state: active }, changed: 0 } }
  - call: { by: reader, method: recover_namespace, with: { namespace_id: unknown }, expect: { error: EntityNotFoundError } }
  - call: { by: reader, method: purge_namespace, with: { namespace_id: unknown }, expect: { writes: 0 } }
  - call: { by: reader, method: delete_namespace, with: { namespace: nowhere }, expect: { writes: 0 } }

  # One item of each kind that a client writes.
  - create_entity: { by: writer, use: $named, entity: alice }
  - set_limits: { by: writer, use: $named, limits: { rpm: { capacity: 5 } } }
  - set_limits: { by: writer, use: $named, resource: chat, limits: { rpm: { capacity: 4 } } }
  - set_limits: { by: writer, use: $named, entity: alice, limits: { rpm: { capacity: 3 } } }
  - disable: { by: writer, use: $named, resource: embed }
  - disable: { by: writer, use: $named, entity: bob }
  - acquire: { by: writer, use: $named, entity: alice, resource: chat, consume: { rpm: 1 } }
  - stop: { by: writer }

  - wait: 1m
  - call: { by: reader, method: delete_namespace, with: $named, expect: { changed: 2 } }
  - call: { by: reader, use: $named, method: ping, expect: { error: NamespaceNotFoundError, raised: { namespace_name: blue } } }
  - open: { by: writer, use: $named, connect: true, expect: { error: NamespaceNotFoundError } }
  - open: { by: writer }
  - call: { by: writer, method: list_namespaces, expect: { value: [{ name: default }, { name: red }] } }
  - call: { by: writer, method: list_orphan_namespaces, expect: { value: [{ namespace: blue, namespace_id: { kept: blue }, deleted_at: "2026-01-05T12:01:00Z" }] } }
  - call: { by: writer, method: recover_namespace, with: $by_id, expect: { value: blue } }
  - call: { by: reader, method: list_orphan_namespaces, expect: { value: [] } }
  - call: { by: reader, method: list_namespaces, expect: { value: [$blue, { name: default }, { name: red }] } }
  - call: { by: reader, use: $named, method: get_limits, with: { entity_id: alice }, expect: { value: [{ capacity: 3 }] } }

  - call: { by: writer, method: delete_namespace, with: $named }
  - call: { by: writer, method: register_namespace, with: $named }
  - call: { by: writer, use: $named, method: get_limits, with: { entity_id: alice }, expect: { value: [] } }
  - call: { by: reader, method: recover_namespace, with: $by_id, expect: { error: NamespaceStateError, raised: { state: re-registered }, changed: 0 } }
  - call: { by: reader, method: purge_namespace, with: $by_id, faults: [{ request: BatchWriteItem, inject: deny }], expect: { error: ClientError } }
  - call: { by: writer, method: recover_namespace, with: $by_id, expect: { error: NamespaceStateError, raised: { state: purging } } }
  - call: { by: writer, method: list_orphan_namespaces, expect: { value: [] } }
  # Seven items, two lists, six audit events and the namespace's own record.
  - call: { by: reader, method: purge_namespace, with: $by_id, expect: { changed: 16 } }
  - call: { by: writer, method: recover_namespace, with: $by_id, expect: { error: EntityNotFoundError } }
  - call: { by: reader, method: list_namespaces, expect: { value: { length: 3 } } }
