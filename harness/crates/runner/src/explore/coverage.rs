//! How often a search exercised each kind of step, fault and pairing of builds.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::trial::Trial;
use base::text;

type Counts = BTreeMap<String, usize>;

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Coverage {
    /// By verb, and by the name of each input that no known release has.
    pub steps: Counts,
    /// Only those that met their request.
    pub faults: Counts,
    /// Writes to an item that some build had written last.
    pub pairings: Counts,
}

impl Coverage {
    pub(super) fn of(Trial { notes, history, .. }: &Trial) -> Self {
        let (mut coverage, mut last_writers) = (Self::default(), BTreeMap::new());
        for note in notes {
            add(&mut coverage.steps, [(note.verb.word(), 1)]);
            add(
                &mut coverage.steps,
                (note.lane == Some(0)).then_some(("concurrently", 1)),
            );
        }
        let inputs = history.new_inputs.values().flatten();
        add(&mut coverage.steps, inputs.map(|name| (name.as_str(), 1)));
        for (id, operation) in history.operations.iter().enumerate() {
            let faults = history.exchanges(id).filter_map(|request| request.injected);
            add(
                &mut coverage.faults,
                faults.map(|fault| (fault.describe(), 1)),
            );
            if let Some((version, part)) = operation.version().zip(operation.part()) {
                let part = text::inline(&json!(part));
                let changes = history.changes(id);
                let earlier =
                    changes.filter_map(|change| last_writers.insert(&change.key, version));
                let pairings =
                    earlier.map(|earlier| (format!("{version} {part} after {earlier}"), 1));
                add(&mut coverage.pairings, pairings);
            }
        }
        coverage
    }

    pub(super) fn absorb(&mut self, other: Self) {
        add(&mut self.steps, other.steps);
        add(&mut self.faults, other.faults);
        add(&mut self.pairings, other.pairings);
    }

    pub fn tables(&self) -> [(&'static str, &Counts); 3] {
        [
            ("Step", &self.steps),
            ("Fault", &self.faults),
            ("Who wrote an item after whom", &self.pairings),
        ]
    }
}

fn add(counts: &mut Counts, more: impl IntoIterator<Item = (impl Into<String>, usize)>) {
    for (name, times) in more {
        *counts.entry(name.into()).or_default() += times;
    }
}
