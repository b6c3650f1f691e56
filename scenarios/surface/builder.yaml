format: 2
title: The builder makes the stack that it is asked for, and the library finds and deletes it
claims: [surface/calls]
actors: { app: { version: ">=0.17", api: $api.name } }
matrix:
  api:
    async: { name: async, limiter: RateLimiter, enter: __aenter__ }
    sync: { name: sync, limiter: SyncRateLimiter, enter: __enter__ }
snapshot: false
behaviour_diff: ">=0.17"
let:
  alice: { by: app, entity: alice, resource: chat, consume: { rpm: 1 } }
  limiter: { by: app, on: limiter }
  topic: "arn:aws:sns:us-east-1:123456789012:alarms"
  role: "arn:aws:iam::123456789012:role/own"
steps:
  - open: { by: app, connect: true, expect: { error: InfrastructureNotFoundError } }
  - open: { by: app, builder: { lambda_timeout: 901 }, expect: { error: ValueError, requests: 0 } }
  - open: { by: app, builder: { stamp_ttl: -1 }, expect: { error: ValueError, requests: 0 } }
  - open:
      by: app
      config_cache_ttl: 30
      rejection_cache_ttl: 2
      builder:
        rejection_cache_size: 10
        stamp_ttl: 20
        bucket_ttl_multiplier: 3
        on_unavailable: allow
        snapshot_windows: daily
        usage_retention_days: 12
        audit_retention_days: 2
        enable_aggregator: true
        enable_provisioner: true
        pitr_recovery_days: 35
        log_retention_days: 7
        lambda_timeout: 50
        lambda_memory: 128
        enable_alarms: true
        alarm_sns_topic: $topic
        lambda_duration_threshold_pct: 50
        permission_boundary: Fence
        role_name_format: "r-{}"
        policy_name_format: "{}-p"
        enable_audit_archival: true
        audit_archive_glacier_days: 3650
        enable_tracing: true
        create_iam_roles: true
        create_iam: true
        enable_deletion_protection: false
        tags: { team: ml }
  - call: { by: app, method: get_version_record, keep: { schema: value.schema_version } }
  - stack:
      expect:
        stamp: $app
        aggregator: $app
        provisioner: $app
        blank_exports: []
        tags:
          { team: ml, ManagedBy: zae-limiter, "zae-limiter:name": zae-compat, "zae-limiter:type": limiter, "zae-limiter:version": $app,
            "zae-limiter:lambda-version": $app, "zae-limiter:schema-version": { kept: schema } }
        parameters:
          SnapshotWindows: daily
          SnapshotRetentionDays: "12"
          PITRRecoveryPeriodDays: "35"
          LogRetentionDays: "7"
          LambdaTimeout: "50"
          LambdaMemorySize: "128"
          EnableAlarms: "true"
          AlarmSNSTopicArn: $topic
          LambdaDurationThreshold: "25000"
          PermissionBoundary: Fence
          AggregatorRoleName: r-zae-compat-aggr
          ProvisionerRoleName: r-zae-compat-prov
          AppRoleName: r-zae-compat-app
          AdminRoleName: r-zae-compat-admin
          ReadOnlyRoleName: r-zae-compat-read
          AcquireOnlyPolicyName: zae-compat-acq-p
          FullAccessPolicyName: zae-compat-full-p
          ReadOnlyPolicyName: zae-compat-read-p
          NamespaceAcquirePolicyName: zae-compat-ns-acq-p
          NamespaceFullAccessPolicyName: zae-compat-ns-full-p
          NamespaceReadOnlyPolicyName: zae-compat-ns-read-p
          EnableAuditArchival: "true"
          AuditArchiveGlacierTransitionDays: "3650"
          EnableTracing: "true"
          EnableIAMRoles: "true"
          EnableIAM: "true"
          EnableDeletionProtection: "false"
  - call: { by: app, method: get_system_defaults, expect: { value: [[], allow] } }
  - call:
      by: app
      method: capabilities
      expect:
        value:
          { supports_audit_logging: true, supports_usage_snapshots: true, supports_infrastructure_management: true,
            supports_change_streams: true, supports_batch_operations: true }
  - call: { use: $limiter, method: $api.enter, read: [name, stack_name, table_name], expect: { value: { name: zae-compat, stack_name: zae-compat, table_name: zae-compat }, requests: 0 } }
  - call: { use: $limiter, method: is_available, expect: { value: true } }
  - call: { use: $limiter, method: is_available, faults: [{ request: any, inject: deny }], expect: { value: false } }
  - call:
      by: app
      on: $api.limiter
      method: list_deployed
      with: { region: us-east-1 }
      read: [user_name, region, version, lambda_version, stack_type, is_healthy, is_failed, is_in_progress]
      expect:
        value: [{ user_name: zae-compat, region: us-east-1, version: $app, lambda_version: $app, stack_type: limiter, is_healthy: true, is_failed: false, is_in_progress: false }]

  # Its own settings govern the caches, a bucket's TTL and the audit trail.
  - set_limits: { by: app, resource: chat, limits: { rpm: { capacity: 2 } } }
  - repeat: { times: 3, steps: [{ call: { by: app, method: resolve_limits, with: { entity_id: alice, resource: chat } } }] }
  - call: { by: app, method: get_cache_stats, read: [as_dict], expect: { value: { as_dict: { hits: 8, misses: 4, size: 4, ttl: 30, local_rejections: 0 } } } }
  - acquire: { use: $alice, path: slow, times: 2, expect: { admitted: 2 } }
  - show: { item: bucket, entity: alice, resource: chat, expect: { ttl_seconds: 180 } }
  - acquire: { use: $alice, times: 3, expect: { limited: 3, requests: 1 } }
  - call: { by: app, method: get_cache_stats, expect: { value: { local_rejections: 2 } } }
  - wait: 30s
  - call: { by: app, method: resolve_limits, with: { entity_id: alice, resource: chat }, expect: { reads: 0 } }
  - wait: 1s
  - call: { by: app, method: resolve_limits, with: { entity_id: alice, resource: chat }, expect: { reads: 1 } }
  - call: { by: app, method: invalidate_config_cache }
  - call: { by: app, method: get_cache_stats, expect: { value: { size: 0 } } }
  - wait: 47h
  - sweep: {}
  - call: { by: app, method: get_audit_events, with: { entity_id: "$$RESOURCE:chat" }, expect: { value: { length: 1 } } }
  - wait: 1h
  - sweep: {}
  - call: { by: app, method: get_audit_events, with: { entity_id: "$$RESOURCE:chat" }, expect: { value: [] } }

  # Building again on a table in use changes only what it is told to.
  - set_limits: { by: app, limits: { rpm: { capacity: 7 } }, on_unavailable: allow }
  - open: { by: app, config_cache_ttl: 0, rejection_cache_ttl: 0, builder: { on_unavailable: block, bucket_ttl_multiplier: 0 } }
  - call: { by: app, method: get_system_defaults, expect: { value: [[{ name: rpm, capacity: 7 }], block] } }
  - stack: { expect: { tags: { team: ml } } }

  # A setting of 0 turns its feature off.
  - acquire: { use: $alice, entity: bob, times: 4, expect: { admitted: 2 } }
  - call: { by: app, method: get_cache_stats, expect: { value: { size: 0, local_rejections: 0 } } }
  - show: { item: bucket, entity: bob, resource: chat, expect: { exists: true, ttl: null } }

  - call: { by: app, method: set_version_record, with: { schema_version: "9.0.0", lambda_version: $app, updated_by: ann } }
  - call: { by: app, method: get_version_record, expect: { value: { schema_version: "9.0.0", lambda_version: $app, client_min_version: "0.0.0", updated_by: ann } } }
  - call: { use: $limiter, method: close }
  - call: { by: app, method: delete_stack }
  - stack: { expect: { record: false, aggregator: null, template_of: [] } }
  - call: { by: app, method: ping, expect: { value: false } }

  # Without IAM of its own, a stack has an aggregator only if it is lent a role.
  - open: { by: app, builder: { create_iam: false, aggregator_role_arn: $role } }
  - stack: { expect: { aggregator: $app, provisioner: null, parameters: { EnableIAM: "false", AggregatorRoleArn: $role } } }
  - call: { by: app, method: ensure_infrastructure }
  - call: { by: app, method: create_stack, with: { stack_options: { make: StackOptions, with: { lambda_memory: 512, create_iam: false } } } }
  - stack: { expect: { aggregator: $app, provisioner: null, parameters: { LambdaMemorySize: "256" } } }
  - call: { by: app, method: delete_table }
  - call: { by: app, method: delete_table }
  - call: { by: app, method: ping, expect: { value: false } }
  - call: { by: app, method: create_table }
  - call: { by: app, method: list_namespaces, expect: { value: [] } }
  - call: { by: app, method: set_version_record, with: { schema_version: "9.0.0" } }
  - open: { by: app, expect: { error: IncompatibleSchemaError } }
  - open: { by: app, auto_update: true, expect: { error: IncompatibleSchemaError } }
