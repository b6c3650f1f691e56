//! Finds the release or the commit at which a scenario's verdict changes.

mod answer;
mod search;
mod trial;

use std::sync::Arc;

use itertools::chain;

use crate::run::Engine;
use crate::run::baseline::Baselines;
use crate::run::lineup::{self, Lineup};
pub use answer::Answer;
use base::error::{Error, ErrorKind, Result};
use base::text;
use domain::build::Build;
use domain::spec::Spec;
use domain::version::Version;
use host::interrupt;
use host::output::tell;
use installer::Installer;
use installer::git::{Commit, Repository};
use search::{Boundary, Side};
pub use trial::Setting;
use trial::{Point, Trial, Verdict};

pub struct Bisection<'a> {
    setting: Setting<'a>,
    engine: Engine<'a>,
    installer: Installer,
    /// The version of each build that is not a release.
    stated: Option<&'a Version>,
    /// The older end, with which the storage and behaviour diffs compare.
    oldest: Option<Arc<Build>>,
    /// The older end comes first.
    trials: Vec<(Spec, Trial)>,
}

impl<'a> Bisection<'a> {
    pub fn new(
        setting: Setting<'a>,
        engine: Engine<'a>,
        installer: Installer,
        stated: Option<&'a Version>,
    ) -> Self {
        Self {
            setting,
            engine,
            installer,
            stated,
            oldest: None,
            trials: Vec::new(),
        }
    }

    /// Searches the releases whose versions lie between those of two builds.
    pub fn of_releases(mut self, from: &Spec, to: &Spec) -> Result<Answer> {
        let mut ends = [self.install(from)?, self.install(to)?];
        // A checkout comes after the release whose version it has.
        let place = |end: &Build| (end.version.clone(), !matches!(end.spec, Spec::Release(_)));
        let is_backwards = place(&ends[0]) > place(&ends[1]);
        ends.sort_by_key(place);
        let [older, newer] = ends.each_ref().map(place);
        let [first, last] = ends.map(|end| Point::of(end.spec, &end.version));
        self.between([&first, &last], is_backwards, |search| {
            let mut releases = search.installer.releases()?.versions;
            releases.retain(|version| *version > older.0 && (version.clone(), false) < newer);
            let between = releases
                .iter()
                .map(|version| Point::of(Spec::Release(version.clone()), version));
            let line = Vec::from_iter(chain!([first.clone()], between, [last.clone()]));
            Ok(search::along(&line, &mut |point| search.side(point))?.map(|point| point.spec))
        })
    }

    pub fn of_commits(self, repository: &Repository, from: &str, to: &str) -> Result<Answer> {
        let ends = [repository.resolve(from)?, repository.resolve(to)?];
        let (path, is_backwards) = match repository.path(&ends[0], &ends[1])? {
            Some(path) => (Some(path), false),
            None => (repository.path(&ends[1], &ends[0])?, true),
        };
        let path = path.ok_or_else(|| {
            let hint = match repository.common_ancestor(&ends[0], &ends[1]) {
                Some(fork) => format!("search from where they diverge, with --from {fork}"),
                None => "if the clone is shallow, run `git fetch --unshallow`".to_owned(),
            };
            let message = format!("neither `{from}` nor `{to}` descends from the other");
            Error::bad_input(message).hint(hint)
        })?;
        let point = |commit: &Commit| -> Result<Point> {
            Ok(Point {
                name: commit.clone(),
                title: repository.describe(commit)?,
                spec: repository.spec(commit),
            })
        };
        tell(&format!("Searching {}", text::count(path.len(), "commit")));
        let (first, last) = (point(&path[0])?, point(&path[path.len() - 1])?);
        self.between([&first, &last], is_backwards, |search| {
            let side_of = &mut |commit: &Commit| search.side(&point(commit)?);
            let found = search::in_history(repository, &path, side_of)?;
            Ok(found.map(|commit| repository.spec(&commit)))
        })
    }

    /// Plays the older and the newer end, and searches on only if their verdicts differ.
    fn between(
        mut self,
        [first, last]: [&Point; 2],
        is_backwards: bool,
        find: impl FnOnce(&mut Self) -> Result<Boundary<Spec>>,
    ) -> Result<Answer> {
        let ends = [self.end(first)?, self.end(last)?];
        let found = (ends[0].verdict != ends[1].verdict)
            .then(|| find(&mut self))
            .transpose()?;
        let trial = |spec| self.earlier(&spec).expect("the search tried it");
        Ok(Answer {
            scenario: self.setting.scenario.id.clone(),
            check: self.setting.check.map(str::to_owned),
            ends,
            boundary: found.map(|found| found.map(trial)),
            is_backwards,
            trials: self.trials.into_iter().map(|(_, trial)| trial).collect(),
        })
    }

    /// An end must have a verdict.
    fn end(&mut self, point: &Point) -> Result<Trial> {
        let trial = self.play(point).map_err(|error| match error.kind {
            ErrorKind::BadInput => error,
            ErrorKind::Unchecked => error.during(format_args!("{} has no verdict", point.title)),
        })?;
        Ok(self.record(point, trial))
    }

    fn side(&mut self, point: &Point) -> Result<Side> {
        let trial = match self.earlier(&point.spec) {
            Some(earlier) => earlier,
            None => {
                let played = self.play(point);
                interrupt::check()?;
                let trial = played.unwrap_or_else(|error| point.skipped(error.message));
                self.record(point, trial)
            }
        };
        Ok(match trial.verdict {
            Verdict::Skip => Side::Unknown,
            verdict if verdict == self.trials[0].1.verdict => Side::Before,
            _ => Side::After,
        })
    }

    fn install(&mut self, spec: &Spec) -> Result<Build> {
        let mut build = self.installer.install(spec)?;
        if let Some(version) = self.stated.filter(|_| !matches!(spec, Spec::Release(_))) {
            build.restate(version.clone());
        }
        lineup::require_version(&build, lineup::STATE_THE_VERSION)?;
        Ok(build)
    }

    fn play(&mut self, point: &Point) -> Result<Trial> {
        let (mut build, scenario) = (self.install(&point.spec)?, self.setting.scenario);
        if let Some(next) = self.installer.releases()?.next_after(&build)
            && scenario.looks_ahead(&build.version, &next)
        {
            build = build.playing_as(next);
        }
        let build = Arc::new(build);
        let oldest = self.oldest.get_or_insert_with(|| build.clone());
        self.engine.baselines = None;
        let compares = scenario.header.storage_diff || scenario.header.behaviour_diff.is_some();
        if compares && oldest.sha256 != build.sha256 {
            let lineup = Lineup::of_one(build.clone());
            let baselines = Baselines::new(self.installer.clone(), &lineup, None)?;
            self.engine.baselines = Some(baselines.with_chosen(oldest.clone()));
        }
        self.setting.play(&self.engine, &build, point)
    }

    fn record(&mut self, point: &Point, trial: Trial) -> Trial {
        let why = trial.reason.as_ref();
        let why = why.filter(|_| trial.verdict == Verdict::Skip);
        let why = why.map(|why| format!(": {}", text::first_lines(why, 1)));
        let (word, why) = (trial.verdict.word(), why.unwrap_or_default());
        tell(&format!("{word}  {}{why}", trial.title));
        self.trials.push((point.spec.clone(), trial.clone()));
        trial
    }

    fn earlier(&self, spec: &Spec) -> Option<Trial> {
        let found = self.trials.iter().find(|(tried, _)| tried == spec);
        found.map(|(_, trial)| trial.clone())
    }
}
