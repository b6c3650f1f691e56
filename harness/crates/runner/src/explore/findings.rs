//! From a breach in one run to a named, explained scenario file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Exploration;
use super::draft::{self, Draft};
use super::generate::Outline;
use super::mix::{LimitKind, Mix};
use super::shrink::shrink;
use super::step::Step;
use super::trial::{Depth, Runner, Trial};
use base::error::Result;
use base::text;
use domain::action::Verb;
use domain::version::Version;
use judge::breach::Subject;
use judge::{Failure, Standing, known};
use scenario::invariants::{Cause, Signature};

const FOLDER: &str = "findings";
/// A finding with no known mechanism is named after those of these that it needs.
const NOTABLE_VERBS: [Verb; 11] = [
    Verb::Heat,
    Verb::Aggregate,
    Verb::Sweep,
    Verb::Skew,
    Verb::DeleteLimits,
    Verb::SetCascade,
    Verb::SetParent,
    Verb::Disable,
    Verb::Bypass,
    Verb::ResetBucket,
    Verb::TopUp,
];
const NOTABLE_KEYS: [&str; 3] = ["adjust", "rollback", "redeliver"];
pub const UNCHECKED_FILE: &str = "unchecked.yaml";

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub signature: Signature,
    #[serde(default)]
    pub standing: Option<Standing>,
    /// In how many runs.
    pub times_seen: usize,
    pub steps: usize,
    /// False if it also shows with every role on the newest build, or if it has one build in every role.
    pub needs_mixed_fleet: bool,
    /// The text of its file.
    pub scenario: String,
}

/// Breaches with one symptom are taken for one fault.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Symptom {
    pub signature: Signature,
    pub standing: Standing,
    /// Without a known mechanism, faults are told apart by what was done, on which limit, by whom.
    verb: Option<Verb>,
    limit: Option<LimitKind>,
    culprit: Option<(Version, String)>,
}

pub(super) struct Shrunk {
    pub name: String,
    pub finding: Finding,
    pub outline: Outline,
}

impl Symptom {
    /// None unless the failure is a breach.
    pub fn of(failure: &Failure, trial: &Trial, mix: &Mix) -> Option<Self> {
        let signature = failure.signature?;
        let is_unexplained = signature.cause == Cause::Unexplained;
        let breach = failure.breaches.first().filter(|_| is_unexplained);
        let limit = mix.limits.iter().find(|(_, name)| {
            let subject = breach.map(|breach| &breach.subject);
            matches!(subject, Some(Subject::Account(account)) if account.limit == *name)
        });
        Some(Self {
            signature,
            standing: failure.standing?,
            verb: breach.and_then(|breach| Some(trial.notes[breach.step?].verb)),
            limit: limit.map(|(kind, _)| *kind),
            culprit: breach.and_then(|breach| breach.culprit.clone()),
        })
    }

    /// Shrinks a history that shows it, tries that on the newest build alone, and names it.
    pub fn shrink(&self, runner: &Runner, mut outline: Outline, trials: usize) -> Shrunk {
        let (signature, standing) = (self.signature, Some(self.standing));
        let whole = outline.finish();
        let shrunk = shrink(runner, &whole, (signature, standing), trials);
        let (draft, title, known_as) = match shrunk {
            Some((draft, breach)) => (draft, breach.message, breach.known_as),
            None => (whole, signature.to_string(), None),
        };
        let (needs_mixed_fleet, fleet) = self.on_the_newest_alone(runner, &draft);
        let about = match known_as {
            Some(id) => format!("It is known as `{id}`. {fleet}"),
            None => format!("It is {}. {fleet}", self.standing.word()),
        };
        let mut name = signature.to_string();
        if signature.cause == Cause::Unexplained {
            name.extend(needs(&draft, &outline.mix).map(|need| format!("-{need}")));
        }
        if self.standing != Standing::Known && known::is_mentioned(runner.engine.suite, signature) {
            name += "-unlisted";
        }
        let finding = Finding {
            signature,
            standing,
            times_seen: 0,
            steps: draft.plain_steps().count(),
            needs_mixed_fleet,
            scenario: draft.to_yaml("explore", &title, &about),
        };
        (outline.steps, outline.mix.fleet.actors) = (draft.steps, draft.actors);
        Shrunk {
            name: name.replace(['/', '_'], "-"),
            finding,
            outline,
        }
    }

    /// Whether it needs a mixed fleet, and that in a sentence.
    fn on_the_newest_alone(&self, runner: &Runner, draft: &Draft) -> (bool, String) {
        let newest = text::join(runner.versions().last(), "");
        let versions = draft.versions();
        let shows = if versions.iter().all(|version| *version == newest) {
            Some(true)
        } else {
            let trial = runner.play(&draft.with_every_role_on(&newest), Depth::Breaches);
            trial
                .ok()
                .map(|trial| trial.breach(self.signature).is_some())
        };
        let (is_mixed, only) = (versions.len() > 1, text::join(versions, ""));
        let sentence = match shows {
            Some(true) => format!("It needs no mixed fleet: it shows with every role on {newest}."),
            Some(false) if is_mixed => {
                format!("It needs a mixed fleet: it does not show with every role on {newest}.")
            }
            Some(false) => {
                format!("It needs no mixed fleet, only {only}: it does not show on {newest}.")
            }
            None => format!("It could not be tried with every role on {newest}."),
        };
        (is_mixed && shows != Some(true), sentence)
    }
}

/// The kinds of limit, and then the other features, that a shrunk draft still has.
fn needs<'a>(draft: &'a Draft, mix: &Mix) -> impl Iterator<Item = &'a str> {
    let (mut limits, mut features) = (BTreeSet::new(), BTreeSet::new());
    for step in draft.plain_steps() {
        let Step::Plain(verb, keys) = step else {
            continue;
        };
        let named = mix.limits.iter().filter(|(_, name)| mentions(keys, name));
        limits.extend(named.map(|(kind, _)| *kind));
        features.extend(NOTABLE_VERBS.contains(verb).then(|| verb.word()));
        features.extend(NOTABLE_KEYS.iter().filter(|key| step.get(key).is_some()));
        let overrides = *verb == Verb::Acquire && step.get("limits").is_some();
        features.extend(overrides.then_some("override"));
        features.extend(keys["faults"][0]["inject"].as_str());
    }
    let has_race = draft.steps.iter().any(|step| matches!(step, Step::Race(_)));
    features.extend(has_race.then_some("race"));
    limits.into_iter().map(|kind| kind.word()).chain(features)
}

fn mentions(value: &Value, name: &str) -> bool {
    match value {
        Value::Object(keys) => {
            (keys.iter()).any(|(key, inner)| key == name || mentions(inner, name))
        }
        Value::Array(items) => items.iter().any(|item| item == name),
        _ => false,
    }
}

pub fn scenario_id(name: &str) -> String {
    format!("{FOLDER}/{name}")
}

/// Where the finding with this scenario id is written.
pub fn path(out: &Path, scenario_id: &str) -> PathBuf {
    out.join(format!("{scenario_id}.yaml"))
}

/// Writes each finding, and removes those of an earlier search.
pub fn write(exploration: &Exploration, out: &Path) -> Result<()> {
    draft::remove_generated(&out.join(UNCHECKED_FILE))?;
    draft::remove_generated(&out.join(FOLDER))?;
    for (name, finding) in &exploration.findings {
        let path = path(out, &scenario_id(name));
        // A merged report is a user's file, and its names must not lead out of the folder.
        if !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
            return Err(draft::in_the_way(&path));
        }
        draft::save(&path, &finding.scenario)?;
    }
    let mut unchecked = exploration.unchecked.iter();
    unchecked.try_for_each(|scenario| draft::save(&out.join(UNCHECKED_FILE), scenario))
}
