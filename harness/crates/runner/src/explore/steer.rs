//! Steers the search: histories that reached a new state are kept and varied, and so are shrunk findings.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use itertools::Itertools;

use super::fleet::Fleet;
use super::generate::{Generator, Outline};
use super::mix::Mix;
use super::trial::Trial;
use domain::table::Item;
use domain::table::bucket::Bucket;
use domain::version::Version;
use host::files;

/// So that memory stays flat in a long search.
const MAX_KEPT: usize = 400;
const MAX_STEPS: usize = 64;

#[derive(Default)]
pub struct Corpus {
    versions: Vec<Version>,
    seed: u64,
    /// How many runs have reached each state.
    visits: BTreeMap<String, usize>,
    /// Each with the states that it was the first to reach.
    kept: Vec<(Outline, Vec<String>)>,
    /// Each with how often it has been varied. One fault often lies a step or two from another.
    findings: Vec<(Outline, usize)>,
}

impl Corpus {
    pub fn new(versions: Vec<Version>, seed: u64) -> Self {
        Self {
            versions,
            seed,
            ..Self::default()
        }
    }

    pub fn propose(&mut self, number: usize) -> Outline {
        let digest = files::sha256(format!("{} {number}", self.seed));
        let random =
            &mut Rng::with_seed(u64::from_str_radix(&digest[..16], 16).expect("hexadecimal"));
        let parent = match random.u8(..6) {
            0 => {
                let least_varied = self.findings.iter_mut().min_by_key(|(_, times)| *times);
                least_varied.map(|(finding, times)| {
                    *times += 1;
                    &*finding
                })
            }
            1 => {
                let contenders = random.choose_multiple(&self.kept, 4).into_iter();
                let rarest = contenders.min_by_key(|(_, states)| self.rarity(states));
                rarest.map(|(outline, _)| outline)
            }
            _ => None,
        };
        match parent {
            Some(parent) => vary(random, parent.clone()),
            None => {
                let fleet = Fleet::among(random, &self.versions);
                let mix = Mix::draw(random, fleet);
                Outline::draw(random, mix)
            }
        }
    }

    pub fn consider(&mut self, outline: Outline, states: BTreeSet<String>) {
        let mut first = Vec::new();
        for state in states {
            let visits = self.visits.entry(state.clone()).or_default();
            first.extend((*visits == 0).then_some(state));
            *visits += 1;
        }
        if !first.is_empty() {
            self.kept.push((outline, first));
        }
        if self.kept.len() > MAX_KEPT {
            let commonest =
                (self.kept.iter()).position_max_by_key(|(_, states)| self.rarity(states));
            self.kept.remove(commonest.unwrap_or_default());
        }
    }

    pub fn add_finding(&mut self, outline: Outline) {
        self.findings.push((outline, 0));
    }

    /// How often the rarest of these states has been reached.
    fn rarity(&self, states: &[String]) -> Option<usize> {
        states.iter().map(|state| self.visits[state]).min()
    }
}

fn vary(random: &mut Rng, mut outline: Outline) -> Outline {
    for _ in 0..random.usize(1..=3) {
        let (length, at) = (outline.steps.len(), random.usize(1..=outline.steps.len()));
        let mut generator = Generator {
            random,
            mix: &outline.mix,
        };
        match generator.random.u8(..6) {
            0 if at < length => drop(outline.steps.remove(at)),
            1 if outline.steps[at - 1].get("by").is_some() => {
                outline.steps[at - 1].set("by", generator.actor().into())
            }
            // What went wrong once may go further when it is done again.
            2 | 3 => outline.steps.extend_from_within(at..),
            _ => {
                let added = generator.next(&outline.steps[..at]);
                outline.steps.splice(at..at, added);
            }
        }
        outline.steps.truncate(MAX_STEPS);
    }
    outline.seed = random.u64(..1_000_000);
    outline
}

/// Who wrote what kind of bucket after whom, how its expiry moved, and which invariants broke.
pub fn states(
    Trial {
        history, judgement, ..
    }: &Trial,
) -> BTreeSet<String> {
    let signatures = judgement
        .failures
        .iter()
        .flat_map(|failure| failure.signature);
    let mut states = BTreeSet::from_iter(signatures.map(|signature| signature.to_string()));
    let mut last_writers = BTreeMap::new();
    let operations = history.operations.iter().enumerate();
    for (id, operation) in operations.filter(|(_, operation)| operation.step.is_some()) {
        let (writer, part) = (operation.version(), operation.part());
        for change in history
            .changes(id)
            .filter(|change| change.bucket().is_some())
        {
            let items = [change.before.as_deref(), change.after.as_deref()];
            let shapes = items.map(|item| item.map(shape));
            let [before, after] = items.map(|item| item?.expires_at_ms());
            let trend = before.zip(after).map(|(before, after)| after.cmp(&before));
            let earlier = last_writers.insert(&change.key, writer);
            states.insert(format!(
                "{writer:?} {part:?} {earlier:?} {shapes:?} {trend:?}"
            ));
        }
    }
    states
}

/// Whether a bucket has several shards, and whether it has a window.
fn shape(item: &Item) -> (bool, bool) {
    let bucket = Bucket(item);
    let mut balances = bucket.limits().filter_map(|limit| bucket.balance(limit));
    let has_window = balances.any(|balance| balance.window_end_ms().is_some());
    (bucket.shard_count() > 1, has_window)
}
