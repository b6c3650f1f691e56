//! Keys of a manifest that zae-limiter passes over without a word, and which of them are mistakes.

use std::collections::BTreeMap;

use base::yaml::{Entry, Node, Shape};
use domain::manifest::Part;

/// Each key is told with its line.
#[derive(Debug, Clone, Default)]
pub struct Unread {
    /// Config that is misspelt or out of place.
    pub mistakes: Vec<String>,
    /// Such as remarks, templates, and what a later release may read.
    pub others: Vec<String>,
}

impl Unread {
    /// `maps` are those of `document` whose keys zae-limiter chooses.
    pub fn find(document: &Node, maps: &[(Part, &Node)]) -> Self {
        // An alias repeats the places of its anchor's values.
        let mut uses: BTreeMap<(usize, usize), usize> = BTreeMap::new();
        scalars(document).for_each(|place| *uses.entry(place).or_default() += 1);
        let is_template = |entry: &Entry| {
            scalars(&entry.value)
                .any(|place| place > (entry.at.line, entry.at.column) && uses[&place] > 1)
        };
        let mut unread = Self::default();
        for (part, map) in maps {
            for entry in (map.entries().iter()).filter(|entry| part.child(&entry.key).is_none()) {
                let told = format!("`{}` (line {})", entry.key, entry.at.line);
                match part
                    .keys()
                    .iter()
                    .find(|(key, _)| resembles(&entry.key, key))
                {
                    _ if entry.key.starts_with("x-") => unread.others.push(told),
                    Some((meant, _)) => unread.mistakes.push(format!("{told} for `{meant}`")),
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
    let settings = [Part::System, Part::Level, Part::Limit];
    let inner = entry.value.descendants().flat_map(Node::entries);
    (inner.chain([entry])).any(|entry| settings.iter().any(|part| part.child(&entry.key).is_some()))
}
