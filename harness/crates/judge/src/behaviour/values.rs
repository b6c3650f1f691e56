//! Where two values differ, leaving out wording, random ids and the fields that one has gained.

use serde_json::Value;

use crate::names::Names;

/// What a command prints, and how many stream records a build's writes happened to make.
const INCIDENTAL: [&str; 2] = ["output", "processed"];
/// How a JSON object begins in Base64. A page's cursor is one, and holds a random id.
const CURSOR: &str = "eyJ";

pub struct Mismatch {
    /// Such as `raised.violations[].available`.
    pub path: String,
    pub due: Value,
    pub got: Value,
}

pub struct Comparer<'a> {
    /// The baseline's random ids, and the candidate's.
    pub drawn: [Names; 2],
    /// The entities, resources and limits of the script.
    pub chosen: &'a Names,
    /// Not in what is stored: words there are a user's, such as an entity's name.
    pub allows_rewording: bool,
}

impl Comparer<'_> {
    pub fn mismatches(&self, due: &Value, got: &Value) -> Vec<Mismatch> {
        self.at("", due, got)
    }

    pub fn at(&self, path: &str, due: &Value, got: &Value) -> Vec<Mismatch> {
        match (due, got) {
            _ if due == got => Vec::new(),
            (Value::Object(before), Value::Object(after)) => {
                // A map by limit or by entity has not gained a field: it holds another entry.
                let gained = after.keys().filter(|key| !before.contains_key(*key));
                let keys = before
                    .keys()
                    .chain(gained.filter(|key| self.chosen.has(key)));
                let keys = keys.filter(|key| !INCIDENTAL.contains(&key.as_str()));
                let dot = if path.is_empty() { "" } else { "." };
                keys.flat_map(|key| self.at(&format!("{path}{dot}{key}"), &due[key], &got[key]))
                    .collect()
            }
            (Value::Array(before), Value::Array(after)) if before.len() == after.len() => {
                let (path, pairs) = (format!("{path}[]"), self.pair_up(before, after));
                pairs.flat_map(|(a, b)| self.at(&path, a, b)).collect()
            }
            (Value::String(before), Value::String(after)) if self.say_the_same(before, after) => {
                Vec::new()
            }
            // Only a fraction may be written in two ways. Large counts would be rounded.
            (Value::Number(before), Value::Number(after))
                if (before.is_f64() || after.is_f64()) && before.as_f64() == after.as_f64() =>
            {
                Vec::new()
            }
            _ => vec![Mismatch {
                path: path.to_owned(),
                due: due.clone(),
                got: got.clone(),
            }],
        }
    }

    /// In order, but for audit events of one instant, which are listed by their random ids.
    fn pair_up<'v>(
        &self,
        due: &'v [Value],
        got: &'v [Value],
    ) -> impl Iterator<Item = (&'v Value, &'v Value)> {
        let mut left = Vec::from_iter(got);
        due.iter().map(move |due| {
            let is_tied =
                |got: &&&Value| due["event_id"].is_string() && due["timestamp"] == got["timestamp"];
            let mut tied = left.iter().take_while(is_tied);
            let twin = tied.position(|got| self.mismatches(due, got).is_empty());
            (due, left.remove(twin.unwrap_or(0)))
        })
    }

    fn say_the_same(&self, due: &str, got: &str) -> bool {
        let are_cursors = due.starts_with(CURSOR) && got.starts_with(CURSOR);
        are_cursors
            || self.allows_rewording && is_wording(due) && !got.is_empty()
            || self.drawn[0].generalise(due) == self.drawn[1].generalise(got)
    }
}

/// Whether it holds two words side by side, as no name, key or schedule does.
fn is_wording(text: &str) -> bool {
    let are_words = |own: &[u8]| matches!(own, [before, b' ', after] if before.is_ascii_lowercase() && after.is_ascii_alphabetic());
    text.as_bytes().windows(3).any(are_words)
}
