//! The cases that take a build as it is installed and deployed. See docs/reference/release.md.
//!
//! Each lists the candidate's flaws. One that the baseline has too is inherited.

mod floor;
mod installs;

use std::sync::Arc;

use serde_json::json;

use crate::run::baseline::Baselines;
use crate::run::result::{CaseResult, Status};
use base::error::Result;
use base::source::Source;
use domain::build::{Build, Player};
use installer::Installer;
use judge::difference::Topic;
use judge::triage::{Contrast, Finding, Triage};
use judge::{Failure, Standing};
use scenario::{Case, Scenario, Suite};
use simulator::Simulator;

/// How the ids of these cases begin.
pub const PREFIX: &str = "release/";
const ROLE: &str = "build";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Audit {
    Installs,
    LowestDependencies,
    Template,
}

struct Flaw {
    /// The same in any build that has it.
    name: String,
    message: String,
}

struct Auditor<'a> {
    installer: Installer,
    simulator: &'a Simulator,
    suite: &'a Suite,
    seed: u64,
}

/// Each audit with its word, its title, and the heading of its failures.
const ALL: [(Audit, &str, &str, &str); 3] = [
    (
        Audit::Installs,
        "installs",
        "With no extra and with each, the build can be installed and imported",
        "An install is broken",
    ),
    (
        Audit::LowestDependencies,
        "lowest-dependencies",
        "The build works with the lowest versions of its dependencies that it declares",
        "The build fails with dependencies that it allows",
    ),
    (
        Audit::Template,
        "template",
        "The stack's template keeps to CloudFormation's resource schemas",
        "CloudFormation would refuse the template",
    ),
];

pub fn cases(candidate: &Arc<Build>) -> Result<Vec<Case>> {
    let case = |(_, word, title, _)| {
        let id = format!("{PREFIX}{word}");
        // Its step is never run.
        let text =
            json!({"title": title, "actors": {ROLE: "*"}, "steps": [{"deploy": {"by": ROLE}}]});
        let scenario = Scenario::built_in(id.clone(), Source::new(id, &text.to_string()))?;
        let cast = vec![(ROLE.to_owned(), Player::new(candidate, false))];
        Ok(Case::with_cast(Arc::new(scenario), cast))
    };
    ALL.into_iter().map(case).collect()
}

impl Audit {
    pub fn of(case: &Case) -> Option<Self> {
        let word =
            (case.scenario.id.strip_prefix(PREFIX)).filter(|_| case.scenario.path.is_none())?;
        ALL.iter()
            .find(|known| known.1 == word)
            .map(|known| known.0)
    }

    /// The heading of a failure with this check, if an audit made it.
    pub(crate) fn title_of(check: &str) -> Option<&'static str> {
        let (word, _) = check.split_once('/')?;
        ALL.iter()
            .find(|known| known.1 == word)
            .map(|known| known.3)
    }

    /// Whether all of the build's code that it runs is run by actors, and so is traced.
    pub(crate) fn only_plays(self) -> bool {
        self == Self::LowestDependencies
    }

    pub(crate) fn judge(
        self,
        simulator: &Simulator,
        baselines: &Baselines,
        triage: &Triage,
        seed: u64,
    ) -> Result<CaseResult> {
        let auditor = Auditor {
            installer: baselines.installer(),
            simulator,
            suite: triage.suite,
            seed,
        };
        let (candidate, case) = (&baselines.candidate, triage.case);
        let flaws = self.flaws(&auditor, candidate)?;
        let needs_the_baseline = !flaws.is_empty() || self == Self::Installs;
        let baseline = needs_the_baseline.then(|| baselines.of(candidate));
        let (mut findings, mut inherited) = (Vec::new(), Vec::new());
        if let Some(baseline) = &baseline.transpose()?.flatten() {
            inherited = self.flaws(&auditor, baseline)?;
            if self == Self::Installs {
                let [before, after] =
                    [baseline, candidate].map(|build| auditor.installer.installs(build));
                let losses = installs::losses(&before?, &after?);
                findings.push(Finding::Changes(Topic::Install, losses));
            }
        }
        let check = |flaw: &Flaw| format!("{}/{}", ALL[self as usize].1, flaw.name);
        let failure = |flaw: &Flaw| Failure {
            standing: Some(Standing::New),
            ..Failure::of_the_case(&case.scenario, check(flaw), flaw.message.clone())
        };
        findings.extend(flaws.iter().map(failure).map(Finding::from));
        let triaged = triage.sort(findings, &|failure, _, _| match inherited
            .iter()
            .any(|flaw| check(flaw) == failure.check)
        {
            true => Contrast::NoWorse,
            false => Contrast::Unmatched("The baseline does not have this flaw.".to_owned()),
        });
        Ok(CaseResult {
            failures: triaged.failures,
            differences: triaged.differences,
            ..CaseResult::new(case, Status::Pass)
        })
    }

    fn flaws(self, auditor: &Auditor, build: &Arc<Build>) -> Result<Vec<Flaw>> {
        match self {
            Self::Installs => Ok(installs::flaws(&auditor.installer.installs(build)?)),
            Self::LowestDependencies => floor::flaws(auditor, build),
            Self::Template => {
                let errors = auditor.installer.template_errors(build)?.into_iter();
                let flaws = errors.map(|error| Flaw {
                    name: format!("{} {}", error.rule, error.place),
                    message: format!(
                        "Line {} of the template, {}: {} (cfn-lint's {}).",
                        error.line, error.place, error.message, error.rule
                    ),
                });
                Ok(flaws.collect())
            }
        }
    }
}
