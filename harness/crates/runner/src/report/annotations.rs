//! Workflow commands, which GitHub shows as annotations.

use itertools::Itertools;

use super::Report;
use crate::run::result::Status;
use base::text;

/// GitHub shows no more than this of one kind for a step.
const MAX_OF_A_KIND: usize = 10;

pub fn render(report: &Report) -> Vec<String> {
    let stops = (report.errors.iter()).map(|error| command("error ", "zae-compat", error));
    let first_of_each =
        (report.troubled()).dedup_by(|a, b| a.scenario == b.scenario && a.status == b.status);
    let failures = first_of_each.map(|case| {
        let (file, line) = match case.failures.first() {
            Some(failure) if case.status == Status::Fail => (&*failure.file, failure.line),
            _ => report.place_of_problem(case),
        };
        let opening = format!("error file={},line={line},", property(file));
        command(&opening, &case.id, &report.account_of(case))
    });
    let defects = report.sightings().into_iter().map(|sighting| {
        let (defect, is_fixed) = (sighting.defect, sighting.shown.is_empty());
        let level = if is_fixed { "notice " } else { "warning " };
        let message = format!("{} ({})", defect.title, sighting.state());
        command(level, &format!("Known defect {}", defect.id), &message)
    });
    let errors = stops.chain(failures).take(MAX_OF_A_KIND);
    errors.chain(defects.take(MAX_OF_A_KIND)).collect()
}

fn command(opening: &str, title: &str, message: &str) -> String {
    format!("::{opening}title={}::{}", property(title), data(message))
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
