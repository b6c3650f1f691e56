format: 2
title: Each admin call meets a refusal at each kind of request
claims: [behaviour/same-as-baseline]
behaviour_diff: ">=0.17"
tolerant: true
optional_faults: true
snapshot: false
actors: { app: { version: ">=0.17", api: $api } }
matrix:
  api: [async, sync]
  faults:
    none: {}
    config_read: { faults: [{ request: read config, inject: deny }] }
    config_write: { faults: [{ request: write config, inject: deny }] }
    config_conflict: { faults: [{ request: write config, inject: conflict }] }
    bucket_write: { faults: [{ request: write bucket, inject: deny }] }
    second_bucket_write: { faults: [{ request: write bucket, inject: deny, nth: 2 }] }
    bucket_conflict: { faults: [{ request: write bucket, inject: conflict }] }
    query: { faults: [{ request: Query, inject: deny }] }
    put: { faults: [{ request: PutItem, inject: deny }] }
    lost_reply: { faults: [{ request: TransactWriteItems, inject: lost_reply, nth: 1 }] }
    lost_replies: { faults: [{ request: TransactWriteItems, inject: lost_reply }] }
    in_progress: { faults: [{ request: TransactWriteItems, inject: in_progress }] }
    entity_write: { faults: [{ request: write entity, inject: deny }] }
    put_conflict: { faults: [{ request: PutItem, inject: conflict }] }
    first_put_conflict: { faults: [{ request: PutItem, inject: conflict, nth: 1 }] }
    stale: { faults: [{ request: GetItem, inject: stale_read }, { request: BatchGetItem, inject: stale_read }] }
    unprocessed: { faults: [{ request: any, inject: unprocessed }] }
thorough: [{ faults: [none, lost_reply, bucket_conflict, stale] }]
let:
  rpm: { rpm: { capacity: 10, refill_amount: 10, refill_period_seconds: 60 } }
  soft: { rpm: { capacity: 10, refill_amount: 10, refill_period_seconds: 60, soft: true } }
  alice: { entity_id: alice, resource: chat }
  chat: { resource: chat }
  calls:
    - { method: set_limits, with: { entity_id: alice, resource: chat, limits: $rpm, disabled: true, cascade: false } }
    - { method: set_limits, with: { entity_id: alice, resource: chat, limits: $soft } }
    - { method: resolve_access, with: $alice }
    - { method: delete_limits, with: $alice }
    - { method: set_limits, with: { entity_id: alice, limits: $soft, disabled: bypass, cascade: true } }
    - { method: delete_limits, with: { entity_id: alice } }
    - { method: set_resource_defaults, with: { resource: chat, limits: $soft, disabled: bypass, cascade: false } }
    - { method: set_resource_defaults, with: { resource: chat, limits: $rpm } }
    - { method: set_resource_defaults, with: { resource: chat, limits: $rpm, disabled: true } }
    - { method: delete_resource_defaults, with: $chat }
    - { method: set_system_defaults, with: { limits: $soft, on_unavailable: allow } }
    - { method: set_system_defaults, with: { limits: $rpm } }
    - { method: disable_entity, with: $alice }
    - { method: enable_entity, with: $alice }
    - { method: disable_resource, with: $chat }
    - { method: clear_entity_disabled, with: $alice }
    - { method: clear_resource_disabled, with: $chat }
    - { method: set_entity_cascade, with: { entity_id: alice, resource: chat, cascade: false } }
    - { method: clear_entity_cascade, with: $alice }
    - { method: set_resource_cascade, with: { resource: chat, cascade: false } }
    - { method: clear_resource_cascade, with: $chat }
    - { method: reset_bucket, with: $alice }
    - { method: reset_bucket, with: { entity_id: alice, resource: chat, idempotency_key: once } }
    - { method: top_up, with: { entity_id: alice, resource: chat, amounts: { rpm: 2 } } }
    - { method: top_up, with: { entity_id: alice, resource: batch, amounts: { daily: 2 }, idempotency_key: once } }
    - { method: set_parent, with: { entity_id: alice, parent_id: firm } }
    - { method: create_entity, with: { entity_id: bob, metadata: { team: ml } } }
    - { method: get_audit_events, with: { entity_id: alice } }
    - { method: register_namespace, with: { namespace: blue } }
    - { method: delete_namespace, with: { namespace: blue } }
    - { method: delete_entity, with: { entity_id: alice } }
    - { method: set_system_defaults, with: { limits: $soft } }
    - { method: delete_system_defaults }
steps:
  - deploy: { by: app, tolerant: false }
  - set_limits: { by: app, limits: { rpm: { capacity: 10 } }, tolerant: false }
  - set_limits: { by: app, resource: batch, limits: { daily: { capacity: 10, reset_schedule: [{ cron: "0 0 * * *" }] } }, tolerant: false }
  - create_entity: { by: app, entity: org, tolerant: false }
  - create_entity: { by: app, entity: firm, tolerant: false }
  - create_entity: { by: app, entity: alice, parent: org, cascade: true, tolerant: false }
  - each:
      of: { call: $calls }
      steps:
        - acquire: { by: app, entity: alice, resource: chat, consume: { rpm: 1 }, path: slow, also: { embed: { rpm: 1 } } }
        - call: { by: app, use: [$call, $faults] }
        - call: { by: app, method: get_cache_stats, read: [size] }
        - wait: 5s
  - stop: { by: app }
