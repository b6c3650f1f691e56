format: 2
title: Names and values at the edge of what is allowed are stored as the baseline stores them
about: >-
  A change of encoding often shows only for a name in mixed case or with punctuation, a fraction, a large value or a long list.
  The baseline reads what either API wrote.
claims: [storage/same-as-baseline]
actors: { writer: { version: ">=0.16", api: $api }, reader: { same_as: writer } }
matrix: { api: [async, sync] }
storage_diff: true
behaviour_diff: ">=0.17"
snapshot: false
let:
  longest_id: Long0123456789abcdefghijklmnopqrstuvwxyz-0123456789abcdefghijklmnopqrstuvwxyz-0123456789abcdefghijklmnopqrstuvwxyz-0123456789abcdefghijklmnopqrstuvwxyz-0123456789abcdefghijklmnopqrstuvwxyz-0123456789abcdefghijklmnopqrstuvwxyz-0123456789abcdefghijklmnopqrst
  places:
    - { entity: "Acme.EU-1:x_y@Example.COM", resource: "Vendor/GPT-4o:2024_08.v1" }
    - { entity: "acme.eu-1:x_y@example.com", resource: "vendor/gpt-4o:2024_08.v1" }
    - { entity: "007", resource: Res/Long0123456789abcdefghijklmnopqrstuvwxyz-0123456789abcdefghi }
    - { entity: $longest_id, resource: z }
  page: { a: $longest_id, b: $longest_id, c: $longest_id, d: $longest_id, e: $longest_id, f: $longest_id }
  metadata: { Words: "Zoë \"北京\" #1 / 🙂", empty: "", digits: "0042", one: $page, two: $page, three: $page }
  thirds:
    - { cron: "* 0-5,22-23 * * SAT,SUN", tz: America/Argentina/Buenos_Aires, scale: 0.0625 }
    - { cron: "*/5 3 1-7 JAN,JUL *", tz: America/Argentina/Buenos_Aires, capacity: 7, refill_amount: 3 }
    - { cron: "* * * * *", tz: America/Argentina/Buenos_Aires, scale: 2.3333333 }
  limits:
    In_put.TPM-v2: { capacity: 900000000000, refill_amount: 1, refill_period: 2678400 }
    one_tk: { capacity: 1, refill_amount: 1, refill_period: 1 }
    scaled: { capacity: 30, schedule: $thirds }
    twice:
      capacity: 20
      reset_schedule: [{ cron: "30 6 * * MON-FRI", tz: America/Argentina/Buenos_Aires }, { cron: "0 0 1,15 * *", tz: America/Argentina/Buenos_Aires }]
  amounts: { In_put.TPM-v2: 3000000007, one_tk: 0, scaled: 30, twice: 1 }
  once: { entity_id: $longest_id, resource: z, amounts: { twice: 3 }, idempotency_key: "Order:0F8FAD5B-d9cb-469f-a165-70867728950e.retry_000000000000001" }
  reads: { by: reader }
steps:
  - deploy: { by: writer }
  - call: { by: writer, method: create_entity, with: { entity_id: Org.One, name: "Zoë & 北京", metadata: $metadata, principal: "Ann.B@Example.COM" } }
  - call: { by: writer, method: register_namespace, with: { namespace: Tenant-A } }
  - set_limits: { by: writer, limits: { one_tk: { capacity: 50 } }, on_unavailable: block }
  - each:
      of: { place: $places }
      steps:
        - create_entity: { by: writer, entity: $place.entity, parent: Org.One }
        - set_limits: { by: writer, resource: $place.resource, limits: { scaled: { capacity: 1 } } }
        - set_limits: { by: writer, use: $place, limits: $limits }
        - acquire: { by: writer, use: $place, consume: $amounts, adjust: { twice: 2, In_put.TPM-v2: -5 }, expect: { admitted: 1 } }
        - acquire: { by: writer, use: $place, consume: { In_put.TPM-v2: 9, one_tk: 1 }, rollback: true }
  - apply:
      by: writer
      manifest:
        resources: { "Managed/GPT-4o:v1": { limits: $limits } }
        entities: { "Dave@Example.COM": { resources: { "Managed/GPT-4o:v1": { limits: $limits } } } }
  - call: { by: writer, method: top_up, with: $once, when: { writer: ">=0.17" } }
  - aggregate: { batches: 2 }

  - each:
      of: { place: $places }
      steps:
        - call: { use: $reads, method: get_limits, with: { entity_id: $place.entity, resource: $place.resource } }
        - call: { use: $reads, method: get_resource_defaults, with: { resource: $place.resource } }
        - call: { use: $reads, method: list_entities_with_custom_limits, with: { resource: $place.resource } }
        - call: { use: $reads, method: get_resource_buckets, with: { resource: $place.resource } }
        - call: { use: $reads, method: get_usage_snapshots, with: { entity_id: $place.entity } }
        - acquire: { use: [$reads, $place], consume: $amounts, times: 2, path: slow, expect: { admitted: 1 } }
  - call: { use: $reads, method: get_entity, with: { entity_id: Org.One }, expect: { value: { name: "Zoë & 北京", metadata: $metadata } } }
  - call: { use: $reads, method: top_up, with: $once, when: { writer: ">=0.17" } }
  - call: { use: $reads, method: get_children, with: { parent_id: Org.One } }
  - call: { use: $reads, method: get_audit_events, with: { entity_id: Org.One } }
  - call: { use: $reads, method: get_namespace, with: { namespace: Tenant-A } }
  - call: { use: $reads, method: get_system_defaults }
  - call: { use: $reads, method: get_limits, with: { entity_id: "Dave@Example.COM", resource: "Managed/GPT-4o:v1" } }
  - call: { use: $reads, method: get_provisioner_state }
  - call: { use: $reads, method: list_resources_with_defaults }
  - call: { use: $reads, method: list_resources_with_entity_configs }
