//! Which namespace a call acts in, and a history as one namespace saw it.

use std::sync::Arc;

use crate::action::{Action, Verb};
use crate::history::{Entry, History, Intent, Operation};
use crate::script::Step;
use crate::table::{Key, Table, registry};

pub const DEFAULT_NAMESPACE: &str = "default";

/// A namespace. Its name can be given up, and registered again with another id.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tenant {
    pub name: String,
    pub id: String,
}

impl Step {
    /// The one that it names, itself or in its manifest or arguments.
    pub fn named_namespace(&self) -> Option<&str> {
        let of_manifest = || self.action.manifest()?.get("namespace")?.as_str();
        let of_command = || match &self.action {
            Action::Cli(cli) if cli.manifest.is_none() => cli.namespace(),
            _ => None,
        };
        (self.namespace.as_deref())
            .or_else(of_manifest)
            .or_else(of_command)
    }
}

impl Verb {
    /// Whether a step of this kind acts in one namespace.
    pub fn takes_a_namespace(self) -> bool {
        use Verb::*;
        let of_the_stack = [Deploy, Upgrade, CreateTable, Aggregate, SetVersion, Stack];
        let others = [Restart, Stop, Wait, Skew, Sweep, LoadFixture, Load, Inspect];
        !of_the_stack.contains(&self) && !others.contains(&self)
    }
}

impl History {
    /// Those that its calls acted in. Empty if the default namespace alone tells the whole story.
    pub fn tenants(&self) -> Vec<&Tenant> {
        let mut tenants: Vec<&Tenant> = Vec::new();
        for tenant in self.operations.iter().flat_map(|own| &own.tenant) {
            if !tenants.contains(&tenant) {
                tenants.push(tenant);
            }
        }
        let default = Key::namespace_named(DEFAULT_NAMESPACE);
        let gives_up_the_default = |(id, operation): (usize, &Operation)| {
            let mut changes = self.changes(id);
            operation.player.is_some()
                && changes.any(|own| own.after.is_none() && own.key == default)
        };
        let is_plain = tenants.iter().all(|own| own.name == DEFAULT_NAMESPACE)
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
            if operation.tenant.as_ref().is_some_and(|own| own != tenant)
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
            stopped: self.stopped.clone(),
            ..Self::default()
        }
    }
}
