//! A short scenario that shows one harm, for the maintainer to keep.

use serde_json::{Value, json};

use super::bench::{Bench, Experiment};
use super::probes::Probe;
use super::stage::{joined, place};
use crate::explore::step::Step;
use domain::action::Verb;
use domain::table::{Key, Place};
use judge::feature::{self, Evidence, Harm};

/// The most pairs of runs that shrinking one harm takes.
const MAX_TRIALS: usize = 20;

impl Bench<'_> {
    pub fn scenario(&self, of: Experiment, harm: &Harm, title: &str, about: &str) -> String {
        let mut whole = of.probe.clone();
        whole
            .after
            .truncate(harm.step + 1 - usize::from(whole.reapplies));
        let shrunk = self.shrunk(of, &whole, harm);
        let confirmed = self
            .harm(Experiment {
                probe: &shrunk,
                ..of
            })
            .ok()
            .flatten();
        let (probe, harm) = match &confirmed {
            Some(confirmed) if is_at_the_end(confirmed, &shrunk) => (&shrunk, confirmed),
            _ => (&whole, harm),
        };
        let (mut steps, _) = probe.around(&of.attempt.steps);
        let last = steps.last_mut().expect("a step shows the harm");
        match &harm.evidence {
            Evidence::Success => last.set("tolerant", false.into()),
            Evidence::Answer(path, sides) => last.set("expect", expectation(path, sides)),
            Evidence::Stored(key, name, value) => {
                let expect =
                    json!({"expect": {name: value.as_ref().map(|value| value.to_plain())}});
                steps.push(Step::Plain(Verb::Show, joined(address(key), expect)));
            }
        }
        self.draft(steps, of.older, of.attempt.is_sync)
            .to_yaml("gate", title, about)
    }

    /// Drops long stretches first. The deploy, the use and the last step stay.
    fn shrunk(&self, of: Experiment, whole: &Probe, harm: &Harm) -> Probe {
        let shows_it = |probe: &Probe| {
            let views = self.views(Experiment { probe, ..of }, true).ok();
            let found =
                views.and_then(|with| feature::harm(with.map(|view| &**view), None, of.footprint));
            found.is_some_and(|found| {
                is_at_the_end(&found, probe) && is_alike(&found.evidence, &harm.evidence)
            })
        };
        let (mut best, mut trials) = (whole.clone(), 0);
        for (size, is_after) in [usize::MAX, 4, 1]
            .into_iter()
            .flat_map(|size| [(size, true), (size, false)])
        {
            let (first, mut end) = match is_after {
                true => (0, best.after.len().saturating_sub(1)),
                false => (1, best.before.len()),
            };
            while end > first && trials < MAX_TRIALS {
                let (start, mut shorter) = (end.saturating_sub(size).max(first), best.clone());
                if is_after {
                    &mut shorter.after
                } else {
                    &mut shorter.before
                }
                .drain(start..end);
                if shows_it(&shorter) {
                    best = shorter;
                }
                (end, trials) = (start, trials + 1);
            }
        }
        best
    }
}

fn is_at_the_end(harm: &Harm, probe: &Probe) -> bool {
    harm.step + 1 == probe.after.len() + usize::from(probe.reapplies)
}

fn is_alike(one: &Evidence, other: &Evidence) -> bool {
    match (one, other) {
        (Evidence::Answer(one, _), Evidence::Answer(other, _)) => one == other,
        _ => one == other,
    }
}

/// Once the feature is gated the older client admits nothing, which must then pass.
fn expectation(path: &[String], [expected, actual]: &[Value; 2]) -> Value {
    let matcher = match (expected.as_f64(), actual.as_f64()) {
        (Some(due), Some(_)) if path == ["retry_after"] => {
            json!({"at_least": due - 0.5, "at_most": due + 0.5})
        }
        (Some(due), Some(seen)) if path == ["admitted"] && seen > due => {
            json!({"at_most": expected})
        }
        _ => expected.clone(),
    };
    path.iter()
        .rev()
        .fold(matcher, |inner, key| json!({key: inner}))
}

fn address(key: &Key) -> Value {
    match key.place() {
        Place::VersionRecord => json!({"item": "version"}),
        Place::Config { level, .. } => joined(place(&level), json!({"item": "config"})),
        Place::Entity { entity, .. } => json!({"item": "entity", "entity": entity}),
        Place::Bucket {
            entity,
            resource,
            shard,
            ..
        } => {
            json!({"item": "bucket", "entity": entity, "resource": resource, "shard": shard})
        }
        Place::Bookkeeping | Place::Foreign => {
            let pk = key.pk.split_once('/').map_or(&*key.pk, |(_, pk)| pk);
            json!({"item": "other", "key": [pk, key.sk]})
        }
    }
}
