//! Values that are kept and never used, or used and never kept.

use std::collections::BTreeMap;

use super::{Doubts, Written};
use base::text;
use base::yaml::Node;
use domain::action::Mistake;

pub fn examine(steps: &[Written], doubts: &mut Doubts) {
    let mut places = BTreeMap::new();
    for Written { note, keys, .. } in steps {
        let own = ["with", "arguments", "properties", "expect"]
            .into_iter()
            .filter_map(|key| keys.get(key));
        let maps = own
            .flat_map(Node::descendants)
            .filter(|node| node.entries().len() == 1);
        for used in maps.filter_map(|map| map.get("kept")) {
            let Some(name) = used.text() else { continue };
            match places.get(name) {
                Some(at) => doubts.note("keep", *at, None),
                None => {
                    let hint = text::suggest(name, places.keys().copied());
                    let mistake = Mistake::new(format!("no earlier step keeps `{name}`"), hint);
                    doubts.note("kept", used.at, Some(mistake));
                }
            }
        }
        for entry in keys.get("keep").into_iter().flat_map(Node::entries) {
            let name = entry.key.as_str();
            let hint = format!("write `{{ kept: {name} }}` in a later step, or remove it");
            let unused = Mistake::new(format!("no later step uses `{name}`"), hint);
            doubts.note("keep", entry.at, Some(unused));
            places.insert(name, entry.at);
            let path = entry.value.text().unwrap_or_default();
            let (first, fields) = (
                path.split('.').next().unwrap_or_default(),
                note.verb.fields(),
            );
            let doubt = (!fields.contains_key(first)).then(|| {
                let hint = text::suggest(first, fields.keys().cloned());
                Mistake::new(format!("this step observes no `{first}`"), hint)
            });
            doubts.note("kept part", entry.value.at, doubt);
        }
    }
}
