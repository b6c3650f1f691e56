format: 2
title: A quota that is lowered after a split is an error, since each shard is trimmed only to its own grant
claims: [inspect/predictions-hold]
actors: { app: ">=0.15, known" }
snapshot: false
let:
  bucket: { entity: carol, resource: gpt-4 }
  spend: { by: app, entity: carol, resource: gpt-4, consume: { rpd: 1 } }
  midnight: [{ cron: "0 0 * * *" }]
steps:
  - deploy: { by: app }
  - set_limits: { by: app, use: $bucket, limits: { rpd: { capacity: 40, reset_schedule: $midnight } } }
  - acquire: $spend
  - heat: { use: $bucket, left: 0 }
  - acquire: $spend
  - cool: $bucket
  - set_limits: { by: app, use: $bucket, limits: { rpd: { capacity: 8, reset_schedule: $midnight } } }
  - inspect: { fleet: [$app], expect: { errors: [over-allowance] } }
  - drain: { use: $spend, expect: { admitted: 12 } }
