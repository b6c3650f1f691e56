//! A writer before 0.15 gives a whole bucket the schedule of one limit, and another limit takes it on.

use super::Lead;
use super::scene::Scene;
use domain::release::Capability;
use scenario::invariants::Cause;

pub fn find(scene: &Scene) -> Option<Lead> {
    let limit = scene.violation.limit.as_ref()?;
    let own = [&limit.schedule, &limit.reset_schedule].map(|schedule| !schedule.is_empty());
    let (key, _) = scene.shards.iter().find(|(_, shard)| {
        let stored = shard.schedules(&limit.name).map(|text| text.is_some());
        stored[0] && !own[0] || stored[1] && !own[1]
    })?;
    let provenance = scene.trail.provenance(key);
    let culprit = provenance.scheduler.or(provenance.maker)?;
    let how = format!(
        "gave the bucket a schedule that `{}` does not have, and takes on",
        limit.name
    );
    (scene.history.operations[culprit].lacks(Capability::SessionQuotas))
        .then(|| Lead::new(Cause::InheritedSchedule, culprit, how))
}
