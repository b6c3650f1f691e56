format: 2
title: A change to any one field of an entity's limit reaches its buckets, from a client or a manifest
claims: [behaviour/same-as-baseline]
behaviour_diff: ">=0.17"
snapshot: false
actors: { app: ">=0.17", twin: { same_as: app, api: sync } }
let:
  entities: [alice, bob, carol]
  here: { entity: $entity, resource: chat }
  takes: { by: app, use: $here, consume: { a: 1 } }
  # Each differs from the one before in one field, or begins another kind.
  limits:
    - { capacity: 12, refill_amount: 6, refill_period: 60 }
    - { capacity: 14, refill_amount: 6, refill_period: 60 }
    - { capacity: 14, refill_amount: 7, refill_period: 60 }
    - { capacity: 14, refill_amount: 7, refill_period: 90 }
    - { capacity: 14, refill_amount: 7, refill_period: 90, soft: true }
    - { capacity: 14, schedule: [{ cron: "* 9-17 * * *", tz: Europe/Paris, scale: 0.5 }] }
    - { capacity: 14, schedule: [{ cron: "* 9-17 * * *", tz: Asia/Tokyo, scale: 0.5 }] }
    - { capacity: 14, schedule: [{ cron: "* 9-22 * * *", tz: Asia/Tokyo, scale: 0.5 }] }
    - { capacity: 14, schedule: [{ cron: "* 9-22 * * *", tz: Asia/Tokyo, scale: 2 }] }
    - { capacity: 14 }
    - { capacity: 14, reset_schedule: [{ cron: "0 0 * * *" }] }
    - { capacity: 14, reset_schedule: [{ cron: "0 0 * * *", tz: Asia/Tokyo }] }
    - { capacity: 14, reset_schedule: [{ cron: "0 6 * * *", tz: Asia/Tokyo }] }
    - { capacity: 14, reset_after_seconds: 600 }
    - { capacity: 14, reset_after_seconds: 900 }
steps:
  - deploy: { by: app }
  - set_limits: { by: app, limits: { a: { capacity: 12 } } }
  - each:
      of: { entity: $entities }
      steps: [acquire: $takes, heat: { use: $here, left: 0 }, acquire: $takes, cool: $here]
  - each:
      of: { limit: $limits }
      steps:
        - set_limits: { by: app, entity: alice, resource: chat, limits: { a: $limit } }
        - set_limits: { by: twin, entity: bob, resource: chat, limits: { a: $limit } }
        - provision: { manifest: { entities: { carol: { resources: { chat: { limits: { a: $limit } } } } } } }
        - each: { of: { entity: $entities }, steps: [acquire: $takes] }
