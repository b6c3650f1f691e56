# Written by zae-compat explore.
format: 1
title: "13 admitted against a quota of 12 (`session` of alice on chat). In step 2, app14 (0.14.0) was let through without a debit: a client before 0.15 does not see this quota. That made 1 too many."
about: "It is known as `hidden-config/not-enforced-by-old`. It needs a mixed fleet: it does not show with every role on 0.17.0."
tolerant: true
snapshot: false
seed: 770865
actors:
  app14: { version: "0.14.0" }
  app17: { version: "0.17.0" }
steps:
  - set_limits: { by: app17, limits: { rpm: { capacity: 8 }, session: { capacity: 12, reset_after_seconds: 3600 } } }
  - acquire: { by: app14, entity: alice, resource: chat, consume: { session: 1 } }
  - drain: { by: app17, entity: alice, resource: chat, consume: { session: 1 }, times: 24 }
