//! `read`: reading config with a real build, and with its emulator beside it.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use crate::world::run::StepRun;
use base::error::{Error, Result};
use domain::action::{CallEnd, Emulated, LimitRead, Read, Reader, Reading};
use domain::build::{PROVISIONER, TABLE};
use domain::emulate::{self, Resolution};
use domain::history::{Intent, Outcome, Provisioning};
use domain::release::Release;
use domain::table::Level;
use domain::table::config::Limit;

pub(super) async fn play(read: &Read, run: &StepRun<'_>) -> Result<Reading> {
    let outcome = with_the_build(read, run).await?;
    let real = outcome.value().map(|value| View::real(read.reader, value));
    let emulated = (with_the_emulator(read, run)).map(|found| View::emulated(read.reader, found));
    let agrees = emulated.as_ref().ok() == real.as_ref();
    let mut end = CallEnd::of(&outcome);
    if !agrees {
        let model = match &emulated {
            Ok(view) => json!(view).to_string(),
            Err(why) => format!("a failure: {why}"),
        };
        let really = match &real {
            Some(view) => json!(view),
            None => json!(end.error.detail),
        };
        end.error.detail = Some(format!(
            "the emulator gives {model}; the build gives {really}"
        ));
    }
    Ok(Reading {
        end,
        names: real.as_ref().map(View::names),
        level: real.as_ref().and_then(|view| view.level.clone()),
        limits: real.map(|view| view.limits),
        emulated: emulated.map_or(Emulated::Fails, |view| Emulated::Names(view.names())),
        agrees,
    })
}

async fn with_the_build(read: &Read, run: &StepRun<'_>) -> Result<Outcome> {
    match read.reader {
        Reader::Level => {
            let (method, arguments) = read.level().method("get");
            run.call_repository(&method, arguments).await
        }
        Reader::Resolver => {
            run.call_repository("invalidate_config_cache", json!({}))
                .await?;
            let arguments = json!({"entity_id": read.entity, "resource": read.resource});
            run.call_repository("resolve_limits", arguments).await
        }
        Reader::Provisioner => {
            let lambda = run
                .lambda(run.by(), PROVISIONER)?
                .ok_or_else(|| Error::unchecked("it has no provisioner"))?;
            let namespace = run.namespace_id()?;
            let call = json!({"module": {
                "module": "zae_limiter_provisioner.bucket_sync",
                "function": "resolve_bucket_limits",
                "arguments": [TABLE, namespace, read.entity, read.resource],
            }});
            let intent = Intent::Provision(Provisioning::Read);
            run.call_lambda(run.by(), intent, &lambda, &call).await
        }
    }
}

fn with_the_emulator(read: &Read, run: &StepRun) -> Resolution {
    let release = Release::of(&run.player(run.role()).build.version);
    let name = run.namespace_name();
    let state = run.state();
    let namespace = state.database.table.namespace_named(&name);
    let resolve = match read.reader {
        Reader::Resolver => emulate::client::resolve,
        Reader::Provisioner => emulate::provisioner::resolve,
        Reader::Level => {
            let level = read.level();
            let limits = namespace
                .config(&level)
                .map(|item| emulate::client::read_level(release, item))
                .transpose()?;
            return Ok(limits.map(|limits| (level, limits)));
        }
    };
    let entity = read.entity.as_deref().unwrap_or_default();
    let resource = read.resource.as_deref().unwrap_or_default();
    resolve(release, namespace, entity, resource)
}

/// What a reader found.
#[derive(Debug, Clone, PartialEq, Serialize)]
struct View {
    level: Option<String>,
    limits: BTreeMap<String, LimitRead>,
}

impl View {
    fn real(reader: Reader, value: &Value) -> Self {
        let (level, limits) = match reader {
            // The system's getter also returns `on_unavailable`.
            Reader::Level if value[0].is_array() => (&Value::Null, &value[0]),
            Reader::Level => (&Value::Null, value),
            Reader::Resolver => (&value[2], &value[0]),
            Reader::Provisioner => (&value[1], &value[0]),
        };
        let listed = (limits.as_array().into_iter().flatten())
            .map(|limit| (limit["name"].as_str().unwrap_or_default(), limit));
        let named =
            (limits.as_object().into_iter().flatten()).map(|(name, limit)| (name.as_str(), limit));
        Self {
            level: level.as_str().map(str::to_owned),
            limits: listed
                .chain(named)
                .map(|(name, limit)| (name.to_owned(), LimitRead::of(limit)))
                .collect(),
        }
    }

    fn emulated(reader: Reader, found: Option<(Level, Vec<Limit>)>) -> Self {
        let walked = found.as_ref().filter(|_| reader != Reader::Level);
        let limits = found.iter().flat_map(|(_, limits)| limits);
        Self {
            level: walked.map(|(level, _)| level.kind().to_owned()),
            limits: limits
                .map(|limit| (limit.name.clone(), LimitRead::of(&json!(limit))))
                .collect(),
        }
    }

    fn names(&self) -> Vec<String> {
        self.limits.keys().cloned().collect()
    }
}
