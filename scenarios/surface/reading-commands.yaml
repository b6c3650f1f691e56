format: 2
title: No command that only reads registers a namespace or updates a Lambda
claims: [surface/commands]
actors: { tool: ">=0.17" }
snapshot: false
let:
  manifest: { resources: { chat: { limits: { rpm: { capacity: 5 } } } } }
  looks: { by: tool, tolerant: true, expect: { writes: 0 } }
  in_a_namespace:
    - { arguments: [audit, list, -e, alice] }
    - { arguments: [usage, list, -e, alice] }
    - { arguments: [usage, summary, -e, alice] }
    - { arguments: [system, get-defaults] }
    - { arguments: [resource, get-defaults, chat] }
    - { arguments: [resource, list] }
    - { arguments: [entity, show, alice] }
    - { arguments: [entity, get-limits, alice, -r, chat] }
    - { arguments: [entity, list, --with-custom-limits, chat] }
    - { arguments: [entity, list-resources] }
    - { arguments: [limits, plan], manifest: $manifest }
    - { arguments: [limits, diff], manifest: $manifest }
  on_the_table: [[status], [check], [version], [namespace, list], [namespace, show, blue], [namespace, orphans]]
steps:
  - deploy: { by: tool }
  - set_version: { stamp: "0.16.0" }
  - each: { of: { command: $in_a_namespace }, steps: [cli: { use: [$looks, $command], namespace: blue }] }
  - each: { of: { command: $on_the_table }, steps: [cli: { use: $looks, arguments: $command }] }
  - stack: { expect: { stamp: "0.16.0" } }
