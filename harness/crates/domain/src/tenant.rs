//! A history as one namespace saw it.

use std::sync::Arc;

use crate::history::{Entry, History, Intent, Operation, Tenant};
use crate::table::{Key, Table, registry};

pub const DEFAULT_NAMESPACE: &str = "default";

impl History {
    /// Those that its calls acted in. Empty if the default namespace alone tells the whole story.
    pub fn tenants(&self) -> Vec<&Tenant> {
        let mut tenants: Vec<&Tenant> = Vec::new();
        for tenant in self.operations.iter().flat_map(|call| &call.tenant) {
            if !tenants.contains(&tenant) {
                tenants.push(tenant);
            }
        }
        let default = Key::namespace_named(DEFAULT_NAMESPACE);
        let gives_up_the_default = |(id, operation): (usize, &Operation)| {
            let mut changes = self.changes(id);
            operation.player.is_some()
                && changes.any(|change| change.after.is_none() && change.key == default)
        };
        let is_plain = tenants.iter().all(|used| used.name == DEFAULT_NAMESPACE)
            && !self.operations.iter().enumerate().any(gives_up_the_default);
        if is_plain { Vec::new() } else { tenants }
    }

    /// The same calls, as if this were the default namespace and the others held nothing.
    pub fn of_tenant(&self, tenant: &Tenant) -> Self {
        let default = Key::namespace_named(DEFAULT_NAMESPACE);
        let is_kept =
            |key: &Key| *key != default && key.namespace().is_none_or(|id| id == tenant.id);
        let mut start = Table::default();
        let registration = registry::registration(&default, &tenant.id);
        start.set(default.clone(), Some(Arc::new(registration)));
        let mut table = start.clone();
        for (key, item) in self.table.iter().filter(|(key, _)| is_kept(key)) {
            table.set(key.clone(), Some(item.clone()));
        }
        let (mut operations, mut log) = (self.operations.clone(), self.log.clone());
        for operation in &mut operations {
            // An open empties the caches of every namespace in its process.
            if operation.tenant.as_ref().is_some_and(|used| used != tenant)
                && !matches!(operation.intent, Intent::Open(_))
            {
                operation.intent = Intent::CreateTable;
            }
        }
        for entry in &mut log {
            if let Entry::Exchange(exchange) = entry {
                exchange.changes.retain(|change| is_kept(&change.key));
            }
        }
        Self {
            operations,
            log,
            start,
            table,
            new_inputs: self.new_inputs.clone(),
            stopped: self.stopped.clone(),
            ..Self::default()
        }
    }
}
