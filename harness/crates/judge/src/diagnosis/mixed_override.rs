//! A slow pass applies its override's schedule or window to the numbers that the bucket has.

use super::prelude::*;
use crate::model::have_one_shape;

pub fn find(write: &Write) -> Option<Blame> {
    let (limit, overrides) = (write.limit, write.author.acquire()?.limits.as_ref()?);
    let given = overrides.get(&limit.name)?.as_stored(&limit.name);
    let stored = write.before?.terms;
    let has_other_shape = !have_one_shape(&given, limit) || !given.schedule.is_empty();
    let peak = limit.peak_capacity().max(given.peak_capacity());
    let most = stored.capacity.max((peak * MILLI as f64) as i64);
    let how = "applied the schedule of its own `limits` to the numbers that the bucket had";
    (stored != given.terms() && has_other_shape)
        .then(|| write.blame(Cause::MixedTerms, how).shifting(most))
}
