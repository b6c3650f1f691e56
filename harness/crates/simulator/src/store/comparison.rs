//! Checks each answer of an emulator against the embedded store's.
//!
//! A build that is given a wrong answer misbehaves through no fault of its own, and a faulty one
//! may get away with it. So a case goes on only while the two stores agree.

use serde_json::{Map, Value, json};

use super::embedded::Embedded;
use super::remote::Remote;
use super::{Answer, Store};
use base::error::{Error, Result};
use base::text;

/// The parts of an answer that a caller acts on. The rest, such as messages, differs by engine.
const COMPARED: [&str; 8] = [
    "Attributes",
    "CancellationReasons",
    "Count",
    "Item",
    "Items",
    "Responses",
    "UnprocessedItems",
    "UnprocessedKeys",
];

pub struct Compared {
    pub emulator: Remote,
    pub reference: Embedded,
}

impl Store for Compared {
    fn call(&mut self, operation: &str, request: &Value) -> Result<Answer> {
        let answer = self.emulator.call(operation, request)?;
        let mut actual = essence(&answer);
        let mut expected;
        // Engines differ in the order of a scan and of an index's ties, and so in their pages.
        if operation == "Scan" || request.get("IndexName").is_some() && operation == "Query" {
            let mut unpaged = request.clone();
            if let Some(fields) = unpaged.as_object_mut() {
                fields.retain(|name, _| name != "Limit" && name != "ExclusiveStartKey");
            }
            expected = essence(&self.reference.call(operation, &unpaged)?);
            let is_page = !request["ExclusiveStartKey"].is_null()
                || !request["Limit"].is_null() && !answer.body["LastEvaluatedKey"].is_null();
            align(&mut actual, &mut expected, is_page);
        } else {
            expected = essence(&self.reference.call(operation, request)?);
        }
        if actual == expected {
            return Ok(answer);
        }
        let [actual, expected] = first_difference("", &actual.into(), &expected.into());
        let message = format!(
            "the store at {} answered {operation} wrongly: it gave {actual}, and the embedded store {expected}",
            self.emulator.url()
        );
        Err(Error::unchecked(message).hint("use `--store embedded`"))
    }
}

/// An answer without what may differ between two right ones.
fn essence(answer: &Answer) -> Map<String, Value> {
    let mut essence = Map::new();
    let kind = answer.body["__type"].as_str().unwrap_or("unnamed");
    let outcome = match answer.status {
        200 if answer.body.is_object() => "success",
        200 => "no JSON object",
        _ => kind.rsplit('#').next().unwrap_or(kind),
    };
    // The first key in order, so that it is the first difference told.
    essence.insert(String::new(), outcome.into());
    for name in COMPARED {
        let mut part = answer.body[name].clone();
        normalise(&mut part);
        match (name, &mut part) {
            ("CancellationReasons", Value::Array(reasons)) => {
                for reason in reasons {
                    *reason = json!({"Code": reason["Code"], "Item": reason["Item"]});
                }
            }
            (_, Value::Object(tables)) if name == "Responses" || name.starts_with("Un") => {
                tables.retain(|_, items| *items != json!([]));
                tables.values_mut().for_each(sort);
            }
            _ => {}
        }
        if !part.is_null() && part != json!({}) {
            essence.insert(name.to_owned(), part);
        }
    }
    essence
}

/// Sorts sets, and writes each number in one way.
fn normalise(part: &mut Value) {
    match part {
        Value::Array(parts) => parts.iter_mut().for_each(normalise),
        Value::Object(fields) => {
            for (name, value) in fields {
                match (name.as_str(), value) {
                    ("N", Value::String(number)) => *number = plain_number(number),
                    ("SS" | "NS" | "BS", set @ Value::Array(_)) => sort(set),
                    (_, other) => normalise(other),
                }
            }
        }
        _ => {}
    }
}

fn plain_number(number: &str) -> String {
    match number.parse::<f64>() {
        Ok(value) if number.contains(['e', 'E']) => value.to_string(),
        Ok(_) if number.contains('.') => {
            let digits = number.trim_end_matches('0');
            digits.trim_end_matches('.').to_owned()
        }
        _ => number.to_owned(),
    }
}

fn sort(list: &mut Value) {
    if let Some(items) = list.as_array_mut() {
        items.iter_mut().for_each(Value::sort_all_objects);
        items.sort_by_cached_key(Value::to_string);
    }
}

/// Puts unordered items in one order. A page need only hold items of the whole.
fn align(actual: &mut Map<String, Value>, expected: &mut Map<String, Value>, is_page: bool) {
    if is_page {
        actual.remove("Count");
        expected.remove("Count");
        if let (Some(Value::Array(page)), Some(Value::Array(whole))) =
            (actual.get("Items"), expected.get_mut("Items"))
        {
            let known = page.iter().filter(|item| whole.contains(item));
            *whole = known.cloned().collect();
        }
    }
    let lists = [actual, expected].map(|answer| answer.get_mut("Items"));
    lists.into_iter().flatten().for_each(sort);
}

/// What each of two values has at the first place where they differ.
fn first_difference(place: &str, actual: &Value, expected: &Value) -> [String; 2] {
    if let (Value::Object(actual_fields), Value::Object(expected_fields)) = (actual, expected)
        && let Some(name) = (expected_fields.keys().chain(actual_fields.keys()))
            .find(|name| actual[name] != expected[name])
    {
        return first_difference(&format!("{place}.{name}"), &actual[name], &expected[name]);
    }
    [actual, expected].map(|value| match (place.trim_start_matches('.'), value) {
        ("", _) => text::inline(value),
        (place, Value::Null) => format!("no {place}"),
        (place, _) => format!("{place} = {}", text::shorten(&text::inline(value), 200)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(status: u16, body: Value) -> Map<String, Value> {
        essence(&Answer { status, body })
    }

    #[test]
    fn engines_may_differ_in_wording_order_and_spelling() {
        let batch = |items: Value| of(200, json!({"Responses": {"table": items}}));
        assert_eq!(
            batch(json!([{"a": {"N": "1.50"}}, {"a": {"SS": ["y", "x"]}}, {"a": {"N": "1E+2"}}])),
            batch(json!([{"a": {"N": "100"}}, {"a": {"SS": ["x", "y"]}}, {"a": {"N": "1.5"}}]))
        );
        assert_ne!(
            batch(json!([{"a": {"N": "10"}}])),
            batch(json!([{"a": {"N": "100"}}]))
        );
        assert_eq!(
            of(400, json!({"__type": "a#Refused", "message": "No"})),
            of(400, json!({"__type": "b#Refused", "Message": "Never"}))
        );
    }

    #[test]
    fn a_page_may_hold_any_items_of_the_whole_and_no_other() {
        let agrees = |page: Value, is_page| {
            let mut actual = of(200, json!({"Items": page}));
            let mut expected = of(200, json!({"Items": [1, 2, 3]}));
            align(&mut actual, &mut expected, is_page);
            actual == expected
        };
        assert!(agrees(json!([3, 1]), true) && agrees(json!([3, 1, 2]), false));
        assert!(!agrees(json!([3, 4]), true) && !agrees(json!([3, 1]), false));
    }
}
