format: 2
title: Commands find, describe and delete another build's stack, and change nothing when they only look
claims: [surface/commands]
actors: { tool: ">=0.17", owner: {} }
thorough: [{ tool: other }, { owner: middle }]
snapshot: false
behaviour_diff: ">=0.17"
steps:
  - cli: { by: tool, arguments: [status], expect: { exit: 1, changed: 0 } }
  - cli: { by: tool, arguments: [check], expect: { exit: 1, changed: 0 } }
  - cli: { by: tool, arguments: [resource, list], expect: { exit: 1, changed: 0 } }
  - stack: { expect: { template_of: [] } }
  - deploy: { by: owner, flags: [--no-provisioner] }
  - call: { by: owner, method: register_namespace, with: { namespace: blue } }
  - set_limits: { by: owner, namespace: blue, limits: { rpm: { capacity: 5 } } }
  - cli: { by: tool, arguments: [status], expect: { writes: 0, output: { contains: [CREATE_COMPLETE, ACTIVE, "Aggregator: Enabled", "Provisioner: Disabled", $owner] } } }
  - cli: { by: tool, arguments: [list], expect: { output: { contains: [zae-compat, CREATE_COMPLETE, $owner, "2026-01-05"] } } }
  - cli: { by: tool, arguments: [version], expect: { writes: 0, output: { contains: [$tool, $owner, COMPATIBLE], lacks: INCOMPATIBLE } } }
  - cli: { by: tool, arguments: [check], expect: { writes: 0, output: { contains: [$tool, $owner, COMPATIBLE], lacks: INCOMPATIBLE } } }
  - cli: { by: tool, arguments: [cfn-template], expect: { requests: 0, output: { contains: "AWS::DynamoDB::Table" } } }
  - cli: { by: tool, arguments: [lambda-export, --info], expect: { requests: 0, output: { contains: zae_limiter_aggregator.handler.handler } } }
  - stack: { expect: { stamp: $owner, aggregator: $owner } }
  - set_version: { minimum: "99.0.0" }
  - cli: { by: tool, arguments: [check], expect: { exit: 1, output: { contains: INCOMPATIBLE } } }
  - cli: { by: tool, arguments: [version], expect: { exit: 1, output: { contains: "99.0.0" } } }
  - stop: { by: owner }

  - cli: { by: tool, arguments: [delete, --yes] }
  - stack: { expect: { record: false, aggregator: null, template_of: [] } }
  - deploy: { by: tool, flags: [--enable-deletion-protection] }
  - call: { by: tool, method: list_namespaces, expect: { value: [{ name: default }] } }
  - cli: { by: tool, arguments: [delete, --yes], expect: { exit: 1, changed: 0 } }
  - cli: { by: tool, arguments: [status], expect: { exit: 1, output: { contains: [DELETE_FAILED, ACTIVE] } } }
