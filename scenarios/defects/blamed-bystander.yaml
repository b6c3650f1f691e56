format: 2
title: An acquire that loses a race for one resource names only the limit that is short
snapshot: false
actors: { app: ">=0.17", other: { same_as: app } }
let: { mia: { entity: mia, resource: ocr, path: slow } }
steps:
  - deploy: { by: app }
  - set_limits: { by: app, resource: ocr, limits: { pages: { capacity: 4 } } }
  - set_limits: { by: app, resource: search, limits: { calls: { capacity: 50 } } }
  - concurrently:
      pick: in_order
      lanes:
        - acquire:
            { name: refused, by: app, use: $mia, consume: { pages: 3 }, also: { search: { calls: 2 } },
              hold: { before: write bucket }, expect: { limited: 1, limited_by: [pages] } }
        - acquire: { by: other, use: $mia, consume: { pages: 3 }, expect: { admitted: 1 } }
