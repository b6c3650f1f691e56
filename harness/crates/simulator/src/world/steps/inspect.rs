//! `inspect`: the rules of `zae-compat inspect`, on the case's table.

use crate::world::run::StepRun;
use base::error::{Error, Result};
use domain::action::{Findings, Inspect};
use domain::hazard::Callers;
use inspector::{Fleet, Severity, Survey};

pub(super) fn play(keys: &Inspect, run: &StepRun) -> Result<Findings> {
    let parse = |version: &String| version.parse().map_err(Error::bad_input);
    let versions = keys.fleet.iter().map(parse).collect::<Result<_>>()?;
    let survey = Survey::of_whole_table(&run.state().database.table);
    let (mut seen, mut messages) = (Findings::default(), Vec::new());
    let fleet = Fleet::new(versions).with_callers(keys.callers.unwrap_or(Callers::UseConfig));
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
