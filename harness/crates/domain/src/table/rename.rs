//! Gives the entities in an item other ids.

use super::{Attribute, Item, Level, Place};

/// In a key, each of these is followed by an entity's id.
const MARKERS: [&str; 4] = ["/ENTITY#", "/PARENT#", "CHILD#", "BUCKET#"];

/// The item without what its owner's application wrote there, on which no limit depends.
pub fn without_details(mut item: Item) -> Item {
    if matches!(item.key().unwrap_or_default().place(), Place::Entity { .. }) {
        item.0.remove("metadata");
        item.0.remove("name");
    }
    item
}

/// For an entity's record, a config level or a shard.
pub fn entities(item: &Item, rename: &mut impl FnMut(&str) -> String) -> Item {
    let key = item.key().unwrap_or_default();
    let is_of_entity = match key.place() {
        Place::Config { level, .. } => matches!(level, Level::Entity { .. }),
        _ => false,
    };
    let mut renamed = item.clone();
    for (name, value) in &mut renamed.0 {
        let Attribute::S(text) = value else { continue };
        *text = match name.as_str() {
            "entity_id" | "parent_id" => rename(text),
            "GSI3SK" if is_of_entity => rename(text),
            // On a shard it names the resource.
            "GSI3SK" => continue,
            _ if name == "PK" || name.starts_with("GSI") => in_key(text, rename),
            _ => continue,
        };
    }
    renamed
}

fn in_key(text: &str, rename: &mut impl FnMut(&str) -> String) -> String {
    let ends = MARKERS.map(|marker| text.find(marker).map(|start| start + marker.len()));
    let Some(start) = ends.into_iter().flatten().min() else {
        return text.to_owned();
    };
    let (before, rest) = text.split_at(start);
    let (id, after) = rest.split_at(rest.find('#').unwrap_or(rest.len()));
    [before, &rename(id), after].concat()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::fixture;

    #[test]
    fn no_id_is_left_and_nothing_else_changes() {
        let items = fixture::items("v0_17").unwrap().into_iter();
        for item in items.filter(|item| !item.key().unwrap().is_only_a_record()) {
            let item = without_details(item);
            let mut expected = serde_json::to_string(&item).unwrap();
            for id in ["alice", "bob", "carol", "org"] {
                expected = expected.replace(id, &id.to_uppercase());
            }
            let renamed = entities(&item, &mut str::to_uppercase);
            assert_eq!(serde_json::to_string(&renamed).unwrap(), expected);
        }
    }
}
