format: 2
title: A build sees the same from the SDK on either path
snapshot: false
actors: { app: "0.17.0", blocking: { same_as: app, api: sync } }
matrix:
  role: [app, blocking]
  calls:
    odd: { kind: odd, foreign: 2, faults: [] }
    stack: { kind: stack, foreign: 0, faults: [] }
    stack-throttled: { kind: stack, foreign: 0, faults: [{ request: UpdateStack, inject: throttle, nth: 1 }, { request: GetFunction, inject: throttle }] }
    ordinary: { kind: ordinary, foreign: 0, faults: [] }
    throttled-once: { kind: ordinary, foreign: 0, faults: [{ request: TransactWriteItems, inject: throttle, nth: 1 }] }
    throttled: { kind: ordinary, foreign: 0, faults: [{ request: UpdateItem, inject: throttle }] }
    lost-once: { kind: ordinary, foreign: 0, faults: [{ request: UpdateItem, inject: lost_reply, nth: 1 }] }
    lost: { kind: ordinary, foreign: 0, faults: [{ request: TransactWriteItems, inject: lost_reply }] }
    denied: { kind: ordinary, foreign: 0, faults: [{ request: read, inject: deny }] }
    in-conflict:
      kind: ordinary
      foreign: 0
      faults: [{ request: UpdateItem, inject: conflict }, { request: TransactWriteItems, inject: conflict }]
    in-part: { kind: ordinary, foreign: 0, faults: [{ request: BatchGetItem, inject: unprocessed }] }
# The odd calls ask for two tables that are not the stack's.
breaks: [{ invariant: permission, by: $calls.foreign }]
steps:
  - deploy: { by: app }
  - call: { by: $role, method: probe, with: { calls: $calls.kind }, faults: $calls.faults }
