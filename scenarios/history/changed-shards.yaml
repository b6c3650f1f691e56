format: 2
title: A change to an entity's limit reaches every shard, from a setter or a manifest
about: "zae-limiter #468."
claims: [history/limit-changes]
snapshot: false
actors: { app: { version: ">=0.14", api: $api } }
matrix: { api: [async, sync] }
thorough: [{ api: sync }]
let:
  bucket: { entity: ann, resource: ocr }
  one: { by: app, use: $bucket, consume: { calls: 1 } }
steps:
  - deploy: { by: app }
  - open: { by: app, config_cache_ttl: 0 }
  - set_limits: { by: app, use: $bucket, limits: { calls: { capacity: 40 } } }
  - acquire: $one
  - heat: { use: $bucket, left: 0 }
  - acquire: $one
  - cool: $bucket
  - set_limits: { by: app, use: $bucket, limits: { calls: { capacity: 8 } } }
  - show: { item: bucket, use: $bucket, shard: 1, expect: { shards: 2, b_calls_cp: 8000 } }
  - drain: { use: $one, expect: { admitted: 8 } }
  - provision: { manifest: { entities: { ann: { resources: { ocr: { limits: { calls: { capacity: 4 } } } } } } } }
  - show: { item: bucket, use: $bucket, shard: 1, expect: { b_calls_cp: 4000 } }
  - wait: 1m
  - drain: { use: $one, expect: { admitted: 4 } }
