//! A build sends no request that its own template's policies would deny.

use std::collections::BTreeSet;

use crate::breach::Breach;
use domain::history::{History, Overreach};
use scenario::invariants::{Cause, Invariant};

pub fn check(history: &History) -> Vec<Breach> {
    let mut seen = BTreeSet::new();
    let overreaches = history.overreaches.iter();
    let distinct = overreaches.filter(|request| seen.insert((&request.policy, &request.need)));
    let breach = |request: &Overreach| {
        let (operation, need) = (&history.operations[request.operation], &request.need);
        let key = (request.key.as_ref()).map_or(String::new(), |key| format!(" for the key {key}"));
        let message = format!(
            "{} needed {} on {}{key}, which the {} of its own template does not allow.",
            operation.in_step(),
            need.action,
            need.resource,
            request.policy
        );
        let (invariant, cause) = (Invariant::Permission, Cause::NotGranted);
        Breach::new(invariant, cause, 1, operation, message)
    };
    distinct.map(breach).collect()
}
