format: 2
title: Limits, schedules and stack options take what they document, up to each bound and no further
claims: [surface/calls]
actors: { app: ">=0.17" }
snapshot: false
behaviour_diff: ">=0.17"
let:
  limit: { by: app, on: Limit }
  package: { by: app, on: package }
  midnight: { cron: "0 0 * * *", tz: UTC }
  plain: { name: a, capacity: 1, refill_amount: 1, refill_period_seconds: 1 }
  whole:
    name: daily
    capacity: 9
    refill_amount: 0
    refill_period_seconds: 1
    soft: true
    schedule: [{ cron: "* 9 * * *", tz: UTC, scale: 2 }]
    reset_schedule: [$midnight]
  window: { name: sitting, capacity: 9, refill_amount: 0, refill_period_seconds: 1, reset_after_seconds: 60 }
  event: { event_id: e, timestamp: t, action: limits_set, entity_id: alice, principal: ann, resource: chat, details: { a: 1 } }
  name_64: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
  name_65: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
steps:
  - deploy: { by: app }
  - each:
      of:
        unit:
          second: { method: per_second, period: 1 }
          minute: { method: per_minute, period: 60 }
          hour: { method: per_hour, period: 3600 }
          day: { method: per_day, period: 86400 }
      steps:
        - call: { use: $limit, method: $unit.method, with: { name: a, rate: 6 }, expect: { value: { capacity: 6, refill_amount: 6, refill_period_seconds: $unit.period, soft: false } } }
        - call: { use: $limit, method: $unit.method, with: { name: a, rate: 6, burst: 9, soft: true }, expect: { value: { capacity: 9, refill_amount: 6, soft: true } } }
  - call:
      use: $limit
      method: custom
      with: { name: a, capacity: 9, refill_amount: 6, refill_period_seconds: 4 }
      read: [capacity, refill_rate, is_quota, reset_after_seconds, soft]
      expect: { value: { capacity: 9, refill_rate: 1.5, is_quota: false, reset_after_seconds: null, soft: false } }
  - call: { use: $limit, method: quota, with: { name: a, amount: 9, cron: "0 0 * * *" }, expect: { value: { capacity: 9, refill_amount: 0, refill_period_seconds: 1, reset_schedule: [$midnight], reset_after: null } } }
  - call: { use: $limit, method: quota, with: { name: sitting, amount: 9, reset_after: 60 }, read: [to_dict, is_quota], expect: { value: { to_dict: $window, is_quota: true } } }
  - call: { use: $limit, method: quota, with: { name: a, amount: 9 }, expect: { error: ValueError } }
  - call: { use: $limit, method: quota, with: { name: a, amount: 9, cron: "0 0 * * *", reset_after: 60 }, expect: { error: ValueError } }
  - call: { use: $limit, method: from_dict, with: { data: $whole }, read: [to_dict], expect: { value: { to_dict: $whole } } }
  - call: { use: $limit, method: from_dict, with: { data: $window }, expect: { value: { reset_after: 60, soft: false, schedule: [] } } }
  - call:
      use: $limit
      method: with_schedule
      with: { self: { make: Limit, with: $plain }, schedule: [{ cron: "* 9 * * *", capacity: 3 }] }
      expect: { value: { capacity: 1, schedule: [{ capacity: 3 }] } }
  - call:
      use: $limit
      method: with_reset_schedule
      with: { self: { make: Limit.from_dict, with: { data: $whole } }, reset_schedule: [{ cron: "0 0 1 * *" }] }
      expect: { value: { capacity: 9, reset_schedule: [{ cron: "0 0 1 * *" }] } }
  - call: { by: app, on: migrations, method: get_migrations_between, with: { from_version: "0.8.0", to_version: "0.10.0" }, read: [version], expect: { value: [{ version: "0.9.0" }, { version: "0.10.0" }] } }
  - call: { by: app, on: AuditEvent, method: from_dict, with: { data: $event }, read: [to_dict], expect: { value: { to_dict: $event } } }

  - each:
      of:
        good:
          - { name: $name_64, capacity: 1000000000000000, refill_amount: 1000000000000000, refill_period_seconds: 1000000000 }
          - { name: a_b-c.1, capacity: 1, refill_amount: 0, refill_period_seconds: 1, reset_after: 1 }
          - { name: a, capacity: 1, refill_amount: 0, refill_period_seconds: 1, reset_after: 1000000000 }
      steps:
        - call: { use: $package, method: Limit, with: $good, expect: { value: $good } }
  - each:
      of:
        bad:
          - { name: a, capacity: 0, refill_amount: 1, refill_period_seconds: 1 }
          - { name: a, capacity: 1, refill_amount: -1, refill_period_seconds: 1 }
          - { name: a, capacity: 1, refill_amount: 0, refill_period_seconds: 1 }
          - { name: a, capacity: 1, refill_amount: 1, refill_period_seconds: 0 }
          - { name: a, capacity: 1000000000000001, refill_amount: 1, refill_period_seconds: 1 }
          - { name: a, capacity: 1, refill_amount: 1, refill_period_seconds: 1000000001 }
          - { name: a, capacity: 1, refill_amount: 1, refill_period_seconds: 1, reset_after: 60 }
          - { name: a, capacity: 1, refill_amount: 1, refill_period_seconds: 1, reset_schedule: [$midnight] }
          - { name: a, capacity: 1, refill_amount: 0, refill_period_seconds: 1, reset_after: 0 }
          - { name: a, capacity: 1, refill_amount: 0, refill_period_seconds: 1, reset_after: 1.5 }
          - { name: a, capacity: 1, refill_amount: 0, refill_period_seconds: 1, reset_after: 1000000001 }
          - { name: a, capacity: 1, refill_amount: 0, refill_period_seconds: 1, reset_after: 60, reset_schedule: [$midnight] }
          - { name: a, capacity: 1, refill_amount: 0, refill_period_seconds: 1, reset_schedule: [$midnight], schedule: [{ cron: "* 9 * * *", tz: Asia/Tokyo, scale: 2 }] }
      steps:
        - call: { use: $package, method: Limit, with: $bad, expect: { error: ValueError } }
  - each:
      of: { name: { empty: "", long: $name_65, delimiter: "a#b", reserved: wcu, digit: 1a, slash: a/b } }
      steps:
        - call: { use: $limit, method: per_minute, with: { name: $name, rate: 1 }, expect: { error: ValidationError, raised: { field: name } } }
  - call: { by: app, method: get_resource_defaults, with: { resource: $name_64 }, expect: { value: [] } }
  - call: { by: app, method: get_resource_defaults, with: { resource: $name_65 }, expect: { error: ValidationError } }
  - call: { by: app, method: create_entity, with: { entity_id: "" }, expect: { error: ValidationError } }

  - call: { use: $package, method: ScheduleEntry, with: { cron: "* * * * *", scale: 1000000 }, expect: { value: { scale: 1000000, tz: UTC } } }
  - call: { use: $package, method: ScheduleEntry, with: { cron: "* * * * *", capacity: 1, refill_amount: 1, refill_period_seconds: 1 }, expect: { value: { capacity: 1 } } }
  - each:
      of:
        bad:
          - { cron: "* * * * *" }
          - { cron: "* * * * *", scale: 2, capacity: 1 }
          - { cron: "* * * * *", scale: 0 }
          - { cron: "* * * * *", scale: 1000001 }
          - { cron: "* * * * *", capacity: 1.5 }
          - { cron: "* * * * *", refill_amount: true }
          - { cron: "* * * * *", refill_period_seconds: 1000000001 }
          - { cron: "* * * * *", scale: 2, tz: Nowhere/Land }
          - { cron: "* * * * * *", scale: 2 }
          - { cron: "61 * * * *", scale: 2 }
          - { cron: "* * L * *", scale: 2 }
          - { cron: "* * * * 1#2", scale: 2 }
      steps:
        - call: { use: $package, method: ScheduleEntry, with: $bad, expect: { error: ValueError } }

  - each:
      of:
        good:
          - { lambda_timeout: 1, lambda_memory: 128, lambda_duration_threshold_pct: 1, pitr_recovery_days: 1, usage_retention_days: 1, audit_retention_days: 1, audit_archive_glacier_days: 1 }
          - { lambda_timeout: 900, lambda_memory: 3008, lambda_duration_threshold_pct: 100, pitr_recovery_days: 35, audit_archive_glacier_days: 3650, tags: { a: "" } }
      steps:
        - call: { use: $package, method: StackOptions, with: $good, expect: { value: $good } }
  - each:
      of:
        bad:
          - { lambda_timeout: 0 }
          - { lambda_timeout: 901 }
          - { lambda_memory: 127 }
          - { lambda_memory: 3009 }
          - { lambda_duration_threshold_pct: 0 }
          - { lambda_duration_threshold_pct: 101 }
          - { pitr_recovery_days: 0 }
          - { pitr_recovery_days: 36 }
          - { usage_retention_days: 0 }
          - { audit_retention_days: 0 }
          - { log_retention_days: 2 }
          - { audit_archive_glacier_days: 0 }
          - { audit_archive_glacier_days: 3651 }
          - { role_name_format: plain }
          - { policy_name_format: "{}{}" }
          - { create_iam: false, create_iam_roles: true }
          - { aggregator_role_arn: role }
          - { tags: { "aws:x": a } }
          - { tags: { "": a } }
      steps:
        - call: { use: $package, method: StackOptions, with: $bad, expect: { error: ValueError } }
