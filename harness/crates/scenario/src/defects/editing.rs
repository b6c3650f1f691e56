//! Adds entries to a user's file of waivers, and leaves the rest of its text as it is.

use std::sync::Arc;

use serde_json::Value;

use super::parse;
use crate::{FORMAT, parse_document};
use base::error::{Error, Result};
use base::source::Source;
use base::yaml::Node;

pub const WAIVERS: &str = "waivers";
pub const PINS: &str = "fixed";

pub struct NewEntry {
    /// The key of the list that it goes into.
    pub list: &'static str,
    /// For people.
    pub name: String,
    pub fields: Vec<(&'static str, Value)>,
}

pub fn empty_file() -> String {
    format!("format: {FORMAT}\n{WAIVERS}: []\n")
}

/// The new text, and those of the entries that the file lacked.
pub fn with_entries<'a>(
    source: &Arc<Source>,
    entries: &'a [NewEntry],
) -> Result<(String, Vec<&'a NewEntry>)> {
    parse(source)?;
    let (mut source, mut added) = (source.clone(), Vec::new());
    for entry in entries {
        if listed(&parse_document(&source)?, entry) {
            continue;
        }
        source = Source::new(source.name.clone(), &with_entry(&source, entry)?);
        if !parse_document(&source).is_ok_and(|document| listed(&document, entry))
            || parse(&source).is_err()
        {
            let message = format!(
                "cannot add to `{}` in {}, which is left as it was",
                entry.list, source.name
            );
            return Err(Error::bad_input(message)
                .hint("write that list with a `- ` before each entry, or name another file"));
        }
        added.push(entry);
    }
    Ok((source.text.clone(), added))
}

fn listed(document: &Node, entry: &NewEntry) -> bool {
    let says_the_same = |item: &Node| {
        let mut fields = entry.fields.iter().filter(|(key, _)| *key != "reason");
        fields.all(|(key, value)| item.get(key).is_some_and(|own| own.to_json() == *value))
    };
    document
        .get(entry.list)
        .is_some_and(|list| list.items().iter().any(says_the_same))
}

/// It goes right under the list's key, where no other entry's comment or text can be cut.
fn with_entry(source: &Arc<Source>, entry: &NewEntry) -> Result<String> {
    let mut lines = Vec::from_iter(source.text.lines().map(str::to_owned));
    let document = parse_document(source)?;
    let place = match document.get(entry.list) {
        Some(_) => document.key_at(entry.list).line,
        None => {
            lines.push(format!("{}:", entry.list));
            lines.len()
        }
    };
    lines[place - 1] = lines[place - 1].replacen(" []", "", 1);
    let mut later = lines[place..]
        .iter()
        .map(|line| line.split_at(line.len() - line.trim_start().len()));
    let next = later.find(|(_, rest)| !rest.is_empty() && !rest.starts_with('#'));
    let indent = next
        .filter(|(_, rest)| rest.starts_with('-'))
        .map_or("  ", |(indent, _)| indent)
        .to_owned();
    let fields = entry.fields.iter().enumerate();
    // JSON is YAML, so any text stays text.
    let written = fields.map(|(number, (key, value))| {
        format!(
            "{indent}{} {key}: {value}",
            if number == 0 { '-' } else { ' ' }
        )
    });
    lines.splice(place..place, written);
    Ok(lines.join("\n") + "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn added_to(text: &str) -> Result<String> {
        let fields = vec![
            ("change", "a: \"b\" #c".into()),
            ("reason", "Meant.".into()),
        ];
        let entries = [NewEntry {
            list: WAIVERS,
            name: String::new(),
            fields,
        }];
        with_entries(&Source::new("w.yaml", text), &entries).map(|(text, _)| text)
    }

    #[test]
    fn an_entry_is_added_once_and_the_rest_stays() {
        let entry = "- change: \"a: \\\"b\\\" #c\"\n  reason: \"Meant.\"\n";
        let (head, tail) = (
            "# Ours\nwaivers: # all\n",
            "# Old\n- { change: x, reason: y }\n",
        );
        let once = added_to(&format!("{head}{tail}")).unwrap();
        assert_eq!(once, format!("{head}{entry}{tail}"));
        assert_eq!(added_to(&once).unwrap(), once);
        for empty in [&empty_file(), "defects: []"] {
            assert!(added_to(empty).unwrap().contains("waivers:\n  - change"));
        }
    }

    #[test]
    fn a_list_in_brackets_is_refused() {
        let error = added_to("waivers: [{ change: x, reason: y }]").unwrap_err();
        assert!(error.message.contains("left as it was"), "{error}");
    }
}
