format: 2
title: A slow pass that another writer overtakes counts each token once, and heeds what changed
about: One caller reads its bucket, and is held before its write until a second has finished.
claims: [surface/calls]
actors: { held: { version: ">=0.17", api: $api }, other: { same_as: held } }
matrix: { api: [async, sync] }
snapshot: false
behaviour_diff: ">=0.17"
let:
  waits: { by: held, resource: chat, path: slow, hold: { before: write bucket } }
  passes: { by: other, resource: chat, path: slow }
  bucket: { item: bucket, resource: chat }
steps:
  - deploy: { by: other }
  - set_limits: { by: other, resource: chat, limits: { rpm: { capacity: 10 }, tpm: { capacity: 600 } } }

  # Both make the bucket. Then both refill it, and then there is too little for both.
  - concurrently:
      pick: in_order
      lanes:
        - acquire: { use: $waits, entity: alice, consume: { rpm: 3, tpm: 100 }, expect: { admitted: 1 } }
        - acquire: { use: $passes, entity: alice, consume: { rpm: 2, tpm: 200 }, expect: { admitted: 1 } }
  - show: { use: $bucket, entity: alice, expect: { tokens: { rpm: 5, tpm: 300 }, b_rpm_tc: 5000 } }
  - wait: 6s
  - concurrently:
      pick: in_order
      lanes:
        - acquire: { use: $waits, entity: alice, consume: { rpm: 2, tpm: 10 }, expect: { admitted: 1 } }
        - acquire: { use: $passes, entity: alice, consume: { rpm: 1 }, expect: { admitted: 1 } }
  - show: { use: $bucket, entity: alice, expect: { tokens: { rpm: 3, tpm: 350 }, b_rpm_tc: 8000 } }
  - wait: 6s
  - concurrently:
      pick: in_order
      lanes:
        - acquire:
            use: $waits
            entity: alice
            consume: { rpm: 3, tpm: 10 }
            expect:
              limited: 1
              retry_after: 6.001
              raised: { contended: false, violations: [{ limit_name: rpm, available: 2, requested: 3 }], passed: [{ limit_name: tpm, available: 410, requested: 10 }] }
        - acquire: { use: $passes, entity: alice, consume: { rpm: 2 }, expect: { admitted: 1 } }
  - show: { use: $bucket, entity: alice, expect: { tokens: { rpm: 2, tpm: 410 }, b_rpm_tc: 10000 } }

  # Both start a quota's next period, which is granted once.
  - each:
      of:
        quota:
          session: { entity: sam, limit: { capacity: 10, reset_after_seconds: 3600 } }
          calendar: { entity: cal, limit: { capacity: 10, reset_schedule: [{ cron: "0 0 * * *" }] } }
      steps:
        - set_limits: { by: other, entity: $quota.entity, resource: chat, limits: { quota: $quota.limit } }
        - acquire: { use: $passes, entity: $quota.entity, consume: { quota: 9 }, expect: { admitted: 1 } }
        - wait: 1d
        - concurrently:
            pick: in_order
            lanes:
              - acquire: { use: $waits, entity: $quota.entity, consume: { quota: 4 }, expect: { admitted: 1 } }
              - acquire: { use: $passes, entity: $quota.entity, consume: { quota: 3 }, expect: { admitted: 1 } }
        - show: { use: $bucket, entity: $quota.entity, expect: { tokens: { quota: 3 } } }
        - wait: 1d
        - concurrently:
            pick: in_order
            lanes:
              - acquire: { use: $waits, entity: $quota.entity, consume: { quota: 4 }, expect: { limited: 1, raised: { violations: [{ available: 3, requested: 4 }] } } }
              - acquire: { use: $passes, entity: $quota.entity, consume: { quota: 7 }, expect: { admitted: 1 } }
        - show: { use: $bucket, entity: $quota.entity, expect: { tokens: { quota: 3 } } }

  # The entity is moved before its first bucket is written.
  - create_entity: { by: other, entity: org }
  - create_entity: { by: other, entity: firm }
  - create_entity: { by: other, entity: bob, parent: org, cascade: true }
  - concurrently:
      pick: in_order
      lanes:
        - acquire: { use: $waits, entity: bob, consume: { rpm: 4 }, expect: { admitted: 1 } }
        - set_parent: { by: other, entity: bob, parent: firm }
  - show: { use: $bucket, entity: bob, expect: { parent_id: firm, tokens: { rpm: 6 } } }
  - show: { use: $bucket, entity: firm, expect: { tokens: { rpm: 6 } } }
  - show: { use: $bucket, entity: org, expect: { exists: false } }

  # Only the parent needs its refill.
  - acquire: { use: $passes, entity: firm, consume: { rpm: 6 }, expect: { admitted: 1 } }
  - wait: 18s
  - acquire: { by: held, entity: bob, resource: chat, consume: { rpm: 2 }, times: 2, expect: { admitted: 1, parent_debited: 2, retry_after: 6.001 } }
  - show: { use: $bucket, entity: firm, expect: { tokens: { rpm: 1 }, b_rpm_tc: 12000 } }
  - show: { use: $bucket, entity: bob, expect: { b_rpm_tc: 6000 } }

  # A transaction that keeps meeting others is refused as contended, and takes nothing.
  - acquire:
      use: $passes
      by: held
      entity: bob
      consume: { rpm: 1 }
      faults: [{ request: TransactWriteItems, inject: conflict }]
      expect: { limited: 1, changed: 0, raised: { contended: true, violations: [] } }
  - acquire: { use: $passes, by: held, entity: bob, consume: { rpm: 1 }, faults: [{ request: TransactWriteItems, inject: conflict, nth: 1 }], expect: { admitted: 1, parent_debited: 1 } }
