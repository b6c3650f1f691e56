format: 2
title: A split bucket keeps its allowance through new periods, schedules, resets and top-ups, on both APIs
claims: [surface/calls]
actors: { app: { version: ">=0.17", api: $api } }
matrix: { api: [async, sync] }
snapshot: false
behaviour_diff: ">=0.17"
let:
  kinds:
    sitting: { capacity: 24, reset_after_seconds: 3600 }
    daily: { capacity: 24, reset_schedule: [{ cron: "0 0 * * *" }] }
steps:
  - deploy: { by: app }
  - each:
      of:
        kind:
          session: { resource: chat, limit: $kinds.sitting, period: 1h }
          calendar: { resource: batch, limit: $kinds.daily, period: 1d }
      steps:
        - set_limits: { by: app, resource: $kind.resource, limits: { quota: $kind.limit } }
        - acquire: { by: app, entity: alice, resource: $kind.resource, consume: { quota: 4 }, expect: { admitted: 1 } }
        - heat: { entity: alice, resource: $kind.resource, left: 0 }
        - acquire: { by: app, entity: alice, resource: $kind.resource, consume: { quota: 1 }, expect: { admitted: 1 } }
        - heat: { entity: alice, resource: $kind.resource, left: 0 }
        - acquire: { by: app, entity: alice, resource: $kind.resource, consume: { quota: 1 }, expect: { admitted: 1 } }
        - cool: { entity: alice, resource: $kind.resource }
        - drain: { by: app, entity: alice, resource: $kind.resource, consume: { quota: 1 }, expect: { admitted: 18 } }
        - show: { item: bucket, entity: alice, resource: $kind.resource, expect: { shard_count: 4, tokens: { quota: 0 } } }
        - wait: $kind.period
        - call: { by: app, on: limiter, method: available, with: { entity_id: alice, resource: $kind.resource }, expect: { value: { quota: 24 } } }
        - call:
            { by: app, on: limiter, method: get_resource_capacity, with: { resource: $kind.resource, limit_name: quota },
              expect: { value: { total_capacity: 24 } } }
        - drain: { by: app, entity: alice, resource: $kind.resource, consume: { quota: 2 }, expect: { admitted: 12 } }
        - top_up: { by: app, entity: alice, resource: $kind.resource, amounts: { quota: 8 }, expect: { value: { shards: 4, amounts: { quota: 8 } } } }
        - drain: { by: app, entity: alice, resource: $kind.resource, consume: { quota: 1 }, expect: { admitted: 8 } }
        - reset_bucket: { by: app, entity: alice, resource: $kind.resource, expect: { value: { shards: 4, amounts: { quota: 24 } } } }
        - drain: { by: app, entity: alice, resource: $kind.resource, consume: { quota: 3 }, expect: { admitted: 8 } }
