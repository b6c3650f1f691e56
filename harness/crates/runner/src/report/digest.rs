//! The views of a report that several formats share.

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
    /// Such as "known in 4 cases".
    pub fn state(&self) -> String {
        let count = |cases: &[&CaseResult]| text::count(cases.len(), "case");
        match (self.shown.is_empty(), self.fixed.is_empty()) {
            (true, _) => format!("fixed in {}", count(&self.fixed)),
            (false, true) => format!("seen in {}", count(&self.shown)),
            (false, false) => format!(
                "seen in {}, fixed in {}",
                count(&self.shown),
                count(&self.fixed)
            ),
        }
    }
}

impl Report {
    /// Failures, then errors.
    pub(super) fn troubled(&self) -> Vec<&CaseResult> {
        [Status::Fail, Status::Error]
            .iter()
            .flat_map(|status| self.cases.iter().filter(move |case| case.status == *status))
            .collect()
    }

    /// The first troubled case of each scenario, and how many more that scenario has.
    pub(super) fn troubled_scenarios(&self) -> Vec<(&CaseResult, usize)> {
        self.troubled()
            .chunk_by(|a, b| a.scenario == b.scenario && a.status == b.status)
            .map(|same| (same[0], same.len() - 1))
            .collect()
    }

    pub(super) fn sightings(&self) -> Vec<Sighting<'_>> {
        let with = |id, list: fn(&CaseResult) -> &Vec<String>| {
            self.cases
                .iter()
                .filter(|case| list(case).contains(id))
                .collect()
        };
        let all = self.defects.iter().map(|defect| Sighting {
            defect,
            shown: with(&defect.id, |case| &case.known),
            fixed: with(&defect.id, |case| &case.fixed),
        });
        all.filter(|sighting| !sighting.shown.is_empty() || !sighting.fixed.is_empty())
            .collect()
    }

    /// For each scenario that shows an accepted risk, the first case that does.
    pub(super) fn risks_shown(&self) -> Vec<&CaseResult> {
        let is_found_risk = |case: &CaseResult| {
            self.claims
                .iter()
                .any(|claim| case.status == Status::Known && case.known.first() == Some(&claim.id))
        };
        let mut cases: Vec<_> = self
            .cases
            .iter()
            .filter(|case| {
                !case.accepted.is_empty() && case.status == Status::Pass || is_found_risk(case)
            })
            .collect();
        cases.dedup_by_key(|case| &case.scenario);
        cases
    }

    /// The breaches that fail no case and are listed nowhere. Each is the first of its scenario.
    pub(super) fn inherited(&self) -> Vec<(&CaseResult, &str)> {
        let passing = self.cases.iter().filter(|case| case.status != Status::Fail);
        let inherited = passing.filter_map(|case| Some((case, case.inherited()?.message.as_str())));
        let mut inherited: Vec<_> = inherited.collect();
        inherited.dedup_by_key(|(case, _)| &case.scenario);
        inherited
    }

    /// The cases that ran for a claim.
    pub(super) fn evidence(&self, claim: &Claim) -> Vec<&CaseResult> {
        self.cases
            .iter()
            .filter(|case| {
                case.status != Status::Skip
                    && (case.claims.contains(&claim.id) || case.known.contains(&claim.id))
            })
            .collect()
    }

    pub(super) fn describe_claims(&self) -> String {
        let exercised = self
            .claims
            .iter()
            .filter(|claim| !self.evidence(claim).is_empty())
            .count();
        format!("{exercised} of {} claims exercised", self.claims.len())
    }

    pub(super) fn describe_settings(&self) -> String {
        let run = &self.run;
        let shard = if run.shard.count > 1 {
            format!(", shard {}", run.shard)
        } else {
            String::new()
        };
        let baseline = text::join(
            run.baseline.iter().map(|name| format!(", baseline {name}")),
            "",
        );
        format!(
            "{} {}{}{baseline}, store {}, seed {}{shard}",
            run.harness,
            run.command,
            if run.strict { " --strict" } else { "" },
            run.store,
            run.seed
        )
    }

    pub(super) fn title_of<'a>(&'a self, case: &'a CaseResult) -> &'a str {
        self.scenarios
            .get(&case.scenario)
            .map_or(&case.scenario, |scenario| &scenario.title)
    }

    /// The file and line most to blame.
    pub(super) fn place_of<'a>(&'a self, case: &'a CaseResult) -> (&'a str, usize) {
        let file = self
            .scenarios
            .get(&case.scenario)
            .map_or("", |scenario| &scenario.file);
        let failure = case
            .failures
            .first()
            .filter(|_| case.status != Status::Error)
            .map(|failure| (failure.file.as_str(), failure.line));
        failure.unwrap_or((
            file,
            case.problem
                .as_ref()
                .and_then(|problem| problem.line)
                .unwrap_or(1),
        ))
    }
}

impl BuildFacts {
    pub(super) fn describe(&self) -> String {
        let source = if self.spec == self.version {
            String::new()
        } else {
            format!(" from {}", self.spec)
        };
        format!(
            "{}{}{source}",
            self.label,
            if self.is_candidate {
                " (candidate)"
            } else {
                ""
            }
        )
    }
}
