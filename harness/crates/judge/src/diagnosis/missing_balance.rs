//! A limit that the bucket lacks is taken for an empty one: by a client before 0.15, and by the loser of a race before 0.17.

use super::prelude::*;

pub fn find(scene: &Scene) -> Option<Blame> {
    scene.refusing_limit()?;
    // Such a client names every limit that it declared, whichever was missing.
    let missing = scene.cascaded_shards().find_map(|(_, shard)| {
        let is_missing = |name: &&String| shard.balance(name).is_none_or(|b| b.terms.capacity == 0);
        scene.acquire?.consume.keys().find(is_missing)
    })?;
    let (cause, who) = match scene.is_old_client() {
        true => (Cause::MissingBalance, "a client before 0.15"),
        false if scene.was_alone(scene.violation.operation) => return None,
        false => (Cause::RacedNewLimit, "the loser of a race"),
    };
    let how = format!("found no balance for `{missing}`, which {who} takes as empty");
    Some(scene.blame(cause, how))
}
