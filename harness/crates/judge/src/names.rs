//! Takes what is drawn at random, and then what a recipe chose, out of keys and attribute names.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use domain::history::{History, Intent};
use domain::message::Label;
use domain::table::Key;
use domain::table::bucket::WRITE_CAPACITY;
use domain::table::registry::{self, Listing};

/// Each word, and what stands for it.
#[derive(Default)]
pub struct Names {
    stand_ins: HashMap<String, String>,
    lengths: BTreeSet<usize>,
    /// The parameters that were given a map, such as `metadata`.
    maps: BTreeSet<String>,
}

impl Names {
    /// The ids that a history's actors drew, and those of its namespaces.
    pub fn drawn_in(history: &History) -> Self {
        let mut names = Self::default();
        let ids = history
            .labels
            .iter()
            .filter(|(_, label)| **label == Label::Id);
        names.add("id", ids.map(|(id, _)| id));
        for (id, name) in namespaces(history) {
            names.add(&format!("namespace {name}"), [id]);
        }
        names
    }

    /// The entities, resources, limits and namespaces that were asked for.
    pub fn used_in(histories: [&History; 2]) -> Self {
        let mut names = Self::default();
        for history in histories {
            let drawn = namespaces(history).map(|(_, name)| format!("{{namespace {name}}}"));
            names.add("namespace", drawn);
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
        let arguments = with.as_object().into_iter().flatten();
        let maps = arguments.filter(|(_, value)| value.is_object() && value["make"].is_null());
        self.maps.extend(maps.map(|(name, _)| name.clone()));
        self.add("entity", with["entity_id"].as_str());
        let resource = with["resource"].as_str();
        self.add("resource", resource.filter(|name| !name.starts_with('_')));
        let limits = with["limits"].as_object();
        self.add("limit", limits.into_iter().flat_map(|limits| limits.keys()));
    }

    fn add(&mut self, kind: &str, words: impl IntoIterator<Item = impl ToString>) {
        for word in words.into_iter().map(|word| word.to_string()) {
            self.lengths.insert(word.len());
            self.stand_ins.insert(word, format!("{{{kind}}}"));
        }
    }

    /// Whether it is one of its words, or the limit that every bucket has.
    fn has(&self, word: &str) -> bool {
        word == WRITE_CAPACITY || self.stand_ins.contains_key(word)
    }

    /// Whether a key at this path is one more entry of a map, and not a new field.
    pub fn is_an_entry(&self, path: &str, key: &str) -> bool {
        let parent = path.rsplit('.').next().unwrap_or(path);
        self.has(key) || self.maps.contains(parent)
    }

    pub fn of_key(&self, key: &Key) -> String {
        self.generalise(&format!("{} / {}", key.pk, key.sk))
    }

    /// Replaces each of its words where that stands alone. Of two that fit, the longer wins.
    pub fn generalise(&self, text: &str) -> String {
        let is_in_word = |c: char| c.is_ascii_alphanumeric();
        let (mut general, mut rest) = (String::new(), text);
        while let Some(first) = rest.chars().next() {
            let known = self.lengths.range(1..).rev().find_map(|length| {
                let (word, after) = rest.split_at_checked(*length)?;
                let stand_in = self.stand_ins.get(word)?;
                (!after.starts_with(is_in_word)).then_some((stand_in.as_str(), after))
            });
            let length = rest.find(|c| !is_in_word(c)).unwrap_or(rest.len());
            let (kept, after) = known.unwrap_or(rest.split_at(length.max(first.len_utf8())));
            general += kept;
            rest = after;
        }
        general
    }
}

/// The id and the name of each.
fn namespaces(history: &History) -> impl Iterator<Item = (&str, &str)> {
    history.all_changes().filter_map(|change| {
        let item = change.after.as_deref()?;
        let (id, Listing::Namespace { .. }) = registry::listing(&change.key, item)? else {
            return None;
        };
        Some((id, registry::namespace_name(item)?))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_are_replaced() {
        let mut names = Names::default();
        names.add("limit", ["rpm"]);
        names.add("resource", ["gpt-4"]);
        names.add("entity", ["gpt"]);
        assert_eq!(
            names.generalise("b_rpm_tk xrpm rpms gpt-4#gpt é"),
            "b_{limit}_tk xrpm rpms {resource}#{entity} é"
        );
    }
}
