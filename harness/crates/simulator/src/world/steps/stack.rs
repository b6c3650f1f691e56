//! `set_version` and `stack`: the version record, which build each Lambda runs, and the stack's settings.

use super::Play;
use super::StepRun;
use base::error::Result;
use domain::history::Intent;
use domain::steps::observation::Nothing;
use domain::steps::stack::{Forget, SetVersion, ShowStack, StackVersions};
use domain::table::Key;

impl Play for SetVersion {
    async fn run(&self, run: &StepRun<'_>) -> Result<Nothing> {
        let key = Key::version_record();
        let stored = run.state().database.table.get(&key).cloned();
        let mut record = (run.state().database.table.version_record()).unwrap_or_default();
        record.stamp = match self.forget {
            Some(Forget::Stamp) => None,
            _ => self.stamp.clone().or(record.stamp),
        };
        record.minimum = self.minimum.clone().or(record.minimum);
        let is_kept = self.forget != Some(Forget::Record);
        let item = is_kept.then(|| record.written_over(stored.as_deref()));
        run.edit(Intent::Seed, vec![(key, item)])?;
        Ok(Nothing {})
    }
}

impl Play for ShowStack {
    async fn run(&self, run: &StepRun<'_>) -> Result<StackVersions> {
        let state = run.state();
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
            settings: state.stack.settings(run.world.script.cast.values())?,
        })
    }
}
