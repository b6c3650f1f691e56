//! From a breach in one run to a named, explained scenario file.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::draft::{Draft, is_generated, lanes, split};
use super::generate::Outline;
use super::mix::LimitKind;
use super::trial::{Depth, Runner, Trial};
use super::{Exploration, shrink};
use base::error::{Context, Error, Result};
use base::text;
use host::files;
use judge::{Failure, Standing, known};
use scenario::invariants::{Cause, Signature};

const FOLDER: &str = "findings";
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

/// A breach as one run showed it.
pub(super) struct Sighting {
    /// Sightings of one kind are taken for one fault.
    pub kind: String,
    pub signature: Signature,
    pub standing: Standing,
    outline: Outline,
}

pub(super) struct Shrunk {
    pub name: String,
    pub finding: Finding,
    pub outline: Outline,
}

impl Sighting {
    pub fn all(outline: &Outline, trial: &Trial) -> Vec<Self> {
        let sighting = |failure: &Failure| {
            let (signature, standing) = (failure.signature?, failure.standing?);
            let mut kind = format!("{signature} {standing:?}");
            // A known mechanism is one fault. Without one, sightings differ by who was blamed, for what, on which limit.
            if let (Cause::Unexplained, Some(breach)) = (signature.cause, failure.breaches.first())
            {
                let verb = breach.step.map(|step| trial.notes[step].verb);
                let limit = LimitKind::ALL
                    .into_iter()
                    .find(|own| breach.message.contains(&format!("`{}", own.word())));
                kind += &format!(" {verb:?} {limit:?} {:?}", breach.culprit);
            }
            Some(Self {
                kind,
                signature,
                standing,
                outline: outline.clone(),
            })
        };
        trial
            .judgement
            .failures
            .iter()
            .filter_map(sighting)
            .collect()
    }

    /// The breach in a draft, if it stands no better there.
    fn shown_by(&self, runner: &Runner, draft: &Draft, depth: Depth) -> Option<Failure> {
        let trial = runner.play(draft, depth).ok()?;
        trial
            .breach(self.signature)
            .filter(|own| own.standing <= Some(self.standing))
            .cloned()
    }

    /// Shrinks it, tries it on the newest build alone, and names it.
    pub fn shrink(self, runner: &Runner, trials: usize) -> Shrunk {
        let whole = self.outline.finish();
        let shrunk_at = |depth, trials| {
            let draft = shrink::shrink(runner, &whole, trials, &|draft| {
                self.shown_by(runner, draft, depth).is_some()
            });
            Some((self.shown_by(runner, &draft, Depth::Standings)?, draft))
        };
        // Without the baseline a new breach can shrink into one that is not, and then it takes the baseline.
        let found =
            shrunk_at(Depth::Breaches, trials).or_else(|| shrunk_at(Depth::Standings, trials / 4));
        let (failure, draft) = found.map_or((None, whole.clone()), |(failure, draft)| {
            (Some(failure), draft)
        });
        let (needs_mixed_fleet, fleet) = self.on_the_newest_alone(runner, &draft);
        let known_as = failure.as_ref().and_then(|own| own.known_as.as_ref());
        let standing = match known_as {
            Some(id) => format!("It is known as `{id}`."),
            None => format!("It is {}.", self.standing.word()),
        };
        let title = failure.map_or_else(|| self.signature.to_string(), |own| own.message);
        let mut name = name(self.signature, &draft);
        if self.standing != Standing::Known
            && known::is_mentioned(runner.engine.suite, self.signature)
        {
            name += "-unlisted";
        }
        let finding = Finding {
            signature: self.signature,
            standing: Some(self.standing),
            times_seen: 0,
            steps: draft.plain_steps().count(),
            needs_mixed_fleet,
            scenario: draft.to_yaml(&title, &format!("{standing} {fleet}")),
        };
        let mut outline = Outline {
            steps: draft.steps,
            ..self.outline
        };
        outline.mix.fleet.actors = draft.actors;
        Shrunk {
            name,
            finding,
            outline,
        }
    }

    /// Whether it needs a mixed fleet, and that in a sentence.
    fn on_the_newest_alone(&self, runner: &Runner, draft: &Draft) -> (bool, String) {
        let newest = text::join(runner.versions().last(), "");
        let (versions, uniform) = (draft.versions(), draft.with_every_role_on(&newest));
        let shows = match versions.iter().all(|own| *own == newest) {
            true => Ok(true),
            false => runner
                .play(&uniform, Depth::Breaches)
                .map(|trial| trial.breach(self.signature).is_some()),
        };
        let is_mixed = versions.len() > 1;
        match shows {
            Ok(true) => (
                false,
                format!("It needs no mixed fleet: it shows with every role on {newest}."),
            ),
            Ok(false) if is_mixed => (
                true,
                format!("It needs a mixed fleet: it does not show with every role on {newest}."),
            ),
            Ok(false) => (
                false,
                format!(
                    "It needs no mixed fleet, only {}: it does not show on {newest}.",
                    text::join(versions, "")
                ),
            ),
            Err(_) => (
                is_mixed,
                format!("It could not be tried with every role on {newest}."),
            ),
        }
    }
}

/// Findings with no known mechanism are grouped by what their shrunk scenarios still need.
fn name(signature: Signature, draft: &Draft) -> String {
    let mut parts = vec![signature.to_string().replace('/', "-")];
    if signature.cause == Cause::Unexplained {
        let text = Value::from(draft.steps.clone()).to_string();
        parts.extend(
            LimitKind::ALL
                .map(LimitKind::word)
                .into_iter()
                .filter(|limit| text.contains(limit))
                .map(str::to_owned),
        );
        let mut needs = BTreeSet::new();
        for (verb, keys) in draft.plain_steps().map(split) {
            needs.extend(
                [
                    "heat",
                    "aggregate",
                    "sweep",
                    "skew",
                    "delete_limits",
                    "set_cascade",
                    "set_parent",
                    "disable",
                    "bypass",
                    "reset_bucket",
                    "top_up",
                ]
                .into_iter()
                .find(|notable| *notable == verb),
            );
            needs.extend(
                ["adjust", "rollback", "redeliver"]
                    .into_iter()
                    .filter(|key| keys.get(key).is_some()),
            );
            needs.extend((verb == "acquire" && keys.get("limits").is_some()).then_some("override"));
            needs.extend(keys["faults"][0]["inject"].as_str());
        }
        needs.extend(draft.steps.iter().find_map(lanes).map(|_| "race"));
        parts.extend(needs.into_iter().map(|need| need.replace('_', "-")));
    }
    parts.join("-")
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
    let earlier = if out.join(FOLDER).is_dir() {
        files::under(&out.join(FOLDER))?
    } else {
        Vec::new()
    };
    for stale in earlier
        .into_iter()
        .chain([out.join(UNCHECKED_FILE)])
        .filter(|path| fs::read_to_string(path).is_ok_and(|text| is_generated(&text)))
    {
        fs::remove_file(&stale).or_unchecked(format_args!("cannot remove {}", stale.display()))?;
    }
    let findings = exploration.findings.iter().map(|(name, finding)| {
        (
            name.as_str(),
            path(out, &scenario_id(name)),
            &finding.scenario,
        )
    });
    for (name, path, scenario) in findings.chain(
        exploration
            .unchecked
            .iter()
            .map(|scenario| ("", out.join(UNCHECKED_FILE), scenario)),
    ) {
        // A merged report is a user's file, and its names must not lead out of the folder.
        if path.exists() || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
            return Err(Error::bad_input(format!(
                "{} is not a finding as zae-compat wrote it, and will not be overwritten",
                path.display()
            ))
            .hint("choose another --out"));
        }
        files::write_whole(&path, scenario)?;
    }
    Ok(())
}
