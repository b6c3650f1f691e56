# Written by zae-compat explore.
format: 1
title: "In step 4, app14 (0.14.0) was admitted for alice on chat and debited org, to which it does not cascade. This build does not read what decides the cascade."
about: "It is known as `cascade/old-client-stamps-meta`. It needs a mixed fleet: it does not show with every role on 0.17.0."
tolerant: true
snapshot: false
seed: 352188
actors:
  app14: { version: "0.14.0" }
  app17: { version: "0.17.0" }
steps:
  - create_entity: { by: app17, entity: alice, cascade: true, parent: org }
  - set_limits: { by: app17, limits: { rpm: { capacity: 20 } } }
  - set_cascade: { by: app17, resource: chat, policy: false }
  - acquire: { by: app14, entity: alice, resource: chat, consume: { rpm: 1 } }
