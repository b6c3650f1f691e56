//! A client before 0.15 takes a limit that its bucket lacks for an empty one.

use super::prelude::*;

pub fn find(scene: &Scene) -> Option<Blame> {
    scene.refusing_limit().filter(|_| scene.is_old_client())?;
    // Such a client names every limit that it declared, whichever was missing.
    let missing = scene.cascaded_shards().find_map(|(_, shard)| {
        let is_missing = |name: &&String| shard.balance(name).is_none_or(|b| b.terms.capacity == 0);
        scene.acquire?.consume.keys().find(is_missing)
    })?;
    let how =
        format!("found no balance for `{missing}`, which a client before 0.15 takes as empty");
    Some(scene.blame(Cause::MissingBalance, how))
}
