//! Text where a step takes any value but text cannot be meant, and kept values that would be null.

use std::collections::BTreeSet;

use super::{Doubts, Mistake, Name, Written, names_at};
use base::text;
use base::yaml::Node;

const FLAGS: &str = "**.bypass|cascade|disabled|soft";
const VERSIONS: &str = "**.aggregator|client_min_version|lambda_version|minimum|provisioner|stamp";

pub fn examine(steps: &[Written], doubts: &mut Doubts) {
    let actors: BTreeSet<&str> = steps.iter().filter_map(|s| s.note.by.as_deref()).collect();
    let mut kept = BTreeSet::new();
    for Written { step, note, keys } in steps {
        for Name { text, at } in names_at(keys, FLAGS) {
            // Python takes any text for true. A quoted `"true"` is text on purpose.
            if !["bypass", "true", "false"].contains(&text) && !note.may_fail() {
                let message = format!("YAML reads `{text}` as text");
                doubts.note(
                    "value",
                    at,
                    Some(Mistake::new(message, "write true or false")),
                );
            }
        }
        for Name { text, at } in names_at(keys, VERSIONS) {
            if actors.contains(text) {
                let message = format!("`{text}` is an actor, not a version");
                let hint = format!("write `${text}` for its version");
                doubts.note("value", at, Some(Mistake::new(message, hint)));
            }
        }
        let holders = ["with", "arguments", "properties", "expect"].map(|key| keys.get(key));
        let maps = holders.into_iter().flatten().flat_map(Node::descendants);
        let uses = maps.filter(|map| map.entries().len() == 1);
        for Name { text, at } in uses.flat_map(|map| names_at(map, "kept")) {
            if !kept.contains(text) {
                let hint = text::suggest(text, kept.iter().copied());
                let mistake = Mistake::new(format!("no earlier step keeps `{text}`"), hint);
                doubts.note("kept", at, Some(mistake));
            }
        }
        kept.extend(step.keep.keys().map(String::as_str));
        for Name { text, at } in names_at(keys, "keep.*") {
            let (first, fields) = (text.split('.').next().unwrap_or(text), note.verb.fields());
            let doubt = (!fields.contains_key(first)).then(|| {
                let hint = text::suggest(first, fields.keys().cloned());
                Mistake::new(format!("this step observes no `{first}`"), hint)
            });
            doubts.note("kept part", at, doubt);
        }
    }
}
