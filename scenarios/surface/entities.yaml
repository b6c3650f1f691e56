format: 2
title: Entities, their children and their audit events are read, listed and deleted by another build
claims: [surface/items-shared, surface/calls]
actors: { writer: { api: $api }, reader: { api: $api } }
matrix: { api: [async, sync] }
thorough: [{ writer: middle }, { reader: middle }, { api: sync, writer: other }, { api: sync, reader: other }]
snapshot: false
behaviour_diff: ">=0.17"
let:
  writes: { by: writer, on: limiter }
  reads: { by: reader, on: limiter }
  notes: { tier: gold, seats: 3, share: 0.5, paid: true, tags: [a, 2, 1.5, false, { deep: x }, [y]], more: { k: v } }
  org: { id: org, name: The org, parent_id: null, cascade: false, metadata: $notes, created_at: "2026-01-05T12:00:00Z" }
  alice: { id: alice, name: alice, parent_id: org, cascade: true, metadata: {}, created_at: "2026-01-05T12:00:01Z" }
  rpm: { rpm: { capacity: 9, refill_amount: 3, refill_period_seconds: 20 } }
  operator: "arn:aws:iam::123456789012:user/operator"
steps:
  - deploy: { by: writer }
  - open: { by: reader, auto_update: true }
  - call: { use: $writes, method: create_entity, with: { entity_id: org, name: The org, metadata: $notes, principal: ann }, expect: { value: $org } }
  - wait: 1s
  - call: { use: $writes, method: create_entity, with: { entity_id: alice, parent_id: org, cascade: true }, expect: { value: $alice } }
  - create_entity: { by: writer, entity: bob, parent: org }
  - call: { use: $reads, method: get_entity, with: { entity_id: org }, expect: { value: $org } }
  - call: { use: $reads, method: get_entity, with: { entity_id: alice }, expect: { value: $alice } }
  - call: { use: $reads, method: get_entity, with: { entity_id: nobody }, expect: { value: null } }
  - call: { use: $reads, method: get_entity, with: { entity_id: org }, read: [is_parent, is_child], expect: { value: { is_parent: true, is_child: false } } }
  - call: { use: $reads, method: get_children, with: { parent_id: org }, expect: { value: [$alice, { id: bob, cascade: false }] } }
  - call: { use: $reads, method: get_children, with: { parent_id: alice }, expect: { value: [] } }
  - call: { use: $reads, method: create_entity, with: { entity_id: org }, expect: { error: EntityExistsError, raised: { entity_id: org }, changed: 0 } }
  - call: { use: $reads, method: create_entity, with: { entity_id: "a#b" }, expect: { error: ValidationError, raised: { field: entity_id, value: "a#b" }, writes: 0 } }
  - call: { use: $reads, method: create_entity, with: { entity_id: carol, parent_id: "-x" }, expect: { error: ValidationError, raised: { field: parent_id }, writes: 0 } }
  - call: { use: $reads, method: create_entity, with: { entity_id: carol }, faults: [{ request: write entity, inject: deny }], expect: { error: ClientError, changed: 0 } }

  # Both builds add to one trail, newest first.
  - wait: 1s
  - call: { use: $writes, method: set_limits, with: { entity_id: org, resource: chat, limits: $rpm, principal: ben } }
  - wait: 1s
  - call: { use: $reads, method: delete_limits, with: { entity_id: org, resource: chat, principal: cy } }
  - call:
      use: $reads
      method: get_audit_events
      with: { entity_id: org }
      keep: { second: value.1.event_id }
      expect:
        value:
          - { action: limits_deleted, entity_id: org, principal: cy, resource: chat, timestamp: "2026-01-05T12:00:03Z" }
          - action: limits_set
            principal: ben
            resource: chat
            timestamp: "2026-01-05T12:00:02Z"
            details: { limits: [{ name: rpm, capacity: 9, refill_amount: 3, refill_period_seconds: 20 }] }
          - action: entity_created
            principal: ann
            resource: null
            details: { name: The org, parent_id: null, cascade: false, metadata: $notes }
  - call: { use: $writes, method: get_audit_events, with: { entity_id: org, limit: 2 }, expect: { value: [{ principal: cy }, { event_id: { kept: second } }] } }
  - call:
      use: $writes
      method: get_audit_events
      with: { entity_id: org, start_event_id: { kept: second } }
      read: [to_dict]
      expect: { value: [{ to_dict: { action: entity_created, entity_id: org, principal: ann, resource: null, details: { name: The org } } }] }
  - call:
      use: $reads
      method: get_audit_events
      with: { entity_id: alice }
      expect: { value: [{ principal: $operator, details: { name: alice, parent_id: org, cascade: true, metadata: {} } }] }

  # A delete takes the record, the config and every bucket, and leaves the trail.
  - set_limits: { by: writer, limits: { rpm: { capacity: 4 } } }
  - set_limits: { by: writer, entity: alice, resource: chat, limits: { rpm: { capacity: 2 } } }
  - acquire: { by: writer, entity: alice, resource: chat, consume: { rpm: 2 }, expect: { admitted: 1, parent_debited: 2 } }
  - acquire: { by: writer, entity: alice, resource: embed, consume: { rpm: 1 }, expect: { admitted: 1 } }
  - call: { use: $reads, method: delete_entity, with: { entity_id: alice, principal: di }, expect: { changed: 5 } }
  - call: { use: $reads, method: delete_entity, with: { entity_id: nobody }, expect: { changed: 0 } }
  - call: { use: $writes, method: get_entity, with: { entity_id: alice }, expect: { value: null } }
  - call: { use: $writes, method: get_children, with: { parent_id: org }, expect: { value: [{ id: bob }] } }
  - call: { use: $writes, method: get_limits, with: { entity_id: alice, resource: chat }, expect: { value: [] } }
  - call: { by: writer, method: get_buckets, with: { entity_id: alice }, expect: { value: [] } }
  - call: { by: writer, method: get_buckets, with: { entity_id: org }, expect: { value: { length: 2 } } }
  - wait: 1s
  - call:
      use: $writes
      method: get_audit_events
      with: { entity_id: alice }
      expect:
        value:
          in_any_order: [{ action: entity_deleted, principal: di, details: { records_deleted: 4 } }, { action: limits_set }, { action: entity_created }]
  - stop: { by: writer }

  # Events are kept for 90 days.
  - wait: 2159h
  - sweep: {}
  - call: { use: $reads, method: get_audit_events, with: { entity_id: bob }, expect: { value: { length: 1 } } }
