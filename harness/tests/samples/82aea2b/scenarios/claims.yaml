format: 2
claims:
  - id: version-gate/quota-survives-sharding
    record: ADR-141
    kind: guarantee
    statement: "An aggregator from 0.15 on funds a quota's new shard from the old one, so sharding adds nothing (zae-limiter #587)."
  - id: version-gate/old-aggregator-mints
    record: ADR-141
    kind: risk
    statement: "An aggregator before 0.15 that is put back gives each new shard a fresh share of a `reset_after` quota (zae-limiter #587)."
    bound: Half of the quota for each doubling of the shards.
    explains:
      - { invariant: quota, cause: old-aggregator-clone, builds: "<0.15", at_most: { capacities: 0.5 } }
  - id: cascade/gated
    record: ADR-146
    kind: guarantee
    statement: Every writer of a policy needs Lambdas from 0.16 on, and raises the minimum to 0.16.0.
