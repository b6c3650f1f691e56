format: 2
title: A reset schedule that its setter accepts can be read back
snapshot: false
actors: { app: ">=0.14" }
matrix: { cron: { stars: "* * * * *", even: "*/2 * * * *" } }
steps:
  - deploy: { by: app }
  - set_limits: { by: app, resource: ocr, limits: { pages: { capacity: 4, reset_schedule: [{ cron: $cron }] } } }
  - acquire: { name: first, by: app, entity: mia, resource: ocr, consume: { pages: 1 }, expect: { admitted: 1 } }
