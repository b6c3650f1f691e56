//! YAML that both this harness and zae-limiter's parser read back as it was meant.

use serde::{Serialize, Serializer};
use serde_json::Value;
use serde_saphyr::FlowMap;

/// These keys come first, so that a step reads as a sentence.
const LEADING: [&str; 6] = ["by", "namespace", "entity", "resource", "PK", "SK"];

/// Text that YAML 1.1 would take for anything else is quoted.
pub fn block(value: &impl Serialize) -> String {
    let options = serde_saphyr::ser_options! { prefer_block_scalars: false };
    serde_saphyr::to_string_with_options(value, options).expect("JSON can be written as YAML")
}

/// A map or a text, on one line.
pub fn flow(value: &Value) -> String {
    let written = match value.is_object() {
        true => block(&FlowMap(InReadingOrder(value))),
        false => block(value),
    };
    written.trim_end().to_owned()
}

struct InReadingOrder<'a>(&'a Value);

impl Serialize for InReadingOrder<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = Vec::from_iter(self.0.as_object().into_iter().flatten());
        fields.sort_by_key(|(key, _)| {
            let place = LEADING.iter().position(|first| first == key);
            (*key == "expect", place.unwrap_or(LEADING.len()))
        });
        serializer.collect_map(fields)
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
        // YAML 1.1 reads each of these as a boolean, a number or a date.
        let retyped = ["no", "On", "N", "1e3", "010", "1_000", "1:30", "2026-01-01"];
        let signs = ["a: b", "#x", "", "é\n\"", "a, b", "<<"];
        for name in retyped.into_iter().chain(signs) {
            let map = json!({name: {name: [name]}});
            for written in [block(&map), flow(&map)] {
                let is_quoted = written.matches(&format!("\"{name}\"")).count() == 3;
                assert!(is_quoted || signs.contains(&name), "{written}");
                let read = base::yaml::parse(&Source::new("test", &written)).unwrap();
                assert_eq!(read.to_json(), map);
            }
        }
    }
}
