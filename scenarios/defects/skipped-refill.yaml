format: 2
title: A limit keeps its refill when the aggregator refills another of its bucket
snapshot: false
actors: { app: ">=0.14" }
let: { mia: { by: app, entity: mia, resource: ocr } }
steps:
  - deploy: { by: app }
  - set_limits:
      use: $mia
      limits: { calls: { capacity: 10 }, pages: { capacity: 60 }, peak: { capacity: 10, schedule: [{ cron: "* * * * *", scale: 2 }] } }
  - acquire: { use: $mia, consume: { pages: 60, peak: 5 } }
  - aggregate: {}
  - acquire: { use: $mia, consume: { calls: 1 }, times: 10 }
  - wait: 30s
  - aggregate: {}
  - drain: { name: after 30 s, use: $mia, consume: { pages: 1 }, expect: { admitted: 30 } }
  - drain: { name: above its base, use: $mia, consume: { peak: 1 }, expect: { admitted: 20 } }
