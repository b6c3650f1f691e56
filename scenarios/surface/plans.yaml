format: 2
title: The provisioner plans without writing, applies only what differs, and finishes a fan-out that failed
claims: [surface/commands, surface/lambdas]
actors: { tool: ">=0.17" }
snapshot: false
behaviour_diff: ">=0.17"
let:
  rpm: { rpm: { capacity: 10 } }
  alice: { by: tool, entity: alice, resource: chat }
  bucket: { item: bucket, entity: alice, resource: chat }
  first:
    system: { limits: $rpm }
    resources: { chat: { limits: $rpm }, old: { limits: $rpm } }
  second:
    system: { limits: $rpm }
    resources: { chat: { limits: { rpm: { capacity: 10, soft: true } }, cascade: true }, new: { limits: $rpm } }
  third:
    system: { limits: { rpm: { capacity: 10, soft: true } } }
    entities: { alice: { resources: { chat: { limits: { rpm: { capacity: 4 } }, disabled: true } } } }
  peak: { capacity: 20, refill_amount: 5, refill_period: 30, schedule: [{ cron: "* 9-17 * * *", tz: Asia/Tokyo, scale: 0.5 }, { cron: "* 3 * * *", tz: Asia/Tokyo, capacity: 4, refill_amount: 2, refill_period_seconds: 9 }] }
  daily: { capacity: 30, soft: true, reset_schedule: [{ cron: "0 0 * * *", tz: Asia/Tokyo }] }
steps:
  - deploy: { by: tool }
  - create_entity: { by: tool, entity: org }
  - create_entity: { by: tool, entity: alice, parent: org }
  - apply: { by: tool, manifest: $first, expect: { output: { contains: "3 created, 0 updated, 0 deleted" } } }
  - acquire: { use: $alice, consume: { rpm: 1 }, expect: { admitted: 1 } }
  - acquire: { use: $alice, resource: embed, consume: { rpm: 1 }, expect: { admitted: 1 } }
  - cli: { by: tool, arguments: [limits, diff], manifest: $first, expect: { changed: 0, output: { contains: No drift } } }
  - cli:
      by: tool
      arguments: [limits, plan]
      manifest: $second
      expect:
        changed: 0
        output: { contains: [3 change, 1 unchanged, "~ update resource: chat", "+ create resource: new", "- delete resource: old", Warning], lacks: system }
  - apply: { by: tool, manifest: $second, expect: { output: { contains: "1 created, 1 updated, 1 deleted (1 unchanged)" } } }
  - show: { use: $bucket, expect: { cascade: true, "b_rpm_soft*": { length: 1 } } }
  - show: { use: $bucket, resource: embed, expect: { cascade: false, "b_rpm_soft*": [] } }

  # The config is written, the bucket is not, and the debt is on record.
  - apply: { by: tool, manifest: $third, faults: [{ request: write bucket, inject: deny }], expect: { exit: 1 } }
  - show: { use: $bucket, expect: { disabled: null, b_rpm_cp: 10000 } }
  - cli: { by: tool, arguments: [limits, plan], manifest: $third, expect: { changed: 0, output: { contains: "No config changes; 4 bucket fan-out" } } }
  - wait: 1s
  - apply: { by: tool, manifest: $third, expect: { output: { lacks: fan-out } } }
  - show: { use: $bucket, expect: { disabled: true, cascade: false, b_rpm_cp: 4000, "b_rpm_soft*": [], ttl_seconds: null } }
  - show: { use: $bucket, resource: embed, expect: { disabled: null, "b_rpm_soft*": { length: 1 } } }
  - cli: { by: tool, arguments: [limits, diff], manifest: $third, expect: { output: { contains: No drift, lacks: fan-out } } }

  # Only a full apply mends a bucket whose level has not changed.
  - seed: { use: $bucket, set: { b_rpm_cp: 9000 } }
  - apply: { by: tool, manifest: $third }
  - show: { use: $bucket, expect: { b_rpm_cp: 9000 } }
  - cli: { by: tool, arguments: [limits, apply, --full], manifest: $third, expect: { output: { contains: "0 created, 2 updated, 0 deleted" } } }
  - show: { use: $bucket, expect: { b_rpm_cp: 4000, disabled: true } }

  # CloudFormation hands every value over as text.
  - custom_resource:
      by: tool
      manifest:
        system: { limits: $rpm, on_unavailable: allow }
        resources: { batch: { limits: { peak: $peak, daily: $daily }, disabled: bypass, cascade: false } }
        entities: { bob: { resources: { batch: { limits: { sitting: { capacity: 3, reset_after_seconds: 600 } }, disabled: false, cascade: true } } } }
      expect: { status: CREATE_COMPLETE }
  - call:
      by: tool
      method: get_resource_defaults
      with: { resource: batch }
      expect:
        value:
          in_any_order:
            - { name: daily, capacity: 30, refill_amount: 0, soft: true, reset_schedule: [{ cron: "0 0 * * *", tz: Asia/Tokyo }] }
            - name: peak
              capacity: 20
              refill_amount: 5
              refill_period_seconds: 30
              soft: false
              schedule: [{ cron: "* 9-17 * * *", tz: Asia/Tokyo, scale: 0.5 }, { capacity: 4, refill_amount: 2, refill_period_seconds: 9 }]
  - call: { by: tool, method: get_system_defaults, expect: { value: [[{ capacity: 10, soft: false }], allow] } }
  - call: { by: tool, method: get_limits, with: { entity_id: bob, resource: batch }, expect: { value: [{ capacity: 3, reset_after: 600 }] } }
  - call: { by: tool, method: resolve_access, with: { entity_id: bob, resource: batch }, expect: { value: { disabled: false, bypass: false, disabled_level: entity, cascade: true } } }
  - call: { by: tool, method: resolve_access, with: { entity_id: carol, resource: batch }, expect: { value: { disabled: false, bypass: true, cascade: false, cascade_level: resource } } }
  - show: { use: $bucket, expect: { disabled: null, b_rpm_cp: 10000, ttl_seconds: 420 } }

  # A bad manifest is refused whole.
  - each:
      of:
        bad:
          - { capacity: 0 }
          - { capacity: 1, refill_period: 0 }
          - { capacity: 1, refill_amount: 0 }
          - { capacity: 1, refill_amount: -1 }
          - { capacity: 1, refill_amount: 1, reset_after_seconds: 60 }
          - { capacity: 1, reset_after_seconds: 0 }
          - { capacity: 1, reset_after_seconds: 1000000001 }
          - { capacity: 1, reset_after_seconds: 60, reset_schedule: [{ cron: "0 0 * * *" }] }
          - { capacity: 1, reset_after_seconds: 60, schedule: [{ cron: "* 1 * * *", refill_amount: 1 }] }
          - { capacity: 1, reset_schedule: [{ cron: "0 0 * * *", scale: 2 }] }
          - { capacity: 1, schedule: [{ scale: 2 }] }
      steps:
        - provision: { manifest: { resources: { chat: { limits: { rpm: $bad } } } }, expect: { error: ValueError, changed: 0 } }
  - custom_resource: { by: tool, expect: { status: DELETE_COMPLETE } }
  - call: { by: tool, method: get_provisioner_state, expect: { value: { managed_system: false, managed_resources: [], managed_entities: {} } } }
  - call: { by: tool, method: get_resource_defaults, with: { resource: batch }, expect: { value: [] } }
  - stop: { by: tool }
