//! The keys of a zae-limiter manifest, or of its form in a template. The parser passes over one that it does not know.

use heck::ToPascalCase;

use super::{Doubts, Mistake, Written};
use base::text;
use base::yaml::Node;
use domain::manifest::Part;
use domain::table::limit::BURST;

/// What a template's resource has beside the manifest's keys.
const OF_THE_RESOURCE: [&str; 4] = ["service_token", "table_name", "namespace_id", "full_apply"];

struct Examiner<'a> {
    is_template: bool,
    /// A wrong value may be what makes the step fail. An unknown key never is.
    may_fail: bool,
    doubts: &'a mut Doubts,
}

pub fn examine(written: &Written, doubts: &mut Doubts) {
    for (key, is_template) in [("manifest", false), ("properties", true)] {
        if let Some(node) = written.keys.get(key) {
            let mut examiner = Examiner {
                is_template,
                may_fail: written.note.may_fail(),
                doubts,
            };
            examiner.walk(node, Part::Manifest);
        }
    }
}

impl Examiner<'_> {
    fn keys(&self, part: Part) -> Vec<(String, Part)> {
        let mut keys = part.keys();
        if self.is_template {
            keys.retain(|(key, _)| *key != BURST);
            if part == Part::Manifest {
                keys.extend(OF_THE_RESOURCE.map(|key| (key, Part::Other)));
            }
        }
        let spell = |key: &str| match self.is_template {
            true => key.to_pascal_case(),
            false => key.to_owned(),
        };
        (keys.into_iter().map(|(key, part)| (spell(key), part))).collect()
    }

    fn walk(&mut self, node: &Node, part: Part) {
        let value = node.to_json();
        match part {
            _ if part.is_map() && !value.is_object() => self.refuse(node, "a map"),
            // CloudFormation passes every number as text.
            _ if part.is_count() && !self.is_template && !value.is_u64() => {
                self.refuse(node, "a whole number");
            }
            Part::Word(words) if !words.iter().any(|word| value == *word) => {
                self.refuse(node, &words.join(" or "));
            }
            Part::Each(inner) => {
                (node.entries().iter()).for_each(|entry| self.walk(&entry.value, *inner))
            }
            _ if part.is_map() => self.walk_keys(node, part),
            // zae-limiter checks it.
            _ => {}
        }
    }

    fn walk_keys(&mut self, node: &Node, part: Part) {
        let (known, of_a_level) = (self.keys(part), self.keys(Part::Level));
        for entry in node.entries() {
            let is_it = |(key, _): &&(String, Part)| *key == entry.key;
            if let Some((_, inner)) = known.iter().find(is_it) {
                self.walk(&entry.value, *inner);
            } else if part == Part::System && of_a_level.iter().any(|key| is_it(&key)) {
                self.refuse(&entry.value, "it on a resource or an entity");
            } else {
                let mistake = Mistake::new(
                    format!("a manifest has no key `{}` here", entry.key),
                    text::suggest(&entry.key, known.iter().map(|(key, _)| key.as_str())),
                );
                self.doubts.note("manifest key", entry.at, Some(mistake));
            }
        }
    }

    fn refuse(&mut self, node: &Node, needed: &str) {
        if !node.is_null() && !self.may_fail {
            let value = text::inline(&node.to_json());
            let message = format!("a manifest cannot have `{value}` here");
            let mistake = Mistake::new(message, format!("write {needed}"));
            self.doubts.note("manifest value", node.at, Some(mistake));
        }
    }
}
