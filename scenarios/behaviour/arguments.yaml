format: 2
title: Arguments at and past each bound are accepted or refused
claims: [behaviour/same-as-baseline]
behaviour_diff: ">=0.17"
tolerant: true
snapshot: false
actors: { app: { version: ">=0.17", api: $api.name } }
starts: "2026-12-28T12:00:00Z"
matrix:
  api:
    async: { name: async, repository: Repository, limiter: RateLimiter, enter: __aenter__ }
    sync: { name: sync, repository: SyncRepository, limiter: SyncRateLimiter, enter: __enter__ }
let:
  rpm: { rpm: { capacity: 10, refill_amount: 10, refill_period_seconds: 60 } }
  longest: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
  too_long: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
  names:
    - { entity: "a#b", resource: chat }
    - { entity: alice, resource: "a#b" }
    - { entity: $too_long, resource: _default_ }
    - { entity: $longest, resource: chat }
  both: { entity_id: $name.entity, resource: $name.resource }
  one: { a: 1 }
  fifteen: { r1: $one, r2: $one, r3: $one, r4: $one, r5: $one, r6: $one, r7: $one, r8: $one, r9: $one, r10: $one, r11: $one, r12: $one, r13: $one, r14: $one, r15: $one }
  sixteen: { r0: $one, r1: $one, r2: $one, r3: $one, r4: $one, r5: $one, r6: $one, r7: $one, r8: $one, r9: $one, r10: $one, r11: $one, r12: $one, r13: $one, r14: $one, r15: $one }
  takes: { by: app, entity: alice, resource: chat, consume: $one }
  enters: { on: limiter, method: acquire, read: [$api.enter] }
  fifty: { capacity: 50, refill_amount: 50, refill_period_seconds: 60 }
  two_zones:
    a: { capacity: 5, refill_amount: 5, refill_period_seconds: 60, schedule: [{ cron: "* 9 * * *", scale: 2 }] }
    b: { capacity: 5, refill_amount: 5, refill_period_seconds: 60, schedule: [{ cron: "* 9 * * *", tz: Asia/Tokyo, scale: 2 }] }
  old_style: { make: $api.limiter, with: { name: zae-compat, region: us-east-1, bucket_ttl_refill_multiplier: 2 } }
steps:
  - deploy: { by: app, flags: [--snapshot-windows, monthly] }
  - set_limits: { by: app, limits: { a: { capacity: 50 } } }
  - create_entity: { by: app, entity: alice }
  - each:
      of: { name: $names }
      steps:
        - each:
            of: { method: [disable_entity, enable_entity, bypass_entity, clear_entity_disabled, clear_entity_cascade, reset_bucket, get_limits, delete_limits] }
            steps: [call: { by: app, method: $method, with: $both }]
        - each:
            of:
              method:
                [disable_resource, enable_resource, bypass_resource, clear_resource_disabled, clear_resource_cascade, get_resource_defaults,
                 get_resource_disabled, get_resource_cascade, delete_resource_defaults]
            steps: [call: { by: app, method: $method, with: { resource: $name.resource } }]
        - each:
            of:
              call:
                - { method: set_resource_defaults, with: { resource: $name.resource, limits: $rpm } }
                - { method: set_resource_cascade, with: { resource: $name.resource, cascade: true } }
                - { method: set_entity_cascade, with: { entity_id: $name.entity, resource: $name.resource, cascade: true } }
                - { method: top_up, with: { entity_id: $name.entity, resource: $name.resource, amounts: { rpm: 1 } } }
                - { method: create_entity, with: { entity_id: $name.entity } }
                - { method: create_entity, with: { entity_id: bob, parent_id: $name.entity } }
                - { method: set_parent, with: { entity_id: alice, parent_id: $name.entity } }
                - { method: set_parent, with: { entity_id: $name.entity, parent_id: alice } }
            steps: [call: { by: app, use: $call }]
        - each:
            of: { keys: [{}, { path: slow }, { also: { r1: $one } }, { resource: r1, also: { "a#b": $one } }] }
            steps: [acquire: { by: app, use: [$name, $keys], consume: $one }]
  - each:
      of: { keys: [{ also: $fifteen }, { also: $sixteen }] }
      steps: [acquire: { use: [$takes, $keys], resource: batch }]
  - set_limits: { by: app, resource: pair, limits: { a: { capacity: 500 }, cost: { capacity: 1 } } }
  - each:
      of:
        method: [consume, adjust, release]
        call: [{ amounts: { cost: 1 } }, { amounts: { other: 1 } }, { amounts: { a: 1, cost: 0 }, resource: pair }]
        keys: [{}, { consume: { a: 1, other: 1 } }, { consume: { a: 1, other: 1 }, limits: { a: { capacity: 500 } } }, { also: { r1: { other: 1 } } }]
      steps: [acquire: { use: [$takes, $keys], resource: pair, within: [{ method: $method, amounts: $call.amounts, resource: $call.resource }] }]
  - acquire: { use: $takes, resource: pair, consume: { cost: 1 } }
  - call: { by: app, on: limiter, method: get_resource_capacity, with: { resource: pair, limit_name: cost } }
  - aggregate: { batches: 9 }
  - call: { by: app, method: get_usage_snapshots, with: { resource: pair } }
  - each:
      of: { amount: [0, 1.5, true, 1000000000000000, 1000000000000001] }
      steps: [call: { by: app, method: top_up, with: { entity_id: alice, resource: batch, amounts: { a: $amount } } }]
  - call: { by: app, method: get_resource_disabled, with: { resource: unset }, keep: { nothing: value } }
  - each:
      of:
        call:
          - { method: set_resource_defaults, with: { resource: embed, limits: $rpm, disabled: perhaps } }
          - { method: set_limits, with: { entity_id: alice, limits: $rpm, disabled: perhaps } }
          - { method: reset_bucket, with: { entity_id: alice, resource: batch, idempotency_key: 7 } }
          - { method: create_entity, with: { entity_id: carol, principal: "arn:aws:iam::123456789012:role/a#b" } }
          - { method: create_entity, with: { entity_id: dave, name: Dave in sales, metadata: { tags: [a, 1, [true]], more: { n: 1.5 } } } }
          - { method: get_entity, with: { entity_id: dave } }
          - { method: get_audit_events, with: { entity_id: dave } }
          - { method: get_resource_buckets, with: { resource: batch } }
          - { method: create_entity, with: { entity_id: erin, metadata: { tags: [{ kept: nothing }, { time: "2026-01-05T12:00:00Z" }] } } }
          - { method: get_entity, with: { entity_id: erin } }
          - { method: top_up, with: { entity_id: alice, resource: batch, amounts: { a: 1 }, principal: "a#b" } }
          - { method: top_up, with: { entity_id: nobody, resource: batch, amounts: { a: 1 }, principal: "a#b" } }
          - { method: set_resource_defaults, with: { resource: pair, limits: $rpm, disabled: true, cascade: true } }
          - { method: set_resource_defaults, with: { resource: pair, limits: $rpm, disabled: { kept: nothing }, cascade: { kept: nothing } } }
          - { method: set_limits, with: { entity_id: alice, resource: pair, limits: $rpm, disabled: { kept: nothing }, cascade: { kept: nothing } } }
          - { method: set_limits, with: { entity_id: alice, resource: pair, limits: $two_zones } }
          - { method: set_system_defaults, with: { limits: $two_zones } }
          - { on: limiter, method: set_system_defaults, with: { limits: { a: $fifty } } }
          - { use: $enters, with: { entity_id: alice, resource: chat, consume: { a: -1 } } }
          - { use: $enters, with: { entity_id: alice, resource: chat, consume: $one, also: { r1: { a: -1 } } } }
          - { use: $enters, with: { entity_id: zoe, resource: chat, consume: $one, limits: $two_zones } }
          - { method: create_entity, with: { entity_id: stray, parent_id: nobody } }
          - { method: set_parent, with: { entity_id: dave, parent_id: stray } }
          - { method: speculative_consume, with: { entity_id: alice, resource: batch, consume: $one, ttl_seconds: 90 }, read: [success] }
          - { method: get_shard_window_starts, with: { entity_id: nobody, resource: batch, limit_names: [a] } }
          - { method: delete_table, faults: [{ request: DeleteTable, inject: deny }] }
          - { method: get_buckets, with: { entity_id: alice }, faults: [{ request: BatchGetItem, inject: unprocessed }] }
          - { method: create_table }
          - { on: limiter, method: is_available, faults: [{ request: any, inject: deny }] }
          - { on: $api.limiter, method: get_entity, with: { self: $old_style, entity_id: alice } }
          - { on: package, method: $api.limiter, read: [name] }
      steps: [call: { by: app, use: $call }]

  # A batch that goes one key at a time is given up after six tries.
  - each:
      of: { resource: [r1, r2, r3, r4, r5, r6], entity: [six, seven] }
      steps: [acquire: { by: app, entity: $entity, resource: $resource, consume: { rpm: 1 }, limits: { rpm: { capacity: 5 } } }]
  - create_entity: { by: app, entity: seven }
  - acquire: { by: app, entity: seven, resource: r7, consume: { rpm: 1 }, limits: { rpm: { capacity: 5 } } }
  - each:
      of: { entity: [six, seven] }
      steps: [call: { by: app, method: delete_entity, with: { entity_id: $entity }, faults: [{ request: BatchWriteItem, inject: unprocessed }] }]

  # More buckets than one batch can read.
  - each:
      of: { resource: [r1, r2, r3, r4] }
      steps:
        - acquire: { use: $takes, entity: many, resource: $resource }
        - seed: { item: bucket, entity: many, resource: $resource, set: { shard_count: 32 } }
  - aggregate: { batches: 9 }
  - call: { by: app, method: get_buckets, with: { entity_id: many }, read: [tokens] }
  - call: { by: app, method: delete_entity, with: { entity_id: many }, faults: [{ request: BatchWriteItem, inject: unprocessed }, { request: PutItem, inject: deny }] }

  - each:
      of:
        limit:
          - { name: "a#b", refill_amount: 5 }
          - { name: a, refill_amount: 5, schedule: { tuple: [{ make: ScheduleEntry.reset, with: { cron: "0 0 * * *" } }] } }
          - { name: a, refill_amount: 0, reset_schedule: { tuple: [{ make: ScheduleEntry, with: { cron: "0 0 * * *", scale: 2 } }] } }
          - { name: a, refill_amount: 5, schedule: [{ cron: "* 9 * * *", scale: 2 }, { cron: "* 8 * * *", tz: Asia/Tokyo, scale: 2 }] }
          - { name: a, refill_amount: 5, schedule: [{ cron: "* 9 * * *", refill_period_seconds: 1.5 }] }
      steps: [call: { by: app, on: package, method: Limit, with: { name: $limit.name, capacity: 5, refill_amount: $limit.refill_amount, refill_period_seconds: 1, schedule: $limit.schedule, reset_schedule: $limit.reset_schedule } }]
  - each:
      of: { available: [-1, 0, 2], requested: [0, 1, 3], soft: [true, false] }
      steps:
        - call:
            by: app
            on: package
            method: LimitStatus
            with:
              { entity_id: alice, resource: chat, limit_name: a, limit: { make: Limit.per_minute, with: { name: a, rate: 5, soft: $soft } }, available: $available,
                requested: $requested, exceeded: false, retry_after_seconds: 0 }
            read: [deficit, overdrawn, soft]
  - each:
      of:
        options:
          - { role_name_format: "rrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrr{}" }
          - { role_name_format: "rrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrr{}" }
          - { role_name_format: "rrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrr{}" }
          - { role_name_format: "rrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrr{}" }
          - { role_name_format: "rrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrr{}" }
          - { policy_name_format: "pppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppp{}" }
          - { policy_name_format: "ppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppp{}" }
          - { tags: { t0: x, t1: x, t2: x, t3: x, t4: x, t5: x, t6: x, t7: x, t8: x, t9: x, t10: x, t11: x, t12: x, t13: x, t14: x, t15: x, t16: x, t17: x, t18: x, t19: x, t20: x, t21: x, t22: x, t23: x, t24: x, t25: x, t26: x, t27: x, t28: x, t29: x, t30: x, t31: x, t32: x, t33: x, t34: x, t35: x, t36: x, t37: x, t38: x, t39: x, t40: x, t41: x, t42: x, t43: x, t44: x } }
          - { tags: { t0: x, t1: x, t2: x, t3: x, t4: x, t5: x, t6: x, t7: x, t8: x, t9: x, t10: x, t11: x, t12: x, t13: x, t14: x, t15: x, t16: x, t17: x, t18: x, t19: x, t20: x, t21: x, t22: x, t23: x, t24: x, t25: x, t26: x, t27: x, t28: x, t29: x, t30: x, t31: x, t32: x, t33: x, t34: x, t35: x, t36: x, t37: x, t38: x, t39: x, t40: x, t41: x, t42: x, t43: x, t44: x, t45: x } }
          - { tags: { team: $longest } }
          - { tags: { team: $too_long } }
          - { enable_aggregator: false, enable_provisioner: false, enable_alarms: false, enable_audit_archival: false }
      steps:
        - call: { by: app, on: package, method: StackOptions, with: $options, read: [deploys_aggregator_lambda, deploys_provisioner_lambda] }
        - call: { by: app, on: StackOptions, method: to_parameters, with: { self: { make: StackOptions, with: $options }, stack_name: zae-compat } }
        - call: { by: app, on: StackOptions, method: to_parameters, with: { self: { make: StackOptions, with: $options } } }
  - each:
      of: { settings: [{ rejection_cache_size: 0 }, { stamp_ttl: 9 }, { parallel_mode: serial }, { parallel_mode: threadpool }, { parallel_mode: other }] }
      steps: [open: { by: app, builder: $settings }, acquire: { use: $takes, resource: batch, also: { r1: $one }, times: 2 }]
  - each:
      of: { keys: [{ config_cache_ttl: 1 }, { connect: true }] }
      steps:
        - open: { by: app, use: $keys }
        - acquire: { use: $takes, entity: six, consume: { a: 30 }, times: 3 }
        - call: { by: app, method: get_cache_stats }
  - each:
      of: { ttl: [-1, 0.5] }
      steps: [call: { by: app, on: $api.repository, method: connect, with: { stack: zae-compat, region: us-east-1, rejection_cache_ttl: $ttl }, read: [namespace_name] }]
  - stop: { by: app }
