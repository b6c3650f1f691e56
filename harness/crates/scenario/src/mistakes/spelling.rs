//! Text that is valid YAML, and that YAML reads otherwise than its writer meant.

use std::sync::Arc;

use base::error::Result;
use base::source::Source;
use base::yaml::{Entry, Node};
use domain::action::Verb;

/// Keys whose values are sentences, in any of the formats.
const PROSE: &str = "title about name record statement bound reason remedy";

struct Reader<'a> {
    source: &'a Arc<Source>,
    lines: Vec<&'a str>,
    /// For each line, where each of its characters starts.
    columns: Vec<Vec<usize>>,
}

/// Refuses keys without a colon, tags, numbers with a thousands comma, and a lone closing quote.
pub fn check(document: &Node, source: &Arc<Source>) -> Result<()> {
    let reader = Reader::new(source);
    document.entries().iter().try_for_each(|entry| {
        // `actors: {app}` is a role for any build.
        let may_be_bare = entry.key == "actors";
        reader.check_entry(entry, false)?;
        reader.check_node(&entry.value, may_be_bare)
    })
}

/// Refuses a key whose value was left out. A null would drop the key without a word.
pub fn refuse_blanks(document: &Node, source: &Arc<Source>) -> Result<()> {
    let reader = Reader::new(source);
    let section = |key| document.get(key).map(Node::entries).unwrap_or_default();
    // A role may ask nothing of its build, and a value of an axis may be nothing.
    let choices = section("matrix").iter().flat_map(|a| a.value.entries());
    let named = (section("actors").iter().chain(section("let"))).chain(choices);
    let parts = named.map(|entry| &entry.value).chain(document.get("steps"));
    for map in parts.flat_map(Node::descendants) {
        let mut entries = map.entries().iter();
        if let Some(blank) = entries.find(|entry| !is_step(map) && reader.is_blank(entry)) {
            let error = source.error(blank.at, format!("`{}` has no value", blank.key));
            return Err(error.hint("give it one, indent what belongs under it, or write `null`"));
        }
    }
    Ok(())
}

fn is_step(map: &Node) -> bool {
    matches!(map.entries(), [entry] if Verb::ALL.iter().any(|verb| verb.word() == entry.key))
}

impl<'a> Reader<'a> {
    fn new(source: &'a Arc<Source>) -> Self {
        let starts = |line: &str| line.char_indices().map(|(start, _)| start).collect();
        Self {
            source,
            lines: source.text.lines().collect(),
            columns: source.text.lines().map(starts).collect(),
        }
    }

    fn check_node(&self, node: &Node, may_be_bare: bool) -> Result<()> {
        if let Some(tag) = node.tag.as_ref().filter(|tag| !is_standard(tag)) {
            let error = (self.source).error(node.at, format!("YAML reads `{tag}` as a tag"));
            return Err(error.hint("quote text that starts with `!`"));
        }
        for entry in node.entries() {
            self.check_entry(entry, may_be_bare || is_step(node))?;
            self.check_node(&entry.value, false)?;
        }
        let mut items = node.items().iter();
        items.try_for_each(|item| self.check_node(item, false))
    }

    fn check_entry(&self, entry: &Entry, may_be_bare: bool) -> Result<()> {
        let Entry { key, at, value } = entry;
        let Some(rest) = self.after_key(entry) else {
            return Ok(());
        };
        let written = rest.strip_prefix(':').map(str::trim_start);
        let is_word = key.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
        let is_prose = || PROSE.split(' ').any(|prose| prose == key);
        // Unquoted text starts as it reads.
        let plain = (value.text()).filter(|text| written.is_some_and(|all| all.starts_with(text)));
        let (at, message, hint) = match plain {
            None if written.is_none() && value.is_null() && !(may_be_bare && is_word) => {
                let message = format!("YAML reads `{key}` as a key with no value");
                (*at, message, &*advice_on_bare(key))
            }
            Some(text) if has_thousands(text) => {
                let message = format!("YAML reads `{text}` as text, not as a number");
                (value.at, message, "write numbers without commas")
            }
            Some(text) if lacks_a_quote(text) && !is_prose() => {
                let message = format!("YAML reads the quote as a part of `{text}`");
                (value.at, message, "add the opening quote")
            }
            Some(text) if key == "contains" && written.is_some_and(|all| is_cut(text, all)) => {
                let message = format!("YAML reads what follows `{text}` as a comment");
                (
                    value.at,
                    message,
                    "put the text in quotes, or a space after the `#`",
                )
            }
            _ => return Ok(()),
        };
        Err(self.source.error(at, message).hint(hint))
    }

    /// The rest of an entry's line. None if its key is not written there as it is read.
    fn after_key(&self, entry: &Entry) -> Option<&'a str> {
        let index = entry.at.line.checked_sub(1)?;
        let line = self.lines.get(index)?;
        let start = *self.columns[index].get(entry.at.column.checked_sub(1)?)?;
        let quotes = ['"', '\''];
        let rest = line[start..].trim_start_matches(quotes);
        let rest = rest.strip_prefix(&entry.key)?;
        Some(rest.trim_start_matches(quotes).trim_start())
    }

    fn is_blank(&self, entry: &Entry) -> bool {
        let is_null = |written: &str| {
            let written = written.trim_start_matches([':', ' ', '\t']);
            let words = ["null", "Null", "NULL", "~", "*"];
            words.iter().any(|word| written.starts_with(word))
        };
        entry.value.is_null() && self.after_key(entry).is_some_and(|rest| !is_null(rest))
    }
}

/// Whether unquoted text goes on with such as ` #587`.
fn is_cut(text: &str, written: &str) -> bool {
    let rest = written[text.len()..].strip_prefix(" #");
    rest.is_some_and(|rest| rest.starts_with(|next: char| !next.is_whitespace()))
}

fn is_standard(tag: &str) -> bool {
    tag.starts_with("!!") || tag.starts_with("tag:yaml.org")
}

fn lacks_a_quote(text: &str) -> bool {
    text.len() > 1 && text.find('"') == Some(text.len() - 1)
}

fn has_thousands(text: &str) -> bool {
    let is_digits = |group: &str| !group.is_empty() && group.bytes().all(|b| b.is_ascii_digit());
    text.split_once(',').is_some_and(|(first, rest)| {
        is_digits(first.trim_start_matches('-'))
            && (rest.split(',')).all(|group| group.len() == 3 && is_digits(group))
    })
}

fn advice_on_bare(key: &str) -> String {
    match key.split_once(':') {
        Some((key, value)) => format!("put a space after the colon: `{key}: {value}`"),
        None if key.starts_with(|c: char| c.is_ascii_digit()) => {
            "a comma ends a value here: write numbers without commas, and quote text that has one"
                .to_owned()
        }
        None => "write `key: value`, and a list in square brackets".to_owned(),
    }
}
