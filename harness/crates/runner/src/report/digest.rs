//! The views of a report that several formats share.

use itertools::Itertools;

use super::{BuildFacts, DefectFacts, Report};
use crate::run::result::{CaseResult, Status};
use base::text;
use scenario::claims::Claim;

pub const INHERITED: &str = "Inherited from the baseline, and not listed";
pub const RISKS: &str = "Accepted risks, shown within their bounds";

/// A known defect, and the cases in which it showed or was fixed.
pub struct Sighting<'a> {
    pub defect: &'a DefectFacts,
    pub shown: Vec<&'a CaseResult>,
    pub fixed: Vec<&'a CaseResult>,
}

impl Sighting<'_> {
    /// Such as "seen in 4 cases".
    pub fn state(&self) -> String {
        let states = [("seen", self.shown.len()), ("fixed", self.fixed.len())];
        let states = states.iter().filter(|(_, cases)| *cases > 0);
        states
            .map(|(state, cases)| format!("{state} in {}", text::count(*cases, "case")))
            .join(", ")
    }
}

impl Report {
    /// Failures, then errors.
    pub(super) fn troubled(&self) -> impl Iterator<Item = &CaseResult> {
        (self.cases_with(Status::Fail)).chain(self.cases_with(Status::Error))
    }

    pub(super) fn cases_with(&self, status: Status) -> impl Iterator<Item = &CaseResult> {
        self.cases.iter().filter(move |case| case.status == status)
    }

    pub(super) fn sightings(&self) -> Vec<Sighting<'_>> {
        let cases = || self.cases.iter();
        let all = self.defects.iter().map(|defect| Sighting {
            defect,
            shown: Vec::from_iter(cases().filter(|case| case.known.contains(&defect.id))),
            fixed: Vec::from_iter(cases().filter(|case| case.fixed.contains(&defect.id))),
        });
        all.filter(|sighting| !sighting.shown.is_empty() || !sighting.fixed.is_empty())
            .collect()
    }

    /// For each scenario that shows an accepted risk, the first case that does.
    pub(super) fn risks_shown(&self) -> Vec<(&CaseResult, &str)> {
        let is_risk = |id: &String| self.claims.iter().any(|claim| claim.id == *id);
        let showing = self.cases.iter().filter(|case| match case.status {
            Status::Pass => !case.accepted.is_empty(),
            Status::Known => case.known.first().is_some_and(is_risk),
            _ => false,
        });
        let first = showing.dedup_by(|a, b| a.scenario == b.scenario);
        first.map(|case| (case, case.headline())).collect()
    }

    /// The breaches that fail no case and are listed nowhere. Each is the first of its scenario.
    pub(super) fn inherited(&self) -> Vec<(&CaseResult, &str)> {
        let passing = self.cases.iter().filter(|case| case.status != Status::Fail);
        let inherited = passing.filter_map(|case| Some((case, case.inherited()?.message.as_str())));
        inherited.unique_by(|(case, _)| &case.scenario).collect()
    }

    /// The cases that ran for a claim.
    pub(super) fn evidence(&self, Claim { id, .. }: &Claim) -> Vec<&CaseResult> {
        let ran = self.cases.iter().filter(|case| case.status != Status::Skip);
        Vec::from_iter(ran.filter(|case| case.claims.contains(id) || case.known.contains(id)))
    }

    /// The settings, how many claims were exercised, and how many cases were reused.
    pub(super) fn describe_run(&self) -> String {
        let run = &self.run;
        let strict = if run.strict { " --strict" } else { "" };
        let mut parts = vec![format!("{} {}{strict}", run.harness, run.command)];
        parts.extend(run.baseline.iter().map(|name| format!("baseline {name}")));
        parts.push(format!("store {}, seed {}", run.store, run.seed));
        parts.extend((run.shard.count > 1).then(|| format!("shard {}", run.shard)));
        let is_exercised = |claim: &&Claim| !self.evidence(claim).is_empty();
        let exercised = self.claims.iter().filter(is_exercised).count();
        let (settings, claims) = (parts.join(", "), self.claims.len());
        let mut parts = vec![
            settings,
            format!("{exercised} of {claims} claims exercised"),
        ];
        let mut count = |has: fn(&&CaseResult) -> bool, words: &str| {
            let cases = self.cases.iter().filter(has).count();
            parts.extend((cases > 0).then(|| format!("{} {words}", text::count(cases, "case"))));
        };
        count(|case| case.is_reused, "reused");
        count(|case| case.is_extra, "added from --thorough");
        parts.join("; ")
    }

    pub(super) fn title_of<'a>(&'a self, case: &'a CaseResult) -> &'a str {
        let scenario = self.scenarios.get(&case.scenario);
        scenario.map_or(&case.scenario, |scenario| &scenario.title)
    }

    /// The file and the line at which a case stopped.
    pub(super) fn place_of_problem(&self, case: &CaseResult) -> (&str, usize) {
        let file = self
            .scenarios
            .get(&case.scenario)
            .map(|scenario| &*scenario.file);
        let line = case.problem.as_ref().and_then(|problem| problem.line);
        (file.unwrap_or_default(), line.unwrap_or(1))
    }
}

impl BuildFacts {
    pub(super) fn describe(&self) -> String {
        let mut words = vec![&*self.label];
        words.extend(self.is_candidate.then_some("(candidate)"));
        if self.spec != self.version {
            words.extend(["from", &self.spec]);
        }
        words.join(" ")
    }
}
