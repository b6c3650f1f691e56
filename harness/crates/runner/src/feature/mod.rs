//! Gates what a candidate has that its baseline lacks. See docs/new-features.md.
//!
//! `inputs` finds what is new, `forms` and `search` a use of each, `probes` what older roles do
//! around it, and `verdict` what that comes to. Nothing here knows any feature.

mod bench;
mod forms;
mod inputs;
mod keep;
mod probes;
mod search;
mod stage;
mod values;
mod verdict;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use heck::ToSnakeCase;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::explore::step::Step;
use crate::run::baseline::Baselines;
use crate::run::in_parallel;
use crate::run::lineup::Lineup;
use base::error::{Error, Result};
use base::source::Source;
use bench::{Bench, Memory};
use domain::action::{Performer, Verb};
use domain::build::{Build, Player};
use domain::release::Release;
use domain::surface::{Callers, Entry, EntryKind, known_inputs};
use forms::{Attempt, Form};
use host::{files, interrupt};
use installer::{Examples, Releases};
use scenario::uses;
use scenario::{Case, Scenario};
use search::{Found, Played};
use simulator::Simulator;
use stage::{PEER, SWAPPED, USER};
use values::Values;
pub use verdict::{Examined, Reach};

/// How the ids of these cases begin.
pub const PREFIX: &str = "new/";
/// No feature has a hyphen in its name.
const SURFACE: &str = "public-surface";
pub(crate) const UNASKED: &str = "unasked-writes";
/// How many other features' uses an input is tried after.
const MAX_EARLIER: usize = 4;
/// How many sets of arguments a new getter is read with.
const MAX_READINGS: usize = 3;

pub struct Features {
    /// As the release that it may become.
    candidate: Arc<Build>,
    baseline: Arc<Build>,
    seed: u64,
    all: BTreeMap<String, Feature>,
    /// What the candidate stores with no new input.
    unasked: Feature,
    examples: Examples,
    memory: Memory,
    /// The calls of the new methods that only read.
    getters: Vec<Step>,
}

/// The new inputs that share a word.
#[derive(Default)]
struct Feature {
    inputs: Vec<Entry>,
    /// Empty until the search.
    forms: Vec<(Form, Found)>,
    /// The maintainer's own use, which is then the first form.
    example: Option<Form>,
    uses: OnceLock<Result<Vec<Played>>>,
}

impl Features {
    /// None if the candidate has no baseline. `uses_file` takes the place of the one in its source.
    pub fn new(
        lineup: &Lineup,
        baselines: &Baselines,
        uses_file: Option<&Path>,
        seed: u64,
    ) -> Result<Option<Self>> {
        let Some(baseline) = baselines.of(&baselines.candidate)? else {
            return Ok(None);
        };
        let candidate = (lineup.as_next_release.as_ref()).unwrap_or(&baselines.candidate);
        let mut all: BTreeMap<String, Feature> = BTreeMap::new();
        // The case of the surface says why one is missing.
        if let (Ok(before), Ok(after)) = (baseline.surface(), candidate.surface()) {
            for (word, inputs) in inputs::new_inputs(before, after) {
                all.entry(word)
                    .or_default()
                    .inputs
                    .extend(inputs.into_iter().cloned());
            }
        }
        let examples = examples_in(candidate, &all)?;
        let source = match (uses_file, &examples.uses) {
            (Some(path), _) => Some(files::read_source(path)?),
            (None, text) => text.as_ref().map(|text| Source::new(uses::FILE, text)),
        };
        // One may be of a feature that no surface shows.
        for (word, steps) in source
            .as_ref()
            .map(uses::parse)
            .transpose()?
            .unwrap_or_default()
        {
            let feature = all.entry(word.to_snake_case()).or_default();
            let input = feature
                .inputs
                .first()
                .map_or(word, |input| input.name.clone());
            feature.example = Some(example(input, steps));
        }
        Ok(Some(Self {
            all,
            unasked: Feature::default(),
            candidate: candidate.clone(),
            baseline,
            seed,
            examples,
            memory: Memory::default(),
            getters: Vec::new(),
        }))
    }

    /// The surface, and each feature with each older build. A baseline that no plain gate would meet is one of those.
    pub fn cases(&self, lineup: &Lineup, releases: &Releases) -> Result<Vec<Case>> {
        let is_older = |build: &&Arc<Build>| {
            !build.is(&self.candidate) && build.version < self.candidate.version
        };
        let mut older = Vec::from_iter(lineup.builds.iter().filter(is_older));
        let is_usual = self.baseline.is_published
            && releases
                .to_meet(lineup.candidate.as_ref().unwrap_or(&self.candidate))
                .contains(&self.baseline.version);
        if (!is_usual || older.is_empty())
            && !older
                .iter()
                .any(|build| build.sha256 == self.baseline.sha256)
        {
            older.push(&self.baseline);
        }
        let player = |role: &str, build| (role.to_owned(), Player::new(build, false));
        let new = player(USER, &self.candidate);
        let title = "Code that is written for the baseline keeps working";
        let mut cases = vec![Case::with_cast(
            scenario(SURFACE, title)?,
            vec![new.clone()],
        )];
        let titled =
            |word: &String| scenario(word, &format!("Older builds are safe with `{word}`"));
        let unasked = scenario(
            UNASKED,
            "Older builds are safe with what the candidate stores unasked",
        );
        let scenarios: Vec<_> = self.all.keys().map(titled).chain([unasked]).try_collect()?;
        // Cases that follow each other run side by side, and should not wait for the same search.
        for (build, scenario) in older.into_iter().rev().cartesian_product(scenarios) {
            cases.push(Case::with_cast(
                scenario,
                vec![new.clone(), player(SWAPPED, build)],
            ));
        }
        Ok(cases)
    }

    /// The ids of the cases that a plain gate leaves to `--thorough`: a release is already out, and meets only the one before it.
    pub fn thorough_only(&self, cases: &[Case]) -> Vec<String> {
        let mixed = cases
            .iter()
            .filter_map(|case| Some((case, &case.cast.get(1)?.1.build.version)));
        let newest = mixed.clone().map(|(_, version)| version).max();
        let older =
            mixed.filter(|(_, version)| self.candidate.is_published && Some(*version) != newest);
        older.map(|(case, _)| case.id.clone()).collect()
    }

    /// The words of the features that these cases are for. None if they need no search, not even for the new getters.
    pub fn wanted_by(&self, cases: &[Case]) -> Option<BTreeSet<String>> {
        let words = cases.iter().filter_map(|case| self.word_of(case));
        let words = BTreeSet::from_iter(words.filter(|word| *word != SURFACE));
        let features = self.all.keys().filter(|word| words.contains(word.as_str()));
        (!words.is_empty() && !self.all.is_empty()).then(|| features.cloned().collect())
    }

    pub(crate) fn word_of<'c>(&self, case: &'c Case) -> Option<&'c str> {
        (case.scenario.id.strip_prefix(PREFIX)).filter(|_| case.scenario.path.is_none())
    }

    fn bench<'a>(&'a self, simulator: &'a Simulator) -> Bench<'a> {
        Bench {
            simulator,
            candidate: &self.candidate,
            baseline: &self.baseline,
            seed: self.seed,
            memory: &self.memory,
        }
    }

    /// Tries every form of the `wanted` features, and the first of each other: it may be a getter, or be needed first.
    pub(crate) fn search(
        &mut self,
        simulator: &Simulator,
        wanted: &dyn Fn(&str) -> bool,
        jobs: usize,
    ) -> Result<()> {
        let mut examples = std::mem::take(&mut self.examples);
        let forms = self.forms(wanted, &examples)?;
        let bench = self.bench(simulator);
        let stage = bench.trial(&[], false, true);
        let trouble = stage.map_or_else(|error| Some(error.message), |run| run.trouble_from(0));
        let search = |(_, form): &(String, Form)| match &trouble {
            Some(why) => Found::Nothing(format!("the table to try it on could not be made: {why}")),
            None => bench.search(form),
        };
        let first = Vec::from_iter(in_parallel(&forms, jobs, search).into_iter().flatten());
        interrupt::check()?;
        // A refusal often quotes the values that it would have taken.
        let surface = self.candidate.surface()?;
        for ((_, form), found) in forms.iter().zip(&first) {
            if let (Found::Nothing(why), Some(input)) = (found, surface.get(&form.input)) {
                let entries = surface.parts_of(input).chain([input]);
                entries.for_each(|entry| examples.add_quoted(&entry.word, why));
            }
        }
        let earlier = Vec::from_iter(forms.iter().zip(first));
        let forms = self.forms(wanted, &examples)?;
        let alone = in_parallel(&forms, jobs, |form| {
            let same = earlier.iter().find(|(other, _)| *other == form);
            same.map_or_else(|| search(form), |(_, found)| found.clone())
        });
        interrupt::check()?;
        let alone = Vec::from_iter(forms.iter().zip(alone.into_iter().flatten()));
        let paired = in_parallel(&alone, jobs, |((word, form), found)| {
            let firsts = alone.iter().unique_by(|((other, _), _)| other);
            let others = firsts.filter(|((other, _), _)| other != word && found.rank() < 2);
            let others = others.filter_map(|((other, _), found)| Some((other, found.as_use()?)));
            let likeness =
                |(other, _): &(&String, _)| -(strsim::sorensen_dice(word, other) * 1000.0) as i64;
            let earlier = others.sorted_by_key(likeness).take(MAX_EARLIER);
            let after = bench.search_after(form, &earlier.map(|(_, used)| used).collect_vec());
            let best = after.filter(|after| after.rank() > found.rank());
            (
                word.clone(),
                form.clone(),
                best.unwrap_or_else(|| found.clone()),
            )
        });
        interrupt::check()?;
        self.record(paired.into_iter().flatten().collect());
        Ok(())
    }

    fn record(&mut self, found: Vec<(String, Form, Found)>) {
        for (word, form, found) in found {
            let feature = self.all.entry(word).or_default();
            // One that the repository calls may mend what it finds, and so hide it.
            let only_reads = (feature.inputs.iter())
                .any(|input| input.callers == Callers::Users || input.word.starts_with("get_"));
            if let (Found::Reader(worked), [], true) = (&found, &feature.forms[..], only_reads) {
                let calls = form.attempts.iter().take(MAX_READINGS).chain([worked]);
                let calls = calls
                    .filter(|call| !call.is_sync)
                    .flat_map(|call| call.steps.clone());
                for mut call in calls.filter(|step| step.is(Verb::Call)) {
                    call.set("by", PEER.into());
                    self.getters
                        .extend((!self.getters.contains(&call)).then_some(call));
                }
            }
            feature.forms.push((form, found));
        }
    }

    /// Each with its feature's word. A maintainer's own comes first.
    fn forms(
        &self,
        wanted: &dyn Fn(&str) -> bool,
        examples: &Examples,
    ) -> Result<Vec<(String, Form)>> {
        let values = Values {
            surface: self.candidate.surface()?,
            examples,
        };
        let mut forms = Vec::new();
        for (word, feature) in &self.all {
            let made = feature.inputs.iter().flat_map(|input| values.forms(input));
            let all = feature.example.clone().into_iter().chain(made);
            let most = if wanted(word) { usize::MAX } else { 1 };
            forms.extend(all.take(most).map(|form| (word.clone(), form)));
        }
        Ok(forms)
    }

    /// Leaves out what the newest known release has, which a search draws by itself. None if nothing is left.
    pub fn beyond_the_known(mut self) -> Option<Self> {
        let is_known = |input: &Entry| known_inputs().contains(input.name.as_str());
        self.all
            .retain(|_, feature| feature.example.is_some() || !feature.inputs.iter().all(is_known));
        let is_of_a_known_release =
            self.candidate.is_published && !Release::is_newer_than_all(&self.candidate.version);
        (!self.all.is_empty() && !is_of_a_known_release).then_some(self)
    }

    pub(crate) fn uses_to_mix_in(&self) -> UsesOf {
        let forms = self.all.values().flat_map(|feature| &feature.forms);
        let uses = forms.filter_map(|(_, found)| Some(found.as_use()?.attempt.steps.clone()));
        UsesOf {
            version: self.candidate.version.to_string(),
            steps: uses.dedup().collect(),
        }
    }
}

/// The steps of each use of one build's new features.
pub(crate) struct UsesOf {
    pub version: String,
    pub steps: Vec<Vec<Step>>,
}

impl UsesOf {
    /// Who takes them.
    pub const ROLE: &str = USER;
}

/// What the candidate's own texts pass to these features' inputs.
fn examples_in(candidate: &Build, all: &BTreeMap<String, Feature>) -> Result<Examples> {
    let has_something = !all.is_empty() || candidate.sources.is_some();
    let Some(surface) = candidate.surface().ok().filter(|_| has_something) else {
        return Ok(Examples::default());
    };
    let (mut callables, mut words) = (BTreeMap::new(), BTreeSet::new());
    for input in all.values().flat_map(|feature| &feature.inputs) {
        let parts = surface
            .parts_of(input)
            .sorted_by_key(|part| part.position.unwrap_or(usize::MAX));
        let parts = parts.map(|part| part.word.as_str()).collect_vec();
        words.extend(parts.iter().copied().chain([input.word.as_str()]));
        if matches!(input.kind, EntryKind::Function | EntryKind::Coroutine) {
            callables.insert(input.word.as_str(), parts);
        }
    }
    installer::examples(candidate, &callables, &Vec::from_iter(words), uses::FILE)
}

fn example(input: String, steps: Vec<(Verb, Value)>) -> Form {
    let step = |(verb, keys): (Verb, Value)| match verb.performer() {
        Performer::Actor => Step::by(USER, verb, keys),
        _ => Step::Plain(verb, keys),
    };
    let steps = steps.into_iter().map(step).collect();
    Form {
        input,
        attempts: vec![Attempt {
            steps,
            ..Attempt::default()
        }],
    }
}

/// What names a feature's cases in reports and in a known-defects file. Its own step is never run.
fn scenario(word: &str, title: &str) -> Result<Arc<Scenario>, Error> {
    let id = format!("{PREFIX}{word}");
    let text = json!({"title": title, "actors": {USER: "*", SWAPPED: "*"}, "steps": [{"deploy": {"by": USER}}]});
    Scenario::built_in(id.clone(), Source::new(id, &text.to_string())).map(Arc::new)
}
