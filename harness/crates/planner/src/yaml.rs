//! YAML that both this harness and zae-limiter's parser read back as it was meant.

use serde_json::Value;

use base::text;

/// YAML 1.1 reads these as booleans or as null.
const RESERVED: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
/// These keys come first, so that a step reads as a sentence.
const LEADING: [&str; 6] = ["by", "namespace", "entity", "resource", "PK", "SK"];

/// On one line.
pub fn flow(value: &Value) -> String {
    match value {
        Value::String(text) => scalar(text),
        Value::Array(items) => format!("[{}]", text::join(items.iter().map(flow), ", ")),
        Value::Object(fields) if !fields.is_empty() => {
            let entries = entries(value).map(|(key, field)| format!("{key}: {}", flow(field)));
            format!("{{ {} }}", text::join(entries, ", "))
        }
        other => other.to_string(),
    }
}

/// A map, with a line for each key that holds another map.
pub fn block(map: &Value, indent: &str) -> String {
    let line = |(key, field): (String, &Value)| {
        let is_nested = (field.as_object()).is_some_and(|own| own.values().any(Value::is_object));
        match is_nested {
            true => format!("{indent}{key}:\n{}", block(field, &format!("{indent}  "))),
            false => format!("{indent}{key}: {}\n", flow(field)),
        }
    };
    entries(map).map(line).collect()
}

fn entries(map: &Value) -> impl Iterator<Item = (String, &Value)> {
    let mut fields: Vec<_> = map.as_object().into_iter().flatten().collect();
    fields.sort_by_key(|(key, _)| {
        let place = LEADING.iter().position(|first| first == key);
        (*key == "expect", place.unwrap_or(LEADING.len()))
    });
    fields.into_iter().map(|(key, field)| (scalar(key), field))
}

fn scalar(text: &str) -> String {
    let is_word = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && (text.chars()).all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
        && !RESERVED.contains(&text.to_lowercase().as_str());
    match is_word {
        true => text.to_owned(),
        false => Value::from(text).to_string(),
    }
}

/// Data for a scenario, in which no text is taken for a variable.
pub fn literal(value: Value) -> Value {
    match value {
        Value::String(text) if text.starts_with('$') => format!("${text}").into(),
        Value::Array(items) => items.into_iter().map(literal).collect(),
        Value::Object(fields) => (fields.into_iter())
            .map(|(key, field)| (key, literal(field)))
            .collect(),
        other => other,
    }
}

pub fn without_nulls(mut value: Value) -> Value {
    if let Value::Object(fields) = &mut value {
        fields.retain(|_, field| !field.is_null());
    }
    value
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use base::source::Source;

    #[test]
    fn awkward_names_stay_text() {
        let names = [
            "no", "On", "123", "1_000", "12:30", "a: b", "#x", "", "é\n\"", "N",
        ];
        let map: Value = (names
            .iter()
            .map(|name| (*name, json!({"k": {*name: name}}))))
        .collect();
        let written = block(&map, "");
        assert!(written.contains("\"On\": \"On\""), "{written}");
        let read = base::yaml::parse(&Source::new("test", &written)).unwrap();
        assert_eq!(read.to_json(), map);
    }
}
