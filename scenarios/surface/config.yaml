format: 2
title: Each level of config is read, listed, changed and deleted by another build
claims: [surface/items-shared, surface/calls]
actors: { writer: { api: $api }, reader: { api: $api } }
matrix: { api: [async, sync] }
thorough: [{ writer: middle }, { reader: middle }, { api: sync, writer: other }, { api: sync, reader: other }]
snapshot: false
behaviour_diff: ">=0.17"
let:
  writes: { by: writer, on: limiter }
  reads: { by: reader, on: limiter }
  rpm: { make: Limit.per_minute, with: { name: rpm, rate: 10, burst: 15 } }
  rpm_read: { name: rpm, capacity: 15, refill_amount: 10, refill_period_seconds: 60, schedule: [], reset_schedule: [] }
  peak:
    capacity: 40
    refill_amount: 20
    refill_period_seconds: 30
    schedule:
      - { cron: "* 9-17 * * MON-FRI", tz: Europe/Paris, scale: 0.5 }
      - { cron: "*/5 0,1 1-3 JAN,JUL SUN", tz: Europe/Paris, capacity: 7, refill_amount: 3, refill_period_seconds: 10 }
  peak_read:
    name: peak
    capacity: 40
    refill_amount: 20
    refill_period_seconds: 30
    schedule:
      - { cron: "* 9-17 * * 1-5", tz: Europe/Paris, scale: 0.5, capacity: null, refill_amount: null, refill_period_seconds: null }
      - { cron: "*/5 0,1 1-3 1,7 7", tz: Europe/Paris, scale: null, capacity: 7, refill_amount: 3, refill_period_seconds: 10 }
  daily: { capacity: 30, refill_amount: 0, refill_period_seconds: 1, reset_schedule: [{ cron: "0 0 * * *", tz: Europe/Paris }] }
  daily_read: { name: daily, capacity: 30, refill_amount: 0, schedule: [], reset_schedule: [{ cron: "0 0 * * *", tz: Europe/Paris }] }
  small: { rpm: { capacity: 2, refill_amount: 2, refill_period_seconds: 60 } }
  alice: { entity_id: alice, resource: chat }
  chat: { resource: chat }
steps:
  - deploy: { by: writer }
  - open: { by: reader, auto_update: true, config_cache_ttl: 0 }
  - call: { use: $reads, method: get_system_defaults, expect: { value: [[], null] } }
  - call: { by: reader, method: resolve_limits, with: $alice, expect: { value: [null, null, null] } }
  - call: { by: reader, method: resolve_on_unavailable, expect: { value: block } }

  - call: { use: $writes, method: set_system_defaults, with: { limits: [$rpm], on_unavailable: allow, principal: ann } }
  - call: { use: $reads, method: get_system_defaults, expect: { value: [[$rpm_read], allow] } }
  - call: { by: reader, method: get_system_limits, expect: { value: [$rpm_read] } }
  - call: { by: reader, method: resolve_limits, with: $alice, expect: { value: [[$rpm_read], allow, system] } }
  - call: { by: reader, method: resolve_on_unavailable, expect: { value: allow } }

  - call: { use: $writes, method: set_resource_defaults, with: { resource: chat, limits: { peak: $peak, daily: $daily }, principal: ann } }
  - call: { use: $writes, method: set_resource_defaults, with: { resource: "openai/gpt-4:free", limits: [$rpm] } }
  - show:
      item: config
      resource: chat
      expect: { l_peak_sched: "1h9-17w1-5s500;m*/5h0,1D1-3M1,7w7c7a3p10", l_daily_rsched: 1m0h0, sched_tz: Europe/Paris, ttl_seconds: null }
  - call: { use: $reads, method: get_resource_defaults, with: $chat, expect: { value: { in_any_order: [$peak_read, $daily_read] } } }
  - call: { use: $reads, method: list_resources_with_defaults, expect: { value: [chat, "openai/gpt-4:free"] } }
  - call: { by: reader, method: resolve_limits, with: $alice, expect: { value: [{ length: 2 }, allow, resource] } }

  - call: { use: $writes, method: set_limits, with: { entity_id: alice, limits: [$rpm] } }
  - call: { use: $reads, method: get_limits, with: { entity_id: alice }, expect: { value: [$rpm_read] } }
  - call: { by: reader, method: resolve_limits, with: $alice, expect: { value: [[$rpm_read], allow, entity_default] } }
  - call: { use: $writes, method: set_limits, with: { entity_id: alice, resource: chat, limits: { peak: $peak } } }
  - call: { use: $writes, method: set_limits, with: { entity_id: bob, resource: chat, limits: $small } }
  - call: { use: $writes, method: set_limits, with: { entity_id: carol, resource: chat, limits: $small } }
  - call: { use: $reads, method: get_limits, with: $alice, expect: { value: [$peak_read] } }
  - call: { by: reader, method: resolve_limits, with: $alice, expect: { value: [[$peak_read], allow, entity] } }
  - call: { use: $reads, method: list_resources_with_entity_configs, expect: { value: [_default_, chat] } }
  - call: { use: $reads, method: list_entities_with_custom_limits, with: $chat, expect: { value: [[alice, bob, carol], null] } }
  - call: { use: $reads, method: list_entities_with_custom_limits, with: { resource: chat, limit: 2 }, keep: { page: value.1 } }
  - call: { use: $writes, method: list_entities_with_custom_limits, with: { resource: chat, cursor: { kept: page } }, expect: { value: [[carol], null] } }

  # A flag outlives the other build's change of the limits beside it.
  - disable: { by: writer, resource: chat }
  - enable: { by: writer, entity: alice, resource: chat }
  - disable: { by: writer, entity: dave, resource: embed }
  - disable: { by: writer, resource: logs }
  - call: { use: $reads, method: set_resource_defaults, with: { resource: chat, limits: $small } }
  - call: { use: $reads, method: set_limits, with: { entity_id: alice, resource: chat, limits: $small } }
  - call: { by: writer, method: get_resource_disabled, with: $chat, expect: { value: true } }
  - call: { by: writer, method: get_entity_disabled, with: $alice, expect: { value: false } }
  - call: { by: reader, method: get_entity_disabled, with: { entity_id: bob, resource: chat }, expect: { value: null } }
  - call: { by: reader, method: resolve_disabled, with: $alice, expect: { value: [false, entity] } }
  - call: { by: reader, method: resolve_disabled, with: { entity_id: bob, resource: chat }, expect: { value: [true, resource] } }
  - call: { by: reader, method: resolve_disabled, with: { entity_id: bob, resource: embed }, expect: { value: [false, null] } }
  - call: { use: $reads, method: list_resources_with_defaults, expect: { value: [chat, logs, "openai/gpt-4:free"] } }
  - call: { use: $reads, method: list_resources_with_entity_configs, expect: { value: [_default_, chat, embed] } }
  - call: { use: $writes, method: get_resource_defaults, with: $chat, expect: { value: [{ name: rpm, capacity: 2 }] } }
  - clear_disabled: { by: reader, resource: chat }
  - clear_disabled: { by: reader, resource: unset, expect: { value: 0 } }
  - clear_disabled: { by: reader, entity: nobody, expect: { value: 0 } }
  - call: { by: writer, method: get_resource_disabled, with: $chat, expect: { value: null } }
  - show: { item: config, resource: unset, expect: { exists: false } }
  - show: { item: config, entity: nobody, expect: { exists: false } }

  # The lists count each level once, however often it was set.
  - call: { use: $reads, method: delete_limits, with: $alice }
  - call: { use: $reads, method: delete_limits, with: $alice, expect: { changed: 0 } }
  - delete_limits: { by: reader, entity: bob, resource: chat }
  - call: { use: $writes, method: list_resources_with_entity_configs, expect: { value: [_default_, chat, embed] } }
  - delete_limits: { by: reader, entity: carol, resource: chat }
  - delete_limits: { by: reader, entity: dave, resource: embed }
  - call: { use: $reads, method: delete_limits, with: { entity_id: alice } }
  - call: { use: $writes, method: list_resources_with_entity_configs, expect: { value: [] } }
  - call: { use: $writes, method: list_entities_with_custom_limits, with: $chat, expect: { value: [[], null] } }
  - wait: 1s
  - call: { use: $reads, method: delete_resource_defaults, with: { resource: chat, principal: ben } }
  - call: { use: $reads, method: delete_system_defaults, with: { principal: ben } }
  - call: { use: $writes, method: list_resources_with_defaults, expect: { value: [logs, "openai/gpt-4:free"] } }
  - call: { use: $writes, method: get_resource_defaults, with: $chat, expect: { value: [] } }
  - call: { use: $writes, method: get_system_defaults, expect: { value: [[], null] } }
  - call:
      use: $writes
      method: get_audit_events
      with: { entity_id: $$SYSTEM }
      expect:
        value:
          - { action: limits_deleted, principal: ben, resource: null, details: { limits: [rpm], on_unavailable: allow } }
          - { action: limits_set, principal: ann, details: { limits: [{ name: rpm, capacity: 15 }], on_unavailable: allow } }
  - call:
      use: $writes
      method: get_audit_events
      with: { entity_id: "$$RESOURCE:chat" }
      expect:
        value:
          in_any_order:
            - { action: limits_deleted, principal: ben, resource: chat }
            - action: limits_set
              principal: ann
              resource: chat
              details:
                limits:
                  in_any_order:
                    - { name: peak, schedule: [{ cron: "* 9-17 * * MON-FRI", tz: Europe/Paris, scale: 0.5 }, { capacity: 7, refill_amount: 3, refill_period_seconds: 10 }] }
                    - { name: daily, refill_amount: 0, reset_schedule: [{ cron: "0 0 * * *" }] }
            - { action: limits_set, details: { disabled: true, buckets_stamped: 0 } }
            - { action: limits_set, details: { limits: [{ capacity: 2 }] } }
            - { action: limits_set, details: { disabled: null, buckets_stamped: 0 } }
  - call: { use: $reads, method: set_resource_defaults, with: { resource: "9#", limits: $small }, expect: { error: ValidationError, writes: 0 } }
  - call: { use: $reads, method: get_resource_defaults, with: { resource: "" }, expect: { error: ValidationError, reads: 0 } }
  - call: { use: $reads, method: delete_resource_defaults, with: { resource: "a b" }, expect: { error: ValidationError, writes: 0 } }
  - call: { by: reader, method: disable_resource, with: { resource: "a b" }, expect: { error: ValidationError, writes: 0 } }
