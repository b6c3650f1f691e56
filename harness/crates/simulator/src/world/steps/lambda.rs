//! `aggregate` and `provision`: invoking the two Lambdas.

use serde_json::{Value, json};

use super::Play;
use super::StepRun;
use crate::world::conversation::{Caller, TIMED_OUT};
use crate::world::stack::{self, Lambda};
use crate::world::stream::{Batch, Discards, Mapping};
use base::error::Result;
use domain::build::TABLE;
use domain::build::{AGGREGATOR, PROVISIONER};
use domain::history::{Intent, Outcome, Provisioning};
use domain::message::{Ending, Reply};
use domain::request::Request;
use domain::steps::StepKind;
use domain::steps::lambda::{Aggregate, Deliveries, Invocations, Provision, Tally};

impl Play for Provision {
    async fn run(&self, run: &StepRun<'_>) -> Result<Invocations> {
        let Some(lambda) = run.lambda(run.by(), PROVISIONER)? else {
            return Ok(Invocations::not_deployed(PROVISIONER));
        };
        let event = json!({
            "action": "apply",
            "table_name": TABLE,
            "namespace_id": run.namespace_id()?,
            "manifest": run.with_namespace(&self.manifest),
        });
        let intent = Intent::Provision(Provisioning::Apply(self.manifest.clone()));
        let outcome = run.invoke(run.by(), intent, &lambda, &event).await?;
        Ok(Invocations::of(&[outcome]))
    }
}

impl Play for Aggregate {
    async fn run(&self, run: &StepRun<'_>) -> Result<Deliveries> {
        let lambda = run.lambda(run.by(), AGGREGATOR)?;
        let mapping = lambda.as_ref().and_then(|lambda| lambda.mapping.as_ref());
        let (Some(lambda), Some(mapping)) = (&lambda, mapping) else {
            return Ok(Deliveries {
                invocations: Invocations::not_deployed(AGGREGATOR),
                tally: Tally::default(),
            });
        };
        let mut mapping = mapping.clone();
        if self.unfiltered {
            mapping.filters.clear();
        }
        let (mut outcomes, mut delivered, mut discards) = (Vec::new(), 0, Discards::default());
        for _ in 0..self.calls() {
            if let Some(pause) = self.pause {
                run.world.scheduler.sleep(pause.ms).await;
            }
            let (batch, records) = next_batch(self, run, &mapping, &mut discards);
            if records.is_empty() {
                break;
            }
            delivered += records.len();
            let event = json!({"Records": records});
            let outcome = run
                .invoke(run.by(), Intent::Aggregate, lambda, &event)
                .await?;
            if let Some(batch) = batch {
                let stream = &mut run.state().database.stream;
                stream.settle(batch, outcome.value(), &mapping, &mut discards);
            }
            outcomes.push(outcome);
        }
        let (state, operations) = (run.state(), run.operations.borrow());
        Ok(Deliveries {
            invocations: Invocations::of(&outcomes),
            tally: Tally {
                batches: Some(outcomes.len()),
                records: Some(delivered),
                dead_lettered: Some(discards.dead_lettered),
                lost: Some(discards.lost),
                archived: Some(state.archive.lines_from(&operations)),
                archive_keys: Some(state.archive.key_patterns()),
                quiet: Some(state.database.stream.is_quiet(&mapping, run.now_ms())),
            },
        })
    }
}

/// The records to deliver, and their batch unless they are a repeat of the last.
fn next_batch(
    step: &Aggregate,
    run: &StepRun<'_>,
    mapping: &Mapping,
    discards: &mut Discards,
) -> (Option<Batch>, Vec<Value>) {
    let stream = &mut run.state().database.stream;
    if step.redeliver {
        return (None, stream.last_batch.clone());
    }
    let batch = stream.take_batch(mapping, run.now_ms(), discards);
    let records = batch.records();
    if !records.is_empty() {
        stream.last_batch.clone_from(&records);
    }
    (Some(batch), records)
}

impl StepRun<'_> {
    /// A role's own build of a Lambda, or else the deployed one if there is one.
    pub(super) fn lambda(&self, by: Option<&str>, kind: &'static str) -> Result<Option<Lambda>> {
        match by {
            Some(role) => stack::standalone(self.player(role), kind).map(Some),
            None => Ok(self.state().stack.lambdas.get(kind).cloned()),
        }
    }

    pub(super) async fn invoke(
        &self,
        by: Option<&str>,
        intent: Intent,
        lambda: &Lambda,
        event: &Value,
    ) -> Result<Outcome> {
        self.call_lambda(by, intent, lambda, &json!({"invoke": {"event": event}}))
            .await
    }

    /// Makes a call in a warm container if there is one, as Lambda would.
    pub(super) async fn call_lambda(
        &self,
        by: Option<&str>,
        intent: Intent,
        lambda: &Lambda,
        call: &Value,
    ) -> Result<Outcome> {
        let kind = match intent {
            Intent::Aggregate => AGGREGATOR,
            _ => PROVISIONER,
        };
        let Some(code) = &lambda.code else {
            return Ok(Outcome::Ended(Ending::Unsupported(format!(
                "code in its {kind}, only the template's placeholder"
            ))));
        };
        let (role, player) = (by.unwrap_or(kind), &code.player);
        let identity = format!(
            "{:?} {} {} {}",
            lambda.function,
            code.package,
            player.build.sha256,
            player.own_version()
        );
        let warm = self.state().containers.remove(&identity);
        let start = || {
            self.world.servers.function(
                player,
                &code.package,
                &lambda.function,
                self.world.next_seed(kind),
            )
        };
        let mut container = warm
            .map_or_else(start, Ok)
            .map_err(|error| error.during(player.introduce(role)))?;
        let caller = Caller {
            role,
            player,
            intent,
            lambda: Some(lambda),
        };
        let outcome = self.converse(&mut container, caller, call).await?;
        let has_timed_out = outcome.raised().is_some_and(|own| own.is(TIMED_OUT));
        if !matches!(outcome, Outcome::Killed) && !has_timed_out {
            self.state().containers.insert(identity, container);
        }
        Ok(outcome)
    }

    /// Answers an actor's `Invoke` request.
    pub(in crate::world) async fn answer_invoke(&self, request: &Request) -> Result<Reply> {
        let found = self
            .state()
            .stack
            .named(request.function.as_deref())
            .map(|(kind, lambda)| (kind, lambda.clone()));
        let Some((kind, lambda)) = found else {
            return Ok(stack::no_such_function());
        };
        // The step's manifest says what was asked for. The event's is one build's rendering of it.
        let intent = match self.manifest() {
            _ if kind == AGGREGATOR => Intent::Aggregate,
            Some(manifest) if request.body["action"] == "apply" => {
                Intent::Provision(Provisioning::Apply(manifest.clone()))
            }
            _ => Intent::Provision(Provisioning::Read),
        };
        let (class, message) = match self.invoke(None, intent, &lambda, &request.body).await? {
            Outcome::Ended(Ending::Value(result)) => return Ok(Reply::new(200, result)),
            Outcome::Ended(Ending::Error(raised)) => (raised.class().to_owned(), raised.message),
            Outcome::Ended(Ending::Unsupported(what)) => {
                ("RuntimeError".to_owned(), format!("no {what}"))
            }
            Outcome::Killed => ("Runtime.ExitError".to_owned(), "Runtime exited".to_owned()),
        };
        let body = json!({"errorType": class, "errorMessage": message});
        Ok(Reply::new(200, body).with_header("X-Amz-Function-Error", "Unhandled"))
    }
}
