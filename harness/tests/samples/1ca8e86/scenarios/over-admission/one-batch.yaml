format: 1
title: When the aggregator doubles a spent quota's shards, only one before 0.15 mints tokens
about: >-
  A busy bucket is split into shards, each with a part of the limit. An aggregator before 0.15 takes a session
  quota for a rate limit, and gives each new shard a full part even though the quota is spent (zae-limiter #587).
  The version gate exists to keep that aggregator away.
claims: [version-gate/quota-survives-sharding, version-gate/old-aggregator-mints]
actors:
  client: ">=0.15"
  aggregator: $lambda.version
let:
  bucket: { entity: alice, resource: gpt-4 }
  session: { by: client, entity: alice, resource: gpt-4, consume: { session: 1 } }
matrix:
  lambda:
    old: { version: "<0.15", minted: 5 }
    new: { version: ">=0.15", minted: 0 }
breaks:
  - { invariant: quota, cause: old-aggregator-clone, by: $lambda.minted }
steps:
  - deploy: { by: client }
  - set_limits: { by: client, use: $bucket, limits: { session: { capacity: 10, reset_after_seconds: 18000 } } }
  - acquire: { use: $session, times: 9, expect: { admitted: 9 } }
  - heat: $bucket
  - acquire: { use: $session, expect: { admitted: 1 } }
  - aggregate: { by: aggregator }
  - cool: $bucket
  - aggregate: { by: aggregator, batches: 10, pause: 1s, expect: { quiet: true } }
  - show: { item: bucket, use: $bucket, expect: { shards: 2 } }
  - drain: { use: $session, expect: { admitted: $lambda.minted } }
