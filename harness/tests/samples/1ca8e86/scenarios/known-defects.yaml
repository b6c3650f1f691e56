format: 1
defects:
  - id: early-ratchet
    title: A write that one gate refuses can still raise the minimum
    reason: >-
      Each gate raises the minimum as soon as it passes. A write with a session limit and a cascade policy, on Lambdas
      from 0.15, raises it to 0.15.0 and is then refused for the policy.
    remedy: Upgrade the Lambdas before using a feature. The raised minimum keeps out only clients that it was about to.
    explains: [{ invariant: refused-write, cause: early-ratchet }]
    cases:
      - scenario: defects/early-ratchet
        observed: { refused-write/early-ratchet: 1 }
