//! `set_version` and `stack`: the version record, which build each Lambda runs, and the stack's settings.

use crate::world::run::StepRun;
use base::error::Result;
use domain::action::{Forget, SetVersion, StackVersions};
use domain::history::Intent;
use domain::table::Key;

impl StepRun<'_> {
    pub(super) fn set_version(&self, keys: &SetVersion) -> Result<()> {
        let key = Key::version_record();
        let stored = self.state().database.table.get(&key).cloned();
        let mut record = (self.state().database.table.version_record()).unwrap_or_default();
        record.stamp = match keys.forget {
            Some(Forget::Stamp) => None,
            _ => keys.stamp.clone().or(record.stamp),
        };
        record.minimum = keys.minimum.clone().or(record.minimum);
        let is_kept = keys.forget != Some(Forget::Record);
        let item = is_kept.then(|| record.written_over(stored.as_deref()));
        self.edit(Intent::Seed, vec![(key, item)])
    }

    pub(super) fn show_stack(&self) -> Result<StackVersions> {
        let state = self.state();
        let record = state.database.table.version_record();
        let [aggregator, provisioner] = state.stack.players().map(|(kind, player)| match player {
            Some(player) => Some(player.own_version()),
            None => (state.stack.lambdas.contains_key(kind)).then(|| "placeholder".to_owned()),
        });
        Ok(StackVersions {
            record: record.is_some(),
            stamp: record.as_ref().and_then(|record| record.stamp.clone()),
            minimum: record.and_then(|record| record.minimum),
            aggregator,
            provisioner,
            settings: state.stack.settings(self.world.script.cast.values())?,
        })
    }
}
