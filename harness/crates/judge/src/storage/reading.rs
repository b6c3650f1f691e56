//! Whether the baseline makes the same of another build's items as of its own.

use serde_json::Value;

use crate::difference::{Change, Kind};
use crate::names::Names;
use base::text;
use domain::history::{History, Intent, Operation};

/// Both histories are of one script, in which `reader` is the baseline.
pub fn misreadings(on_its_own: &History, on_the_others: &History, reader: &str) -> Vec<Change> {
    let [due, got] = [on_its_own, on_the_others].map(|history| readings(history, reader));
    let misread = due.iter().filter_map(|(operation, due)| {
        let same_step = got.iter().filter(|(other, _)| other.step == operation.step);
        let mut answers = same_step.filter(|(other, _)| other.intent == operation.intent);
        let got = answers.clone().next().map_or(&Value::Null, |(_, got)| got);
        let call = match &operation.intent {
            Intent::Call(method, _) => method,
            Intent::Acquire(_) => "acquire",
            _ => "open",
        };
        let [own, other] = [due, got].map(|value| text::shorten(&text::inline(value), 600));
        (!answers.any(|(_, got)| holds(got, due))).then(|| {
            let name = format!("misread by the baseline's {call}");
            let step = operation.in_step();
            let example = format!("{step} gets\n{other}\nand on its own items\n{own}");
            Change::new(Kind::Misread, name, example)
        })
    });
    let mut misread = Vec::from_iter(misread);
    misread.sort();
    misread.dedup_by(|a, b| a.name == b.name);
    misread
}

fn readings<'a>(history: &'a History, reader: &str) -> Vec<(&'a Operation, Value)> {
    let drawn = Names::drawn_in(history);
    let answer =
        |operation: &Operation| match (operation.outcome.value(), operation.outcome.raised()) {
            (Some(value), _) => without_ids(value, &drawn),
            (_, Some(raised)) => raised.classes.first().cloned().into(),
            _ => operation.outcome.word().into(),
        };
    let own = (history.operations.iter()).filter(|own| own.role == reader && own.step.is_some());
    own.map(|operation| (operation, answer(operation)))
        .collect()
}

fn without_ids(value: &Value, drawn: &Names) -> Value {
    match value {
        Value::String(text) => drawn.generalise(text).into(),
        Value::Array(items) => items.iter().map(|own| without_ids(own, drawn)).collect(),
        Value::Object(fields) => (fields.iter())
            .map(|(name, own)| (name.clone(), without_ids(own, drawn)))
            .collect(),
        other => other.clone(),
    }
}

/// An audit event's details may gain keys, since readers hand them on as they are.
fn holds(got: &Value, due: &Value) -> bool {
    match (got, due) {
        (Value::Array(got), Value::Array(due)) => {
            got.len() == due.len() && got.iter().zip(due).all(|(got, due)| holds(got, due))
        }
        (Value::Object(got), Value::Object(due)) => {
            let is_same = |(name, due): (&String, &Value)| {
                name == "details" || got.get(name).is_some_and(|got| holds(got, due))
            };
            got.len() == due.len() && due.iter().all(is_same)
        }
        _ => got == due,
    }
}
