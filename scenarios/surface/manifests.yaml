format: 2
title: One build's provisioner changes and removes what another's manages, and clients read both
claims: [surface/items-shared, surface/lambdas]
actors: { writer: { api: $api }, reader: { api: $api } }
matrix: { api: [async, sync] }
thorough: [{ writer: middle }, { reader: middle }, { api: sync, writer: other }, { api: sync, reader: other }]
snapshot: false
behaviour_diff: ">=0.17"
let:
  rpm: { rpm: { capacity: 10 } }
  peak: { capacity: 20, refill_amount: 5, refill_period: 30, schedule: [{ cron: "* 9-17 * * *", tz: Asia/Tokyo, scale: 0.5 }, { cron: "* 3 * * *", tz: Asia/Tokyo, capacity: 4, refill_amount: 2, refill_period_seconds: 9 }] }
  peak_read:
    name: peak
    capacity: 20
    refill_amount: 5
    refill_period_seconds: 30
    schedule: [{ cron: "* 9-17 * * *", tz: Asia/Tokyo, scale: 0.5 }, { cron: "* 3 * * *", capacity: 4, refill_amount: 2, refill_period_seconds: 9 }]
  daily: { capacity: 30, reset_schedule: [{ cron: "0 0 * * *", tz: Asia/Tokyo }] }
  alice: { entity: alice, resource: chat }
steps:
  - deploy: { by: writer }
  - open: { by: reader, auto_update: true, config_cache_ttl: 0 }
  - call:
      by: reader
      method: get_provisioner_state
      expect: { value: { managed_system: false, managed_resources: [], managed_entities: {}, last_applied: null, applied_hash: null } }
  - set_limits: { by: reader, resource: own, limits: $rpm }
  - provision:
      by: writer
      manifest:
        system: { limits: { rpm: { capacity: 5, burst: 8 } }, on_unavailable: allow }
        resources: { chat: { limits: $rpm }, batch: { limits: { peak: $peak, daily: $daily } }, shut: { limits: $rpm, disabled: true } }
        entities:
          alice: { resources: { chat: { limits: { rpm: { capacity: 3 }, tpm: { capacity: 90 } } }, _default_: { limits: $rpm } } }
          bob: { resources: { shut: { limits: $rpm, disabled: false } } }
  - call:
      by: reader
      method: get_provisioner_state
      keep: { state: value }
      expect:
        value:
          managed_system: true
          managed_resources: [batch, chat, shut]
          managed_entities: { alice: [_default_, chat], bob: [shut] }
          last_applied: { contains: "2026-01-05T12:00:00" }
          applied_hash: { contains: "sha256:" }
  - call: { by: reader, method: get_system_defaults, expect: { value: [[{ name: rpm, capacity: 8, refill_period_seconds: 60 }], allow] } }
  - call:
      by: reader
      method: get_resource_defaults
      with: { resource: batch }
      expect: { value: { in_any_order: [$peak_read, { name: daily, refill_amount: 0, reset_schedule: [{ cron: "0 0 * * *", tz: Asia/Tokyo }] }] } }
  - acquire: { by: reader, use: $alice, consume: { rpm: 1, tpm: 1 }, times: 4, expect: { admitted: 3 } }
  - acquire: { by: reader, entity: alice, resource: embed, consume: { rpm: 1 }, expect: { admitted: 1 } }
  - acquire: { by: reader, entity: carol, resource: shut, consume: { rpm: 1 }, expect: { error: ResourceDisabled, raised: { level: resource } } }
  - acquire: { by: reader, entity: bob, resource: shut, consume: { rpm: 1 }, expect: { admitted: 1 } }
  - call: { by: reader, method: put_provisioner_state, with: { state: { kept: state } } }
  - call: { by: writer, method: get_provisioner_state, expect: { value: { kept: state } } }

  - provision:
      by: reader
      manifest:
        resources: { chat: { limits: $rpm, disabled: true }, shut: { limits: $rpm } }
        entities: { alice: { resources: { _default_: { limits: { rpm: { capacity: 6, refill_amount: 2, refill_period: 10 } } } } } }
  - call: { by: writer, method: get_provisioner_state, expect: { value: { managed_system: false, managed_resources: [chat, shut], managed_entities: { alice: [_default_], bob: null } } } }
  - call: { by: writer, method: get_system_defaults, expect: { value: [[], null] } }
  - call: { by: writer, method: get_resource_defaults, with: { resource: batch }, expect: { value: [] } }
  - call: { by: writer, method: get_limits, with: { entity_id: alice, resource: chat }, expect: { value: [] } }
  - show: { item: bucket, use: $alice, expect: { disabled: true, b_rpm_cp: 6000, b_rpm_ra: 2000, b_rpm_rp: 10000 } }
  - show: { item: bucket, entity: alice, resource: embed, expect: { disabled: null, b_rpm_cp: 6000, ttl_seconds: null } }
  - acquire: { by: writer, use: $alice, consume: { rpm: 1 }, expect: { error: ResourceDisabled } }
  - acquire: { by: writer, entity: carol, resource: shut, consume: { rpm: 1 }, expect: { admitted: 1 } }
  - provision: { by: writer, manifest: { system: { limits: { rpm: { capacity: 8, refill_amount: 4 } } }, resources: { chat: { limits: $rpm } } } }
  - show: { item: bucket, entity: alice, resource: embed, expect: { b_rpm_cp: 8000, b_rpm_ra: 4000, b_rpm_rp: 60000, ttl_seconds: 840 } }
  - show: { item: bucket, use: $alice, expect: { disabled: null, b_rpm_cp: 10000, ttl_seconds: 420 } }
  - call: { by: reader, method: get_resource_defaults, with: { resource: shut }, expect: { value: [] } }
  - call: { by: reader, method: get_resource_defaults, with: { resource: own }, expect: { value: [{ capacity: 10 }] } }
