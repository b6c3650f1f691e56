format: 2
title: A write that one gate refuses does not raise the minimum through another
claims: [cascade/gated]
actors: { new: ">=0.16" }
snapshot: false
let:
  config: { limits: { session: { capacity: 3, reset_after_seconds: 18000 } }, cascade: true }
  refused: { by: new, expect: { error: VersionMismatchError } }
matrix:
  writer:
    setter: { set_limits: { use: [$refused, $config], resource: gpt-4 } }
    provisioner: { provision: { use: $refused, manifest: { resources: { gpt-4: $config } } } }
steps:
  - deploy: { by: new }
  - open: { by: new }
  - set_version: { stamp: "0.15.1" }
  - $writer
  - show: { item: config, resource: gpt-4, expect: { exists: false } }
