//! `inspect`: the rules of `zae-compat inspect`, on the case's table.

use super::Play;
use super::StepRun;
use base::error::{Error, Result};
use domain::hazard::Callers;
use domain::steps::inspect::{Findings, Inspect};
use inspector::{Fleet, Severity, Survey};

impl Play for Inspect {
    async fn run(&self, run: &StepRun<'_>) -> Result<Findings> {
        let versions = self
            .fleet
            .iter()
            .map(|version| version.parse().map_err(Error::bad_input))
            .collect::<Result<_>>()?;
        let survey = Survey::of_whole_table(&run.state().database.table);
        let (mut seen, mut messages) = (Findings::default(), Vec::new());
        let fleet = Fleet::new(versions).with_callers(self.callers.unwrap_or(Callers::UseConfig));
        survey.examine(&fleet, &mut |finding| {
            seen.findings.insert(finding.rule.id);
            if finding.severity == Severity::Error {
                seen.errors.insert(finding.rule.id);
            }
            seen.titles.insert(finding.rule.title);
            seen.remedies.extend(finding.remedy.0);
            messages.push(finding.message);
        });
        seen.detail = messages.join("\n");
        Ok(seen)
    }
}
