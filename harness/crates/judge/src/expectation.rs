//! What each step said it would observe, and the success that goes without saying.

use serde_json::{Map, Value};

use crate::Failure;
use crate::breach::Breach;
use base::text;
use domain::history::History;
use domain::kept::{self, Kept};
use scenario::invariants::{Cause, Invariant};
use scenario::{Expectation, Matcher, Note, Scenario};

pub fn check(scenario: &Scenario, notes: &[Note], history: &History) -> Vec<Failure> {
    let mut failures = Vec::new();
    for (id, observed) in &history.observed {
        let (note, observed) = (&notes[*id], &observed.by_name());
        let name = note
            .name
            .clone()
            .unwrap_or_else(|| format!("step {}", id + 1));
        for Expectation {
            key, matcher, at, ..
        } in note.expect.iter().chain(&implied(note, observed))
        {
            let matcher = &kept::filled(matcher, history.kept.get(id).unwrap_or(&Kept::new()));
            let actual = observed.get(key).cloned().unwrap_or_default();
            if !Matcher(matcher).accepts(&actual) {
                let message = format!(
                    "{}: expected {key} {}, got {}",
                    title(note),
                    text::inline(matcher),
                    text::inline(&actual)
                );
                failures.push(Failure {
                    step: Some(id + 1),
                    expected: matcher.clone(),
                    actual,
                    detail: observed
                        .get("detail")
                        .and_then(Value::as_str)
                        .filter(|text| !text.is_empty())
                        .map(|t| text::last_lines(t, 14)),
                    ..Failure::at(scenario, *at, format!("{name}.{key}"), message)
                });
            }
        }
    }
    failures
}

/// Whether a breach is an error that its step expects by name. Nothing else explains it.
pub fn covers(breach: &Breach, notes: &[Note], history: &History) -> bool {
    let is_expected = |step: usize| {
        let error = history.observed.get(&step)?.by_name().remove("error")?;
        let expected = notes[step]
            .expect
            .iter()
            .find(|expected| expected.key == "error")?;
        Some(error.is_string() && expected.matcher == error)
    };
    (breach.signature.invariant, breach.signature.cause) == (Invariant::Error, Cause::Unexplained)
        && breach.step.and_then(is_expected) == Some(true)
}

/// Such as "acquire by old".
pub fn title(note: &Note) -> String {
    note.by.as_ref().map_or_else(
        || note.verb.to_string(),
        |role| format!("{} by {role}", note.verb),
    )
}

/// A step must succeed, unless it is tolerant or its `expect` speaks of the failure.
fn implied(note: &Note, observed: &Map<String, Value>) -> Vec<Expectation> {
    let expects = |key: &str| note.expect.iter().any(|expectation| expectation.key == key);
    let expects_error = note
        .expect
        .iter()
        .any(|expectation| expectation.key == "error" && !expectation.matcher.is_null());
    let is_excused = |key: &str| match key {
        _ if expects(key) => true,
        // An emulator that disagrees with its build always fails the case.
        "agrees" => false,
        "outcome" => note.is_tolerant || expects_error || expects("status"),
        "refused" | "unavailable" => note.is_tolerant || expects_error,
        _ => note.is_tolerant,
    };
    let fields = note.verb.fields().iter();
    fields
        .filter(|(key, _)| !is_excused(key) && !observed[*key].is_null())
        .filter_map(|(key, field)| {
            Some(Expectation {
                key: key.clone(),
                matcher: field.success.clone()?,
                written: field.success.clone()?,
                at: note.at,
            })
        })
        .collect()
}
