//! Steers the search: histories that reached a new state are kept and varied, and so are shrunk findings.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::Value;

use super::draft::split;
use super::fleet::Fleet;
use super::generate::{Generator, Outline};
use super::mix::Mix;
use super::trial::Trial;
use domain::table::bucket::Bucket;
use domain::version::Version;
use host::files;

/// So that memory stays flat in a long search.
const MAX_KEPT: usize = 400;
const MAX_STEPS: usize = 64;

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
            visits: BTreeMap::new(),
            kept: Vec::new(),
            findings: Vec::new(),
        }
    }

    pub fn propose(&mut self, number: usize) -> Outline {
        let digest = files::sha256(format!("{} {number}", self.seed));
        let random =
            &mut Rng::with_seed(u64::from_str_radix(&digest[..16], 16).expect("hexadecimal"));
        let parent = match random.u8(..6) {
            0 => self
                .findings
                .iter_mut()
                .min_by_key(|(_, times)| *times)
                .map(|(finding, times)| {
                    *times += 1;
                    &*finding
                }),
            1 => {
                let contenders = random.choose_multiple(&self.kept, 4);
                contenders
                    .into_iter()
                    .min_by_key(|(_, states)| self.rarity(states))
                    .map(|(outline, _)| outline)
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
        let first: Vec<String> = states
            .iter()
            .filter(|state| !self.visits.contains_key(*state))
            .cloned()
            .collect();
        states
            .into_iter()
            .for_each(|state| *self.visits.entry(state).or_default() += 1);
        if !first.is_empty() {
            self.kept.push((outline, first));
        }
        if self.kept.len() > MAX_KEPT {
            let commonest =
                (0..self.kept.len()).max_by_key(|index| self.rarity(&self.kept[*index].1));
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
            1 if split(&outline.steps[at - 1]).1.get("by").is_some() => {
                let verb = split(&outline.steps[at - 1]).0.to_owned();
                outline.steps[at - 1][verb]["by"] = generator.actor().into();
            }
            // What went wrong once may go further when it is done again.
            2 | 3 => outline.steps.extend_from_within(at..),
            _ => {
                let added: Vec<Value> = generator.next(&outline.steps[..at]);
                outline.steps.splice(at..at, added);
            }
        }
        outline.steps.truncate(MAX_STEPS);
    }
    Outline {
        seed: random.u64(..1_000_000),
        ..outline
    }
}

/// Who wrote what kind of bucket after whom, how its expiry moved, and which invariants broke.
pub fn states(trial: &Trial) -> BTreeSet<String> {
    let mut states: BTreeSet<String> = trial
        .signatures()
        .map(|signature| signature.to_string())
        .collect();
    let mut last_writers = BTreeMap::new();
    for (id, operation) in trial
        .history
        .operations
        .iter()
        .enumerate()
        .filter(|(_, operation)| operation.step.is_some())
    {
        for change in trial
            .history
            .changes(id)
            .filter(|change| change.bucket().is_some())
        {
            let writer = (
                operation.version().map(ToString::to_string),
                operation.part(),
            );
            let shape = [&change.before, &change.after].map(|item| {
                let bucket = Bucket(item.as_ref()?);
                let has_window = bucket
                    .limits()
                    .filter_map(|limit| bucket.balance(limit))
                    .any(|balance| balance.window_end_ms().is_some());
                Some((bucket.shard_count() > 1, has_window))
            });
            let [expiry, new_expiry] =
                [&change.before, &change.after].map(|item| item.as_ref()?.expires_at_ms());
            let trend = expiry
                .zip(new_expiry)
                .map(|(expiry, new_expiry)| new_expiry.cmp(&expiry));
            states.insert(format!(
                "{writer:?} {:?} {shape:?} {trend:?}",
                last_writers.get(&change.key)
            ));
            last_writers.insert(&change.key, writer.0);
        }
    }
    states
}
