//! Workflow commands, which GitHub shows as annotations.

use super::Report;
use base::text;

/// GitHub shows no more than this of one kind for a step.
const MAX_OF_A_KIND: usize = 10;

pub fn render(report: &Report) -> Vec<String> {
    let stops = report
        .errors
        .iter()
        .map(|error| format!("::error title=zae-compat::{}", data(error)));
    let failures = report.troubled_scenarios().into_iter().map(|(case, _)| {
        let (file, line) = report.place_of(case);
        format!(
            "::error file={},line={line},title={}::{}",
            property(file),
            property(&case.id),
            data(&report.account_of(case))
        )
    });
    let defects = report.sightings().into_iter().map(|sighting| {
        let kind = if sighting.shown.is_empty() {
            "notice"
        } else {
            "warning"
        };
        let message = format!("{} ({})", sighting.defect.title, sighting.state());
        format!(
            "::{kind} title={}::{}",
            property(&format!("Known defect {}", sighting.defect.id)),
            data(&message)
        )
    });
    stops
        .chain(failures)
        .take(MAX_OF_A_KIND)
        .chain(defects.take(MAX_OF_A_KIND))
        .collect()
}

fn data(message: &str) -> String {
    text::shorten(message, 4000)
        .replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn property(value: &str) -> String {
    data(value).replace(':', "%3A").replace(',', "%2C")
}
