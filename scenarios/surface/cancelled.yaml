format: 2
title: A caller that is cancelled learns of it, and pays for no resource of an acquire that it never entered
claims: [surface/calls]
actors: { app: { version: ">=0.17", api: $api } }
matrix: { api: [async, sync] }
snapshot: false
behaviour_diff: ">=0.17"
let:
  takes: { by: app, entity: alice, resource: chat, consume: { rpm: 2 } }
  cancelled: { expect: { error: CancelledError } }
  chat: { item: bucket, entity: alice, resource: chat }
steps:
  - deploy: { by: app }
  - set_limits: { by: app, limits: { rpm: { capacity: 20 } } }
  - acquire: { use: $takes, also: { search: { rpm: 2 } } }

  # A cancellation is no outage.
  - each:
      of: { mode: [block, allow], path: [fast, slow] }
      steps:
        - acquire: { use: [$takes, $cancelled], on_unavailable: $mode, path: $path, faults: [{ request: any, inject: cancel, nth: 1 }] }

  # The first resource is debited. The second is cancelled on the fast path, and then, being new, on the slow one.
  - acquire: { use: [$takes, $cancelled], also: { search: { rpm: 2 } }, faults: [{ request: write bucket, inject: cancel, nth: 2 }] }
  - show: { use: $chat, expect: { tokens: { rpm: 18 } } }
  - acquire: { use: [$takes, $cancelled], also: { embed: { rpm: 2 } }, faults: [{ request: write bucket, inject: cancel, nth: 3 }] }
  - show: { use: $chat, expect: { tokens: { rpm: 18 } } }

  # The work was done, so its debit stays.
  - acquire: { use: [$takes, $cancelled], adjust: { rpm: 3 }, faults: [{ request: write bucket, inject: cancel, nth: 2 }] }
  - show: { use: $chat, expect: { tokens: { rpm: 16 } } }

  # No write of an admin call hides it, though some may fail unnoticed.
  - each:
      of: { nth: [1, 2, 3] }
      steps:
        - set_limits:
            { by: app, entity: alice, resource: chat, limits: { rpm: { capacity: 30 } }, use: $cancelled,
              faults: [{ request: write, inject: cancel, nth: $nth }] }
  - acquire: { use: $takes, expect: { admitted: 1 } }
