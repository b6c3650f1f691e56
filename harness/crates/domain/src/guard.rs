//! How a DynamoDB request guards each of its items against other writers.

use serde_json::Value;

use crate::table::Key;

/// What a condition on the key alone tests.
const EXISTENCE: &str = "existence";
const KEYWORDS: [&str; 5] = ["AND", "OR", "NOT", "IN", "BETWEEN"];

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Guard {
    ConsistentRead,
    EventualRead,
    /// On this attribute.
    Condition(String),
}

pub fn of(operation: &str, body: &Value) -> Vec<(Key, Guard)> {
    let parts = match operation {
        "BatchGetItem" => fields(&body["RequestItems"]).collect(),
        "TransactWriteItems" => items(&body["TransactItems"]).flat_map(fields).collect(),
        _ => vec![body],
    };
    let mut found = Vec::new();
    for part in parts {
        let guards = match operation {
            "GetItem" | "BatchGetItem" | "Query" if part["ConsistentRead"] == true => {
                vec![Guard::ConsistentRead]
            }
            "GetItem" | "BatchGetItem" | "Query" => vec![Guard::EventualRead],
            _ => conditions(part),
        };
        let keys = items(&part["Keys"]).chain([&part["Key"], &part["Item"]]);
        for key in keys.filter_map(Key::in_json).chain(queried(part)) {
            found.extend(guards.iter().map(|guard| (key.clone(), guard.clone())));
        }
    }
    found
}

/// Stands for the items of a query's partition. An index cannot be read consistently.
fn queried(query: &Value) -> Option<Key> {
    let condition = query["KeyConditionExpression"].as_str();
    let (_, rest) = condition
        .filter(|_| query["IndexName"].is_null())?
        .split_once('=')?;
    let placeholder = rest.split([' ', ')']).find(|word| !word.is_empty())?;
    let partition = query["ExpressionAttributeValues"][placeholder]["S"].as_str()?;
    Some(Key {
        pk: partition.to_owned(),
        sk: "*".to_owned(),
    })
}

fn conditions(write: &Value) -> Vec<Guard> {
    let Some(condition) = write["ConditionExpression"].as_str() else {
        return Vec::new();
    };
    let is_mark = |c: char| !c.is_ascii_alphanumeric() && !"_#:".contains(c);
    let words = condition
        .split_inclusive(is_mark)
        .filter(|word| !word.ends_with('('));
    let names = words
        .map(|word| word.trim_end_matches(is_mark))
        .filter(|word| {
            !word.is_empty() && !word.starts_with(':') && !KEYWORDS.contains(&&*word.to_uppercase())
        });
    let placeholders = &write["ExpressionAttributeNames"];
    let names = names.map(|name| placeholders[name].as_str().unwrap_or(name));
    let attributes = names.filter(|name| !["PK", "SK"].contains(name));
    let guard = |name: &str| Guard::Condition(name.to_owned());
    attributes.chain([EXISTENCE]).map(guard).collect()
}

fn fields(map: &Value) -> impl Iterator<Item = &Value> {
    map.as_object()
        .into_iter()
        .flat_map(serde_json::Map::values)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_condition_names_its_attributes_and_a_read_its_consistency() {
        let key = json!({"PK": {"S": "p"}, "SK": {"S": "s"}});
        let guards = |operation, body| {
            Vec::from_iter(of(operation, &body).into_iter().map(|(_, guard)| guard))
        };
        let update = json!({
            "Key": key,
            "ConditionExpression": "attribute_exists(PK) and (#t>=:n OR size(rf) = :z)",
            "ExpressionAttributeNames": {"#t": "b_x_tk"},
        });
        assert_eq!(
            guards(
                "TransactWriteItems",
                json!({"TransactItems": [{"Update": update}, {"Put": {"Item": key}}]})
            ),
            ["b_x_tk", "rf", EXISTENCE].map(|name| Guard::Condition(name.to_owned()))
        );
        let batch = json!({"RequestItems": {"t": {"Keys": [key], "ConsistentRead": true}}});
        assert_eq!(guards("BatchGetItem", batch), [Guard::ConsistentRead]);
        assert_eq!(
            guards("GetItem", json!({"Key": key})),
            [Guard::EventualRead]
        );
        let query = json!({
            "KeyConditionExpression": "PK = :p AND begins_with(SK, :s)",
            "ExpressionAttributeValues": {":p": {"S": "p"}, ":s": {"S": "s"}},
            "ConsistentRead": true,
        });
        let [(partition, Guard::ConsistentRead)] = &of("Query", &query)[..] else {
            panic!("one consistent read");
        };
        assert_eq!(partition.pk, "p");
    }
}
