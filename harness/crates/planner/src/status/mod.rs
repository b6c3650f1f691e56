//! Where a table stands in a plan, and whether the next stage may begin. It only reads.

mod buckets;
mod config;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::change::UNREGISTERED;
use crate::expected::{self, Expected};
use crate::result::{self, Verdict};
use crate::route::StageId;
use crate::shape::Findings;
use base::error::{Context, Error, Result};
use config::Config;
use domain::version::Version;
use inspector::{Fleet, Survey};

/// How many of each kind of finding are named.
const MOST_NAMED: usize = 10;

/// As much of a plan as `status` needs.
pub struct Planned {
    verdict: Verdict,
    stages: Vec<StageId>,
    expected: Expected,
}

#[derive(Default)]
pub struct Status {
    pub stages: Vec<(StageId, Progress)>,
    /// None once all but `verify` are done.
    pub next: Option<StageId>,
    /// Why it may not begin. Empty if it may.
    pub obstacles: Vec<String>,
    pub drift: Vec<String>,
    pub debt: Vec<String>,
    pub old_writers: Vec<String>,
    /// What no table can show.
    pub unknown: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    NotBegun,
    /// Some of its work shows, and some is missing.
    Partial,
    /// Some of its work shows, and the table cannot show the rest.
    Begun,
    Done,
    Unknown,
}

impl Planned {
    pub fn read(folder: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Stage {
            id: StageId,
        }
        #[derive(Deserialize)]
        struct Plan {
            verdict: Verdict,
            stages: Vec<Stage>,
        }
        let plan: Plan = read(&folder.join("plan.json"), "format", result::FORMAT)?;
        let (folder, path) = (folder.display(), folder.join(expected::FILE));
        if plan.stages.is_empty() {
            return Err(Error::bad_input(format!(
                "the plan in {folder} has no stages"
            )));
        }
        if !path.exists() {
            let message = format!(
                "the plan in {folder} has no {}, so no table can be held to it",
                expected::FILE
            );
            return Err(Error::unchecked(message)
                .hint("an earlier zae-compat made it: plan again from a fresh dump"));
        }
        Ok(Self {
            verdict: plan.verdict,
            stages: plan
                .stages
                .iter()
                .map(|stage| stage.id)
                .filter(|id| *id != StageId::Verify)
                .collect(),
            expected: read(&path, "plan_expects", expected::FORMAT)?,
        })
    }

    pub fn fleet(&self) -> Vec<Version> {
        self.expected.clients.clone()
    }

    pub fn status(&self, survey: &Survey, fleet: &Fleet) -> Result<Status> {
        Findings::of(survey, fleet).refusal.map_or(Ok(()), Err)?;
        let expected = &self.expected;
        let is_planned =
            |(id, _): &(String, _)| id != UNREGISTERED && expected.namespaces.contains_key(id);
        if !survey.listings.iter().any(is_planned) {
            return Err(Error::bad_input(
                "this is not the table that was planned: it has none of its namespaces",
            ));
        }
        let mut status = Status::default();
        let config = Config::new(expected, survey);
        let (drift, config) = (config.drift(), config.progress());
        status.drift = drift.lines;
        let (clients, owed) = (
            self.clients(survey, &mut status),
            self.debt(survey, &mut status),
        );
        let stack = self.stack(survey, &mut status);
        for id in &self.stages {
            status.stages.push((
                *id,
                match id {
                    StageId::UpgradeStack | StageId::DowngradeStack => stack,
                    StageId::UpgradeClients | StageId::DowngradeClients => clients,
                    StageId::ApplyManifest | StageId::RestoreConfig => config,
                    StageId::ClearDebt if owed == 0 => Progress::Done,
                    StageId::ClearDebt => Progress::NotBegun,
                    StageId::GrantPermissions | StageId::Verify => Progress::Unknown,
                },
            ));
        }
        // Debt that time has paid off says nothing of the stages before its own.
        let shows = |(id, progress): &(StageId, Progress)| {
            *id != StageId::ClearDebt && matches!(progress, Progress::Begun | Progress::Done)
        };
        let reached = status
            .stages
            .iter()
            .rposition(shows)
            .map_or(0, |last| last + 1);
        let (behind, ahead) = status.stages.split_at(reached);
        status.next = ahead
            .iter()
            .find(|(_, progress)| *progress != Progress::Done)
            .map(|(id, _)| *id);
        let skipped = behind
            .iter()
            .filter(|(_, progress)| matches!(progress, Progress::NotBegun | Progress::Partial));
        status
            .obstacles
            .extend(skipped.map(|(id, _)| format!("`{id}` is not done, though a later stage is.")));
        let is_past_the_clients = behind.iter().any(|(id, _)| *id == StageId::UpgradeClients);
        let hardens_next = matches!(
            status.next,
            Some(StageId::ApplyManifest | StageId::RestoreConfig)
        );
        let record = survey.record.as_ref();
        let minimum =
            record.and_then(|record| record.versions.minimum.as_ref()?.parse::<Version>().ok());
        let obstacles = [
            (
                minimum.as_ref() > expected.clients.iter().max(),
                "`client_min_version` has been raised above every build of the plan.",
            ),
            (
                self.verdict != Verdict::Pass,
                "The plan's own verdict is not a pass.",
            ),
            (
                drift.outdates_the_plan,
                "Config has changed since the plan, so its review and its way back no longer hold. Plan again.",
            ),
            (
                is_past_the_clients && !status.old_writers.is_empty(),
                "An old build still seems to write.",
            ),
            (
                hardens_next && owed > 0,
                "Keys owe on a soft limit that turns hard, and no stage clears that. Plan again.",
            ),
        ];
        status.obstacles.extend(
            obstacles
                .iter()
                .filter(|(holds, _)| *holds)
                .map(|(_, why)| why.to_string()),
        );
        status.unknown = self.unknown(clients);
        Ok(status)
    }

    fn stack(&self, survey: &Survey, status: &mut Status) -> Progress {
        let stamp = survey
            .record
            .as_ref()
            .and_then(|record| record.versions.stamp.clone());
        match self
            .expected
            .stamps
            .each_ref()
            .map(|planned| *planned == stamp)
        {
            [true, true] => Progress::Unknown,
            [true, false] => Progress::NotBegun,
            [false, true] => Progress::Done,
            [false, false] => {
                let stamp = stamp.as_deref().unwrap_or("no version");
                status.obstacles.push(format!(
                    "The Lambdas are stamped {stamp}, which the plan does not know."
                ));
                Progress::Unknown
            }
        }
    }

    fn unknown(&self, clients: Progress) -> Vec<String> {
        let has = |ids: &[StageId]| ids.iter().any(|id| self.stages.contains(id));
        let clients = match clients {
            Progress::Begun => {
                "Whether every client has moved: one that is idle, or stays on the fast path, leaves no sign. The aggregator's refill leaves no mark either. Ask your deployments before you go on."
            }
            _ => "Which build the clients run. Ask your deployments.",
        };
        let all = [
            (
                has(&[StageId::UpgradeClients, StageId::DowngradeClients]),
                clients,
            ),
            (
                has(&[StageId::UpgradeStack]),
                "Whether the stack's template and policies were updated: a client's `auto_update` moves the stamp too.",
            ),
            (
                has(&[StageId::GrantPermissions]),
                "What IAM allows the clients.",
            ),
            (true, "Whether the backup was taken."),
        ];
        all.iter()
            .filter(|(applies, _)| *applies)
            .map(|(_, what)| what.to_string())
            .collect()
    }
}

fn abridged(mut lines: Vec<String>) -> Vec<String> {
    if lines.len() > MOST_NAMED {
        let more = lines.split_off(MOST_NAMED).len();
        lines.push(format!("And {more} more."));
    }
    lines
}

fn read<T: DeserializeOwned>(path: &Path, key: &str, latest: u64) -> Result<T> {
    let (name, hint) = (
        path.display(),
        "name the folder that `zae-compat plan` wrote",
    );
    let file = fs::File::open(path)
        .or_bad_input(format_args!("cannot read {name}"))
        .map_err(|error| error.hint(hint))?;
    let text = std::io::read_to_string(host::files::as_utf8(file))
        .or_bad_input(format_args!("cannot read {name}"))?;
    let attempt = format!("{name} is not as `plan` wrote it");
    let fields: BTreeMap<String, &serde_json::value::RawValue> =
        serde_json::from_str(&text).or_bad_input(&attempt)?;
    match fields.get(key).map(|format| format.get()) {
        Some(format) if format != latest.to_string() => Err(Error::bad_input(format!(
            "{name} has format {format}, and this zae-compat reads format {latest}"
        ))),
        _ => serde_json::from_str(&text).or_bad_input(attempt),
    }
}
