//! A call in one namespace changes no item of another.

use crate::breach::Breach;
use domain::history::{Entry, History, Intent};
use domain::table::Key;
use scenario::invariants::{Cause, Invariant};

pub fn check(history: &History) -> Vec<Breach> {
    let breach = |id: usize| {
        let operation = &history.operations[id];
        operation.player.as_ref()?;
        if operation.intent.deletes_the_table() {
            return None;
        }
        let tenant = operation.tenant.as_ref()?;
        // A purge is told which namespace to empty, and `namespace` for which to store `on_unavailable`.
        let allowed = match &operation.intent {
            Intent::Call(method, with) if method == "purge_namespace" => {
                with["namespace_id"].as_str()?
            }
            Intent::Call(method, with)
                if method.split('.').next() == Some("namespace")
                    && with["on_unavailable"].is_string() =>
            {
                &id_named(history, with["name"].as_str()?, id)
            }
            Intent::Cli { arguments, .. }
                if arguments.starts_with(&["namespace".into(), "purge".into()]) =>
            {
                arguments[2..].iter().find(|word| !word.starts_with("--"))?
            }
            _ => &tenant.id,
        };
        // Before its namespace is known, a repository files audit settings under a name that is no id.
        let is_other = |namespace: &str| namespace != allowed && history.has_registered(namespace);
        let is_foreign = |key: &&Key| key.namespace().is_some_and(is_other);
        let changed = history.changes(id).map(|change| &change.key);
        let foreign: Vec<&Key> = changed.filter(is_foreign).collect();
        let message = format!(
            "{} acted in the namespace `{}`, and changed the {} in another.",
            operation.in_step(),
            tenant.name,
            foreign.first()?
        );
        let (invariant, amount) = (Invariant::Isolation, foreign.len() as i64);
        Some(Breach::new(
            invariant,
            Cause::Unexplained,
            amount,
            operation,
            message,
        ))
    };
    (0..history.operations.len()).filter_map(breach).collect()
}

/// The id that a namespace's name stood for when an operation began.
fn id_named(history: &History, name: &str, operation: usize) -> String {
    let mut id = String::new();
    history.replay(|entry, table| {
        if matches!(entry, Entry::Began(began) if *began == operation) {
            id = table.namespace_named(name).id.to_owned();
        }
    });
    id
}
