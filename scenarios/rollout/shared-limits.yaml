format: 2
title: Two releases draw on one balance, under each kind of limit that both know
claims: [rollout/limits-shared]
actors:
  newer: ">=0.15"
  older: { version: $kind.needs, older_than: newer }
let:
  alice: { entity: alice, resource: gpt-4, consume: { tokens: 2 }, path: $path }
matrix:
  kind:
    rate: { limit: { capacity: 12 }, period: 1m }
    scheduled: { needs: ">=0.14", limit: { capacity: 24, schedule: [{ cron: "* 9-17 * * *", scale: 0.5 }] }, period: 1m }
    daily: { needs: ">=0.14", limit: { capacity: 12, reset_schedule: [{ cron: "0 0 * * *" }] }, period: 12h 1s }
    session: { needs: ">=0.15", limit: { capacity: 12, reset_after_seconds: 3600 }, period: 1h 1s }
  order: { older-first: { first: older, second: newer }, newer-first: { first: newer, second: older } }
  path: [fast, slow]
thorough: [{ older: middle, path: slow }]
steps:
  - deploy: { by: newer }
  - set_limits: { by: $order.first, resource: gpt-4, limits: { tokens: $kind.limit } }
  - acquire: { by: $order.first, use: $alice, expect: { admitted: 1 } }
  - acquire: { by: $order.second, use: $alice, rollback: true }
  - acquire: { by: $order.second, use: $alice, adjust: { tokens: 2 }, expect: { admitted: 1 } }
  - acquire: { by: $order.first, use: $alice, adjust: { tokens: -2 }, expect: { admitted: 1 } }
  - aggregate: { by: $order.second }
  - drain: { by: $order.second, use: $alice, expect: { admitted: 3 } }
  - acquire: { by: $order.first, use: $alice, expect: { limited: 1 } }
  - wait: $kind.period
  - acquire: { by: $order.second, use: $alice, times: 2, expect: { admitted: 2 } }
  - drain: { by: $order.first, use: $alice, expect: { admitted: 4 } }
