format: 2
title: Usage snapshots of one build's aggregator are read by another, and added to by its aggregator
claims: [surface/items-shared, surface/lambdas]
actors: { writer: { api: $api }, reader: { api: $api } }
matrix: { api: [async, sync] }
thorough: [{ writer: middle }, { reader: middle }, { api: sync, writer: other }, { api: sync, reader: other }]
snapshot: false
behaviour_diff: ">=0.17"
let:
  reads: { by: reader, on: limiter }
  alice: { by: writer, entity: alice, resource: chat, path: slow }
  noon:
    entity_id: alice
    resource: chat
    window_type: hourly
    window_start: "2026-01-05T12:00:00Z"
    window_end: "2026-01-05T12:59:59Z"
    counters: { rpm: 3, tpm: 280, wcu: null, ttl: null, total_events: null }
  two: { window_type: hourly, window_start: "2026-01-05T14:00:00Z", counters: { rpm: 5, tpm: null }, total_events: 1 }
  day: { window_type: daily, window_start: "2026-01-05T00:00:00Z", window_end: "2026-01-05T23:59:59Z", counters: { rpm: 8, tpm: 280 } }
  month: { window_type: monthly, window_start: "2026-01-01T00:00:00Z", window_end: "2026-01-31T23:59:59Z", counters: { rpm: 8, tpm: 280 } }
steps:
  - deploy: { by: writer, flags: ["--snapshot-windows=hourly,daily,monthly", --usage-retention-days=10] }
  - set_limits: { by: writer, limits: { rpm: { capacity: 100 }, tpm: { capacity: 10000 } } }
  # The request that makes a bucket is not counted.
  - acquire: { use: $alice, consume: { rpm: 0 } }
  - acquire: { use: $alice, resource: embed, consume: { rpm: 0 } }
  - acquire: { use: $alice, entity: bob, consume: { rpm: 0 } }
  - acquire: { use: $alice, consume: { rpm: 1, tpm: 100 }, times: 2 }
  - acquire: { use: $alice, consume: { rpm: 1, tpm: 100 }, adjust: { tpm: -20 } }
  - acquire: { use: $alice, consume: { rpm: 9, tpm: 900 }, rollback: true }
  - acquire: { use: $alice, resource: embed, consume: { rpm: 2 } }
  - acquire: { use: $alice, entity: bob, consume: { rpm: 4 } }
  - aggregate: { batches: 3, expect: { quiet: true } }
  - open: { by: reader, auto_update: true }
  - wait: 2h
  - acquire: { use: $alice, consume: { rpm: 5 } }
  - aggregate: { batches: 3 }

  - call: { use: $reads, method: get_usage_snapshots, with: { entity_id: alice, resource: chat }, expect: { value: [[$two, $noon, $day, $month], null] } }
  - call: { use: $reads, method: get_usage_snapshots, with: { entity_id: alice, window_type: daily }, expect: { value: [[{ resource: embed, counters: { rpm: 2 } }, $day], null] } }
  - call: { use: $reads, method: get_usage_snapshots, with: { resource: chat, window_type: daily }, expect: { value: [[{ entity_id: bob, counters: { rpm: 4 } }, $day], null] } }
  - call:
      use: $reads
      method: get_usage_snapshots
      with: { entity_id: alice, resource: chat, start_time: { time: "2026-01-05T13:00:00+01:00" }, end_time: { time: "2026-01-05T12:00:00" } }
      expect: { value: [[$noon], null] }
  - call: { use: $reads, method: get_usage_snapshots, with: { entity_id: alice, resource: chat, limit: 3 }, keep: { page: value.1 } }
  - call: { by: writer, on: limiter, method: get_usage_snapshots, with: { entity_id: alice, resource: chat, next_key: { kept: page } }, expect: { value: [[$month], null] } }
  - call: { use: $reads, method: get_usage_snapshots, with: { resource: embed, limit: 2 }, keep: { rest: value.1 } }
  - call: { use: $reads, method: get_usage_snapshots, with: { resource: embed, next_key: { kept: rest } }, expect: { value: [[{ window_type: monthly }], null] } }
  - call: { use: $reads, method: get_usage_snapshots, expect: { error: ValueError } }
  - call:
      use: $reads
      method: get_usage_summary
      with: { resource: chat, window_type: hourly }
      expect:
        value:
          snapshot_count: 3
          total: { rpm: 12, tpm: 280 }
          average: { rpm: 4, tpm: 280 }
          min_window_start: "2026-01-05T12:00:00Z"
          max_window_start: "2026-01-05T14:00:00Z"
  - call:
      use: $reads
      method: get_usage_summary
      with: { entity_id: alice, resource: chat, start_time: { time: "2026-01-05T00:00:00Z" }, end_time: { time: "2026-01-05T13:00:00Z" } }
      expect: { value: { snapshot_count: 2, total: { rpm: 11 }, min_window_start: "2026-01-05T00:00:00Z", max_window_start: "2026-01-05T12:00:00Z" } }
  - call:
      use: $reads
      method: get_usage_summary
      with: { entity_id: alice, window_type: hourly }
      expect: { value: { snapshot_count: 3, min_window_start: "2026-01-05T12:00:00Z", max_window_start: "2026-01-05T14:00:00Z" } }
  - call:
      use: $reads
      method: get_usage_summary
      with: { entity_id: nobody }
      expect: { value: { snapshot_count: 0, total: {}, average: {}, min_window_start: null, max_window_start: null } }

  - call: { use: $reads, method: delete_entity, with: { entity_id: bob } }
  - call: { by: writer, method: get_usage_snapshots, with: { entity_id: bob }, expect: { value: [[], null] } }
  - wait: 237h
  - sweep: {}
  - call: { use: $reads, method: get_usage_summary, with: { resource: chat }, expect: { value: { snapshot_count: 4 } } }
  - wait: 2h
  - sweep: {}
  - call: { use: $reads, method: get_usage_snapshots, with: { resource: chat }, expect: { value: [[$two], null] } }
