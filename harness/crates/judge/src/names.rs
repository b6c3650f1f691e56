//! Takes what is drawn at random, and then what a recipe chose, out of keys and attribute names.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::Value;

use domain::history::{History, Intent};
use domain::table::bucket::WRITE_CAPACITY;
use domain::table::registry::{self, Listing};

const ULID_LENGTH: usize = 26;
/// At 64 it is a SHA-256, which follows from its input.
const RANDOM_HEX_LENGTHS: Range<usize> = 12..64;

/// Each word, and what stands for it.
#[derive(Default)]
pub struct Names(BTreeMap<String, String>);

impl Names {
    /// The ids of a history's namespaces, which are random, with their names.
    pub fn drawn_in(history: &History) -> Self {
        let namespaces = history.all_changes().filter_map(|change| {
            let item = change.after.as_deref()?;
            let (id, Listing::Namespace { .. }) = registry::listing(&change.key, item)? else {
                return None;
            };
            let name = registry::namespace_name(item)?;
            Some((id.to_owned(), format!("{{namespace {name}}}")))
        });
        Self(namespaces.collect())
    }

    /// The entities, resources, limits and namespaces that were asked for.
    pub fn used_in(histories: [&History; 2]) -> Self {
        let mut names = Self::default();
        for history in histories {
            for own in Self::drawn_in(history).0.into_values() {
                names.0.insert(own, "{namespace}".to_owned());
            }
            for operation in &history.operations {
                match &operation.intent {
                    Intent::Acquire(acquire) => {
                        names.add("entity", [&acquire.entity]);
                        names.add("resource", [&acquire.resource]);
                        names.add("limit", acquire.consume.keys());
                    }
                    Intent::Call(_, with) => names.add_arguments(with),
                    _ => {}
                }
            }
        }
        names
    }

    fn add_arguments(&mut self, with: &Value) {
        self.add("entity", with["entity_id"].as_str());
        self.add(
            "resource",
            with["resource"]
                .as_str()
                .filter(|own| !own.starts_with('_')),
        );
        self.add(
            "limit",
            with["limits"]
                .as_object()
                .into_iter()
                .flat_map(|own| own.keys()),
        );
    }

    fn add(&mut self, kind: &str, words: impl IntoIterator<Item = impl ToString>) {
        let stand_in = |word: String| (word, format!("{{{kind}}}"));
        self.0
            .extend(words.into_iter().map(|word| stand_in(word.to_string())));
    }

    /// Whether it is one of its words, or the limit that every bucket has.
    pub fn has(&self, word: &str) -> bool {
        word == WRITE_CAPACITY || self.0.contains_key(word)
    }

    /// Replaces each of its words where that stands alone, and each random id.
    pub fn generalise(&self, text: &str) -> String {
        let is_in_word = |c: char| c.is_ascii_alphanumeric();
        let (mut general, mut rest) = (String::new(), text);
        while let Some(first) = rest.chars().next() {
            // Of two words that fit, the longer comes later.
            let known = self.0.iter().rev().find_map(|(word, stand_in)| {
                let after = rest.strip_prefix(word.as_str())?;
                (!word.is_empty() && !after.starts_with(is_in_word))
                    .then_some((stand_in.as_str(), after))
            });
            let length = rest.find(|c| !is_in_word(c)).unwrap_or(rest.len());
            let (word, after) = rest.split_at(length.max(first.len_utf8()));
            let (kept, after) =
                known.unwrap_or((if is_random(word) { "{id}" } else { word }, after));
            general += kept;
            rest = after;
        }
        general
    }
}

fn is_random(word: &str) -> bool {
    let is_ulid = word.len() == ULID_LENGTH && !word.contains(char::is_lowercase);
    let is_hex =
        RANDOM_HEX_LENGTHS.contains(&word.len()) && word.chars().all(|c| c.is_ascii_hexdigit());
    is_ulid || is_hex
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_and_random_ids_are_replaced() {
        let mut names = Names::default();
        names.add("limit", ["rpm"]);
        names.add("resource", ["gpt-4"]);
        names.add("entity", ["gpt"]);
        assert_eq!(
            names.generalise("b_rpm_tk xrpm rpms gpt-4#gpt#01KE70EHG0QGW13TZJ7TB2N6MX é"),
            "b_{limit}_tk xrpm rpms {resource}#{entity}#{id} é"
        );
        let (id, digest) = ("a".repeat(63), "a".repeat(64));
        assert_eq!(names.generalise(&id), "{id}");
        assert_eq!(names.generalise(&digest), digest);
    }
}
