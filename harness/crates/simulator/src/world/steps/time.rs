//! `wait`, `skew` and `sweep`: time, and what expires with it.

use super::Play;
use super::StepRun;
use super::run::Edit;
use base::error::Result;
use domain::history::Intent;
use domain::steps::observation::Nothing;
use domain::steps::time::{Skew, Sweep, Swept, Wait};

impl Play for Wait {
    async fn run(&self, run: &StepRun<'_>) -> Result<Nothing> {
        run.world.scheduler.sleep(self.span.ms).await;
        Ok(Nothing {})
    }
}

impl Play for Skew {
    async fn run(&self, run: &StepRun<'_>) -> Result<Nothing> {
        run.state_of(run.role()).skew_ms = self.offset.ms;
        Ok(Nothing {})
    }
}

impl Play for Sweep {
    async fn run(&self, run: &StepRun<'_>) -> Result<Swept> {
        let keys = run.state().database.expired(run.now_ms());
        let expired: Vec<Edit> = keys.into_iter().map(|key| (key, None)).collect();
        let swept = expired.iter().filter(|(key, _)| key.is_bucket()).count();
        run.edit(Intent::Sweep, expired)?;
        Ok(Swept { swept })
    }
}
