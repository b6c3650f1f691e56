format: 2
title: An adjustment that cannot be written does not refund the work that was done
about: "zae-limiter #682. The first write of the step is the debit, then come the child's adjustment and the parent's."
claims: [history/refunds]
snapshot: false
actors: { app: { version: ">=0.14", api: $api } }
matrix: { api: [async, sync] }
let:
  asks: { by: app, entity: $case.entity, resource: ocr }
steps:
  - deploy: { by: app }
  - set_limits: { by: app, resource: ocr, limits: { calls: { capacity: 20 } } }
  - each:
      of: { case: { child: { entity: ann, parent: one, nth: 2 }, parent: { entity: ben, parent: two, nth: 3 } } }
      steps:
        - create_entity: { by: app, entity: $case.parent }
        - create_entity: { by: app, entity: $case.entity, parent: $case.parent, cascade: true }
        - acquire:
            use: $asks
            consume: { calls: 10 }
            path: slow
            adjust: { calls: -4 }
            faults: [{ request: write bucket, inject: deny, nth: $case.nth }]
            tolerant: true
        - show: { name: child, item: bucket, entity: $case.entity, resource: ocr, expect: { b_calls_tk: { at_most: 14000 } } }
        - show: { name: parent, item: bucket, entity: $case.parent, resource: ocr, expect: { b_calls_tk: { at_most: 14000 } } }
        - drain: { name: afterwards, use: $asks, consume: { calls: 1 }, expect: { admitted: { at_most: 14 } } }
  - create_entity: { by: app, entity: three }
  - create_entity: { by: app, entity: cyd, parent: three, cascade: true }
  - acquire:
      by: app
      entity: cyd
      resource: ocr
      consume: { calls: 4 }
      path: slow
      adjust: { calls: 12 }
      faults: [{ request: write bucket, inject: deny, nth: 3 }]
      tolerant: true
  - drain: { name: after more work, by: app, entity: cyd, resource: ocr, consume: { calls: 1 }, expect: { admitted: 4 } }
