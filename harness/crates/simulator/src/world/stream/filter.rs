//! Lambda's filter syntax: a map names fields, and a list holds alternatives, each a literal or a rule.
//!
//! <https://docs.aws.amazon.com/lambda/latest/dg/invocation-eventfiltering.html>
//! <https://docs.aws.amazon.com/eventbridge/latest/userguide/eb-create-pattern-operators.html>

use serde_json::Value;

use crate::world::json::{fields, list};
use base::text;

const OR: &str = "$or";
const RULES: [&str; 7] = [
    "prefix",
    "suffix",
    "equals-ignore-case",
    "exists",
    "anything-but",
    "numeric",
    "wildcard",
];

/// Whether Lambda accepts it: each field leads to more fields, or to a list of alternatives.
pub fn is_a_pattern(pattern: &Value) -> bool {
    let is_an_alternative = |one: &Value| match one {
        Value::Object(rule) => rule.len() == 1 && rule.keys().all(|name| RULES.contains(&&**name)),
        other => !other.is_array(),
    };
    let is_sound = |(name, part): (&String, &Value)| match part {
        Value::Array(patterns) if name == OR => {
            patterns.len() > 1 && patterns.iter().all(is_a_pattern)
        }
        Value::Array(alternatives) => {
            !alternatives.is_empty() && alternatives.iter().all(is_an_alternative)
        }
        further => is_a_pattern(further),
    };
    pattern
        .as_object()
        .is_some_and(|all| !all.is_empty() && all.iter().all(is_sound))
}

pub fn fits(pattern: &Value, record: &Value) -> bool {
    fields(pattern).all(|(name, part)| match part {
        Value::Array(patterns) if name == OR => {
            patterns.iter().any(|pattern| fits(pattern, record))
        }
        Value::Array(alternatives) => {
            // Only a leaf exists, and any item of a list may be the one that fits.
            let leaves = match record.get(name) {
                Some(Value::Array(items)) => items,
                Some(leaf) if !leaf.is_object() => std::slice::from_ref(leaf),
                _ => &[],
            };
            alternatives
                .iter()
                .any(|one| match one["exists"].as_bool() {
                    Some(exists) => exists != leaves.is_empty(),
                    None => leaves.iter().any(|leaf| is_met(one, leaf)),
                })
        }
        further => fits(further, &record[name]),
    })
}

fn is_met(alternative: &Value, leaf: &Value) -> bool {
    let Some((rule, operand)) = fields(alternative).next() else {
        return alternative == leaf;
    };
    let texts = |test: fn(&str, &str) -> bool| {
        let (wanted, is_caseless) = match &operand["equals-ignore-case"] {
            Value::Null => (operand, rule == "equals-ignore-case"),
            inner => (inner, true),
        };
        leaf.as_str()
            .zip(wanted.as_str())
            .is_some_and(|(leaf, wanted)| match is_caseless {
                true => test(&leaf.to_lowercase(), &wanted.to_lowercase()),
                false => test(leaf, wanted),
            })
    };
    match rule.as_str() {
        "prefix" => texts(|leaf, wanted| leaf.starts_with(wanted)),
        "suffix" => texts(|leaf, wanted| leaf.ends_with(wanted)),
        "equals-ignore-case" => texts(|leaf, wanted| leaf == wanted),
        // Lambda's own table lacks it, but its page says that EventBridge's rules apply.
        "wildcard" => texts(|leaf, wanted| text::fits_glob(wanted, leaf)),
        "anything-but" if operand.is_array() => !list(operand).contains(leaf),
        "anything-but" => !is_met(operand, leaf),
        // An item's numbers are texts in its record, so this never fits one.
        _ => leaf.as_f64().is_some_and(|number| {
            list(operand)
                .chunks(2)
                .all(|bound| is_within(number, bound))
        }),
    }
}

fn is_within(number: f64, bound: &[Value]) -> bool {
    let sign = bound[0].as_str().unwrap_or_default();
    let order = bound
        .get(1)
        .and_then(Value::as_f64)
        .map(|limit| number.total_cmp(&limit));
    order.is_some_and(|order| sign.contains(['<', '=', '>'][(order as i8 + 1) as usize]))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_record_needs_every_field_and_any_alternative() {
        let record = json!({"name": "MODIFY", "at": 5, "tags": ["a", "b"], "PK": {"S": "ns/AUDIT#1"}, "n": {"N": "7"}});
        for (pattern, expected) in [
            (json!({"name": ["MODIFY", "REMOVE"], "at": [5]}), true),
            (json!({"name": ["MODIFY"], "at": [6]}), false),
            (json!({"name": ["modify"]}), false),
            (
                json!({"name": [{"prefix": {"equals-ignore-case": "mod"}}]}),
                true,
            ),
            (json!({"PK": {"S": [{"prefix": "AUDIT#"}]}}), false),
            (json!({"PK": {"S": [{"wildcard": "*/AUDIT#*"}]}}), true),
            (json!({"PK": {"S": [{"exists": true}]}}), true),
            (json!({"PK": [{"exists": true}]}), false),
            (json!({"other": [{"exists": false}]}), true),
            (json!({"other": [null]}), false),
            (json!({"other": [{"anything-but": "x"}]}), false),
            (json!({"name": [{"anything-but": ["INSERT"]}]}), true),
            (
                json!({"name": [{"anything-but": {"prefix": "MOD"}}]}),
                false,
            ),
            (json!({"at": [{"numeric": [">", 0, "<=", 5]}]}), true),
            (json!({"at": [{"numeric": ["<", 5]}]}), false),
            (json!({"n": {"N": [{"numeric": [">", 0]}]}}), false),
            (json!({"tags": ["b"]}), true),
            (json!({"$or": [{"at": [1]}, {"name": ["MODIFY"]}]}), true),
        ] {
            assert!(is_a_pattern(&pattern), "{pattern}");
            assert_eq!(fits(&pattern, &record), expected, "{pattern}");
        }
    }

    #[test]
    fn a_leaf_that_is_no_list_of_known_rules_is_refused() {
        for leaf in [
            json!("MODIFY"),
            json!([]),
            json!({"prefix": "M"}),
            json!([{"contains": "M"}]),
        ] {
            assert!(!is_a_pattern(&json!({"name": leaf})), "{leaf}");
        }
    }
}
