//! Faults and holds that can never fire.
//!
//! A run notices most of these too, but not under `optional_faults`, and never for a `stale_read`.

use super::vocabulary::OPERATIONS;
use super::{Doubts, Mistake, Written};
use base::text;
use base::yaml::Node;
use domain::script::{Fault, Injection, Pattern};

pub fn examine(Written { step, keys, .. }: &Written, builds_are_known: bool, doubts: &mut Doubts) {
    let nodes = keys.get("faults").map(Node::items).unwrap_or_default();
    for (index, (fault, node)) in step.faults.iter().zip(nodes).enumerate() {
        let doubt = never_met(&fault.request, fault.nth, builds_are_known)
            .or_else(|| never_struck(fault))
            .or_else(|| wrong_item(fault))
            .or_else(|| hidden(fault, &step.faults[..index]));
        doubts.note("fault", node.at, doubt);
    }
    if let Some(hold) = &step.hold {
        let is_too_soon = hold.again.is_some_and(|again| again <= hold.first());
        let hint = "make it greater than `nth`, which is 1 by default";
        let doubt = never_met(&hold.before, hold.nth, builds_are_known)
            .or_else(|| is_too_soon.then(|| Mistake::new("`again` never fires", hint)));
        doubts.note("fault", keys.key_at("hold"), doubt);
    }
}

/// The operations that can fit a pattern.
fn operations(pattern: &Pattern) -> impl Iterator<Item = &str> {
    let candidates = OPERATIONS.split(' ').chain(pattern.operations());
    candidates.filter(|operation| pattern.may_fit(operation))
}

fn targets(fault: &Fault) -> impl Iterator<Item = &str> {
    operations(&fault.request).filter(|operation| fault.inject.applies_to(operation))
}

fn never_met(pattern: &Pattern, nth: Option<u32>, builds_are_known: bool) -> Option<Mistake> {
    let known = || OPERATIONS.split(' ');
    let mut unknown = (pattern.operations()).filter(|name| !known().any(|known| known == *name));
    if nth == Some(0) {
        let message = "`nth: 0` never fires";
        Some(Mistake::new(message, "requests are counted from 1"))
    } else if let Some(name) = unknown.next().filter(|_| builds_are_known) {
        let message = format!("zae-limiter sends no request named `{name}`");
        Some(Mistake::new(message, text::suggest(name, known())))
    } else if operations(pattern).next().is_none() {
        let message = format!("no request fits `{pattern}`");
        Some(Mistake::new(message, "all words must fit one request"))
    } else {
        None
    }
}

fn never_struck(fault: &Fault) -> Option<Mistake> {
    targets(fault).next().is_none().then(|| {
        let open_to_it = (OPERATIONS.split(' ')).filter(|name| fault.inject.applies_to(name));
        let hint = format!("it strikes only {}", text::join(open_to_it, ", "));
        Mistake::new(
            format!("this fault cannot strike `{}`", fault.request),
            hint,
        )
    })
}

fn wrong_item(fault: &Fault) -> Option<Mistake> {
    let may_be_a_transaction = targets(fault).any(|name| name.starts_with("Transact"));
    let (message, hint) = match fault.item? {
        0 => ("`item: 0` never fires", "items are counted from 1"),
        _ if fault.inject.blames_an_item() && may_be_a_transaction => return None,
        _ => (
            "`item` has no effect here",
            "it is for a transaction's `conflict`, `item_throttled` and `item_over_capacity`",
        ),
    };
    Some(Mistake::new(message, hint))
}

/// A request meets only the first fault that fits it.
fn hidden(fault: &Fault, earlier: &[Fault]) -> Option<Mistake> {
    let is_choosy =
        |one: &Fault| matches!(one.inject, Injection::Unprocessed | Injection::StaleRead);
    let hides_it = |other: &Fault| {
        other.request == fault.request
            && targets(other).eq(targets(fault))
            && (other.inject == fault.inject || !is_choosy(other) && !is_choosy(fault))
            && (other.item.is_none() || other.item == fault.item)
            && (other.nth.is_none() || other.nth == fault.nth)
    };
    earlier.iter().any(hides_it).then(|| {
        let message = "an earlier fault takes every request that this one would";
        Mistake::new(message, "give each its own `nth`")
    })
}
