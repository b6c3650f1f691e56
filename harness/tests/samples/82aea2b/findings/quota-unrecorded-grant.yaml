# Written by zae-compat explore. 8818653b
format: 2
title: "7 admitted against a quota of 4 (`daily` of 7-a.b@c:d on gpt-4.1/mini:v2). In step 13, app17 (0.17.0) was the first to be admitted beyond it. In step 5, ops14 (0.14.0) left a shard with no record of its grant, so a split granted part of its share again."
about: "It is known as `sharded-quota/unrecorded-grant`. It needs a mixed fleet: it does not show with every role on 0.17.0."
tolerant: true
snapshot: false
seed: 316811
actors:
  app17: { version: "0.17.0" }
  ops14: { version: "0.14.0", api: sync }
steps:
  - deploy: { by: app17 }
  - open: { by: app17, auto_update: true }
  - set_limits: { by: app17, entity: "7-a.b@c:d", resource: "gpt-4.1/mini:v2", limits: { daily: { capacity: 4, reset_schedule: [{ cron: "0 0 * * *", tz: "America/New_York" }] }, rpm: { capacity: 20 } } }
  - wait: "1020s"
  - drain: { by: ops14, entity: "7-a.b@c:d", resource: "gpt-4.1/mini:v2", consume: { daily: 3, rpm: 3 }, refusals: 44, times: 50 }
  - acquire: { by: app17, entity: "7-a.b@c:d", resource: "gpt-4.1/mini:v2", consume: { daily: 3, rpm: 1 }, times: 3 }
  - heat: { entity: "7-a.b@c:d", resource: "gpt-4.1/mini:v2", left: 0 }
  - acquire: { by: app17, entity: "7-a.b@c:d", resource: "gpt-4.1/mini:v2", consume: { daily: 3, rpm: 1 } }
  - aggregate: {}
  - acquire: { by: app17, entity: "7-a.b@c:d", resource: "gpt-4.1/mini:v2", consume: { daily: 3, rpm: 1 } }
  - aggregate: {}
  - cool: { entity: "7-a.b@c:d", resource: "gpt-4.1/mini:v2" }
  - drain: { by: app17, entity: "7-a.b@c:d", resource: "gpt-4.1/mini:v2", consume: { daily: 1 }, refusals: 44, times: 50 }
