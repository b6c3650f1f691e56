//! A slow pass applies its override's schedule or window to the numbers that the bucket has.

use super::scene::Write;
use super::{Effect, Lead};
use domain::table::bucket::MILLI;
use scenario::invariants::Cause;

pub fn find(write: &Write) -> Option<(Lead, Effect)> {
    let name = &write.limit.name;
    let own = write
        .author()
        .acquire()?
        .limits
        .as_ref()?
        .get(name)?
        .as_stored(name);
    let stored = write.balances()[0]?.terms;
    let has_other_shape = own.schedule != write.limit.schedule
        || own.reset_schedule != write.limit.reset_schedule
        || own.reset_after != write.limit.reset_after;
    let most = stored
        .capacity
        .max((write.limit.peak_capacity().max(own.peak_capacity()) * MILLI as f64) as i64);
    let how = "applied the schedule of its own `limits` to the numbers that the bucket had";
    let is_mixed = stored != own.terms() && (has_other_shape || !own.schedule.is_empty());
    is_mixed.then(|| (write.lead(Cause::MixedTerms, how), Effect::Shifted(most)))
}
