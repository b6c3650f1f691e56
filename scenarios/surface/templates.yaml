format: 2
title: A template that was written by hand is applied, or refused and rolled back
claims: [surface/lambdas]
actors: { app: ">=0.17" }
snapshot: false
behaviour_diff: ">=0.17"
let:
  plain: { a: { Capacity: 5 } }
  applied: { status: UPDATE_COMPLETE }
  refused: { outcome: refused, status: UPDATE_ROLLBACK_COMPLETE }
  chat: { item: config, resource: chat }
  at_nine: "* 9 * * *"
steps:
  - deploy: { by: app }
  - custom_resource: { by: app, properties: { Namespace: unregistered }, expect: { outcome: refused, status: CREATE_FAILED } }
  - custom_resource: { by: app, properties: { Resources: { chat: { Limits: $plain } } }, expect: { status: CREATE_COMPLETE } }
  - acquire: { by: app, entity: alice, resource: chat, consume: { a: 1 } }
  - each:
      of:
        limit:
          - { Capacity: "" }
          - { Capacity: 1.5 }
          - { Capacity: [5] }
          - { Capacity: 6, RefillAmount: many }
          - { Capacity: 6, Soft: perhaps }
          - { Capacity: 6, Soft: [true] }
          - { Capacity: 6, Schedule: daily }
          - { Capacity: 6, Schedule: [daily] }
          - { Capacity: 6, Schedule: [{ Cron: [9], Scale: 2 }] }
          - { Capacity: 6, Schedule: [{ Cron: $at_nine, Scale: half }] }
          - { Capacity: 6, Schedule: [{ Cron: $at_nine, Scale: inf }] }
          - { Capacity: 6, Schedule: [{ Cron: $at_nine, Scale: [2] }] }
      steps: [custom_resource: { by: app, properties: { Resources: { chat: { Limits: { a: $limit } } } }, expect: $refused }]
  - each:
      of:
        properties:
          - { System: { Limits: $plain, Cascade: true } }
          - { System: { Limits: $plain, Disabled: true } }
          - { System: { Limits: $plain, OnUnavailable: [allow] } }
          - { Resources: { chat: { Limits: $plain, Disabled: perhaps } } }
          - { Resources: { chat: { Limits: $plain, Disabled: [bypass] } } }
          - { Resources: { chat: { Limits: $plain } }, FullApply: perhaps }
      steps: [custom_resource: { by: app, properties: $properties, expect: $refused }]
  - show: { use: $chat, expect: { l_a_cp: 5 } }

  # An empty parameter stands for one that is left out, and flags may have any case.
  - custom_resource:
      by: app
      properties:
        System: { OnUnavailable: allow }
        Resources:
          chat:
            Disabled: Bypass
            Cascade: "FALSE"
            Limits: { a: { Capacity: 6, RefillAmount: "", Soft: "True", ResetSchedule: [], Schedule: [{ Cron: $at_nine, Scale: "", Capacity: 2, RefillAmount: "" }] } }
      expect: $applied
  - show: { use: $chat, expect: { l_a_cp: 6, l_a_ra: 6, l_a_soft: true, disabled: bypass, cascade: false } }

  # A full apply repairs a bucket, though no level has changed.
  - custom_resource: { by: app, properties: { Resources: { chat: { Limits: $plain } } }, expect: $applied }
  - seed: { item: bucket, entity: alice, resource: chat, set: { disabled: true } }
  - custom_resource: { by: app, properties: { Resources: { chat: { Limits: $plain } }, FullApply: false }, expect: $applied }
  - show: { item: bucket, entity: alice, resource: chat, expect: { disabled: true } }
  - custom_resource: { by: app, properties: { Resources: { chat: { Limits: $plain } }, FullApply: true }, expect: $applied }
  - show: { item: bucket, entity: alice, resource: chat, expect: { disabled: null } }

  # An id needs no name.
  - call: { by: app, method: namespace_id, keep: { id: value } }
  - custom_resource:
      by: app
      properties: { Namespace: unregistered, NamespaceId: { kept: id }, FullApply: true, Resources: { chat: { Limits: { a: { Capacity: 7 } } } } }
      expect: $applied
  - show: { use: $chat, expect: { l_a_cp: 7 } }
  - custom_resource: { by: app, expect: { status: DELETE_COMPLETE } }
  - show: { use: $chat, expect: { exists: false } }
