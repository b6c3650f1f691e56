//! Plays the scenario with one build under test, and gives its verdict.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Serialize;

use crate::run::result::{CaseResult, Status};
use crate::run::select::why_skipped;
use crate::run::{self, Engine};
use base::error::{Error, Result};
use base::text;
use domain::build::Build;
use domain::spec::Spec;
use domain::version::Version;
use host::output::tell;
use judge::difference::{ChangeKind, Difference};
use scenario::{Case, Scenario};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Pass,
    /// Also by a known defect.
    Fail,
    /// It could not be built, or not be checked.
    #[default]
    Skip,
}

impl Verdict {
    pub fn word(self) -> &'static str {
        ["pass", "fail", "skip"][self as usize]
    }
}

/// What one build made of the scenario.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Trial {
    /// A version or a commit.
    pub build: String,
    /// It tells a wheel from the release whose version it has.
    pub title: String,
    pub verdict: Verdict,
    /// The roles that it took.
    pub roles: BTreeSet<String>,
    /// The checks that failed.
    pub checks: BTreeSet<String>,
    /// The first failure, or why it was skipped.
    pub reason: Option<String>,
}

/// What stays the same from one trial to the next.
pub struct Setting<'a> {
    pub scenario: &'a Arc<Scenario>,
    /// For the roles that the build under test does not fit.
    pub others: &'a [Arc<Build>],
    pub pinned: &'a [Arc<Build>],
    /// The only check that counts.
    pub check: Option<&'a str>,
    pub seed: u64,
    pub jobs: usize,
}

/// A build that the search may try.
#[derive(Clone)]
pub struct Point {
    /// A version or a commit.
    pub name: String,
    pub title: String,
    pub spec: Spec,
}

impl Point {
    pub fn of(spec: Spec, version: &Version) -> Self {
        let name = version.to_string();
        let title = match spec {
            Spec::Release(_) => name.clone(),
            _ => format!("{version} from {spec}"),
        };
        Self { name, title, spec }
    }

    pub fn skipped(&self, reason: String) -> Trial {
        Trial {
            build: self.name.clone(),
            title: self.title.clone(),
            reason: Some(reason),
            ..Trial::default()
        }
    }
}

impl Setting<'_> {
    /// Fails if the build has no verdict.
    pub fn play(&self, engine: &Engine, build: &Arc<Build>, point: &Point) -> Result<Trial> {
        let cases = self.cases(build)?;
        if cases.is_empty() {
            let (version, roles) = (&build.version, self.scenario.describe_roles());
            let message = format!("{version} has no role in a case that runs ({roles})");
            return Err(Error::unchecked(message));
        }
        let results = run::cases(engine, &cases, self.seed, self.jobs, false);
        let failures = results.iter().flat_map(|result| &result.failures);
        let counted =
            failures.filter(|failure| self.check.is_none_or(|check| failure.check == check));
        let counted = Vec::from_iter(counted);
        let has_stopped = |result: &&CaseResult| result.status != Status::Skip;
        let mut problems = results
            .iter()
            .filter(has_stopped)
            .flat_map(|result| &result.problem);
        if let Some(problem) = problems.next().filter(|_| counted.is_empty()) {
            return Err(Error::unchecked(text::first_lines(&problem.message, 12)));
        }
        // A build that raises may never get as far as the one check that counts.
        let mut others = results.iter().flat_map(|result| &result.failures);
        if let Some(raised) = others.find(|failure| failure.check.starts_with("error/"))
            && counted.is_empty()
            && self.check.is_some_and(|check| !check.starts_with("error/"))
        {
            return Err(Error::unchecked(text::first_lines(&raised.message, 12)));
        }
        let differences = results.iter().flat_map(|result| &result.differences);
        let skipped = differences.filter(|difference| difference.kind == ChangeKind::Skipped);
        for Difference { builds, change, .. } in BTreeSet::from_iter(skipped) {
            tell(&format!("note: not compared {builds}: {change}"));
        }
        let taken = cases.iter().flat_map(|case| &case.cast);
        let taken = taken.filter(|(_, player)| Arc::ptr_eq(&player.build, build));
        Ok(Trial {
            build: point.name.clone(),
            title: point.title.clone(),
            verdict: match counted.is_empty() {
                true => Verdict::Pass,
                false => Verdict::Fail,
            },
            roles: taken.map(|(role, _)| role.clone()).collect(),
            checks: counted
                .iter()
                .map(|failure| failure.check.clone())
                .collect(),
            reason: counted.first().map(|failure| failure.message.clone()),
        })
    }

    /// The version combinations in which the build has no pinned role, and could take no further one.
    fn cases(&self, build: &Arc<Build>) -> Result<Vec<Case>> {
        let builds = [self.others, std::slice::from_ref(build)].concat();
        let mut cases = self.scenario.cases(&builds, self.pinned, Some(build))?;
        let taken = |case: &Case| -> BTreeSet<usize> {
            let is_taken = |index: &usize| Arc::ptr_eq(&case.cast[*index].1.build, build);
            (0..case.cast.len()).filter(is_taken).collect()
        };
        cases.retain(|case| {
            let mut pinned = case.variant().pinned_roles();
            !pinned.any(|index| taken(case).contains(&index)) && why_skipped(case).is_none()
        });
        let all = BTreeSet::from_iter(
            cases
                .iter()
                .map(|case| (case.variant().label.clone(), taken(case))),
        );
        cases.retain(|case| {
            let roles = taken(case);
            let mut alike = all
                .iter()
                .filter(|(label, _)| *label == case.variant().label);
            !alike.any(|(_, more)| *more != roles && more.is_superset(&roles))
        });
        Ok(cases)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use base::source::Source;

    /// The version combinations of two roles, with a star on the build under test.
    fn combinations(actors: &str, version: &str) -> Vec<String> {
        let text = format!(
            "title: Two\nactors: {actors}\nsteps:\n  - deploy: {{ by: a }}\n  - open: {{ by: b }}\n"
        );
        let scenario = Scenario::parse("two".into(), Source::new("two", &text)).unwrap();
        let others = ["0.14.0", "0.15.1", "0.17.0"].map(|version| Arc::new(Build::named(version)));
        let setting = Setting {
            scenario: &Arc::new(scenario),
            others: &others,
            pinned: &[],
            check: None,
            seed: 0,
            jobs: 1,
        };
        let mut build = Build::named(version);
        build.label = "*".into();
        let cases = setting.cases(&Arc::new(build)).unwrap();
        cases.iter().map(|case| case.id[4..].to_owned()).collect()
    }

    #[test]
    fn the_build_takes_every_role_that_it_fits_and_releases_take_the_rest() {
        let open = r#"{ a: ">=0.15", b: "*" }"#;
        assert_eq!(combinations(open, "0.16.0"), ["a=*,b=*"]);
        assert_eq!(
            combinations(open, "0.14.0"),
            ["a=0.15.1,b=*", "a=0.17.0,b=*"]
        );
        let apart = r#"{ a: ">=0.15", b: { just_before: a } }"#;
        assert_eq!(
            combinations(apart, "0.16.0"),
            ["a=0.17.0,b=*", "a=*,b=0.15.1"]
        );
    }

    #[test]
    fn a_pinned_role_keeps_its_release_from_a_build_of_that_version() {
        let pinned = r#"{ a: "0.17.0", b: ">=0.15" }"#;
        assert_eq!(combinations(pinned, "0.17.0"), ["a=0.17.0,b=*"]);
        assert_eq!(combinations(pinned, "0.14.0"), [""; 0]);
    }
}
