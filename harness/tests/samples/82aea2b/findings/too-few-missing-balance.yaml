# Written by zae-compat explore. bacf47d2
format: 2
title: "In step 8, ops14 (0.14.0) was refused 2 tokens of `rpm` of alice on chat, which should have held 7. It found no balance for `rpm`, which a client before 0.15 takes as empty."
about: "It is known as `old-clients-locked-out`. It needs a mixed fleet: it does not show with every role on 0.17.0."
tolerant: true
snapshot: false
seed: 511483
actors:
  app14: { version: "0.14.0" }
  app17: { version: "0.17.0" }
  ops14: { version: "0.14.0" }
  ops17: { version: "0.17.0", api: sync }
steps:
  - deploy: { by: app17 }
  - open: { by: app17, auto_update: true }
  - set_limits: { by: app17, resource: chat, limits: { rpm: { capacity: 8 }, session: { capacity: 4, reset_after_seconds: 18000 } } }
  - provision: { manifest: { entities: { alice: { resources: { chat: { limits: { session: { capacity: 6, reset_after_seconds: 18000 } } } } } } } }
  - acquire: { by: app14, entity: alice, resource: chat, consume: { rpm: 2, session: 3 }, limits: { rpm: { capacity: 20 }, session: { capacity: 6, reset_after_seconds: 18000 } }, path: slow, rollback: true, times: 3 }
  - acquire: { by: app17, entity: alice, resource: chat, consume: { rpm: 1, session: 3 }, limits: { session: { capacity: 3, reset_after_seconds: 18000 } }, rollback: true }
  - deploy: { by: app14 }
  - concurrently:
      pick: in_order
      lanes:
        - acquire: { by: ops14, entity: alice, resource: chat, consume: { rpm: 2, session: 1 }, held_for: "48s", path: slow, rollback: true }
        - - wait: "47s"
          - provision: { manifest: { entities: { alice: { resources: { chat: { limits: { rpm: { capacity: 20 } } } } } } } }
          - acquire: { by: ops17, entity: alice, resource: chat, consume: { session: 1 }, limits: { rpm: { capacity: 3 } }, times: 2 }
