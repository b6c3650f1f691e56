format: 2
title: An upgrade keeps the tags that an operator gave the stack
claims: [history/operations]
actors: { new: ">=0.17", old: { just_before: new } }
matrix:
  way:
    upgrade: { upgrade: { by: new } }
    auto-update: { open: { by: new, auto_update: true } }
snapshot: false
steps:
  - deploy: { by: old, flags: [--tag, team=ml] }
  - $way
  - stack: { expect: { aggregator: $new, tags: { team: ml } } }
