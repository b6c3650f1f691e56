format: 2
title: A build sees the same from the SDK on either path
snapshot: false
actors: { app: "0.17.0", blocking: { same_as: app, api: sync } }
matrix:
  role: [app, blocking]
  calls:
    odd: { kind: odd, faults: [] }
    stack: { kind: stack, faults: [] }
    stack-throttled: { kind: stack, faults: [{ request: UpdateStack, inject: throttle, nth: 1 }, { request: GetFunction, inject: throttle }] }
    ordinary: { kind: ordinary, faults: [] }
    throttled-once: { kind: ordinary, faults: [{ request: TransactWriteItems, inject: throttle, nth: 1 }] }
    throttled: { kind: ordinary, faults: [{ request: UpdateItem, inject: throttle }] }
    lost-once: { kind: ordinary, faults: [{ request: UpdateItem, inject: lost_reply, nth: 1 }] }
    lost: { kind: ordinary, faults: [{ request: TransactWriteItems, inject: lost_reply }] }
    denied: { kind: ordinary, faults: [{ request: read, inject: deny }] }
    in-conflict:
      kind: ordinary
      faults: [{ request: UpdateItem, inject: conflict }, { request: TransactWriteItems, inject: conflict }]
    in-part: { kind: ordinary, faults: [{ request: BatchGetItem, inject: unprocessed }] }
steps:
  - deploy: { by: app }
  - call: { by: $role, method: probe, with: { calls: $calls.kind }, faults: $calls.faults }
