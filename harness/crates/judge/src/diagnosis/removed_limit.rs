//! A bucket keeps the balance of a limit that config has dropped, or has made a rate limit.

use super::prelude::*;

pub fn find(scene: &Scene) -> Option<Blame> {
    scene.refusing_limit()?;
    let mut kept = scene.balances().filter(|held| held.terms.capacity > 0);
    let how = match scene.limit {
        None if kept.next().is_some() && scene.configured().is_none() => {
            "met the balance of a limit that config no longer holds"
        }
        Some(limit) if !limit.is_quota() && kept.any(|held| held.terms.refill_amount == 0) => {
            "met a spent quota, which config has made a rate limit"
        }
        _ => return None,
    };
    Some(scene.blame(Cause::RemovedLimit, how))
}
