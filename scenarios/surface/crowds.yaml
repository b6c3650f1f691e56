format: 2
title: Reads and deletions reach every item when there are more than one batch holds
about: DynamoDB takes 100 keys in a batch of reads, and 25 in a batch of writes.
claims: [surface/calls]
actors: { app: { version: ">=0.17", api: $api } }
matrix: { api: [async, sync] }
snapshot: false
behaviour_diff: ">=0.17"
let:
  resources:
    [r1, r2, r3, r4, r5, r6, r7, r8, r9, r10, r11, r12, r13, r14, r15, r16, r17, r18, r19, r20, r21, r22, r23, r24, r25, r26, r27,
     r28, r29, r30, r31, r32, r33, r34, r35, r36, r37, r38, r39, r40, r41, r42, r43, r44, r45, r46, r47, r48, r49, r50, r51, r52, r53,
     r54, r55, r56, r57, r58, r59, r60, r61, r62, r63, r64, r65, r66, r67, r68, r69, r70, r71, r72, r73, r74, r75, r76, r77, r78, r79,
     r80, r81, r82, r83, r84, r85, r86, r87, r88, r89, r90, r91, r92, r93, r94, r95, r96, r97, r98, r99, r100, r101]
  children:
    [c1, c2, c3, c4, c5, c6, c7, c8, c9, c10, c11, c12, c13]
steps:
  - deploy: { by: app }
  - open: { by: app, namespace: blue }
  - call: { by: app, method: namespace_id, keep: { blue: value } }
  - create_entity: { by: app, entity: alice }
  - set_limits: { by: app, limits: { rpm: { capacity: 5 } } }
  - each: { of: { resource: $resources }, steps: [acquire: { by: app, entity: alice, resource: $resource, consume: { rpm: 1 }, path: slow }] }
  - call: { by: app, method: get_buckets, with: { entity_id: alice }, read: [resource], expect: { value: { length: 101 } } }
  - call: { by: app, method: delete_entity, with: { entity_id: alice }, expect: { changed: { at_least: 103 } } }
  - call: { by: app, method: get_buckets, with: { entity_id: alice }, expect: { value: [] } }

  # Each has its record and an audit event.
  - each: { of: { child: $children }, steps: [create_entity: { by: app, entity: $child }] }
  - call: { by: app, method: delete_namespace, with: { namespace: blue } }
  - call: { by: app, method: purge_namespace, with: { namespace_id: { kept: blue } }, expect: { changed: { at_least: 31 } } }
  - stop: { by: app }
