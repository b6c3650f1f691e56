format: 2
title: Traffic alone makes an aggregator before 0.15 over-admit a session quota
about: >-
  No item is edited here: 900 writes in an instant are enough for the aggregator to double the shards
  (zae-limiter #587). How much is over-admitted depends on the shards that the client draws.
claims: [version-gate/quota-survives-sharding, version-gate/old-aggregator-mints]
actors:
  client: ">=0.15"
  aggregator: { version: $lambda.version, same_as: $lambda.same_as }
let:
  round: { acquire: { by: client, entity: alice, resource: gpt-4, consume: { session: 1 }, times: 900 } }
matrix:
  lambda:
    old: { version: "<0.15", extra: { at_least: 100 } }
    new: { same_as: client, extra: 0, expect: { admitted: 0 } }
thorough: [{ lambda: old }]
snapshot: false
breaks:
  - { invariant: quota, cause: old-aggregator-clone, by: $lambda.extra }
steps:
  - deploy: { by: client }
  - set_limits:
      { by: client, entity: alice, resource: gpt-4, limits: { session: { capacity: 1000, reset_after_seconds: 18000 } } }
  - $round
  - aggregate: { by: aggregator, batches: 9 }
  - repeat:
      times: 3
      steps: [{ wait: 1s }, $round, { aggregate: { by: aggregator } }]
  - show: { item: bucket, entity: alice, resource: gpt-4, expect: { shards: { at_least: 2 } } }
  - drain: { by: client, entity: alice, resource: gpt-4, consume: { session: 1 }, times: 1000, expect: $lambda.expect }
