//! Keys of a manifest that zae-limiter passes over without a word, and which of them are mistakes.

use std::collections::BTreeMap;

use base::yaml::{Entry, Node, Shape};

pub const TOP_KEYS: [&str; 4] = ["namespace", "system", "resources", "entities"];
pub const ENTITY_KEYS: [&str; 1] = ["resources"];
pub const SYSTEM_KEYS: [&str; 2] = ["limits", "on_unavailable"];
pub const LEVEL_KEYS: [&str; 3] = ["limits", "cascade", "disabled"];
pub const LIMIT_KEYS: [&str; 8] = [
    "capacity",
    "burst",
    "refill_amount",
    "refill_period",
    "reset_after_seconds",
    "reset_schedule",
    "schedule",
    "soft",
];

/// Each key is told with its line.
#[derive(Debug, Clone, Default)]
pub struct Unread {
    /// Config that is misspelt or out of place.
    pub mistakes: Vec<String>,
    /// Such as remarks, templates, and what a later release may read.
    pub others: Vec<String>,
}

impl Unread {
    /// `maps` are parts of `document`, each with the keys that are read there.
    pub fn find(document: &Node, maps: &[(Node, &[&str])]) -> Self {
        // An alias repeats the places of its anchor's values.
        let mut uses: BTreeMap<(usize, usize), usize> = BTreeMap::new();
        scalars(document).for_each(|place| *uses.entry(place).or_default() += 1);
        let is_template = |entry: &Entry| {
            scalars(&entry.value)
                .any(|place| place > (entry.at.line, entry.at.column) && uses[&place] > 1)
        };
        let mut unread = Self::default();
        for (map, known) in maps {
            for entry in (map.entries().iter()).filter(|entry| !known.contains(&&*entry.key)) {
                let told = format!("`{}` (line {})", entry.key, entry.at.line);
                match known.iter().find(|key| resembles(&entry.key, key)) {
                    _ if entry.key.starts_with("x-") => unread.others.push(told),
                    Some(meant) => unread.mistakes.push(format!("{told} for `{meant}`")),
                    None if is_config(entry) && !is_template(entry) => unread.mistakes.push(told),
                    None => unread.others.push(told),
                }
            }
        }
        unread
    }
}

/// The line and column of each.
fn scalars(node: &Node) -> impl Iterator<Item = (usize, usize)> {
    let scalars = (node.descendants()).filter(|node| matches!(node.shape, Shape::Scalar(_)));
    scalars.map(|scalar| (scalar.at.line, scalar.at.column))
}

fn resembles(written: &str, key: &str) -> bool {
    let plain = |key: &str| key.to_lowercase().replace("_seconds", "");
    let (written, key) = (plain(written), plain(key));
    strsim::damerau_levenshtein(&written, &key) <= key.len() / 4
}

/// Whether it is, or holds, a key that sets something in its right place.
fn is_config(entry: &Entry) -> bool {
    let settings = [&SYSTEM_KEYS[..], &LEVEL_KEYS, &LIMIT_KEYS].concat();
    let inner = entry.value.descendants().flat_map(Node::entries);
    (inner.chain([entry])).any(|entry| settings.contains(&&*entry.key))
}
