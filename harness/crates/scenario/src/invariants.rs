//! The names of the invariants and of the ways in which they get broken, as files spell them.

use std::fmt::{self, Display};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::cast::{Condition, Versions};
use base::error::Result;
use base::source::Mark;
use base::text;
use base::yaml::Node;

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Invariant {
    /// A quota admits no more than its allowance in a period. Broken by tokens.
    Quota,
    /// A rate limit admits no more than its capacity and refill. Broken by tokens.
    Rate,
    /// A request is refused only by a limit that is short. Broken by tokens withheld.
    TooFew,
    /// A caller who waits for `retry_after` is admitted, and one who waits half as long is not. Broken by refusals.
    RetryAfter,
    /// A call that meets no fault fails only as documented. Broken by calls.
    Error,
    /// A setter stores what it was given, and a reader returns it. Broken by calls.
    Config,
    /// What is disabled admits nothing, and nothing else is refused as disabled. Broken by acquires.
    Disabled,
    /// A cascading acquire debits its parent by what it kept, and no other does. Broken by acquires.
    Cascade,
    /// A refused write changes nothing. Broken by items changed.
    RefusedWrite,
    /// A writer from 0.15 on never lowers the minimum. Broken by writes.
    Minimum,
    /// `lambda_version` is never above the build of a live Lambda. Broken by operations.
    Stamp,
    /// Once every window and refill has passed, each client is admitted again. Broken by requests locked out.
    Recovery,
    /// The shard count stays within 32. Broken by shards.
    Shards,
    /// A call in one namespace changes no item of another. Broken by items changed.
    Isolation,
    /// A build sends no request that its own template's policies would deny. Broken by actions.
    Permission,
    /// A build keeps to its region, closes its clients and never blocks an event loop. Broken by places in its code.
    Host,
}

/// The mechanism behind a breach, as told from the history.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// A changed resource or system default has not reached a bucket that need not have expired yet.
    PendingDefault,
    /// A build before 0.15 could not write a limit with a dot or a hyphen in its name.
    PunctuatedName,
    /// A client before 0.15 admitted a request without debiting a `reset_after` quota.
    Unenforced,
    /// An aggregator before 0.15 cloned a shard with a fresh share of a `reset_after` quota.
    OldAggregatorClone,
    /// After a write from before 0.15, the balance of an ended window was spent.
    Leftover,
    /// A TTL from before 0.15 let a bucket be swept once in a window.
    Swept,
    /// It was swept again in the same window.
    SweptAgain,
    /// A quota's shard from before 0.15 was split with no record of what it had been granted.
    UnrecordedGrant,
    /// A quota's shard was reset at a lower shard count than its siblings', so their shares were granted twice.
    StaleCount,
    /// A build before 0.15, on a clock that was behind, moved a shard's time of refill back.
    RewoundRefill,
    /// A limit on a bucket took on the schedule of another limit.
    InheritedSchedule,
    /// A build that predates the cascade policy, or `set_parent`, decided or stamped the cascade.
    OldWriter,
    /// A client before 0.16 remembered an entity's cascade from a bucket that a policy had stamped.
    RememberedPolicy,
    /// A bucket was written while its policy changed.
    MissedFanOut,
    /// A fan-out did not find a bucket that its index did not show yet.
    IndexLag,
    /// The aggregator made a shard from a stream record that was older than a change of the bucket's cascade stamp.
    StaleClone,
    /// A change of several writes was cut short by a fault.
    Interrupted,
    /// One gate raised the minimum, and a later gate refused the write.
    EarlyRatchet,
    /// Older code was uploaded under a stamp that stayed.
    PartialDowngrade,
    /// Another deploy or upgrade uploaded code meanwhile.
    RacingDeploys,
    /// The bucket has no balance for a limit that the client resolves.
    MissingBalance,
    /// Only clients that cannot roll a spent window remain.
    StuckWindow,
    /// The client fails on what a later build stored.
    Unreadable,
    /// Each shard's share of the limit is less than one token.
    ShareTooSmall,
    /// The bucket keeps the spent balance of a limit that config no longer holds.
    RemovedLimit,
    /// A caller that did not resolve a calendar quota wrote its bucket, and the fast path no longer stops at the reset.
    LostReset,
    /// A caller that did not resolve a new session quota wrote its bucket first, and the fast path never opens a window.
    UnopenedWindow,
    /// A client before 0.15 drew a quota's shard that does not exist, and had no tokens to make it with.
    UnmadeShard,
    /// An aggregator before 0.17 kept doubling the shards.
    RunawayAggregator,
    /// A bucket still has the numbers of an earlier default or of an override, although it should have expired.
    StaleTerms,
    /// A bucket has the numbers of one definition of a limit, and the schedule or window of another.
    MixedTerms,
    /// Limits were set on an entity, and its bucket was not given them.
    UnsyncedLimits,
    /// A slow pass that was sized before a limit was cut landed after the cut.
    RacedCut,
    /// A refund landed in a later period than its debit, or above the capacity.
    LateRefund,
    /// A caller that did not resolve a limit moved the time of refill past its reset or refill, and did not apply that.
    SkippedReset,
    /// A child's acquire made its parent's bucket, and stamped it as not cascading.
    ChildMadeBucket,
    /// A build before 0.15 cut a quota's shard to its new share, and gave the rest to no other shard.
    SplitLoss,
    /// A client before 0.15 reset a shard without recording its grant, and a later build granted it again.
    UnrecordedReset,
    /// A parent refused, and the child's limit was counted as short by the debit that was then given back.
    BlamedChild,
    /// The wait was summed over the parts of a schedule, but refill is credited at the last rate alone.
    ScheduledWait,
    /// A build before 0.17 cut a topped-up quota back to its plan.
    ClampedTopUp,
    /// The slow pass that follows a cut was taken by a writer that left the limit's balance as it was.
    MissedClamp,
    /// A cascading child's shard was never credited its refill.
    StrandedRefill,
    /// The aggregator refilled one limit of a bucket, and moved the time of refill on for the others too.
    SkippedRefill,
    /// The lease that added a quota to its bucket gave tokens back, and they were dropped.
    DroppedRefund,
    /// A lease whose adjustment could not be written was rolled back.
    RefundedWork,
    /// A request lost a race while it added a limit to its bucket, and its second try took that limit for empty.
    RacedNewLimit,
    /// A client before 0.15 let the error of a slow pass's write reach its caller.
    RawError,
    /// A client before 0.17 took a write that met a transaction for an outage.
    ConflictAsOutage,
    /// A client before 0.17 took a missing permission for an outage.
    DenialAsOutage,
    /// A 0.16 client passed over a shard that had enough, and awaited a slow pass.
    UntrimmedShard,
    /// The template's policy for the job does not grant the action, or not on that item.
    NotGranted,
    /// The async API slept, or waited for AWS, without letting other tasks run.
    BlockedLoop,
    /// A client of the AWS SDK was still open after `close()`.
    OpenClient,
    /// A request went to another region, partition or account than the stack's.
    OtherRegion,
    /// None of the known mechanisms.
    Unexplained,
}

/// One invariant, broken in one way.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(deny_unknown_fields)]
pub struct Signature {
    pub invariant: Invariant,
    pub cause: Cause,
}

impl Display for Signature {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "{}/{}",
            text::inline(&json!(self.invariant)),
            text::inline(&json!(self.cause))
        )
    }
}

/// The breaches that a known defect or an accepted risk accounts for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Explanation {
    pub invariant: Invariant,
    pub cause: Cause,
    /// The builds that can be to blame.
    pub builds: Versions,
    /// How far one write, one refusal or one instant of admissions can go.
    pub at_most: Bound,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    untagged,
    expecting = "a whole number, or such as `{ capacities: 1 }`"
)]
pub enum Bound {
    /// In the invariant's own unit.
    Count(i64),
    /// As a multiple of the limit's capacity.
    Share { capacities: f64 },
}

impl Explanation {
    pub fn signature(&self) -> Signature {
        Signature {
            invariant: self.invariant,
            cause: self.cause,
        }
    }
}

/// A breach that a scenario shows on purpose.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Break {
    pub invariant: Invariant,
    /// Any cause by default.
    pub cause: Option<Cause>,
    /// By how much: a number, or a matcher such as `{at_most: 500}`.
    pub by: Value,
    /// True, false, or a version range for each of some roles.
    #[serde(rename = "when")]
    _when: Option<Value>,
    #[serde(skip)]
    pub at: Mark,
}

pub(super) fn read_breaks(list: &Node, condition: &Condition) -> Result<Vec<Break>> {
    list.typed::<Option<Vec<Value>>>(condition.source)?;
    let mut breaks = Vec::new();
    for node in list.items().iter().filter(|node| !node.is_null()) {
        let declared = Break {
            at: node.at,
            ..node.typed(condition.source)?
        };
        if node
            .get("when")
            .map_or(Ok(true), |when| condition.holds(when))?
        {
            breaks.push(declared);
        }
    }
    Ok(breaks)
}
