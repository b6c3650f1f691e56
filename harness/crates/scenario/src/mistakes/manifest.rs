//! The keys of a zae-limiter manifest, or of its form in a template. The parser passes over one that it does not know.

use super::{Doubts, Mistake, Written};
use base::text;
use base::yaml::Node;

enum Part {
    Keys(&'static [(&'static str, Part)]),
    /// A map from names that the writer chooses.
    Each(&'static Part),
    Word(&'static [&'static str]),
    Count,
    Refused,
    /// zae-limiter checks it.
    Other,
}

use Part::{Count, Each, Keys, Other, Refused, Word};

const LIMITS: Part = Each(&Keys(&[
    ("capacity", Count),
    ("burst", Count),
    ("refill_amount", Count),
    ("refill_period", Count),
    ("reset_after_seconds", Count),
    ("reset_schedule", Other),
    ("schedule", Other),
    ("soft", Other),
]));
const RESOURCES: Part = Each(&Keys(&[
    ("limits", LIMITS),
    ("cascade", Other),
    ("disabled", Other),
]));
const SYSTEM: Part = Keys(&[
    ("limits", LIMITS),
    ("on_unavailable", Word(&["allow", "block"])),
    ("cascade", Refused),
    ("disabled", Refused),
]);
const MANIFEST: Part = Keys(&[
    ("namespace", Other),
    ("system", SYSTEM),
    ("resources", RESOURCES),
    ("entities", Each(&Keys(&[("resources", RESOURCES)]))),
]);

const LIMITS_IN_A_TEMPLATE: Part = Each(&Keys(&[
    ("Capacity", Other),
    ("RefillAmount", Other),
    ("RefillPeriod", Other),
    ("ResetAfterSeconds", Other),
    ("ResetSchedule", Other),
    ("Schedule", Other),
    ("Soft", Other),
]));
const RESOURCES_IN_A_TEMPLATE: Part = Each(&Keys(&[
    ("Limits", LIMITS_IN_A_TEMPLATE),
    ("Cascade", Other),
    ("Disabled", Other),
]));
const SYSTEM_IN_A_TEMPLATE: Part = Keys(&[
    ("Limits", LIMITS_IN_A_TEMPLATE),
    ("OnUnavailable", Word(&["allow", "block"])),
    ("Cascade", Refused),
    ("Disabled", Refused),
]);
const PROPERTIES: Part = Keys(&[
    ("ServiceToken", Other),
    ("TableName", Other),
    ("Namespace", Other),
    ("NamespaceId", Other),
    ("FullApply", Other),
    ("System", SYSTEM_IN_A_TEMPLATE),
    ("Resources", RESOURCES_IN_A_TEMPLATE),
    (
        "Entities",
        Each(&Keys(&[("Resources", RESOURCES_IN_A_TEMPLATE)])),
    ),
]);

pub fn examine(written: &Written, doubts: &mut Doubts) {
    for (key, whole) in [("manifest", &MANIFEST), ("properties", &PROPERTIES)] {
        if let Some(node) = written.keys.get(key) {
            walk(node, whole, written.note.may_fail(), doubts);
        }
    }
}

/// If it `may_fail`, a wrong value may be what makes it fail. An unknown key never is.
fn walk(node: &Node, part: &Part, may_fail: bool, doubts: &mut Doubts) {
    let value = node.to_json();
    let needed = match part {
        _ if node.is_null() || may_fail => None,
        Keys(_) | Each(_) if !value.is_object() => Some("a map".to_owned()),
        Refused => Some("it on a resource or an entity".to_owned()),
        Count if !value.is_u64() => Some("a whole number".to_owned()),
        Word(words) if !words.iter().any(|word| value == *word) => Some(words.join(" or ")),
        _ => None,
    };
    if let Some(needed) = needed {
        let message = format!("a manifest cannot have `{}` here", text::inline(&value));
        let mistake = Mistake::new(message, format!("write {needed}"));
        return doubts.note("manifest value", node.at, Some(mistake));
    }
    for entry in node.entries() {
        match part {
            Each(inner) => walk(&entry.value, inner, may_fail, doubts),
            Keys(known) => match known.iter().find(|(key, _)| *key == entry.key) {
                Some((_, inner)) => walk(&entry.value, inner, may_fail, doubts),
                None => {
                    let mistake = Mistake::new(
                        format!("a manifest has no key `{}` here", entry.key),
                        text::suggest(&entry.key, known.iter().map(|(key, _)| *key)),
                    );
                    doubts.note("manifest key", entry.at, Some(mistake));
                }
            },
            Word(_) | Count | Refused | Other => {}
        }
    }
}
