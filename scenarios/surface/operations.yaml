format: 2
title: A reset, a top-up and a move say what they did, once for each key, and refuse bad input
claims: [surface/calls]
actors: { app: { version: ">=0.17", api: $api } }
matrix: { api: [async, sync] }
snapshot: false
behaviour_diff: ">=0.17"
let:
  alice: { by: app, entity: alice, resource: chat }
  reset: { by: app, method: reset_bucket }
  top_up: { by: app, method: top_up }
  bought: { entity_id: alice, resource: chat, amounts: { daily: 50 }, idempotency_key: order-1, principal: shop }
  refused: { error: ValidationError, writes: 0 }
  moves: { by: app, on: limiter, method: set_parent }
  daily: { capacity: 100, reset_schedule: [{ cron: "0 0 * * *" }] }
steps:
  - deploy: { by: app }
  - set_limits: { by: app, resource: chat, limits: { rpm: { capacity: 10 }, daily: $daily, sitting: { capacity: 40, reset_after_seconds: 3600 } } }
  - call: { use: $reset, with: { entity_id: alice, resource: chat }, expect: { value: { shards: 0, amounts: { rpm: 0, daily: 0, sitting: 0 } }, changed: 0 } }
  - call: { use: $reset, with: { entity_id: alice, resource: chat, idempotency_key: early }, expect: { value: { shards: 0 }, changed: 2 } }
  - call: { use: $top_up, with: { entity_id: alice, resource: chat, amounts: { rpm: 5 } }, expect: { value: { shards: 0, amounts: { rpm: 0 } }, changed: 0 } }
  - acquire: { use: $alice, consume: { rpm: 4, daily: 30, sitting: 15 } }
  - call: { use: $reset, with: { entity_id: alice, resource: chat, idempotency_key: early }, expect: { value: { shards: 0 }, writes: 0 } }
  - wait: 6s
  - call: { use: $top_up, with: $bought, expect: { value: { entity_id: alice, resource: chat, shards: 1, amounts: { daily: 50 } } } }
  - call: { use: $top_up, with: $bought, expect: { value: { shards: 1, amounts: { daily: 50 } }, writes: 0 } }
  - call: { use: $reset, with: { entity_id: alice, resource: chat, idempotency_key: order-1 }, expect: $refused }
  - call: { by: app, on: limiter, method: available, with: { entity_id: alice, resource: chat }, expect: { value: { rpm: 7, daily: 120, sitting: 25 } } }
  - call: { by: app, method: get_audit_events, with: { entity_id: alice, limit: 1 }, expect: { value: [{ action: bucket_topped_up, principal: shop, resource: chat, details: { amounts: { daily: 50 }, shards: 1 } }] } }
  - call: { use: $top_up, with: { entity_id: alice, resource: chat, amounts: { rpm: 9, sitting: 20 } }, expect: { value: { amounts: { rpm: 3, sitting: 20 } } } }
  - acquire:
      use: $alice
      consume: { daily: 121, sitting: 46 }
      expect:
        raised:
          as_dict:
            limits:
              in_any_order:
                - { limit_name: daily, kind: quota, capacity: 150, available: 120, resets_at_ms: 1767657600000 }
                - { limit_name: sitting, kind: quota, capacity: 60, available: 45, resets_at_ms: 1767618000000, retry_after_seconds: 3594 }
  - call:
      by: app
      on: limiter
      method: check_availability
      with: { entity_id: alice, resource: chat, needed: { sitting: 46 } }
      expect: { value: { statuses: { in_any_order: [{ limit_name: sitting, resets_at_ms: 1767618000000, retry_after_seconds: 3594 }, { limit_name: rpm, available: 10 }, { limit_name: daily, resets_at_ms: null }] } } }
  - acquire: { use: $alice, consume: { rpm: 8, daily: 110, sitting: 40 }, expect: { admitted: 1 } }
  - wait: 1s
  - call: { use: $reset, with: { entity_id: alice, resource: chat, limits: [daily], principal: ann }, expect: { value: { shards: 1, amounts: { daily: 90, rpm: null } } } }
  - call: { by: app, method: get_audit_events, with: { entity_id: alice, limit: 1 }, expect: { value: [{ action: bucket_reset, principal: ann }] } }
  - call: { use: $reset, with: { entity_id: alice, resource: chat }, faults: [{ request: TransactWriteItems, inject: conflict, nth: 1 }], expect: { value: { amounts: { daily: 0, sitting: 35 } } } }
  # A session's balance waits for the request that opens its next window.
  - show: { item: bucket, entity: alice, resource: chat, expect: { tokens: { rpm: 10, daily: 100, sitting: 5 }, b_daily_tu: null } }
  - call: { by: app, on: limiter, method: available, with: { entity_id: alice, resource: chat }, expect: { value: { rpm: 10, daily: 100, sitting: 40 } } }
  - call: { use: $top_up, with: { entity_id: alice, resource: chat, amounts: { daily: 5 } }, faults: [{ request: TransactWriteItems, inject: lost_reply, nth: 1 }], expect: { value: { amounts: { daily: 5 } } } }
  - call: { use: $top_up, with: { entity_id: alice, resource: chat, amounts: { daily: 5 } }, faults: [{ request: TransactWriteItems, inject: deny }], expect: { error: ClientError } }
  - call: { use: $top_up, with: { entity_id: alice, resource: chat, amounts: { daily: 5 } }, faults: [{ request: TransactWriteItems, inject: conflict }], expect: { error: RateLimiterUnavailable } }
  - show: { item: bucket, entity: alice, resource: chat, expect: { tokens: { daily: 105 } } }

  # A purchase before the first request makes the bucket.
  - call: { use: $top_up, with: { entity_id: bob, resource: chat, amounts: { daily: 20, rpm: 1 } }, faults: [{ request: TransactWriteItems, inject: deny }], expect: { error: ClientError } }
  - call: { use: $top_up, with: { entity_id: bob, resource: chat, amounts: { daily: 20, rpm: 1 } }, faults: [{ request: TransactWriteItems, inject: conflict, nth: 1 }], expect: { value: { shards: 1, amounts: { daily: 20, rpm: 0 } } } }
  - show: { item: bucket, entity: bob, resource: chat, expect: { tokens: { rpm: 10, daily: 120, sitting: 40 }, ttl_seconds: 604800 } }
  - disable: { by: app, entity: dave }
  - call: { use: $top_up, with: { entity_id: dave, resource: chat, amounts: { daily: 20 } }, expect: { error: ResourceDisabled, raised: { level: entity_default }, changed: 0 } }
  - call: { use: $top_up, with: { entity_id: bob, resource: chat, amounts: {} }, expect: $refused }
  - call: { use: $top_up, with: { entity_id: bob, resource: chat, amounts: { daily: 0 } }, expect: $refused }
  - call: { use: $top_up, with: { entity_id: bob, resource: chat, amounts: { daily: true } }, expect: $refused }
  - call: { use: $top_up, with: { entity_id: bob, resource: chat, amounts: { other: 1 } }, expect: $refused }
  - call: { use: $top_up, with: { entity_id: "b#b", resource: chat, amounts: { daily: 1 } }, expect: $refused }
  - call: { use: $reset, with: { entity_id: "b#b", resource: chat }, expect: $refused }
  - call: { use: $reset, with: { entity_id: bob, resource: unset }, expect: $refused }
  - call: { use: $reset, with: { entity_id: bob, resource: chat, idempotency_key: "" }, expect: $refused }

  # A key belongs to one life of an entity, and its record goes with the entity.
  - call: { by: app, method: delete_entity, with: { entity_id: alice }, faults: [{ request: BatchWriteItem, inject: unprocessed, nth: 1 }] }
  - create_entity: { by: app, entity: alice }
  - call: { use: $top_up, with: $bought, expect: { value: { shards: 1 }, changed: 3 } }

  - create_entity: { by: app, entity: org }
  - create_entity: { by: app, entity: team, parent: org }
  - wait: 1s
  - call: { use: $moves, with: { entity_id: alice, parent_id: team, principal: ann }, expect: { value: 1 } }
  - call: { by: app, method: get_children, with: { parent_id: team }, expect: { value: [{ id: alice, parent_id: team }] } }
  - call: { by: app, method: get_audit_events, with: { entity_id: alice, limit: 1 }, expect: { value: [{ action: entity_parent_changed, principal: ann, details: { old_parent_id: null, parent_id: team, buckets_stamped: 1 } }] } }
  - call: { use: $moves, with: { entity_id: org, parent_id: alice }, expect: { error: ValidationError, changed: 0 } }
  - call: { use: $moves, with: { entity_id: org, parent_id: org }, expect: $refused }
  - call: { use: $moves, with: { entity_id: org, parent_id: nobody }, expect: { error: EntityNotFoundError, raised: { entity_id: nobody } } }
  - call: { use: $moves, with: { entity_id: nobody, parent_id: org }, expect: { error: EntityNotFoundError, changed: 0 } }
  - wait: 1s
  - call: { use: $moves, with: { entity_id: alice, parent_id: org }, faults: [{ request: write bucket, inject: deny }], expect: { error: FanoutIncomplete, raised: { stamped: 0, entity_id: alice } } }
  - call: { by: app, method: get_audit_events, with: { entity_id: alice, limit: 1 }, expect: { value: [{ details: { old_parent_id: team, parent_id: org, buckets_stamped: 0 } }] } }
  - set_parent: { by: app, entity: alice, faults: [{ request: write entity, inject: conflict, nth: 1 }], expect: { value: 1 } }
  - call: { by: app, method: get_children, with: { parent_id: org }, expect: { value: [{ id: team }] } }
  - show: { item: bucket, entity: alice, resource: chat, expect: { parent_id: null } }
