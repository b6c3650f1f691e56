//! Where the harness itself treated two builds differently, so that a later difference may be its doing.

use super::{Call, pair_up};
use domain::history::History;
use domain::script::{Group, Injection, Pick};

/// The first step of the first group in which a fault struck another kind of request, or a race took another order.
pub fn first_step(histories: [&History; 2], groups: &[Group]) -> Option<usize> {
    let mut calls = pair_up(histories)
        .into_iter()
        .filter_map(|[one, other]| one.zip(other));
    let struck_apart = calls.find(|(one, other)| first_fault(*one) != first_fault(*other));
    let struck_apart = struck_apart.and_then(|(call, _)| call.operation().step);
    groups.iter().enumerate().find_map(|(index, group)| {
        let steps = group.lanes.iter().flatten().map(|step| step.id);
        // Lanes that run in turn keep their order, however many requests each sends.
        let is_open =
            group.lanes.len() > 1 && (group.pick != Pick::InOrder || !group.order.is_empty());
        let [one, other] = histories.map(|history| history.orders.get(index));
        let has_parted =
            is_open && one != other || steps.clone().any(|id| Some(id) == struck_apart);
        steps.min().filter(|_| has_parted)
    })
}

fn first_fault<'a>(call: Call<'a>) -> Option<(&'a str, &'a [&'static str])> {
    // Whether a read can be stale is the build's own choice.
    let counts = |fault: Injection| fault.is_trouble() && fault != Injection::StaleRead;
    let mut exchanges = call.history.exchanges(call.id);
    let struck = exchanges.find(|exchange| exchange.injected.is_some_and(counts))?;
    Some((&struck.name, &struck.traits))
}
