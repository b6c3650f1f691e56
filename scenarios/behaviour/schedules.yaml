format: 2
title: Schedules of every length give the same capacity, wait and lifetime
claims: [behaviour/same-as-baseline]
behaviour_diff: ">=0.17"
tolerant: true
snapshot: false
actors: { app: ">=0.17" }
matrix:
  zone: [UTC, America/New_York, Asia/Kolkata]
starts: "2026-03-07T22:59:30Z"
thorough: [{ zone: [UTC, Asia/Kolkata] }]
let:
  crons:
    - { resource: minutes, cron: "0-4 * * * *" }
    - { resource: even-minutes, cron: "*/2 * * * *" }
    - { resource: hours, cron: "* 0-2,18,23 * * *" }
    - { resource: minute-of-a-day, cron: "30 2 * * *" }
    - { resource: weekend, cron: "* * * * SUN" }
    - { resource: minute-of-a-week, cron: "0 0 * * MON" }
    - { resource: days, cron: "* * 1,8 * *" }
    - { resource: day-or-weekday, cron: "0 0 9 * FRI" }
    - { resource: odd-day-and-weekday, cron: "0 0 */2 * FRI" }
    - { resource: month, cron: "* * * APR *" }
    - { resource: minute-of-a-year, cron: "0 0 1 4 *" }
  here: { by: app, entity: $kind.entity, resource: $when.resource }
  kinds:
    - { entity: scaled, limit: { capacity: 8, refill_period: 600, schedule: [{ cron: $when.cron, tz: $zone, scale: 0.25 }] } }
    - entity: replaced
      limit:
        capacity: 8
        refill_period: 600
        schedule: [{ cron: $when.cron, tz: $zone, capacity: 12, refill_amount: 1, refill_period_seconds: 90 }, { cron: "* 3 * * *", tz: $zone, refill_amount: 9 }]
    - { entity: reset, limit: { capacity: 8, reset_schedule: [{ cron: $when.cron, tz: $zone }] } }
    - { entity: both, limit: { capacity: 8, reset_schedule: [{ cron: "0 12 * * *", tz: $zone }], schedule: [{ cron: $when.cron, tz: $zone, scale: 1.5 }] } }
    - { entity: twice, limit: { capacity: 8, reset_schedule: [{ cron: $when.cron, tz: $zone }, { cron: "0 0 15 * *", tz: $zone }] } }
    - { entity: slow, limit: { capacity: 8, refill_amount: 1, refill_period: 86400, schedule: [{ cron: $when.cron, tz: $zone, capacity: 9 }] } }
steps:
  - deploy: { by: app, tolerant: false }
  - each:
      of: { pause: [1s, 29s, 8h, 25d] }
      steps:
        - wait: $pause
        - each:
            of: { when: $crons, kind: $kinds }
            steps: [acquire: { use: $here, limits: { a: $kind.limit }, consume: { a: 5 }, times: 2, path: slow, adjust: { a: -1 } }]
  - stop: { by: app }
