//! Brings a file that an earlier zae-compat read or wrote into today's form.

use serde_json::Value;

use base::source::Source;
use base::yaml::{Entry, Node, Shape};

/// The first lines by which 0.1.0 marked what it generated.
const MARKS: [&str; 2] = [
    "# Written by zae-compat explore.",
    "# Written by zae-compat plan.",
];

pub fn to_current(mut document: Node, source: &Source) -> Node {
    if MARKS.iter().any(|mark| source.text.starts_with(mark)) && document.get("steps").is_some() {
        add_if_missing(&mut document, "generated", true.into());
    }
    let is_format_1 = (document.get("format")).is_none_or(|format| format.to_json() == 1);
    if is_format_1 {
        for list in ["claims", "defects"] {
            let owners = items_under(&mut document, list).iter_mut();
            let explanations = owners.flat_map(|owner| items_under(owner, "explains"));
            explanations.for_each(open_up);
        }
    }
    document
}

/// An explanation could leave out its builds and its bound.
fn open_up(explanation: &mut Node) {
    add_if_missing(explanation, "builds", "*".into());
    add_if_missing(explanation, "at_most", i64::MAX.into());
}

fn items_under<'a>(map: &'a mut Node, key: &str) -> &'a mut [Node] {
    let Shape::Map(entries) = &mut map.shape else {
        return &mut [];
    };
    let entry = entries.iter_mut().find(|entry| entry.key == key);
    match entry.map(|entry| &mut entry.value.shape) {
        Some(Shape::List(items)) => items,
        _ => &mut [],
    }
}

fn add_if_missing(map: &mut Node, key: &str, default: Value) {
    let at = map.key_at(key);
    let value = (map.take(key)).unwrap_or_else(|| map.with_shape(Shape::Scalar(default)));
    if let Shape::Map(entries) = &mut map.shape {
        let key = key.to_owned();
        entries.push(Entry { key, at, value });
    }
}
