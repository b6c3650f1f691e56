format: 2
title: Buckets are read, listed, changed and found through their indexes by another build
claims: [surface/items-shared, surface/calls]
actors: { writer: { api: $api }, reader: { api: $api } }
matrix: { api: [async, sync] }
thorough: [{ writer: middle }, { reader: middle }, { api: sync, writer: other }, { api: sync, reader: other }]
snapshot: false
behaviour_diff: ">=0.17"
let:
  reads: { by: reader, on: limiter }
  alice: { entity: alice, resource: chat }
  of_alice: { entity_id: alice, resource: chat }
  rpm:
    entity_id: alice
    resource: chat
    limit_name: rpm
    tokens_milli: 6000
    capacity_milli: 10000
    refill_amount_milli: 10000
    refill_period_ms: 60000
    last_refill_ms: 1767614400000
    total_consumed_milli: 4000
    shard_count: 1
  tpm: { limit_name: tpm, tokens_milli: 700000, capacity_milli: 1000000, refill_amount_milli: 500000, total_consumed_milli: 300000 }
steps:
  - deploy: { by: writer }
  - open: { by: reader, auto_update: true }
  - set_limits: { by: writer, limits: { rpm: { capacity: 10 }, tpm: { capacity: 1000, refill_amount: 500 } } }
  - create_entity: { by: writer, entity: org }
  - create_entity: { by: writer, entity: alice, parent: org, cascade: true }
  - call: { use: $reads, method: available, with: $of_alice, expect: { value: { rpm: 10, tpm: 1000 }, writes: 0 } }
  - acquire: { by: writer, use: $alice, consume: { rpm: 2, tpm: 100 }, adjust: { tpm: 50 }, times: 2, expect: { admitted: 2 } }
  - acquire: { by: writer, entity: alice, resource: embed, consume: { rpm: 1 } }
  - acquire: { by: writer, entity: bob, resource: chat, consume: { rpm: 7 } }
  - show: { item: bucket, use: $alice, expect: { ttl_seconds: 840, parent_id: org, cascade: true } }

  - call: { by: reader, method: get_bucket, with: { entity_id: alice, resource: chat, limit_name: rpm }, expect: { value: $rpm } }
  - call: { by: reader, method: get_bucket, with: { entity_id: alice, resource: chat, limit_name: tpm }, read: [tokens, capacity], expect: { value: { tokens: 700, capacity: 1000 } } }
  - call: { by: reader, method: get_bucket, with: { entity_id: alice, resource: chat, limit_name: other }, expect: { value: null } }
  - call: { by: reader, method: get_bucket, with: { entity_id: alice, resource: chat, limit_name: rpm, shard_id: 1 }, expect: { value: null } }
  - call: { by: reader, method: get_buckets, with: $of_alice, expect: { value: { in_any_order: [$rpm, $tpm] } } }
  - call: { by: reader, method: get_buckets, with: { entity_id: bob, resource: embed }, expect: { value: [] } }
  - call:
      by: reader
      method: get_buckets
      with: { entity_id: alice }
      expect: { value: { in_any_order: [$rpm, $tpm, { resource: embed, tokens_milli: 9000 }, { resource: embed, tokens_milli: 1000000 }] } }
  - call:
      by: reader
      method: get_resource_buckets
      with: { resource: chat, limit_name: rpm }
      expect: { value: [$rpm, { entity_id: bob, tokens_milli: 3000 }, { entity_id: org, tokens_milli: 6000 }] }
  - call:
      use: $reads
      method: get_resource_capacity
      with: { resource: chat, limit_name: rpm }
      expect:
        value:
          resource: chat
          limit_name: rpm
          total_capacity: 30
          total_available: 15
          utilization_pct: 50
          entities:
            - { entity_id: alice, capacity: 10, available: 6, utilization_pct: 40 }
            - { entity_id: bob, capacity: 10, available: 3, utilization_pct: 70 }
            - { entity_id: org, capacity: 10, available: 6, utilization_pct: 40 }
  - call:
      use: $reads
      method: get_resource_capacity
      with: { resource: chat, limit_name: tpm, parents_only: true }
      expect: { value: { total_capacity: 1000, total_available: 700, utilization_pct: 30, entities: [{ entity_id: org }] } }
  - call:
      use: $reads
      method: get_resource_capacity
      with: { resource: idle, limit_name: rpm }
      expect: { value: { total_capacity: 0, total_available: 0, utilization_pct: 0, entities: [] } }

  - wait: 6s
  - call: { use: $reads, method: available, with: $of_alice, expect: { value: { rpm: 7, tpm: 750 } } }
  - call: { use: $reads, method: time_until_available, with: { entity_id: alice, resource: chat, needed: { rpm: 7 } }, expect: { value: 0 } }
  - call: { use: $reads, method: time_until_available, with: { entity_id: alice, resource: chat, needed: { rpm: 8, tpm: 850 } }, expect: { value: 12.001 } }
  - call:
      use: $reads
      method: check_availability
      with: { entity_id: alice, resource: chat, needed: { rpm: 9, tpm: 750 } }
      read: [entity_id, resource, checked_at_ms, allowed, available, needed, exceeded, deficit, retry_after_seconds, limits, statuses]
      expect:
        value:
          entity_id: alice
          resource: chat
          checked_at_ms: 1767614406000
          allowed: false
          available: { rpm: 7, tpm: 750 }
          needed: { rpm: 9, tpm: 750 }
          exceeded: [rpm]
          deficit: { rpm: 2, tpm: null }
          retry_after_seconds: 12.001
          limits: { in_any_order: [{ name: rpm }, { name: tpm }] }
          statuses:
            in_any_order:
              - { entity_id: alice, resource: chat, limit_name: rpm, available: 7, requested: 9, exceeded: true, retry_after_seconds: 12.001 }
              - { limit_name: tpm, available: 750, requested: 750, exceeded: false, retry_after_seconds: 0 }
  - call:
      use: $reads
      method: check_availability
      with: { entity_id: alice, resource: chat, limits: { rpm: { capacity: 5, refill_amount: 5, refill_period_seconds: 60 } } }
      read: [allowed, available, needed, retry_after_seconds]
      expect: { value: { allowed: true, available: { rpm: 5, tpm: null }, needed: {}, retry_after_seconds: 0 } }

  # Fan-outs find the buckets through the indexes, and say how many.
  - disable: { by: reader, resource: chat, expect: { value: 3 } }
  - acquire: { by: writer, use: $alice, consume: { rpm: 1 }, expect: { error: ResourceDisabled, raised: { entity_id: alice, resource: chat } } }
  - enable: { by: reader, entity: bob, expect: { value: 1 } }
  - acquire: { by: writer, entity: bob, resource: chat, consume: { rpm: 1 }, expect: { admitted: 1 } }
  - enable: { by: reader, resource: chat, expect: { value: 3 } }
  - disable: { by: reader, entity: alice, expect: { value: 2 } }
  - clear_disabled: { by: reader, entity: alice, expect: { value: 2 } }
  - set_limits: { by: reader, use: $alice, limits: { rpm: { capacity: 3, refill_amount: 2, refill_period: 30 }, rph: { capacity: 50, refill_period: 3600 } } }
  - show: { item: bucket, use: $alice, expect: { b_rpm_cp: 3000, b_rpm_ra: 2000, b_rpm_rp: 30000, ttl_seconds: null } }
  - call: { use: $reads, method: delete_limits, with: $of_alice }
  - show: { item: bucket, use: $alice, expect: { b_rpm_cp: 10000, b_rpm_ra: 10000, b_rpm_rp: 60000, b_rph_cp: null, ttl_seconds: 840 } }
  - wait: 15m
  - sweep: {}
  - call: { by: reader, method: get_resource_buckets, with: { resource: chat }, expect: { value: [] } }

  # A bucket that a back end makes and rewrites by hand.
  - call:
      by: writer
      method: get_or_create_bucket
      with: { entity_id: dan, resource: raw, limit: { make: Limit.per_minute, with: { name: rpm, rate: 4, burst: 6 } } }
      expect: { value: { tokens_milli: 6000, capacity_milli: 6000, refill_amount_milli: 4000, refill_period_ms: 60000 }, changed: 1 }
  - call:
      by: reader
      method: build_bucket_update_item
      with: { entity_id: dan, resource: raw, limit_name: rpm, new_tokens_milli: 2500, new_last_refill_ms: 1767615300000, expected_tokens_milli: 6000 }
      keep: { update: value }
  - call: { by: reader, method: transact_write, with: { items: [{ kept: update }] }, expect: { changed: 1 } }
  - call: { by: reader, method: transact_write, with: { items: [{ kept: update }] }, expect: { error: ClientError } }
  - call:
      by: reader
      method: get_or_create_bucket
      with: { entity_id: dan, resource: raw, limit: { make: Limit.per_minute, with: { name: rpm, rate: 9 } } }
      expect: { value: { tokens_milli: 2500, last_refill_ms: 1767615300000, capacity_milli: 6000, refill_amount_milli: 4000, refill_period_ms: 60000 }, writes: 0 }
  - call:
      by: writer
      method: batch_get_buckets
      with: { keys: [{ tuple: [dan, raw, 0] }, { tuple: [nobody, raw, 0] }] }
      expect: { value: { "('dan', 'raw', 'rpm')": { tokens_milli: 2500 } }, reads: 1 }
  - show: { item: bucket, entity: dan, resource: raw, expect: { ttl_seconds: 86400 } }
