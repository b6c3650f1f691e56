format: 2
title: Commands set cascade policies, soft limits and bypasses, and reset, top up and move an entity
claims: [surface/commands]
actors: { tool: ">=0.17" }
snapshot: false
behaviour_diff: ">=0.17"
let:
  alice: { by: tool, entity: alice, resource: chat }
  bucket: { item: bucket, entity: alice, resource: chat }
steps:
  - deploy: { by: tool }
  - create_entity: { by: tool, entity: org }
  - create_entity: { by: tool, entity: firm }
  - create_entity: { by: tool, entity: alice, parent: org }
  - set_limits: { by: tool, resource: chat, limits: { rpm: { capacity: 10 }, sitting: { capacity: 4000, reset_after_seconds: 93784 } } }
  - acquire: { use: $alice, consume: { rpm: 4, sitting: 1500 }, expect: { admitted: 1, parent_debited: 0 } }

  - cli: { by: tool, arguments: [entity, top-up, alice, -r, chat, -a, "sitting:1,000", -a, "sitting:2_000", -a, "rpm:9", --idempotency-key, once], expect: { output: { contains: ["rpm: +4", "sitting: +3,000"] } } }
  - cli: { by: tool, arguments: [entity, top-up, alice, -r, chat, -a, "rpm:0"], expect: { exit: 2, requests: 0 } }
  - show: { use: $bucket, expect: { tokens: { rpm: 10, sitting: 5500 } } }
  - acquire: { use: $alice, consume: { rpm: 3, sitting: 5000 }, expect: { admitted: 1 } }
  - cli: { by: tool, arguments: [entity, reset, alice, -r, chat, -l, rpm], expect: { output: { contains: "rpm: +3", lacks: sitting } } }
  - show: { use: $bucket, expect: { tokens: { rpm: 10, sitting: 500 } } }

  - cli: { by: tool, arguments: [resource, set-cascade, chat, "on"] }
  - show: { use: $bucket, expect: { cascade: true } }
  - cli: { by: tool, arguments: [resource, get-defaults, chat], expect: { output: { contains: ["Cascade: on", "4,000 quota", 1d2h3m4s] } } }
  - cli: { by: tool, arguments: [entity, set-cascade, alice, "off", --resource, chat] }
  - show: { use: $bucket, expect: { cascade: false } }
  - cli: { by: tool, arguments: [entity, get-limits, alice, -r, chat], expect: { output: { contains: "Cascade: off" } } }
  - cli: { by: tool, arguments: [entity, clear-cascade, alice, --resource, chat] }
  - show: { use: $bucket, expect: { cascade: true } }
  - cli: { by: tool, arguments: [resource, clear-cascade, chat] }
  - show: { use: $bucket, expect: { cascade: false } }
  - cli: { by: tool, arguments: [entity, set-parent, alice, --parent, firm] }
  - show: { use: $bucket, expect: { parent_id: firm } }
  - cli: { by: tool, arguments: [entity, set-parent, alice], expect: { exit: 2, requests: 0 } }
  - cli: { by: tool, arguments: [entity, set-parent, alice, --none] }
  - show: { use: $bucket, expect: { parent_id: null } }

  - cli: { by: tool, arguments: [entity, bypass, alice, --resource, chat] }
  - acquire: { use: $alice, consume: { rpm: 99 }, expect: { admitted: 1, lease: { bypassed: true } } }
  - cli: { by: tool, arguments: [resource, bypass, embed] }
  - call: { by: tool, method: get_resource_disabled, with: { resource: embed }, expect: { value: bypass } }
  - cli: { by: tool, arguments: [resource, set-defaults, logs, -l, "rpm:1", -l, "tpm:5", --soft, tpm], expect: { output: { contains: "tpm: 5/min (soft)" } } }
  - acquire: { use: $alice, resource: logs, consume: { rpm: 1, tpm: 9 }, times: 2, expect: { admitted: 1, limited_by: [rpm] } }
  - cli: { by: tool, arguments: [resource, set-defaults, logs, -l, "rpm:1", --soft, tpm], expect: { exit: 1, requests: 0 } }
