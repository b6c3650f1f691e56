//! Requests, replies and changes as a person reads them: no type tags, and no placeholders.

use serde::Deserialize;
use serde_json::Value;

use base::text;
use domain::history::Change;
use domain::message::Reply;
use domain::table::{Attribute, Item, Key, difference};
use domain::time::START_MS;
use domain::transcript::Message;

/// These are the same in every request, or are written into its expressions.
const UNSAID: [&str; 3] = [
    "TableName",
    "ExpressionAttributeNames",
    "ExpressionAttributeValues",
];

/// Such as " on the version record".
pub fn target(message: &Message) -> String {
    match (message.keys.as_slice(), &message.function) {
        ([key], _) => format!(" on {key}"),
        (_, Some(function)) => format!(" on {function}"),
        _ => String::new(),
    }
}

/// A line for each parameter. The parts of a batch or a transaction are indented.
pub fn request(body: &Value) -> Vec<String> {
    let mut lines = parameters(body);
    // A single item's key is in the request's own line.
    lines.retain(|line| !line.starts_with("Key: ") && !line.starts_with("Action: "));
    lines
}

fn parameters(part: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    let fields = part.as_object().into_iter().flatten();
    for (name, value) in fields.filter(|(name, _)| !UNSAID.contains(&name.as_str())) {
        let nested: Vec<String> = match value {
            Value::String(expression) if name.ends_with("Expression") => {
                lines.push(format!("{name}: {}", filled_in(expression, part)));
                continue;
            }
            Value::Array(items) if items.iter().any(holds_a_key) => {
                let lines = |item| match Key::in_json(item) {
                    Some(_) => vec![plain(item)],
                    None => parameters(item),
                };
                items.iter().flat_map(lines).collect()
            }
            Value::Object(_) if Key::in_json(value).is_none() && holds_a_key(value) => {
                parameters(value)
            }
            _ => {
                lines.push(format!("{name}: {}", plain(value)));
                continue;
            }
        };
        // A batch files its parts under the table's name.
        if name == domain::build::TABLE {
            lines.extend(nested);
        } else {
            lines.push(format!("{name}:"));
            lines.extend(nested.iter().map(|line| format!("  {line}")));
        }
    }
    lines
}

fn holds_a_key(part: &Value) -> bool {
    match part {
        Value::Object(fields) => Key::in_json(part).is_some() || fields.values().any(holds_a_key),
        Value::Array(items) => items.iter().any(holds_a_key),
        _ => false,
    }
}

/// An item goes by its name, and then its attributes but for its keys.
fn plain(value: &Value) -> String {
    match (Key::in_json(value), Item::deserialize(value)) {
        (Some(key), Ok(item)) => {
            let attributes = attribute_changes(None, Some(&item));
            format!("{key} {attributes}").trim_end().to_owned()
        }
        _ => text::inline(value),
    }
}

fn filled_in(expression: &str, request: &Value) -> String {
    let is_in_a_word = |c: char| c.is_alphanumeric() || "_#:".contains(c);
    let fill = |piece: &str| {
        let word = piece.trim_end_matches(|c| !is_in_a_word(c));
        let name = request["ExpressionAttributeNames"][word].as_str();
        let value = Attribute::deserialize(&request["ExpressionAttributeValues"][word]).ok();
        let value = value.map(|value| value.to_plain().to_string());
        name.or(value.as_deref()).unwrap_or(word).to_owned() + &piece[word.len()..]
    };
    let pieces = expression.split_inclusive(|c| !is_in_a_word(c));
    pieces.map(fill).collect()
}

/// Its status, and a line for each thing that it holds.
pub fn reply(reply: Option<&Reply>) -> (String, Vec<String>) {
    let Some(reply) = reply.filter(|reply| reply.status != 0) else {
        return ("no reply".to_owned(), Vec::new());
    };
    let Ok(Value::Object(mut body)) = serde_json::from_str(&reply.body) else {
        let content = reply.body.replace('\n', " ");
        return (reply.status.to_string(), vec![content]);
    };
    let kind = body.remove("__type").unwrap_or_default();
    let kind = kind.as_str().and_then(|kind| kind.rsplit('#').next());
    body.retain(|_, value| value.as_object().is_none_or(|fields| !fields.is_empty()));
    let status = format!("{} {}", reply.status, kind.unwrap_or_default());
    (status.trim_end().to_owned(), parameters(&body.into()))
}

/// What it means for the limits, and then each attribute as it is stored.
pub fn change(change: &Change) -> Vec<String> {
    let key = &change.key;
    let (before, after) = (change.before.as_deref(), change.after.as_deref());
    let verb = match (before, after) {
        (None, _) => "created",
        (_, None) => return vec![format!("deleted {key}")],
        _ => "changed",
    };
    let meaning = difference::describe(key, before, after, START_MS);
    let meaning = meaning.map(|words| format!(": {}", words.trim_start_matches("created with ")));
    let stored = before.map(|_| format!("  stored: {}", attribute_changes(before, after)));
    let title = format!("{verb} {key}{}", meaning.unwrap_or_default());
    [title].into_iter().chain(stored).collect()
}

fn attribute_changes(before: Option<&Item>, after: Option<&Item>) -> String {
    let words = |attribute: &Attribute| text::inline(&attribute.to_plain());
    let was = |name: &str| before.and_then(|item| item.0.get(name));
    // The keys of the table and of its indexes only repeat the item's name.
    let is_key = |name: &str| name.ends_with("PK") || name.ends_with("SK");
    let written = after.into_iter().flat_map(|item| &item.0);
    let written = written.filter_map(|(name, value)| match was(name) {
        Some(old) if old == value => None,
        Some(old) => Some(format!("{name} {} → {}", words(old), words(value))),
        None => (before.is_some() || !is_key(name)).then(|| format!("{name}={}", words(value))),
    });
    let names = before.into_iter().flat_map(|item| item.0.keys());
    let gone = names.filter(|name| after.is_none_or(|item| !item.0.contains_key(*name)));
    let gone = gone.map(|name| format!("{name} removed"));
    text::join(written.chain(gone), ", ")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_transaction_reads_without_placeholders_or_type_tags() {
        let update = json!({
            "TableName": "t",
            "Key": {"PK": {"S": "ns/BUCKET#mia#ocr#0"}, "SK": {"S": "#STATE"}},
            "UpdateExpression": "SET #a=:v1 ADD #ab :v10",
            "ExpressionAttributeNames": {"#a": "owner", "#ab": "tokens"},
            "ExpressionAttributeValues": {":v1": {"S": ":v10"}, ":v10": {"N": "-1000"}},
        });
        let lines = [
            "TransactItems:",
            "  Update:",
            "    Key: shard 0 of mia's ocr bucket",
            "    UpdateExpression: SET owner=\":v10\" ADD tokens -1000",
        ];
        assert_eq!(
            request(&json!({"TransactItems": [{"Update": update}]})),
            lines
        );
    }
}
