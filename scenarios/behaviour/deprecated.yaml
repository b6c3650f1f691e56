format: 2
title: The deprecated constructors still make their stack on first use, and keep their settings
claims: [behaviour/same-as-baseline]
behaviour_diff: ">=0.17"
tolerant: true
optional_faults: true
snapshot: false
actors: { app: { version: ">=0.17", api: $api.name } }
matrix:
  api:
    async: { name: async, limiter: RateLimiter, repository: Repository, enter: __aenter__ }
    sync: { name: sync, limiter: SyncRateLimiter, repository: SyncRepository, enter: __enter__ }
let:
  rpm: { rpm: { capacity: 10, refill_amount: 10, refill_period_seconds: 60 } }
  small: { make: StackOptions, with: { lambda_memory: 128, audit_retention_days: 3 } }
  bare: { make: $api.repository, with: { name: zae-compat, region: us-east-1 } }
  planned: { make: $api.repository, with: { name: zae-compat, region: us-east-1, stack_options: $small } }
  lazy: { make: $api.limiter, with: { name: zae-compat, region: us-east-1, stack_options: $small } }
  no_stacks: [{ request: DescribeStacks, inject: deny }, { request: CreateStack, inject: deny }]
  first_uses:
    - { method: $api.enter, with: { self: $lazy } }
    - { method: create_entity, with: { self: $lazy, entity_id: alice } }
    - { method: get_entity, with: { self: $lazy, entity_id: alice } }
    - { method: delete_entity, with: { self: $lazy, entity_id: alice } }
    - { method: get_children, with: { self: $lazy, parent_id: alice } }
    - { method: set_parent, with: { self: $lazy, entity_id: alice, parent_id: org } }
    - { method: get_audit_events, with: { self: $lazy, entity_id: alice } }
    - { method: get_usage_snapshots, with: { self: $lazy, entity_id: alice } }
    - { method: get_usage_summary, with: { self: $lazy, entity_id: alice } }
    - { method: acquire, with: { self: $lazy, entity_id: alice, resource: chat, consume: { rpm: 1 } }, read: [$api.enter] }
    - { method: check_availability, with: { self: $lazy, entity_id: alice, resource: chat } }
    - { method: set_limits, with: { self: $lazy, entity_id: alice, limits: $rpm } }
    - { method: get_limits, with: { self: $lazy, entity_id: alice } }
    - { method: delete_limits, with: { self: $lazy, entity_id: alice } }
    - { method: list_entities_with_custom_limits, with: { self: $lazy, resource: chat } }
    - { method: list_resources_with_entity_configs, with: { self: $lazy } }
    - { method: set_resource_defaults, with: { self: $lazy, resource: chat, limits: $rpm } }
    - { method: get_resource_defaults, with: { self: $lazy, resource: chat } }
    - { method: delete_resource_defaults, with: { self: $lazy, resource: chat } }
    - { method: list_resources_with_defaults, with: { self: $lazy } }
    - { method: set_system_defaults, with: { self: $lazy, limits: $rpm } }
    - { method: get_system_defaults, with: { self: $lazy } }
    - { method: delete_system_defaults, with: { self: $lazy } }
    - { method: get_resource_capacity, with: { self: $lazy, resource: chat, limit_name: rpm } }
steps:
  - deploy: { by: app, tolerant: false }
  # A build that never asks for its stack meets no fault, and is then not compared. So the refusal is expected.
  - each:
      of: { use: $first_uses }
      steps: [call: { by: app, on: $api.limiter, use: $use, faults: $no_stacks, expect: { outcome: refused } }]
  - each:
      of:
        call:
          - { method: ensure_infrastructure, with: { self: $planned } }
          - { method: create_stack, with: { self: $planned } }
          - { method: create_stack, with: { self: $bare } }
          - { method: create_stack, with: { self: $bare, stack_options: $small } }
      steps: [call: { by: app, on: $api.repository, use: $call, faults: $no_stacks }]
  - call: { by: app, method: create_stack, with: { stack_options: $small } }
  - call: { by: app, method: ensure_infrastructure, faults: $no_stacks }
  - call: { by: app, on: limiter, method: get_entity, with: { entity_id: alice }, faults: $no_stacks }
  - each:
      of:
        call:
          - { method: namespace, with: { self: $bare, name: default }, read: [namespace_name, stack_name, table_name, region, endpoint_url, capabilities, list_namespaces] }
          - { method: create_entity, with: { self: $bare, entity_id: bob } }
          - { method: set_limits, with: { self: $bare, entity_id: bob, limits: $rpm } }
          - { method: resolve_limits, with: { self: $bare, entity_id: bob, resource: chat } }
          - { method: require_reset_after_readers, with: { self: $bare, limits: { a: { capacity: 5, refill_amount: 0, refill_period_seconds: 1, reset_after: 60 } } } }
          - { method: create_entity, with: { self: $planned, entity_id: carol }, faults: [{ request: GetCallerIdentity, inject: deny }] }
          - { method: get_cache_stats, with: { self: $bare } }
          - { method: close, with: { self: $bare } }
      steps: [call: { by: app, on: $api.repository, use: $call }]
  - each:
      of:
        options:
          - { repository: $bare, name: zae-compat }
          - { repository: $bare, region: us-east-1 }
          - { repository: $bare, bucket_ttl_refill_multiplier: 2, auto_update: false, on_unavailable: { make: OnUnavailable, with: { value: allow } } }
          - { region: us-east-1 }
          - { name: other, on_unavailable: { make: OnUnavailable, with: { value: allow } } }
      steps: [call: { by: app, on: package, method: $api.limiter, with: $options, read: [name] }]
  - call: { by: app, on: package, method: $api.repository, with: $bare.with, read: [namespace_name, namespace_id] }
  - call:
      by: app
      on: $api.limiter
      method: delete_limits
      with: { self: { make: $api.limiter, with: { name: zae-compat, region: us-east-1, bucket_ttl_refill_multiplier: 2 } }, entity_id: bob }
  - stop: { by: app }
