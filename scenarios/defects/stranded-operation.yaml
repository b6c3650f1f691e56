format: 2
title: Deleting an entity deletes the records of its resets
actors: { new: ">=0.17", old: { older_than: new } }
snapshot: false
steps:
  - deploy: { by: new }
  - create_entity: { by: new, entity: alice }
  - set_limits: { by: new, resource: gpt-4, limits: { rpm: { capacity: 5 } } }
  - acquire: { by: new, entity: alice, resource: gpt-4, consume: { rpm: 1 } }
  - call: { by: new, method: reset_bucket, with: { entity_id: alice, resource: gpt-4, idempotency_key: once } }
  - show: { item: other, key: ["BUCKET#alice#gpt-4#0", "#OP#once"], expect: { exists: true } }
  - call: { by: old, method: delete_entity, with: { entity_id: alice } }
  - show: { name: record, item: other, key: ["BUCKET#alice#gpt-4#0", "#OP#once"], expect: { exists: false } }
  - wait: 4d
  - sweep:
  - show: { item: other, key: ["BUCKET#alice#gpt-4#0", "#OP#once"], expect: { exists: false } }
