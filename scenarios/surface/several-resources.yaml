format: 2
title: An acquire of several resources takes all of them or none
claims: [surface/calls]
actors: { app: { version: ">=0.17", api: $api } }
matrix: { api: [async, sync], path: [fast, slow] }
snapshot: false
behaviour_diff: ">=0.17"
let:
  takes: { by: app, entity: alice, resource: chat, path: $path, consume: { rpm: 1 } }
  three: { use: $takes, also: { search: { rpm: 2 }, budget: { daily: 10 } } }
  chat: { item: bucket, entity: alice, resource: chat }
  search: { item: bucket, entity: alice, resource: search }
  budget: { item: bucket, entity: alice, resource: budget }
  child: { use: $takes, entity: carol, also: { search: { rpm: 1 }, budget: { daily: 40 } } }
steps:
  - deploy: { by: app }
  - set_limits: { by: app, resource: chat, limits: { rpm: { capacity: 20 } } }
  - set_limits: { by: app, resource: search, limits: { rpm: { capacity: 10 } } }
  - set_limits: { by: app, resource: embed, limits: { rpm: { capacity: 3 } } }
  - set_limits: { by: app, resource: budget, limits: { daily: { capacity: 100, reset_schedule: [{ cron: "0 0 * * *" }] } } }
  - acquire: { use: $three, times: 2, expect: { admitted: 2 } }
  - acquire:
      use: $three
      adjust: { rpm: 1 }
      within:
        - { method: consume, resource: budget, amounts: { daily: 5 } }
        - { method: adjust, resource: search, amounts: { rpm: 1 } }
        - { method: release, resource: budget, amounts: { daily: 2 } }
        - { method: consume, resource: search, amounts: { rpm: 4 } }
      expect:
        lease_errors: 1
        lease:
          calls: [ok, ok, ok, RateLimitExceeded]
          consumed: { rpm: 2, daily: null }
          resources:
            chat: { consumed: { rpm: 2 } }
            search: { consumed: { rpm: 3 }, overdrawn: [], bypassed: false }
            budget: { consumed: { daily: 13, rpm: null } }
  - acquire: { use: $three, rollback: true, expect: { admitted: 1 } }
  - show: { use: $chat, expect: { tokens: { rpm: 16 }, b_rpm_tc: 4000 } }
  - show: { use: $search, expect: { tokens: { rpm: 3 }, b_rpm_tc: 7000 } }
  - show: { use: $budget, expect: { tokens: { daily: 67 }, b_daily_tc: 33000 } }

  # One that is short, new, disabled, without limits or out of reach costs the others nothing.
  - acquire:
      use: $takes
      also: { search: { rpm: 4 }, budget: { daily: 10 } }
      times: 2
      expect: { limited: 2, retry_after: 6.001, raised: { violations: [{ resource: search, available: 3, requested: 4 }] } }
  - acquire:
      use: $takes
      also: { search: { rpm: 1 }, budget: { daily: 68 } }
      expect:
        limited: 1
        retry_after: 43200.001
        raised: { violations: [{ resource: budget, available: 67 }] }
  - acquire: { use: $takes, also: { embed: { rpm: 4 } }, expect: { limited: 1 } }
  - acquire: { use: $takes, also: { unset: { rpm: 1 } }, expect: { error: ValidationError } }
  - acquire: { use: $takes, also: { chat: { rpm: 1 } }, expect: { error: ValidationError, requests: 0 } }
  - acquire: { use: $takes, also: { "a#b": { rpm: 1 } }, expect: { error: ValidationError, requests: 0 } }
  - acquire: { use: $three, limits: { rpm: { capacity: 5 } }, expect: { error: ValidationError, requests: 0 } }
  - disable: { by: app, resource: budget }
  - acquire: { use: $takes, also: { search: { rpm: 4 }, budget: { daily: 1 } }, expect: { error: ResourceDisabled, raised: { resource: budget } } }
  - clear_disabled: { by: app, resource: budget }
  - acquire: { use: $three, faults: [{ request: write bucket, inject: deny, nth: 1 }], expect: { unavailable: 1 } }
  - show: { use: $chat, expect: { tokens: { rpm: 16 }, b_rpm_tc: 4000 } }
  - show: { use: $search, expect: { tokens: { rpm: 3 }, b_rpm_tc: 7000 } }
  - show: { use: $budget, expect: { tokens: { daily: 67 }, b_daily_tc: 33000 } }

  # One bucket is there, one is new, and one needs its refill.
  - wait: 30s
  - acquire: { use: $takes, also: { embed: { rpm: 2 }, search: { rpm: 7 } }, times: 2, expect: { admitted: 1 } }
  - acquire: { use: $three, faults: [{ request: write bucket, inject: conflict, nth: 1 }], also: { budget: { daily: 7 } }, expect: { admitted: 1 } }
  - show: { use: $budget, expect: { tokens: { daily: 60 } } }
  - bypass: { by: app, resource: embed }
  - acquire: { use: $takes, also: { embed: { rpm: 50 } }, expect: { lease: { bypassed: false, resources: { embed: { bypassed: true } } } } }
  - wait: 12h
  - drain: { use: $takes, also: { budget: { daily: 25 } }, expect: { admitted: 4 } }

  # Each resource has its own cascade policy.
  - create_entity: { by: app, entity: org }
  - create_entity: { by: app, entity: carol, parent: org, cascade: true }
  - create_entity: { by: app, entity: dave, parent: org, cascade: true }
  - set_cascade: { by: app, resource: search, policy: false }
  - acquire: { use: $child, times: 2, expect: { admitted: 2 } }
  - acquire: { use: $child, entity: dave, times: 2, expect: { limited: 2, limited_by: [org/daily] } }
  - acquire: { use: $child, also: { search: { rpm: 1 }, budget: { daily: 21 } }, expect: { limited: 1 } }
  - show: { item: bucket, entity: org, resource: chat, expect: { tokens: { rpm: 18 } } }
  - show: { item: bucket, entity: org, resource: budget, expect: { tokens: { daily: 20 } } }
  - show: { item: bucket, entity: org, resource: search, expect: { exists: false } }

  # A busy bucket is split in the middle of one.
  - heat: { entity: carol, resource: search, left: 0 }
  - acquire: { use: $child, also: { search: { rpm: 1 }, budget: { daily: 5 } }, path: fast, expect: { admitted: 1 } }
  - cool: { entity: carol, resource: search }
  - drain: { use: $child, also: { search: { rpm: 0 }, budget: { daily: 5 } }, expect: { admitted: 3 } }
