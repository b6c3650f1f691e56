format: 2
title: A child that no longer cascades is admitted though its parent is disabled
snapshot: false
actors: { app: ">=0.16", admin: { same_as: app } }
let: { one: { by: app, entity: mia, resource: ocr, consume: { calls: 1 } } }
steps:
  - deploy: { by: admin }
  - create_entity: { by: admin, entity: firm }
  - create_entity: { by: admin, entity: mia, parent: firm, cascade: true }
  - set_limits: { by: admin, resource: ocr, limits: { calls: { capacity: 4 } } }
  - set_limits: { by: admin, entity: firm, resource: ocr, limits: { calls: { capacity: 40 } } }
  - acquire: { use: $one, expect: { admitted: 1 } }
  - set_cascade: { by: admin, entity: mia, resource: ocr, policy: false }
  - disable: { by: admin, entity: firm, resource: ocr }
  - wait: 1h
  - sweep: {}
  - acquire: { name: after expiry, use: $one, times: 3, expect: { admitted: 3 } }
  - restart: { by: app }
  - acquire: { name: after a restart, use: $one, expect: { admitted: 1 } }
