//! What earlier gates played, kept in the cache. A result holds while the code that its case ran is the same.

use std::cmp::Reverse;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::Engine;
use super::result::{CaseResult, Status};
use crate::audit::Audit;
use crate::feature::PREFIX;
use base::error::Result;
use domain::build::Build;
use domain::reach::{Mark, Traced};
use host::{files, interrupt};
use scenario::Case;
use simulator::driver::Tape;

pub struct Archive {
    folder: PathBuf,
    /// Otherwise the run only adds to it.
    pub(super) is_read: bool,
    /// A hash of what any result depends on besides its builds, and the same for a compared one.
    conditions: [String; 2],
    /// The traced builds, each with a hash of all that it is besides its marked code.
    identities: Vec<(Arc<Build>, String)>,
    /// The names that change with each commit, the longest first, and what stands for them in a record.
    names: Vec<(String, String)>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    marks: Vec<Mark>,
    /// Whether the baseline or a waiver had a part in the result.
    is_compared: bool,
    conditions: String,
    /// None if it is not to be reused.
    result: Option<Box<RawValue>>,
}

/// What the archive knows of a case.
#[derive(Default)]
pub(super) struct Earlier {
    pub result: Option<CaseResult>,
    /// How much of the code that it ran has changed since.
    pub changes: usize,
}

impl Archive {
    /// The engine must be ready to run. `settings` are whatever else a result depends on.
    pub fn open(engine: &Engine, settings: &str, is_read: bool) -> Result<Self> {
        let baselines = engine.baselines.as_ref().expect("a gate has baselines");
        let traced = engine.tracing.iter().flat_map(|tracing| tracing.builds());
        let mut archive = Self {
            folder: installer::cache::played_cases()?,
            is_read,
            conditions: Default::default(),
            identities: traced
                .map(|player| (player.build.clone(), identity(player)))
                .collect(),
            names: Vec::new(),
        };
        let (candidate, suite) = (&baselines.candidate, engine.suite);
        let baseline = baselines.of(candidate)?;
        let names = ([candidate].into_iter().chain(&baseline)).flat_map(|build| {
            let version = build.version.to_string();
            let (is_a_commit, is_hashed) =
                (build.version.is_of_a_checkout(), build.label != version);
            [
                is_hashed.then(|| build.label.clone()),
                is_a_commit.then_some(version),
            ]
        });
        let names = names
            .enumerate()
            .filter_map(|(index, name)| Some((name?, format!("<name {index}>"))));
        archive.names = names
            .sorted_by_key(|(name, _)| Reverse(name.len()))
            .collect();
        let rules = (
            engine.strictness,
            engine.snapshots,
            &suite.claims,
            &suite.defects,
        );
        let always = format!("{settings} {rules:?} {}", archive.identify(candidate));
        let baseline = baseline.map(|build| archive.identify(&build));
        let excuses = (&suite.waivers, &suite.pins, &baselines.releases.versions);
        let compared = format!("{always} {baseline:?} {excuses:?}");
        archive.conditions = [always, compared].map(files::sha256);
        Ok(archive)
    }

    fn identify(&self, build: &Build) -> String {
        let traced = self.identities.iter().find(|(traced, _)| traced.is(build));
        let code = traced.map_or(&build.sha256, |(_, identity)| identity);
        let (version, label) = (
            build.version.without_its_commit(),
            self.generalise(&build.label),
        );
        let (own_version, is_published) = (&build.own_version, build.is_published);
        format!(
            "{code} {version} {label} {own_version} {is_published} {:?}",
            build.interpreter
        )
    }

    fn generalise(&self, text: &str) -> String {
        (self.names.iter()).fold(text.to_owned(), |text, (name, blank)| {
            text.replace(name, blank)
        })
    }

    fn conditions(&self, case: &Case, is_compared: bool) -> String {
        let mut builds = case
            .cast
            .iter()
            .map(|(_, player)| self.identify(&player.build));
        files::sha256(builds.join(" ") + &self.conditions[usize::from(is_compared)])
    }

    fn file(&self, case: &Case, seed: u64, extension: &str) -> PathBuf {
        let name = files::sha256(format!("{} {seed}", self.generalise(&case.id)));
        self.folder.join(&name[..32]).with_extension(extension)
    }

    fn read(&self, case: &Case, seed: u64, extension: &str) -> Option<Vec<u8>> {
        self.is_read
            .then(|| fs::read(self.file(case, seed, extension)).ok())?
    }

    fn restore(&self, result: &RawValue) -> Option<CaseResult> {
        let fill = |text: String, (name, blank): &(String, String)| text.replace(blank, name);
        serde_json::from_str(&self.names.iter().fold(result.get().to_owned(), fill)).ok()
    }

    fn keep(
        &self,
        case: &Case,
        seed: u64,
        result: &CaseResult,
        tape: &Tape,
        is_sure: bool,
    ) -> Option<()> {
        let (header, is_built_in) = (&case.scenario.header, case.scenario.path.is_none());
        // A user's scenario may name files of its own, and a failure is always shown afresh.
        let is_reusable =
            is_sure && is_built_in && [Status::Pass, Status::Known].contains(&result.status);
        let has_diffs =
            header.storage_diff || header.permission_diff || header.behaviour_diff.is_some();
        let is_compared =
            has_diffs || !result.failures.is_empty() || !result.differences.is_empty();
        let text = self.generalise(&serde_json::to_string(result).ok()?);
        let record = Record {
            marks: result.marks.clone(),
            is_compared,
            conditions: self.conditions(case, is_compared),
            result: RawValue::from_string(text).ok().filter(|_| is_reusable),
        };
        files::write_whole(
            &self.file(case, seed, "json"),
            serde_json::to_vec(&record).ok()?,
        )
        .ok()?;
        files::write_whole(&self.file(case, seed, "tape"), tape.packed().ok()?).ok()
    }
}

fn identity(Traced { build, code, .. }: &Traced) -> String {
    let (failures, surface) = (&build.package_failures, &build.described);
    files::sha256(format!("{} {failures} {surface:?}", code.rest))
}

impl Engine<'_> {
    /// The cases of new features share their runs, so no tape has all that one of them ran.
    fn archive_for(&self, case: &Case) -> Option<&Archive> {
        let is_traced = Audit::of(case).is_none_or(Audit::only_plays);
        (self.archive.as_ref()).filter(|_| is_traced && !case.scenario.id.starts_with(PREFIX))
    }

    pub(super) fn earlier(&self, case: &Case, seed: u64) -> Option<Earlier> {
        let archive = self.archive_for(case)?;
        let record: Record = serde_json::from_slice(&archive.read(case, seed, "json")?).ok()?;
        let servers = self.servers();
        let changes = record
            .marks
            .iter()
            .filter(|mark| !servers.have(mark))
            .count();
        let holds =
            changes == 0 && record.conditions == archive.conditions(case, record.is_compared);
        let result = (record.result.filter(|_| holds)).and_then(|result| archive.restore(&result));
        let result = result.map(|result| CaseResult {
            is_reused: true,
            marks: record.marks,
            ..result
        });
        Some(Earlier { result, changes })
    }

    /// Runs a case with what its actors answered last time, and keeps it for the next.
    pub(super) fn run_on_tape(&self, case: &Case, seed: u64) -> CaseResult {
        let (archive, servers) = (self.archive_for(case), self.servers());
        if let Some(packed) = archive.and_then(|archive| archive.read(case, seed, "tape")) {
            servers.recall_from(&packed);
        }
        let (mut result, tape) = Tape::of(|| self.run(case, seed));
        result.marks = tape.marks.iter().copied().collect();
        if let Some(archive) = archive.filter(|_| !interrupt::requested()) {
            let is_sure = servers.are_repeatable() && !servers.has_met_a_hang();
            let tape = if is_sure { tape } else { Tape::default() };
            // A cache that cannot be written only makes the next run slower.
            let _ = archive.keep(case, seed, &result, &tape, is_sure);
        }
        result
    }
}
