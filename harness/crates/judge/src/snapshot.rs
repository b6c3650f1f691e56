//! Snapshots: what each step observed, by role and never by version, in insta's file format.

use serde_json::{Map, Value};
use similar::TextDiff;

use crate::{Failure, expectation};
use base::text;
use domain::action::Verb;
use domain::history::{History, Observed};
use scenario::{Case, Note};

const HEADING: &str = "## ";

/// What is worth saying of a step's observations.
pub fn notable(note: &Note, observed: &Map<String, Value>) -> Map<String, Value> {
    let is_notable = |key: &str, value: &Value| {
        let is_idle = match key {
            "admitted" => false,
            "limited_by" => *value == Value::Array(Vec::new()),
            _ => *value == 0 || value.is_null(),
        };
        let field = note.verb.fields().get(key);
        field.is_some_and(|field| {
            !field.is_incidental && !is_idle && field.success.as_ref() != Some(value)
        })
    };
    let mut shown = observed.clone();
    shown.retain(|key, value| note.verb == Verb::Show || is_notable(key, value));
    shown
}

/// One case's section of its scenario's snapshot.
pub fn render(notes: &[Note], history: &History) -> String {
    let line = |(id, observed): (&usize, &Observed)| {
        let note = &notes[*id];
        let mut shown = notable(note, &observed.by_name());
        shown.extend(
            note.expect
                .iter()
                .map(|expectation| (expectation.key.clone(), expectation.written.clone())),
        );
        (note.is_in_snapshot && !shown.is_empty()).then(|| {
            format!(
                "{}: {}\n",
                expectation::title(note),
                text::inline(&shown.into())
            )
        })
    };
    history.observed.iter().filter_map(line).collect()
}

/// The section for one variant in a snapshot file.
pub fn section(file: &str, label: &str) -> Option<String> {
    let mut lines = file
        .lines()
        .map(str::trim_end)
        .filter(|line| !line.is_empty());
    lines.find(|line| *line == heading(label))?;
    Some(
        lines
            .take_while(|line| !line.starts_with(HEADING))
            .map(|line| format!("{line}\n"))
            .collect(),
    )
}

fn heading(label: &str) -> String {
    format!(
        "{HEADING}{}",
        if label.is_empty() {
            "every case"
        } else {
            label
        }
    )
}

pub fn file<'a>(scenario_file: &str, sections: impl Iterator<Item = (&'a str, String)>) -> String {
    let body = text::join(
        sections.map(|(label, text)| format!("{}\n{text}", heading(label))),
        "\n",
    );
    format!(
        "---\nsource: {}\nexpression: observed\n---\n{body}",
        Value::from(scenario_file)
    )
}

/// A scenario with no snapshot file fails only if one `is_required`.
pub fn compare(case: &Case, actual: &str, is_required: bool) -> Option<Failure> {
    let scenario = &case.scenario;
    let stored = scenario
        .snapshot
        .as_ref()
        .and_then(|file| section(&file.text, &case.variant().label));
    if stored.as_deref() == Some(actual) || scenario.snapshot.is_none() && !is_required {
        return None;
    }
    let problem = if stored.is_some() {
        "differs from its snapshot"
    } else {
        "has no snapshot"
    };
    let message = format!(
        "the case {problem}; if what it observed is right, keep that with `zae-compat run --bless`"
    );
    Some(difference(case, stored, actual, message))
}

pub fn difference(case: &Case, stored: Option<String>, actual: &str, message: String) -> Failure {
    let scenario = &case.scenario;
    let diff = TextDiff::from_lines(stored.as_deref().unwrap_or_default(), actual)
        .unified_diff()
        .header("snapshot", "observed")
        .to_string();
    let failure = Failure::at(scenario, Default::default(), "snapshot".into(), message);
    let place = scenario.snapshot.as_ref().map(|file| {
        (
            file,
            file.text
                .lines()
                .position(|line| line == heading(&case.variant().label)),
        )
    });
    Failure {
        file: place.map_or(failure.file.clone(), |(file, _)| file.name.clone()),
        line: place.and_then(|(_, line)| line).unwrap_or(0) + 1,
        expected: stored.into(),
        actual: actual.into(),
        detail: Some(diff),
        ..failure
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_section_is_found_again_in_its_file() {
        let text = file(
            "a.yaml",
            [
                ("mode=a", "one\n".to_owned()),
                ("mode=ab", "two\nthree\n".to_owned()),
            ]
            .into_iter(),
        );
        assert_eq!(section(&text, "mode=a").as_deref(), Some("one\n"));
        assert_eq!(section(&text, "mode=ab").as_deref(), Some("two\nthree\n"));
        assert_eq!(section(&text, ""), None);
    }
}
