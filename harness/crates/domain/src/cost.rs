//! What DynamoDB bills for a request.
//!
//! <https://docs.aws.amazon.com/amazondynamodb/latest/developerguide/read-write-operations.html>
//! <https://docs.aws.amazon.com/amazondynamodb/latest/developerguide/CapacityUnitCalculations.html>
//! <https://docs.aws.amazon.com/amazondynamodb/latest/developerguide/GSI.html#GSI.ThroughputConsiderations>

use serde::Deserialize;
use serde_json::Value;

use crate::request::Request;
use crate::table::change::Change;
use crate::table::{Attribute, Item, Key, Table};

const READ_BLOCK: f64 = 4096.0;
const WRITE_BLOCK: f64 = 1024.0;

/// Bytes that are rounded up together: an item, an index's entry, or a page.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Charge {
    pub is_a_write: bool,
    pub bytes: usize,
    /// The units for each block.
    pub rate: f64,
}

impl Charge {
    /// If it had this share of its bytes. Even a miss is billed one block.
    pub fn units(self, share: f64) -> f64 {
        let block = if self.is_a_write {
            WRITE_BLOCK
        } else {
            READ_BLOCK
        };
        (self.bytes as f64 * share / block).ceil().max(1.0) * self.rate
    }
}

/// A global secondary index, as a template or `CreateTable` gives it.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Index {
    index_name: String,
    key_schema: Vec<IndexKey>,
    projection: Projection,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct IndexKey {
    attribute_name: String,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Projection {
    projection_type: String,
    #[serde(default)]
    non_key_attributes: Vec<String>,
}

impl Index {
    fn key_of<'a>(&self, item: &'a Item) -> Option<Vec<&'a Attribute>> {
        let parts = self.key_schema.iter();
        parts.map(|part| item.0.get(&part.attribute_name)).collect()
    }

    fn entry_of(&self, item: &Item) -> Option<Item> {
        self.key_of(item)?;
        let mut entry = item.clone();
        entry.0.retain(|name, _| {
            self.projection.projection_type == "ALL"
                || ["PK", "SK"].contains(&&**name)
                || self.projection.non_key_attributes.contains(name)
                || self
                    .key_schema
                    .iter()
                    .any(|part| part.attribute_name == *name)
        });
        Some(entry)
    }

    /// The bytes of each write that a change makes to it. An entry whose key changes is deleted and put.
    fn writes(&self, change: &Change) -> Vec<usize> {
        match [&change.before, &change.after].map(|item| self.entry_of(item.as_ref()?)) {
            [before, after] if before == after => Vec::new(),
            [Some(before), Some(after)] if self.key_of(&before) == self.key_of(&after) => {
                vec![size(&before).max(size(&after))]
            }
            entries => entries.iter().flatten().map(size).collect(),
        }
    }
}

/// `table` is as the request left it. A write whose condition fails is billed too.
pub fn charges(
    request: &Request,
    answer: &Value,
    changes: &[Change],
    table: &Table,
    indexes: &[Index],
) -> Vec<Charge> {
    let (body, is_a_write) = (&request.body, request.is("write"));
    let batches = body["RequestItems"]
        .as_object()
        .into_iter()
        .flat_map(|all| all.values());
    let is_consistent = batches
        .chain([body])
        .any(|part| part["ConsistentRead"] == true);
    let rate = match request.operation.starts_with("Transact") {
        true => 2.0,
        false if is_a_write || is_consistent => 1.0,
        false => 0.5,
    };
    let charge = |rate| {
        move |bytes| Charge {
            is_a_write,
            bytes,
            rate,
        }
    };
    if request.is_paged() {
        let index = indexes
            .iter()
            .find(|index| body["IndexName"] == index.index_name);
        return vec![charge(rate)(page_size(answer, table, index))];
    }
    let of_an_item = |key: &Key| {
        let before = changes
            .iter()
            .filter(|change| change.key == *key)
            .flat_map(|change| &change.before);
        before
            .chain(table.get(key))
            .map(|item| size(item))
            .max()
            .unwrap_or(0)
    };
    let of_indexes = changes
        .iter()
        .flat_map(|change| indexes.iter().flat_map(|index| index.writes(change)));
    let items = request.keys.iter().map(of_an_item).map(charge(rate));
    items.chain(of_indexes.map(charge(1.0))).collect()
}

/// What a filter dropped is billed too, and is taken to be as large as what it kept.
fn page_size(answer: &Value, table: &Table, index: Option<&Index>) -> usize {
    let of_one = |returned: &Value| match (
        Key::in_json(returned).and_then(|key| table.get(&key)),
        index,
    ) {
        (Some(item), Some(index)) => index.entry_of(item).as_ref().map_or(0, size),
        (Some(item), None) => size(item),
        (None, _) => Item::deserialize(returned).as_ref().map_or(0, size),
    };
    let returned = answer["Items"].as_array().map_or(&[][..], Vec::as_slice);
    let scanned = answer["ScannedCount"].as_u64().unwrap_or(0) as usize;
    returned.iter().map(of_one).sum::<usize>() * scanned / returned.len().max(1)
}

fn size(item: &Item) -> usize {
    item.0
        .iter()
        .map(|(name, value)| name.len() + size_of(value))
        .sum()
}

fn size_of(value: &Attribute) -> usize {
    let number = |text: &String| {
        text.replace(['-', '.'], "")
            .trim_matches('0')
            .len()
            .div_ceil(2)
            + 1
    };
    let binary = |base64: &String| base64.trim_end_matches('=').len() * 3 / 4;
    match value {
        Attribute::S(text) => text.len(),
        Attribute::N(text) => number(text),
        Attribute::B(text) => binary(text),
        Attribute::Bool(_) | Attribute::Null(_) => 1,
        Attribute::M(fields) => fields
            .iter()
            .fold(3, |sum, (name, one)| sum + 1 + name.len() + size_of(one)),
        Attribute::L(items) => items.iter().fold(3, |sum, one| sum + 1 + size_of(one)),
        Attribute::Strings(all) => all.iter().map(String::len).sum(),
        Attribute::Numbers(all) => all.iter().map(number).sum(),
        Attribute::Binaries(all) => all.iter().map(binary).sum(),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use serde_json::json;

    use super::*;

    fn item(bytes: usize, group: &str) -> Value {
        let padding = "x".repeat(bytes - 8 - group.len());
        json!({"PK": {"S": "p"}, "SK": {"S": "s"}, "g": {"S": group}, "v": {"S": padding}})
    }

    /// Of a request that takes the one item from `before` to `after`, on a table with an index by `g`.
    fn units(operation: &str, body: Value, answer: Value, [before, after]: [Value; 2]) -> f64 {
        let index = json!({"IndexName": "by", "KeySchema": [{"AttributeName": "g"}], "Projection": {"ProjectionType": "KEYS_ONLY"}});
        let [before, after] =
            [before, after].map(|item| Option::<Arc<Item>>::deserialize(item).unwrap());
        let (key, mut table) = (Key::in_json(&item(9, "a")).unwrap(), Table::default());
        table.set(key.clone(), after.clone());
        let changes = Vec::from_iter((before != after).then_some(Change { key, before, after }));
        let (request, indexes) = (
            Request::to_dynamodb(operation, &body),
            [Index::deserialize(index).unwrap()],
        );
        let all = charges(&request, &answer, &changes, &table, &indexes);
        all.iter().map(|charge| charge.units(1.0)).sum()
    }

    #[test]
    fn a_read_is_billed_by_4_kb_and_by_its_consistency() {
        let key = item(9, "a");
        let read = |operation, body, answer, bytes| {
            units(
                operation,
                body,
                answer,
                [item(bytes, "a"), item(bytes, "a")],
            )
        };
        assert_eq!(read("GetItem", json!({"Key": key}), json!({}), 4096), 0.5);
        assert_eq!(read("GetItem", json!({"Key": key}), json!({}), 4097), 1.0);
        let batch = json!({"RequestItems": {"t": {"Keys": [key], "ConsistentRead": true}}});
        assert_eq!(read("BatchGetItem", batch, json!({}), 4097), 2.0);
        let page = json!({"Items": [key], "ScannedCount": 3});
        assert_eq!(read("Query", json!({}), page.clone(), 3000), 1.5);
        assert_eq!(read("Query", json!({"IndexName": "by"}), page, 3000), 0.5);
    }

    #[test]
    fn a_write_is_billed_by_1_kb_of_the_larger_item_and_for_each_index_that_it_changes() {
        let put = json!({"Item": item(9, "a")});
        let write = |items| units("PutItem", put.clone(), json!({}), items);
        assert_eq!(write([item(1024, "a"), item(99, "a")]), 1.0);
        assert_eq!(write([item(1025, "a"), item(99, "a")]), 2.0);
        assert_eq!(write([Value::Null, Value::Null]), 1.0);
        assert_eq!(write([Value::Null, item(99, "a")]), 2.0);
        assert_eq!(write([item(99, "a"), item(99, "b")]), 3.0);
        let transaction = json!({"TransactItems": [{"Put": put}]});
        assert_eq!(
            units(
                "TransactWriteItems",
                transaction,
                json!({}),
                [Value::Null, item(99, "a")]
            ),
            3.0
        );
    }

    #[test]
    fn a_number_takes_a_byte_for_two_significant_digits_and_one_more() {
        assert_eq!(size_of(&Attribute::N("-12.3000".into())), 3);
        assert_eq!(size_of(&Attribute::from_plain(&json!({"ab": [true]}))), 11);
    }
}
