format: 2
title: A lease takes more, gives back and reports what it holds, and a refusal says why
claims: [surface/calls]
actors: { app: { version: ">=0.17", api: $api } }
matrix: { api: [async, sync], path: [fast, slow] }
snapshot: false
behaviour_diff: ">=0.17"
let:
  alice: { by: app, entity: alice, resource: chat, path: $path }
  bob: { by: app, entity: bob, resource: chat, path: $path }
  both: { rpm: 1, tpm: 100 }
steps:
  - deploy: { by: app }
  - set_limits: { by: app, limits: { rpm: { capacity: 10 }, tpm: { capacity: 1000, refill_amount: 600 }, cost: { capacity: 5, soft: true } } }
  - acquire: { use: $alice, consume: $both, expect: { lease: { consumed: $both, overdrawn: [], bypassed: false, degraded: false } } }
  - acquire:
      use: $alice
      consume: $both
      within:
        - { method: consume, amounts: { tpm: 300, rpm: 0 } }
        - { method: release, amounts: { tpm: 50 } }
        - { method: adjust, amounts: { rpm: 2, tpm: -10 } }
      expect: { lease: { consumed: { rpm: 3, tpm: 340, cost: null }, calls: [ok, ok, ok] } }
  - show: { item: bucket, entity: alice, resource: chat, expect: { tokens: { rpm: 6, tpm: 560, cost: 5 }, b_tpm_tc: 440000, b_rpm_tc: 4000 } }

  # `consume` is refused whole, and the lease goes on. `adjust` may leave a debt.
  - acquire:
      use: $alice
      consume: { rpm: 1, tpm: 60, cost: 0 }
      within:
        - { method: consume, amounts: { rpm: 1, tpm: 501 } }
      expect:
        lease_errors: 1
        lease:
          consumed: { rpm: 1, tpm: 60, cost: 0 }
          calls: [RateLimitExceeded]
          raised:
            retry_after_seconds: 0.101
            violations: [{ entity_id: alice, resource: chat, limit_name: tpm, available: 500, requested: 501, limit: { capacity: 1000 } }]
            passed: { in_any_order: [{ limit_name: rpm, available: 5, requested: 1 }, { limit_name: cost, available: 5, requested: 0, exceeded: false, retry_after_seconds: 0 }] }
  - acquire:
      use: $alice
      consume: { tpm: 0, cost: 5 }
      within: [{ method: consume, amounts: { tpm: 499 } }, { method: consume, amounts: { tpm: 1 } }, { method: consume, amounts: { tpm: 1 } }]
      expect: { lease_errors: 1, lease: { calls: [ok, ok, RateLimitExceeded], overdrawn: [] } }
  - acquire:
      use: $alice
      consume: { tpm: 0, cost: 1 }
      within: [{ method: adjust, amounts: { tpm: 200, rpm: 3 } }, { method: consume, amounts: { cost: 2 } }]
      expect: { lease: { consumed: { tpm: 200, cost: 3, rpm: null }, overdrawn: [cost] } }
  - show: { item: bucket, entity: alice, resource: chat, expect: { tokens: { rpm: 5, tpm: -200, cost: -3 } } }
  - acquire:
      use: $alice
      consume: { rpm: 6, tpm: 100, cost: 1 }
      expect:
        limited: 1
        raised:
          retry_after_header: "31"
          contended: false
          primary_violation: { limit_name: tpm }
          passed: [{ limit_name: cost, available: -3 }]
          as_dict:
            error: rate_limit_exceeded
            retry_after_seconds: 30.001
            retry_after_ms: 30001
            limits:
              in_any_order:
                - { entity_id: alice, resource: chat, limit_name: rpm, kind: rate, capacity: 10, available: 5, requested: 6, exceeded: true, retry_after_seconds: 6.001, soft: false }
                - { limit_name: tpm, capacity: 1000, refill_amount: 600, refill_period_seconds: 60, available: -200, requested: 100, exceeded: true }
                - { limit_name: cost, exceeded: false, soft: true, retry_after_seconds: 0 }
  - call:
      by: app
      on: limiter
      method: check_availability
      with: { entity_id: alice, resource: chat, needed: { cost: 4 } }
      read: [allowed, available, deficit]
      expect: { value: { allowed: true, available: { cost: -3, tpm: -200 }, deficit: {} } }
  - acquire: { use: $alice, consume: { cost: 1 }, expect: { admitted: 1 } }
  - aggregate: {}
  - call:
      by: app
      method: get_usage_snapshots
      with: { entity_id: alice, window_type: daily }
      expect: { value: [[{ counters: { cost: 9 }, overdrawn: { cost: 3, tpm: null } }], null] }

  # A rollback returns the first debit, and a refund stops at the capacity.
  - acquire: { use: $bob, consume: $both, within: [{ method: consume, amounts: { tpm: 300 } }], rollback: true }
  - show: { item: bucket, entity: bob, resource: chat, expect: { tokens: { rpm: 10, tpm: 1000 }, b_tpm_tc: 0 } }
  - acquire: { use: $bob, consume: $both, within: [{ method: release, amounts: { tpm: 400 } }], expect: { lease: { consumed: { tpm: -300 } } } }
  - drain: { use: $bob, consume: { tpm: 250 }, expect: { admitted: 4 } }
  - acquire: { use: $bob, consume: { rpm: 1 }, within: [{ method: adjust, resource: other, amounts: { rpm: 1 } }], expect: { lease_errors: 1, lease: { calls: [ValidationError] } } }

  # A child's lease moves its parent's balance too.
  - create_entity: { by: app, entity: org }
  - create_entity: { by: app, entity: carol, parent: org, cascade: true }
  - set_limits: { by: app, entity: org, limits: { tpm: { capacity: 500 } } }
  - acquire: { use: $bob, entity: carol, consume: { tpm: 100 }, times: 2, within: [{ method: consume, amounts: { tpm: 50 } }], expect: { parent_debited: 300 } }
  - acquire:
      use: $bob
      entity: carol
      consume: { tpm: 100 }
      within: [{ method: consume, amounts: { tpm: 101 } }, { method: release, amounts: { tpm: 30 } }]
      expect: { parent_debited: 70, lease_errors: 1, lease: { raised: { violations: [{ entity_id: org, available: 100 }] } } }

  - bypass: { by: app, entity: alice, expect: { value: 1 } }
  - acquire: { use: $alice, consume: { tpm: 5000 }, within: [{ method: consume, amounts: { tpm: 5000 } }], expect: { lease: { bypassed: true, consumed: { tpm: 10000 } } } }
  - call: { by: app, on: limiter, method: check_availability, with: { entity_id: alice, resource: chat, needed: { tpm: 5000 } }, read: [allowed, bypassed], expect: { value: { allowed: true, bypassed: true } } }

  # A refusal that the caller does not catch rolls its lease back too.
  - acquire: { use: $bob, entity: dana, consume: { rpm: 4 }, within: [{ method: consume, amounts: { rpm: 7 } }], rollback: true, expect: { admitted: 1, lease_errors: 1 } }
  - show: { item: bucket, entity: dana, resource: chat, expect: { tokens: { rpm: 10 } } }

  # Without its table, a caller is refused or let through, as it asked. A missing permission is never let through.
  - acquire:
      use: $bob
      consume: { rpm: 1 }
      faults: [{ request: any, inject: throttle }]
      expect: { unavailable: 1, raised: { entity_id: bob, resource: chat } }
  - acquire:
      use: $bob
      consume: { rpm: 1 }
      on_unavailable: allow
      within: [{ method: consume, amounts: { rpm: 99 } }, { method: release, resource: other, amounts: { rpm: 1 } }]
      faults: [{ request: any, inject: throttle }]
      expect: { degraded: 1, lease: { consumed: {}, bypassed: false, calls: [ok, ok] } }
  - acquire: { use: $bob, consume: { rpm: 1 }, on_unavailable: allow, rollback: true, faults: [{ request: any, inject: throttle }], expect: { degraded: 1 } }
  - acquire: { use: $bob, consume: { rpm: 1 }, on_unavailable: allow, faults: [{ request: write, inject: deny }], expect: { unavailable: 1, changed: 0 } }
