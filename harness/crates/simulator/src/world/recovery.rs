//! What follows the last step: long after, each live client asks again for what it asked before.

use std::sync::Arc;

use super::run::StepRun;
use super::{Stop, World};
use base::error::Result;
use domain::action::{Acquire, Mode};
use domain::script::Group;
use domain::time::DAY_MS;

/// Longer than any window or calendar period in use.
const PAUSE_MS: i64 = 367 * DAY_MS;

#[derive(PartialEq)]
struct Probe {
    role: String,
    namespace: Option<String>,
    acquire: Arc<Acquire>,
}

impl World<'_> {
    pub(super) fn probe_recovery(&self) -> Result<(), Stop> {
        let group = Group {
            lanes: vec![Vec::new()],
            ..Group::default()
        };
        self.scheduler
            .run(vec![Box::pin(self.probe_twice())], &group)
            .map(drop)
            .map_err(|error| (None, error))
    }

    /// A second round, because one client's write may free another.
    async fn probe_twice(&self) -> Result<()> {
        let mut waiting = self.probes();
        for _ in 0..2 {
            for probe in std::mem::take(&mut waiting) {
                self.scheduler.sleep(PAUSE_MS).await;
                let mut run = StepRun::new(self, None);
                run.namespace = probe.namespace.clone();
                let outcome = run.acquire_once(&probe.role, &probe.acquire).await?;
                if !outcome.is_admitted() {
                    waiting.push(probe);
                }
            }
        }
        Ok(())
    }

    /// Each distinct request of a client that is still running, for one token of each limit.
    fn probes(&self) -> Vec<Probe> {
        let state = self.state.borrow();
        let mut probes = Vec::new();
        for operation in &state.history.operations {
            let namespace = operation.tenant.as_ref().map(|tenant| &tenant.name);
            let is_live = state.roles.get(&operation.role).is_some_and(|role| {
                let is_open =
                    |name: &String| name == role.home() || role.namespace_ids.contains_key(name);
                role.client.is_some() && namespace.is_none_or(is_open)
            });
            let Some(acquire) = operation.acquire().filter(|_| is_live) else {
                continue;
            };
            let limits = acquire.consume.keys().cloned();
            let probe = Acquire {
                entity: acquire.entity.clone(),
                resource: acquire.resource.clone(),
                consume: limits.map(|limit| (limit, 1)).collect(),
                limits: acquire.limits.clone(),
                on_unavailable: Some(Mode::Block),
                path: acquire.path,
                ..Acquire::default()
            };
            let probe = Probe {
                role: operation.role.clone(),
                namespace: namespace.cloned(),
                acquire: Arc::new(probe),
            };
            if !probes.contains(&probe) {
                probes.push(probe);
            }
        }
        probes
    }
}
