//! Which namespace a step acts in.

use std::collections::btree_map::Entry;

use super::run::StepRun;
use base::error::{Error, Result};
use domain::action::Action;
use domain::history::{Intent, Tenant};
use domain::tenant::DEFAULT_NAMESPACE;

impl StepRun<'_> {
    /// The one that the step names, or else that which its actor has open.
    pub(super) fn namespace_name(&self) -> String {
        let has_own_process = self.step.is_some_and(|step| {
            step.action.manifest().is_some() || matches!(step.action, Action::Cli(_))
        });
        let role = self.step.and_then(|step| step.by.as_ref());
        let state = self.state();
        let role = role.and_then(|role| state.roles.get(role));
        let home = role.filter(|_| !has_own_process).map(|role| role.home());
        let name = self.namespace.as_deref().or(home);
        name.unwrap_or(DEFAULT_NAMESPACE).to_owned()
    }

    /// For a step that handles items itself. The default namespace is empty until it is registered.
    pub(super) fn namespace_id(&self) -> Result<String> {
        let name = self.namespace_name();
        match self.state().database.table.namespace_named(&name).id {
            "" if name != DEFAULT_NAMESPACE => Err(Error::bad_input(format!(
                "no namespace `{name}` is registered"
            ))),
            id => Ok(id.to_owned()),
        }
    }

    /// None for a call that is about the whole table, or whose namespace is not registered.
    pub(super) fn tenant_of(&self, role: &str, intent: &Intent) -> Option<Tenant> {
        let is_about_one = self
            .step
            .is_none_or(|step| step.action.verb().takes_a_namespace());
        let is_in_a_client = matches!(
            intent,
            Intent::Open(_) | Intent::Acquire(_) | Intent::Call(..)
        );
        let home = (self.state().roles.get(role)).map(|role| role.home().to_owned());
        let name = match intent {
            Intent::Open(_) => home?,
            _ if !is_about_one => return None,
            Intent::Acquire(_) if self.step.is_none() => self.namespace.clone().or(home)?,
            _ => self.namespace_name(),
        };
        let state = &mut *self.state();
        let registered = state.database.table.namespace_named(&name).id;
        let registered = (!registered.is_empty()).then(|| registered.to_owned());
        // A process keeps the id that it first found.
        let process = state.roles.get_mut(role).filter(|_| is_in_a_client);
        let id = match process.map(|role| role.namespace_ids.entry(name.clone())) {
            Some(Entry::Occupied(found)) => found.get().clone(),
            Some(Entry::Vacant(new)) => new.insert(registered?).clone(),
            None => registered?,
        };
        Some(Tenant { name, id })
    }
}
