format: 2
title: Commands read, list, change and delete what another build's library stores
claims: [surface/commands, surface/items-shared]
actors: { tool: {}, app: {} }
thorough: [{ tool: other }, { app: middle }]
snapshot: false
behaviour_diff: ">=0.17"
let:
  alice: { entity: alice, resource: chat }
  of_alice: { entity_id: alice, resource: chat }
  refused: { exit: 1, writes: 0 }
  peak:
    capacity: 2000
    schedule:
      - { cron: "* 9-17 * 1,7 1-5", tz: Europe/Paris, scale: 0.5 }
      - { cron: "*/5 3 * * 0", tz: Europe/Paris, capacity: 7, refill_amount: 3 }
  daily: { capacity: 30, reset_schedule: [{ cron: "0 0 * * *", tz: Europe/Paris }] }
steps:
  - deploy: { by: app }
  - open: { by: tool, auto_update: true }
  - open: { by: app, config_cache_ttl: 0 }

  - cli: { by: tool, arguments: [system, set-defaults, -l, "rpm:10", -l, "tpd:900/2day:1200", --on-unavailable, allow] }
  - call:
      by: app
      method: get_system_defaults
      expect:
        value:
          - in_any_order:
              - { name: rpm, capacity: 10, refill_amount: 10, refill_period_seconds: 60 }
              - { name: tpd, capacity: 1200, refill_amount: 900, refill_period_seconds: 172800 }
          - allow
  - cli: { by: tool, arguments: [system, get-defaults], expect: { writes: 0, output: { contains: ["rpm: 10/min", "tpd: 900/2day (burst: 1,200)", "on_unavailable: allow"] } } }
  - cli: { by: tool, arguments: [system, set-defaults, -l, "rpm:10/week"], expect: $refused }
  - cli: { by: tool, arguments: [resource, set-defaults, chat, -l, "rpm:5/30sec", -l, "rph:50/hour"] }
  - call: { by: app, method: get_resource_defaults, with: { resource: chat }, expect: { value: { in_any_order: [{ capacity: 5, refill_period_seconds: 30 }, { capacity: 50, refill_period_seconds: 3600 }] } } }
  - set_limits: { by: app, resource: batch, limits: { peak: $peak, daily: $daily } }
  - cli:
      by: tool
      arguments: [resource, get-defaults, batch]
      expect:
        writes: 0
        output:
          contains:
            - "peak: 2,000/min"
            - '"* 9-17 * JAN,JUL MON-FRI" Europe/Paris'
            - scale 50%
            - '"*/5 3 * * SUN" Europe/Paris'
            - capacity 7, refill_amount 3
            - 'daily: 30 quota (resets "0 0 * * *" Europe/Paris)'
  - cli: { by: tool, arguments: [resource, list], expect: { output: { contains: [batch, chat] } } }

  - create_entity: { by: app, entity: org }
  - cli: { by: tool, arguments: [entity, create, alice, --display-name, Alice A, --parent, org, --cascade] }
  - call: { by: app, method: get_children, with: { parent_id: org }, expect: { value: [{ id: alice, name: Alice A, cascade: true }] } }
  - cli: { by: tool, arguments: [entity, show, alice], expect: { output: { contains: [Alice A, org, "True", "2026-01-05T12:00:00Z"] } } }
  - cli: { by: tool, arguments: [entity, show, nobody], expect: $refused }
  - acquire: { by: app, use: $alice, consume: { rpm: 0 }, expect: { admitted: 1 } }
  - acquire: { by: app, use: $alice, consume: { rpm: 1 }, times: 2, expect: { admitted: 2, parent_debited: 2 } }
  - aggregate: {}
  - cli: { by: tool, arguments: [usage, list, -e, alice, -w, daily], expect: { output: { contains: ["2026-01-05T00:00:00Z", chat, rpm=2], lacks: [hourly, org] } } }
  - cli: { by: tool, arguments: [usage, summary, -r, chat, -w, hourly], expect: { output: { contains: [" 4 ", " 2.00 "] } } }
  - wait: 1s
  - cli: { by: tool, arguments: [entity, set-limits, alice, -r, chat, -l, "rpm:2"] }
  - show: { item: bucket, use: $alice, expect: { b_rpm_cp: 2000, b_rpm_rp: 60000, ttl_seconds: null } }
  - set_limits: { by: app, entity: bob, resource: chat, limits: { rpm: { capacity: 7 } } }
  - cli: { by: tool, arguments: [entity, get-limits, bob, -r, chat], expect: { output: { contains: "rpm: 7/min" } } }
  - cli: { by: tool, arguments: [entity, list, --with-custom-limits, chat, --limit, "1"], expect: { output: { contains: [alice, bob] } } }
  - cli: { by: tool, arguments: [entity, list-resources], expect: { output: { contains: chat, lacks: batch } } }
  - cli: { by: tool, arguments: [audit, list, -e, alice, -l, "1"], expect: { output: { contains: [limits_set, "2026-01-05T12:00:01Z"], lacks: entity_created } } }

  - cli: { by: tool, arguments: [resource, disable, chat] }
  - acquire: { by: app, use: $alice, consume: { rpm: 1 }, expect: { error: ResourceDisabled } }
  - cli: { by: tool, arguments: [resource, get-defaults, chat], expect: { output: { contains: DISABLED } } }
  - cli: { by: tool, arguments: [entity, enable, alice, --resource, chat] }
  - call: { by: app, method: resolve_disabled, with: $of_alice, expect: { value: [false, entity] } }
  - cli: { by: tool, arguments: [entity, clear-disabled, alice, --resource, chat] }
  - call: { by: app, method: resolve_disabled, with: $of_alice, expect: { value: [true, resource] } }
  - cli: { by: tool, arguments: [resource, enable, chat] }
  - call: { by: app, method: resolve_disabled, with: $of_alice, expect: { value: [false, resource] } }
  - cli: { by: tool, arguments: [resource, clear-disabled, chat] }
  - call: { by: app, method: resolve_disabled, with: $of_alice, expect: { value: [false, null] } }
  - cli: { by: tool, arguments: [entity, disable, bob] }
  - call: { by: app, method: resolve_disabled, with: { entity_id: bob, resource: batch }, expect: { value: [true, entity_default] } }

  - cli: { by: tool, arguments: [entity, delete-limits, bob, -r, chat, --yes] }
  - call: { by: app, method: list_entities_with_custom_limits, with: { resource: chat }, expect: { value: [[alice], null] } }
  - cli: { by: tool, arguments: [resource, delete-defaults, batch, --yes] }
  - call: { by: app, method: list_resources_with_defaults, expect: { value: [chat] } }
  - cli: { by: tool, arguments: [system, delete-defaults, --yes] }
  - call: { by: app, method: get_system_defaults, expect: { value: [[], null] } }

  - cli: { by: tool, arguments: [namespace, register, blue, red] }
  - call: { by: app, method: get_namespace, with: { namespace: blue }, keep: { blue: value.namespace_id }, expect: { value: { status: active } } }
  - cli: { by: tool, arguments: [namespace, list], expect: { output: { contains: [blue, red, default, { kept: blue }] } } }
  - cli: { by: tool, arguments: [namespace, show, blue], expect: { output: { contains: [active, { kept: blue }] } } }
  - cli: { by: tool, namespace: blue, arguments: [resource, set-defaults, embed, -l, "rpm:3"] }
  - call: { by: app, namespace: blue, method: list_resources_with_defaults, expect: { value: [embed] } }
  - cli: { by: tool, namespace: blue, arguments: [resource, list], expect: { output: { contains: embed, lacks: chat } } }
  - cli: { by: tool, arguments: [namespace, delete, blue, --yes], expect: { changed: 2 } }
  - cli: { by: tool, arguments: [namespace, orphans], expect: { output: { contains: [blue, { kept: blue }], lacks: default } } }
  - cli: { by: tool, arguments: [namespace, recover, { kept: blue }] }
  - call: { by: app, method: list_orphan_namespaces, expect: { value: [] } }
  - call: { by: app, method: delete_namespace, with: { namespace: blue } }
  # The resource's level, the list of resources, an audit event, and the namespace's record, which is marked and then deleted.
  - cli: { by: tool, arguments: [namespace, purge, --yes, { kept: blue }], expect: { changed: 5 } }
