# Written by zae-compat explore.
format: 1
title: "11 admitted against a quota of 6 (`session` of alice on chat). In step 8, app17 (0.17.0) spent the balance of a window that had ended, which a write from before 0.15 had left open. That made 5 too many."
about: "It is known as `hidden-config/leftover-spent`. It needs a mixed fleet: it does not show with every role on 0.17.0."
tolerant: true
snapshot: false
seed: 362099
actors:
  app14: { version: "0.14.0" }
  app17: { version: "0.17.0" }
steps:
  - create_entity: { by: app17, entity: alice, parent: org }
  - set_limits: { by: app17, entity: alice, resource: chat, limits: { rpm: { capacity: 20 }, session: { capacity: 6, reset_after_seconds: 3600 } } }
  - acquire: { by: app17, entity: alice, resource: chat, consume: { session: 1 } }
  - set_cascade: { by: app17, entity: alice, resource: chat, policy: true }
  - acquire: { by: app14, entity: alice, resource: chat, consume: { session: 1 } }
  - set_cascade: { by: app17, entity: alice, resource: chat }
  - wait: "3600s"
  - drain: { by: app17, entity: alice, resource: chat, consume: { session: 1 }, times: 24 }
