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
            let race = note.lane.filter(|lane| *lane == 0).map(|_| "concurrently");
            [note.verb.word()]
                .into_iter()
                .chain(race)
                .for_each(|verb| add(&mut coverage.steps, verb.to_owned(), 1));
        }
        for (id, operation) in history.operations.iter().enumerate() {
            for injection in history
                .exchanges(id)
                .filter_map(|exchange| exchange.injected)
            {
                add(&mut coverage.faults, injection.describe().to_owned(), 1);
            }
            let Some((version, part)) = operation.version().zip(operation.part()) else {
                continue;
            };
            for earlier in history
                .changes(id)
                .filter_map(|change| last_writers.insert(&change.key, version))
            {
                add(
                    &mut coverage.pairings,
                    format!("{version} {} after {earlier}", text::inline(&json!(part))),
                    1,
                );
            }
        }
        coverage
    }

    pub(super) fn absorb(&mut self, other: Self) {
        for (own, added) in [
            (&mut self.steps, other.steps),
            (&mut self.faults, other.faults),
            (&mut self.pairings, other.pairings),
        ] {
            added
                .into_iter()
                .for_each(|(name, times)| add(own, name, times));
        }
    }

    pub fn tables(&self) -> [(&'static str, &Counts); 3] {
        [
            ("Step", &self.steps),
            ("Fault", &self.faults),
            ("Who wrote an item after whom", &self.pairings),
        ]
    }
}

fn add(counts: &mut Counts, name: String, times: usize) {
    *counts.entry(name).or_default() += times;
}
