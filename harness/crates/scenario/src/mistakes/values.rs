//! Text where a step takes any value, but where text cannot be meant.

use std::collections::BTreeSet;

use super::{Doubts, Written};
use base::yaml::{Entry, Node};
use domain::action::Mistake;

const FLAGS: [&str; 4] = ["bypass", "cascade", "disabled", "soft"];
const VERSIONS: [&str; 6] = [
    "aggregator",
    "client_min_version",
    "lambda_version",
    "minimum",
    "provisioner",
    "stamp",
];

pub fn examine(steps: &[Written], doubts: &mut Doubts) {
    let actors: BTreeSet<&str> = steps.iter().filter_map(|s| s.note.by.as_deref()).collect();
    for Written { note, keys, .. } in steps {
        // What a step uses is among its keys already, unless it was overridden.
        let own = keys.entries().iter().filter(|entry| entry.key != "use");
        let maps = own.clone().flat_map(|entry| entry.value.descendants());
        for Entry { key, value, .. } in own.chain(maps.flat_map(Node::entries)) {
            let Some(text) = value.text() else { continue };
            // Python takes any text for true. A quoted `"true"` is text on purpose.
            let is_no_flag = !["bypass", "true", "false"].contains(&text) && !note.may_fail();
            let mistake = if FLAGS.contains(&key.as_str()) && is_no_flag {
                Mistake::new(
                    format!("YAML reads `{text}` as text"),
                    "write true or false",
                )
            } else if VERSIONS.contains(&key.as_str()) && actors.contains(text) {
                let message = format!("`{text}` is an actor, not a version");
                Mistake::new(message, format!("write `${text}` for its version"))
            } else {
                continue;
            };
            doubts.note("value", value.at, Some(mistake));
        }
    }
}
