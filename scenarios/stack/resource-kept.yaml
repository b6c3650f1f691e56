format: 2
title: A custom resource that one provisioner made keeps its limits when another updates it
about: If the provisioner answers an update with another id, CloudFormation deletes the old resource, and with it the same items.
claims: [surface/lambdas]
actors: { first: {}, second: {} }
thorough: [{ first: middle }, { second: middle }]
snapshot: false
steps:
  - deploy: { by: first }
  - custom_resource: { by: first, manifest: { resources: { chat: { limits: { rpm: { capacity: 5 } } } } } }
  - deploy: { by: second }
  - stack: { expect: { provisioner: $second } }
  - custom_resource: { by: second, manifest: { resources: { chat: { limits: { rpm: { capacity: 6 } } } } }, expect: { status: UPDATE_COMPLETE } }
  - show: { item: config, resource: chat, expect: { l_rpm_cp: 6 } }
