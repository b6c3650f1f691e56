//! A writer before 0.15 gives a whole bucket the schedule of one limit, and another limit takes it on.

use super::prelude::*;

pub fn find(scene: &Scene) -> Option<Blame> {
    let (limit, name) = (scene.limit?, &scene.limit?.name);
    let (key, _) = scene.shards.iter().find(|(_, shard)| {
        let [schedule, resets] = shard.schedules(name).map(|text| text.is_some());
        schedule && limit.schedule.is_empty() || resets && limit.reset_schedule.is_empty()
    })?;
    let provenance = scene.trail.provenance(key);
    let culprit = provenance.scheduler.or(provenance.maker)?;
    let how = format!("gave the bucket a schedule that `{name}` does not have, and takes on");
    (scene.history.operations[culprit].lacks(Capability::SessionQuotas))
        .then(|| Blame::new(Cause::InheritedSchedule, culprit, how))
}
