//! Rewrites snapshots from what a run observed.

use std::path::PathBuf;
use std::sync::Arc;

use super::result::{CaseResult, Status};
use base::error::Result;
use host::files;
use judge::snapshot;
use scenario::{Case, Scenario};

/// Returns the files that changed. A variant keeps its old section unless its cases, known defects aside, passed
/// and observed the same; a case that observed something else than the first one fails.
pub fn write(
    scenarios: &[Arc<Scenario>],
    cases: &[Case],
    results: &mut [CaseResult],
) -> Result<Vec<PathBuf>> {
    let mut written = Vec::new();
    for scenario in scenarios.iter().filter(|scenario| scenario.header.snapshot) {
        let Some((path, own)) = scenario.snapshot_path().zip(scenario.path.as_ref()) else {
            continue;
        };
        let stored = scenario.snapshot.as_ref().map(|file| file.text.as_str());
        let mut sections = Vec::new();
        for label in scenario
            .variants
            .iter()
            .map(|variant| variant.label.as_str())
        {
            let is_own = |result: &CaseResult| {
                result.scenario == scenario.id
                    && result.variant == label
                    && result.status != Status::Skip
                    && (result.status != Status::Known || result.keeps_snapshot)
            };
            let fresh = agreed(
                cases
                    .iter()
                    .zip(&mut *results)
                    .filter(|(_, result)| is_own(result))
                    .collect(),
            );
            sections.extend(
                fresh
                    .or_else(|| snapshot::section(stored?, label))
                    .map(|text| (label, text)),
            );
        }
        let is_empty = sections.is_empty();
        let text = snapshot::file(
            &own.file_name().unwrap_or_default().to_string_lossy(),
            sections.into_iter(),
        );
        if !is_empty && stored != Some(&text) {
            files::write_whole(&path, text)?;
            written.push(path);
        }
    }
    Ok(written)
}

fn agreed(mut ran: Vec<(&Case, &mut CaseResult)>) -> Option<String> {
    ran.iter()
        .all(|(_, result)| [Status::Pass, Status::Known].contains(&result.status))
        .then_some(())?;
    let (first_id, first) = ran
        .first()
        .map(|(case, result)| (case.id.clone(), result.observed.clone()))?;
    ran.retain(|(_, result)| result.observed != first);
    for (case, result) in &mut ran {
        let message = format!(
            "it observed something else than {first_id}, and one snapshot must hold for every build; narrow its actors, or set `snapshot: false` on the step"
        );
        result.failures.push(snapshot::difference(
            case,
            Some(first.clone()),
            &result.observed,
            message,
        ));
        result.status = Status::Fail;
    }
    ran.is_empty().then_some(first)
}
