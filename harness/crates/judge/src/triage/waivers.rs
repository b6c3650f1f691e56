//! A difference from the baseline is accepted by a waiver, or as a fix. Any other fails its case.

use serde_json::json;

use super::{Builds, Triage, Triaged};
use crate::difference::{Change, ChangeKind, Difference, Topic};
use crate::{Failure, Standing};
use base::text;
use scenario::Case;

pub fn weigh(
    triage: &Triage,
    builds: Builds,
    topic: Topic,
    changes: &[Change],
    into: &mut Triaged,
) {
    let (baseline, candidate) = (builds.baseline_name(), builds.distinct_label());
    let mut unaccepted = Vec::new();
    for change in changes {
        let mut waivers = triage.suite.waivers.iter();
        let waiver = (builds.baseline)
            .and_then(|version| waivers.find(|waiver| waiver.covers(&change.name, version)));
        let fix = (change.mends.as_ref())
            .map(|check| format!("it mends `{check}`, which the baseline fails"));
        let waiver = waiver.map(|waiver| waiver.reason.clone()).or(fix);
        if waiver.is_none() && ![ChangeKind::Added, ChangeKind::Skipped].contains(&change.kind) {
            unaccepted.push(change);
        }
        into.differences.push(Difference {
            topic,
            builds: format!(
                "from {baseline} to {}",
                candidate.unwrap_or("the candidate")
            ),
            kind: change.kind,
            change: change.name.clone(),
            waiver,
        });
    }
    // Later differences of behaviour mostly follow from the first.
    let is_one_failure = matches!(topic, Topic::Behaviour | Topic::Surface);
    let groups =
        unaccepted.chunk_by(|one, next| is_one_failure && one.diverged_at == next.diverged_at);
    (into.failures).extend(groups.map(|group| failure(triage.case, &baseline, topic, group)));
}

fn failure(case: &Case, baseline: &str, topic: Topic, changes: &[&Change]) -> Failure {
    let first = changes[0];
    let mut message = match first.kind {
        ChangeKind::Unexamined => format!("The gate {}.", first.name),
        _ => format!("{} differs from {baseline}: {}.", topic.word(), first.name),
    };
    if let Some(step) = first.diverged_at.map(|id| id + 1) {
        message += &format!(
            " In step {step} a fault, a race or a draw went another way in the two builds, which may be the cause."
        );
    }
    let entry = |change: &&Change| {
        let (change, baseline) = (json!(change.name), json!(baseline));
        format!("  - {{ change: {change}, baseline: {baseline}, reason: \"\" }}")
    };
    let entries = text::join(changes.iter().map(entry), "\n");
    let advice = "If that is meant, say why in a file for --waivers:";
    Failure {
        detail: Some(format!("{}\n{advice}\nwaivers:\n{entries}", first.example)),
        standing: first.diverged_at.map(|_| Standing::Undecided),
        ..Failure::at(&case.scenario, first.at, topic.check(), message)
    }
}
