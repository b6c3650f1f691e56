# Written by zae-compat explore.
format: 1
title: "app17 (0.17.0) is still refused for alice on chat a year after the last step: `rpm` is split over 4 shards, so that none holds a whole token."
about: "It is known as `share-below-request`. It needs no mixed fleet: it also shows with every role on 0.17.0."
tolerant: true
snapshot: false
seed: 399374
actors:
  app17: { version: "0.17.0" }
steps:
  - set_limits: { by: app17, resource: chat, limits: { rpm: { capacity: 3 } } }
  - acquire: { by: app17, entity: alice, resource: chat, consume: { rpm: 1 } }
  - heat: { entity: alice, resource: chat, left: 100 }
  - aggregate: {}
  - aggregate: {}
