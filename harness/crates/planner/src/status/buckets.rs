//! What the buckets show: which builds write them, and what they owe.

use super::{Planned, Progress, Status, abridged};
use crate::expected::{Expected, debts_in, limit_on};
use crate::shape::OTHER_RESOURCE;
use base::text;
use domain::release::{Capability, Release};
use domain::table::{BucketId, Key};
use inspector::facts::ShardFacts;
use inspector::{Survey, bucket_of};

/// A write is recent if it is this close to the table's last.
const RECENT_MS: i64 = 15 * 60_000;

impl Planned {
    /// Whether the new build has it, and the oldest of today's lacks it.
    fn gains(&self, capability: Capability) -> bool {
        let has = |version| Release::of(version).has(capability);
        matches!(&self.expected.clients[..], [from, to] if has(to) && !has(from))
    }

    /// Whether a shard bears the mark that only the new build's clients leave. None if they leave none there.
    fn is_marked(&self, shard: &ShardFacts) -> Option<bool> {
        let mut quotas = shard
            .whole_balances()
            .filter_map(|held| held.quota.as_ref());
        match quotas.next() {
            _ if self.gains(Capability::MovedParents) => Some(shard.has_a_generation),
            Some(quota) if self.gains(Capability::QuotaGrants) => Some(quota.grant_count.is_some()),
            _ => None,
        }
    }

    pub(super) fn clients(&self, survey: &Survey, status: &mut Status) -> Progress {
        let written = survey
            .shards
            .iter()
            .filter(|(_, shard)| shard.refilled_at_ms > self.expected.clock_ms);
        let (mut lines, mut progress) = (Vec::new(), Progress::Unknown);
        for (pk, shard) in written {
            let age_ms = survey.latest_ms.unwrap_or(0) - shard.refilled_at_ms;
            match self.is_marked(shard) {
                Some(true) => progress = Progress::Begun,
                Some(false) if age_ms <= RECENT_MS => lines.push((age_ms, Key::of_shard(pk))),
                _ => {}
            }
        }
        lines.sort();
        let line = |(age_ms, key): (i64, Key)| {
            format!(
                "The {key} was refilled {} before the table's last refill, and no new client has ever marked it.",
                text::duration(age_ms)
            )
        };
        status.old_writers = abridged(lines.into_iter().map(line).collect());
        progress
    }

    /// Returns how many balances owe on a soft limit that turns hard.
    pub(super) fn debt(&self, survey: &Survey, status: &mut Status) -> usize {
        let (mut lines, mut owed) = (Vec::new(), 0);
        let Expected {
            hardened, debts, ..
        } = &self.expected;
        for (name, shard @ (pk, _), limit, is_soft, debt) in debts_in(survey) {
            let bucket = bucket_of(std::slice::from_ref(shard));
            let unseen = BucketId {
                resource: OTHER_RESOURCE,
                ..bucket
            };
            // The provisioner takes the mark from a bucket, and leaves its debt.
            let was_soft = is_soft || debt.is_deep && debts.get(&name) == Some(&true);
            let turns_hard = was_soft
                && [bucket, unseen]
                    .iter()
                    .any(|id| hardened.contains(&limit_on(*id, limit)));
            owed += usize::from(turns_hard);
            if turns_hard || debt.is_deep && !debts.contains_key(&name) {
                let (key, tokens, span) = (
                    Key::of_shard(pk),
                    debt.tokens,
                    text::duration(debt.lasts_ms),
                );
                lines.push(format!("The {key} owes {tokens} of `{limit}`, for which a hard limit refuses for {span}."));
            }
        }
        status.debt = abridged(lines);
        owed
    }
}
