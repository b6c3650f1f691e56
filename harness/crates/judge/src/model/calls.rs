//! What can be told of a call from its own record.

use super::terms::{Milli, TOKEN};
use domain::history::{Intent, Operation};
use domain::release::Release;
use domain::table::key::ANY_RESOURCE;

/// How the names of the methods that only read begin.
const READERS: [&str; 6] = [
    "get_",
    "list_",
    "resolve_",
    "check_",
    "available",
    "time_until_",
];

pub fn release_of(call: &Operation) -> Release {
    call.version().map_or(Release::NEWEST, Release::of)
}

/// Whether it returned, with no error in what it returned.
pub fn has_succeeded(call: &Operation) -> bool {
    call.outcome.value().is_some_and(|value| match call.intent {
        Intent::Cli { .. } => value["exit"] == 0,
        Intent::Aggregate | Intent::Provision(_) => call.outcome.handler_errors().is_empty(),
        _ => true,
    })
}

/// The one resource that it is about, if it names one.
pub fn resource_of(call: &Operation) -> Option<&str> {
    match &call.intent {
        Intent::Call(_, with) => with["resource"]
            .as_str()
            .filter(|name| *name != ANY_RESOURCE),
        Intent::Acquire(acquire) if acquire.also.is_empty() => Some(&acquire.resource),
        _ => None,
    }
}

/// The one entity that it is about, if it names one.
pub fn entity_of(call: &Operation) -> Option<&str> {
    match &call.intent {
        Intent::Call(_, with) => with["entity_id"].as_str(),
        Intent::Acquire(acquire) => Some(&acquire.entity),
        _ => None,
    }
}

pub fn only_reads(call: &Operation) -> bool {
    matches!(&call.intent, Intent::Call(method, _) if READERS.iter().any(|verb| method.starts_with(verb)))
}

/// Each amount of a limit that it can take or give back, on any of its resources.
pub fn amounts<'a>(call: &'a Operation, limit: &'a str) -> impl Iterator<Item = Milli> + 'a {
    call.acquire().into_iter().flat_map(move |acquire| {
        let asked = [&acquire.consume].into_iter().chain(acquire.also.values());
        let asked = asked.filter_map(move |amounts| Some(Milli::from(*amounts.get(limit)?)));
        let later = acquire.within.iter().map(|call| &call.amounts);
        let later = later.chain([&acquire.adjust]);
        let later = later.filter_map(move |amounts| Some(Milli::from(*amounts.get(limit)?)));
        asked.chain(later).map(|tokens| tokens.abs() * TOKEN)
    })
}

/// Whether it can give a bucket other terms, or tokens.
pub fn may_change_a_balance(call: &Operation) -> bool {
    match &call.intent {
        Intent::Call(..) => !only_reads(call),
        Intent::Cli { arguments, .. } => {
            !["deploy", "upgrade"].contains(&arguments.first().map_or("", String::as_str))
        }
        Intent::Provision(_) | Intent::Sweep | Intent::Seed => true,
        Intent::CreateTable | Intent::Open(_) | Intent::Acquire(_) => false,
        Intent::Aggregate | Intent::Heat => false,
    }
}
