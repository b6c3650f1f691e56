//! How far a fault or an overlap can account for a refusal.
//!
//! The loser of a race tries again on the balance that the winner left, and is refused only if that is short (ADR-115).

use super::Model;
use super::acquire::{Duty, Request, Stake, amounts};
use super::terms::Milli;
use domain::history::Operation;
use domain::script::Injection;

impl Model<'_> {
    /// Whether all that can stand in a request's way is tokens that are in flight.
    pub(super) fn is_contest_bounded(&self, request: &Request) -> bool {
        let own = request.operation;
        // Any other winner can take the lock and leave the refill uncredited.
        let credits_alike = |(_, call): (usize, &Operation)| {
            call.skew_ms == own.skew_ms
                && call.version() == own.version()
                && call.acquire().is_some_and(|whole| whole.limits.is_none())
        };
        let is_steady = |stake: &Stake| {
            let bucket = &self.buckets[&stake.account.bucket()];
            let account = &bucket.accounts[&stake.account.limit];
            stake.duty == Duty::Enforced
                && stake.at.shards == 1
                && !bucket.is_heated
                && account.is_settled()
                && !account.is_broken
                && account.room(&stake.at).has_one_clock
                && !account.may_turn_between(own.span.start, &stake.at)
        };
        let mut faults = (self.history.exchanges(request.id)).filter_map(|sent| sent.injected);
        request.views.all.len() == 1
            && faults.all(leaves_the_balance_readable)
            && contestants(request).all(credits_alike)
            && request.stakes.iter().all(is_steady)
    }

    /// The least that an account held for a request, with all that was in flight taken off.
    pub(super) fn uncontested(&self, request: &Request, stake: &Stake) -> Milli {
        let in_flight = |(id, call): (usize, &Operation)| {
            let kept = Milli::from(self.history.is_disturbed(id)) + self.lost_replies(id);
            let times = Milli::from(id != request.id) + kept;
            amounts(call, &stake.account.limit).sum::<Milli>() * times
        };
        let account = &self.buckets[&stake.account.bucket()].accounts[&stake.account.limit];
        // The winner credits refill only up to when it read its clock.
        let first_ms =
            contestants(request).fold(self.now_ms, |ms, (_, call)| ms.min(call.began_ms));
        let then = account.room(&stake.at.later(first_ms - self.now_ms));
        let held = then.low.min(account.room_throughout(&stake.at).low);
        held - contestants(request).map(in_flight).sum::<Milli>()
    }
}

fn contestants<'r>(request: &'r Request) -> impl Iterator<Item = (usize, &'r Operation)> {
    request
        .rivals
        .iter()
        .copied()
        .chain([(request.id, request.operation)])
}

/// A conflict is documented to end in a refusal, and a partial or stale answer hides what the bucket holds.
fn leaves_the_balance_readable(fault: Injection) -> bool {
    use Injection::*;
    matches!(
        fault,
        Deny | Throttle | OverCapacity | OverAccountLimit | ServerError | LostReply
    )
}
