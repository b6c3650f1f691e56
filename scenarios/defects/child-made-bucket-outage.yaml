format: 2
title: An entity whose bucket its child made is told that its parent is spent
about: The slow pass teaches the process the entity's parent, which the bucket does not name.
snapshot: false
actors: { app: ">=0.14" }
let:
  desk: { by: app, entity: desk, resource: ocr }
steps:
  - deploy: { by: app }
  - create_entity: { by: app, entity: firm }
  - create_entity: { by: app, entity: desk, parent: firm, cascade: true }
  - create_entity: { by: app, entity: mia, parent: desk, cascade: true }
  - set_limits: { by: app, resource: ocr, limits: { calls: { capacity: 20 } } }
  - set_limits: { by: app, entity: firm, resource: ocr, limits: { calls: { capacity: 3 } } }
  - acquire: { by: app, entity: mia, resource: ocr, consume: { calls: 1 } }
  - acquire: { use: $desk, consume: { calls: 3 }, path: slow }
  - acquire: { name: spent, use: $desk, consume: { calls: 1 }, expect: { limited: 1 } }
