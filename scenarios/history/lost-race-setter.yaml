format: 2
title: A slow pass that loses its race at a reset to a setter does not spend the last period's tokens
about: "zae-limiter #743. The setter changes nothing, but its write to the bucket takes the lock."
claims: [history/races]
snapshot: false
actors: { app: { version: ">=0.16", api: $api }, other: { same_as: app, api: $api } }
matrix: { api: [async, sync] }
thorough: [{ api: sync }]
let:
  bucket: { entity: ann, resource: ocr }
  asks: { by: app, use: $bucket }
  sets: { set_limits: { by: other, use: $bucket, limits: { pages: { capacity: 10, reset_schedule: [{ cron: "0 0 * * *" }] } } } }
steps:
  - deploy: { by: app }
  - $sets
  - acquire: { use: $asks, consume: { pages: 4 } }
  - wait: 13h
  - concurrently:
      pick: in_order
      lanes:
        - acquire: { use: $asks, consume: { pages: 6 }, path: slow, hold: { before: write bucket }, expect: { admitted: 1 } }
        - $sets
  - drain: { name: rest of the day, use: $asks, consume: { pages: 1 }, expect: { admitted: 4 } }
