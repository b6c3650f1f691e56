format: 2
title: A setter that refuses its principal stores nothing
actors: { app: "*" }
snapshot: false
steps:
  - deploy: { by: app }
  - call: { by: app, name: refused, method: create_entity, with: { entity_id: alice, principal: "team#7" }, expect: { error: ValidationError, changed: 0 } }
