//! Whether the baseline makes the same of another build's items as of its own.

use serde_json::Value;

use crate::difference::{Change, ChangeKind};
use crate::names::Names;
use crate::runs::Runs;
use base::text;
use domain::history::{History, Intent, Operation};

/// The role of a recipe that only reads what the others have written.
pub const READER: &str = "reader";

/// The reader is the baseline in both runs.
pub fn misreadings(runs: &Runs) -> Vec<Change> {
    let [expected, actual] = runs.histories().map(readings);
    let misread = expected.iter().filter_map(|(operation, expected)| {
        let same_step = actual
            .iter()
            .filter(|(other, _)| other.step == operation.step);
        let mut answers = same_step.filter(|(other, _)| other.intent == operation.intent);
        let actual = answers
            .clone()
            .next()
            .map_or(&Value::Null, |(_, actual)| actual);
        let call = match &operation.intent {
            Intent::Call(method, _) => method,
            Intent::Acquire(_) => "acquire",
            _ => "open",
        };
        let [usual, other] =
            [expected, actual].map(|value| text::shorten(&text::inline(value), 600));
        (!answers.any(|(_, actual)| holds(actual, expected))).then(|| {
            let name = format!("misread by the baseline's {call}");
            let step = operation.in_step();
            let example = format!("{step} gets\n{other}\nand on its own items\n{usual}");
            Change::new(ChangeKind::Misread, name, example)
        })
    });
    let mut misread = Vec::from_iter(misread);
    misread.sort();
    misread.dedup_by(|a, b| a.name == b.name);
    misread
}

fn readings(history: &History) -> Vec<(&Operation, Value)> {
    let drawn = Names::drawn_in(history);
    let answer =
        |operation: &Operation| match (operation.outcome.value(), operation.outcome.raised()) {
            (Some(value), _) => without_ids(value, &drawn),
            (_, Some(raised)) => raised.class().into(),
            _ => operation.outcome.word().into(),
        };
    let calls = history.operations.iter();
    (calls.filter(|call| call.role == READER && call.step.is_some()))
        .map(|operation| (operation, answer(operation)))
        .collect()
}

fn without_ids(value: &Value, drawn: &Names) -> Value {
    match value {
        Value::String(text) => drawn.generalise(text).into(),
        Value::Array(items) => items.iter().map(|item| without_ids(item, drawn)).collect(),
        Value::Object(fields) => (fields.iter())
            .map(|(name, field)| (name.clone(), without_ids(field, drawn)))
            .collect(),
        other => other.clone(),
    }
}

/// An audit event's details may gain keys, since readers hand them on as they are.
fn holds(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (Value::Array(actual), Value::Array(expected)) => {
            actual.len() == expected.len()
                && actual
                    .iter()
                    .zip(expected)
                    .all(|(actual, expected)| holds(actual, expected))
        }
        (Value::Object(actual), Value::Object(expected)) => {
            let is_same = |(name, expected): (&String, &Value)| {
                name == "details"
                    || actual
                        .get(name)
                        .is_some_and(|actual| holds(actual, expected))
            };
            actual.len() == expected.len() && expected.iter().all(is_same)
        }
        _ => actual == expected,
    }
}
