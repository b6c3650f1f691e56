format: 2
title: Given the record of an audit event's expiry, the aggregator puts the event in S3
claims: [aws/audit-archived]
actors: { app: "*" }
snapshot: false
behaviour_diff: ">=0.17"
let:
  january: audit/year=2026/month=01/day=05/*.jsonl.gz
  july: audit/year=2026/month=07/day=06/*.jsonl.gz
steps:
  - deploy: { by: app }
  - call: { by: app, method: create_entity, with: { entity_id: alice, principal: ann, metadata: { share: 0.5 } } }
  - call: { by: app, method: set_limits, with: { entity_id: alice, resource: chat, limits: { rpm: { capacity: 5, refill_amount: 4, refill_period_seconds: 60 } } } }
  - acquire: { by: app, entity: bob, resource: chat, consume: { rpm: 1 }, limits: { rpm: { capacity: 5 } } }
  - aggregate: { unfiltered: true, expect: { archived: [] } }
  - wait: 91d
  - sweep: {}
  - aggregate:
      unfiltered: true
      expect:
        archived:
          in_any_order:
            - { entity_id: alice, action: entity_created, principal: ann, details: { name: alice, cascade: false, parent_id: null, metadata: { share: 0.5 } } }
            - { action: limits_set, resource: chat, details: { limits: [{ name: rpm, capacity: 5, refill_amount: 4 }] } }
        archive_keys: [$january]
  - create_entity: { by: app, entity: bob }
  - wait: 91d
  - sweep: {}
  - aggregate: { unfiltered: true, faults: [{ request: PutObject, inject: deny }], expect: { errors: 1, archived: [] } }

  # A batch never replaces the object of another, though their events are of one instant.
  - create_entity: { by: app, entity: carol }
  - call: { by: app, method: delete_entity, with: { entity_id: bob } }
  - wait: 91d
  - sweep: {}
  - aggregate: { unfiltered: true, expect: { archive_keys: [$january, $july] } }
  - aggregate: { redeliver: true, expect: { archive_keys: [$january, $july, $july] } }
