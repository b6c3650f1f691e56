format: 2
title: A repeat finishes the interrupted removal of a resource's last limit, which was soft
snapshot: false
actors: { app: ">=0.17" }
let: { rest: { resources: { search: { limits: { calls: { capacity: 4 } } } } } }
steps:
  - deploy: { by: app }
  - provision: { manifest: { resources: { ocr: { limits: { pages: { capacity: 4, soft: true } } } } } }
  - acquire: { by: app, entity: mia, resource: ocr, consume: { pages: 1 } }
  - provision: { manifest: $rest, faults: [{ request: write bucket, inject: deny }], expect: { errors: 1 } }
  - wait: 1m
  - provision: { name: repeat, manifest: $rest, expect: { errors: 0 } }
  - wait: 1m
  - provision: { name: next repeat, manifest: $rest, expect: { errors: 0 } }
