format: 2
title: A manifest's values at and past each bound are applied or refused
claims: [behaviour/same-as-baseline]
behaviour_diff: ">=0.17"
tolerant: true
snapshot: false
actors: { app: ">=0.17" }
let:
  midnight: [{ cron: "0 0 * * *" }]
  plain: { a: { capacity: 5 } }
  limits:
    - { capacity: 1, refill_period: 1 }
    - { capacity: 0 }
    - { capacity: 0, refill_amount: 1 }
    - { capacity: 5, refill_period: 0 }
    - { capacity: 5, refill_amount: 1 }
    - { capacity: 5, refill_amount: 0 }
    - { capacity: 5, refill_amount: -1 }
    - { capacity: 5, soft: perhaps }
    - { capacity: 5, reset_after_seconds: true }
    - { capacity: 5, reset_after_seconds: 1.5 }
    - { capacity: 5, reset_after_seconds: 0 }
    - { capacity: 5, reset_after_seconds: 1 }
    - { capacity: 5, reset_after_seconds: 1000000000 }
    - { capacity: 5, reset_after_seconds: 1000000001 }
    - { capacity: 5, reset_after_seconds: 60, reset_schedule: $midnight }
    - { capacity: 5, reset_after_seconds: 60, refill_amount: 1 }
    - { capacity: 5, reset_schedule: $midnight, refill_amount: 1 }
    - { capacity: 5, reset_schedule: $midnight, schedule: [{ cron: "* 9 * * *", refill_amount: 2 }] }
    - { capacity: 5, reset_schedule: $midnight, schedule: [{ cron: "* 9 * * *", capacity: 2 }] }
    - { capacity: 5, reset_schedule: [{ cron: "0 0 * * *", scale: 2 }] }
    - { capacity: 5, reset_schedule: [{ cron: "0 0 * * *", tz: Asia/Tokyo }], schedule: [{ cron: "* 9 * * *", scale: 2 }] }
    - { capacity: 5, schedule: {} }
    - { capacity: 5, schedule: [7] }
    - { capacity: 5, schedule: [{ scale: 2 }] }
    - { capacity: 5, schedule: [{ cron: "* 9 * * *", factor: 2 }] }
    - { capacity: 5, schedule: [{ cron: "* 9 * * *", scale: 2 }, { cron: "* 25 * * *", scale: 2 }] }
  manifests:
    - { system: { on_unavailable: block } }
    - { resources: { chat: { limits: $plain, disabled: perhaps } } }
    - { resources: { chat: { limits: $plain, cascade: perhaps } } }
    - { resources: { chat: { disabled: true } } }
    - { entities: { alice: { resources: { chat: { limits: $plain, disabled: 1 } } } } }
    - { entities: { alice: { resources: { chat: { limits: $plain, cascade: 0 } } } } }
    - { entities: { alice: {} } }
    - {}
steps:
  - deploy: { by: app, tolerant: false }
  - each:
      of: { limit: $limits }
      steps: [provision: { manifest: { resources: { chat: { limits: { a: $limit } } } } }]
  - each:
      of: { system: [{ limits: $plain, cascade: true }, { limits: $plain, disabled: true }] }
      steps: [provision: { manifest: { system: $system }, expect: { error: ValueError } }]
  - each:
      of: { manifest: $manifests }
      steps: [provision: { manifest: $manifest }]
