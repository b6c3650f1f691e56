//! Rewrites snapshots from what a run observed.

use std::sync::Arc;

use super::result::{CaseResult, Status};
use base::error::Result;
use host::files;
use host::output::tell;
use judge::snapshot;
use scenario::{Case, Scenario};

/// A variant keeps its old section unless its cases, known defects aside, passed
/// and observed the same; a case that observed something else than the first one fails.
pub fn write(
    scenarios: &[Arc<Scenario>],
    cases: &[Case],
    results: &mut [CaseResult],
) -> Result<()> {
    for scenario in scenarios.iter().filter(|scenario| scenario.header.snapshot) {
        let Some((path, source)) = scenario.snapshot_path().zip(scenario.path.as_ref()) else {
            continue;
        };
        let stored = scenario.snapshot.as_ref().map(|file| file.text.as_str());
        let mut sections = Vec::new();
        for label in scenario.variants.iter().map(|variant| &*variant.label) {
            let counts = |result: &CaseResult| {
                result.scenario == scenario.id
                    && result.variant == label
                    && result.status != Status::Skip
                    && (result.status != Status::Known || result.keeps_snapshot)
            };
            let ran = cases.iter().zip(&mut *results);
            let fresh = agreed(ran.filter(|(_, result)| counts(result)).collect());
            let section = fresh.or_else(|| snapshot::section(stored?, label));
            sections.extend(section.map(|text| (label, text)));
        }
        let is_empty = sections.is_empty();
        let name = source.file_name().unwrap_or_default().to_string_lossy();
        let text = snapshot::file(&name, sections.into_iter());
        if !is_empty && stored != Some(&text) {
            files::write_whole(&path, text)?;
            tell(&format!("Wrote {}", path.display()));
        }
    }
    Ok(())
}

fn agreed(mut ran: Vec<(&Case, &mut CaseResult)>) -> Option<String> {
    if ran.iter().any(|(_, result)| result.status >= Status::Error) {
        return None;
    }
    let (first_id, first) = (ran.first()?.0.id.clone(), ran[0].1.observed.clone());
    ran.retain(|(_, result)| result.observed != first);
    for (case, result) in &mut ran {
        let message = format!(
            "it observed something else than {first_id}, and one snapshot must hold for every build; narrow its actors, or set `snapshot: false` on the step"
        );
        let failure = snapshot::difference(case, Some(first.clone()), &result.observed, message);
        result.failures.push(failure);
        result.status = Status::Fail;
    }
    ran.is_empty().then_some(first)
}
