format: 2
title: A client that remembers a refusal admits again as soon as a schedule or a period turns
claims: [surface/calls]
actors: { app: { version: ">=0.17", api: $api } }
matrix: { api: [async, sync] }
snapshot: false
let:
  kinds:
    - { resource: calendar, limit: { capacity: 4, reset_schedule: [{ cron: "0 * * * *" }] } }
    - { resource: session, limit: { capacity: 4, reset_after_seconds: 3600 } }
    - { resource: raised, limit: { capacity: 4, refill_amount: 1, refill_period: 86400, schedule: [{ cron: "* 15 * * *", capacity: 40, refill_amount: 40, refill_period_seconds: 1 }] } }
  takes: { by: app, entity: alice, resource: $kind.resource, consume: { a: 4 } }
steps:
  - deploy: { by: app }
  - open: { by: app, rejection_cache_ttl: 60 }
  - each:
      of: { kind: $kinds }
      steps:
        - set_limits: { by: app, resource: $kind.resource, limits: { a: $kind.limit } }
        - acquire: { use: $takes, expect: { admitted: 1 } }
        - wait: 3590s
        - acquire: { use: $takes, times: 2, expect: { limited: 2 } }
        - wait: 11s
        - acquire: { use: $takes, consume: { a: 1 }, expect: { admitted: 1 } }
