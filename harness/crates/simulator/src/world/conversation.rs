//! One call to an actor: each of its requests is scheduled, disturbed if the step says so, and answered.

use serde_json::{Value, json};
use sha2::Digest;

use super::draws::Draws;
use super::flight::{self, InFlight};
use super::run::{Caller, StepRun};
use super::stream::Author;
use super::{State, fault};
use crate::driver::Actor;
use base::error::{Error, Result};
use domain::build::Player;
use domain::guard;
use domain::history::{Change, Entry, Exchange, Intent, Operation, Outcome};
use domain::message::{Ending, Input, Raised, Reply, Time, Turn};
use domain::request::Request;
use domain::script::Injection;
use domain::table::change::MAX_PLAYED_SHARDS;
use domain::table::{Item, Key};

/// An item to store, or none to delete it.
pub type Edit = (Key, Option<Item>);

/// The most requests and sleeps in one call.
const MAX_TURNS: usize = 5000;

/// The `errorType` of an invocation that Lambda has ended.
pub const TIMED_OUT: &str = "Sandbox.Timedout";

impl StepRun<'_> {
    /// Runs a call to its end, and records it as an operation.
    pub(super) async fn converse(
        &self,
        actor: &mut Actor,
        caller: Caller<'_>,
        call: &Value,
    ) -> Result<Outcome> {
        let operation = self.begin(caller.role, Some(caller.player), caller.intent.clone());
        actor.watch = self.watch(operation, caller.player);
        let outcome = self.take_turns(actor, operation, &caller, call).await;
        self.hear(actor, operation);
        self.end(operation, outcome.clone().unwrap_or(Outcome::Killed));
        // The call itself may have registered its namespace.
        if self.state().history.operations[operation].tenant.is_none() {
            let tenant = self.tenant_of(caller.role, &caller.intent);
            self.state().history.operations[operation].tenant = tenant;
        }
        self.state()
            .history
            .labels
            .extend(std::mem::take(&mut actor.labels));
        outcome.map_err(|error| error.during(caller.player.introduce(caller.role)))
    }

    /// Changes the table directly, as an operation of the harness.
    pub(super) fn edit(&self, intent: Intent, edits: Vec<Edit>) -> Result<()> {
        let mut changes = Vec::new();
        for (key, item) in edits {
            changes.extend(self.state().database.edit(&key, item.as_ref())?);
        }
        for change in &changes {
            let stream = &mut self.state().database.stream;
            match intent {
                // Heat stands for clients' writes, which the aggregator would see.
                Intent::Heat => stream.push(change, Author::Caller, self.now_ms()),
                Intent::Sweep => stream.push(change, Author::TimeToLive, self.now_ms()),
                _ => {}
            }
        }
        let operation = self.begin("harness", None, intent);
        let exchange = Exchange {
            operation,
            at_ms: self.now_ms(),
            name: "edit".into(),
            changes,
            ..Exchange::default()
        };
        self.state().history.log.push(Entry::Exchange(exchange));
        self.end(operation, Outcome::Ended(Ending::Value(Value::Null)));
        Ok(())
    }

    fn begin(&self, role: &str, player: Option<&Player>, intent: Intent) -> usize {
        let tenant = self.tenant_of(role, &intent);
        let State { history, roles, .. } = &mut *self.state();
        // A Lambda keeps AWS's time, whoever uploaded it.
        let is_lambda = matches!(intent, Intent::Aggregate | Intent::Provision(_));
        let clock = roles.get(role).filter(|_| !is_lambda);
        let id = history.operations.len();
        history.operations.push(Operation {
            step: self.step.map(|step| step.id),
            role: role.to_owned(),
            player: player.cloned(),
            intent,
            tenant,
            outcome: Outcome::Killed,
            began_ms: self.now_ms(),
            ended_ms: self.now_ms(),
            skew_ms: clock.map_or(0, |role| role.skew_ms),
            span: history.log.len()..history.log.len(),
        });
        history.log.push(Entry::Began(id));
        self.operations.borrow_mut().push(id);
        id
    }

    fn end(&self, operation: usize, outcome: Outcome) {
        let history = &mut self.state().history;
        history.log.push(Entry::Ended(operation));
        let recorded = &mut history.operations[operation];
        (recorded.outcome, recorded.ended_ms, recorded.span.end) =
            (outcome, self.now_ms(), history.log.len());
    }

    /// None where the actor draws by its own seed.
    fn draws_for(&self, intent: &Intent) -> Option<Draws> {
        let (script, step) = (self.world.script, self.step.map(|step| step.id));
        let may_draw_a_shard = matches!(intent, Intent::Acquire(_) | Intent::Call(..));
        (script.rules.is_compared && may_draw_a_shard)
            .then(|| Draws::new(script, step, self.operations.borrow().len()))
    }

    async fn take_turns(
        &self,
        actor: &mut Actor,
        operation: usize,
        caller: &Caller<'_>,
        call: &Value,
    ) -> Result<Outcome> {
        let skew_ms = self.state().history.operations[operation].skew_ms;
        let is_compared = self.world.script.rules.is_compared;
        let mut draws = self.draws_for(&caller.intent);
        let is_steered = draws.is_some();
        let time = |actor: &Actor| Time {
            wall_ms: self.now_ms() + skew_ms,
            monotonic_ms: self.now_ms() - self.world.script.start_ms + 1_000_000 + actor.slept_ms,
            has_fixed_jitter: is_compared,
            is_steered,
        };
        // https://docs.aws.amazon.com/lambda/latest/dg/configuration-timeout.html
        let timeout_ms =
            (caller.lambda).map(|lambda| lambda.function.timeout_seconds as i64 * 1000);
        let deadline_ms = timeout_ms.map_or(i64::MAX, |ms| self.now_ms() + ms);
        let mut open = InFlight::default();
        let timed_out = || (timeout_ms.filter(|_| self.now_ms() >= deadline_ms)).map(timeout);
        let mut last = String::from("none");
        let mut is_holding = false;
        let mut turn = actor.resume(time(actor), Input::Call(call))?;
        for _ in 0..MAX_TURNS {
            self.hear(actor, operation);
            let timer_ms = match turn {
                Turn::Done(ending) => return Ok(Outcome::Ended(ending)),
                Turn::Admitted(()) => {
                    self.state().history.log.push(Entry::Admitted(operation));
                    is_holding = matches!(&caller.intent, Intent::Acquire(lease) if lease.held_for.is_some());
                    turn = actor.resume(time(actor), Input::Wake(()))?;
                    continue;
                }
                Turn::Drawing(()) => {
                    let share = draws.as_mut().map_or(0.0, Draws::next_share);
                    let step = self.step.map(|step| step.id);
                    self.state().history.draws.push(step);
                    turn = actor.resume(time(actor), Input::Draw(share))?;
                    continue;
                }
                Turn::Lapse(lapse) => {
                    self.state().history.lapses.push((operation, lapse));
                    turn = actor.resume(time(actor), Input::Wake(()))?;
                    continue;
                }
                Turn::Waiting { requests, timer_ms } => {
                    open.send(requests, self.now_ms(), self.state().latency_ms);
                    timer_ms
                }
            };
            let answer_ms = open.wait_ms(self.now_ms());
            let wakes = answer_ms.is_none_or(|answer_ms| timer_ms.is_some_and(|ms| ms < answer_ms));
            let stuck = || {
                Error::unchecked(format!(
                    "it waits for something that cannot come; last request: {last}"
                ))
            };
            let pause_ms = if wakes { timer_ms } else { answer_ms };
            let pause_ms = pause_ms.ok_or_else(stuck)?.min(deadline_ms - self.now_ms());
            if answer_ms.is_none() && is_compared && !std::mem::take(&mut is_holding) {
                actor.slept_ms += pause_ms;
            } else if answer_ms != Some(0) {
                self.world.scheduler.sleep(pause_ms).await;
            }
            if let Some(timeout) = timed_out() {
                return Ok(timeout);
            }
            turn = if wakes {
                actor.resume(time(actor), Input::Wake(()))?
            } else {
                let flight = open.land(
                    self.now_ms(),
                    (!is_compared).then_some(&mut self.state().random),
                );
                let raw = flight.request;
                let request = Request::decode(&raw);
                let lapse = flight::gone_astray(&raw, &request.operation, self.region());
                (self.state().history.lapses).extend(lapse.map(|lapse| (operation, lapse)));
                let reply = self
                    .exchange(operation, caller, &request, &raw.body)
                    .await?;
                self.transcribe(&request, &raw.senders, reply.as_ref());
                let late = || Reply::new(0, "").with_header("timed_out", "");
                let Some(reply) = reply.map(|reply| if flight.times_out { late() } else { reply })
                else {
                    return Ok(Outcome::Killed);
                };
                if let Some(timeout) = timed_out() {
                    return Ok(timeout);
                }
                last = request.to_string();
                let (id, reply) = (raw.id, &reply);
                actor.resume(time(actor), Input::Reply { id, reply })?
            };
        }
        Err(Error::unchecked(format!(
            "one call passed the limit of {MAX_TURNS} requests and sleeps; last request: {last}"
        )))
    }

    /// Waits for the request's turn and answers it. None if the actor is killed instead.
    async fn exchange(
        &self,
        operation: usize,
        caller: &Caller<'_>,
        request: &Request,
        raw: &str,
    ) -> Result<Option<Reply>> {
        let (parked, met) = self.disturbances(request, &caller.intent);
        let mut injected = met.map(|fault| fault.inject);
        self.world.scheduler.park(parked).await;
        for part in [caller.role, " ", &request.operation, " ", raw, "\n"] {
            self.state().trace.update(part);
        }
        let denial = match injected {
            Some(Injection::Kill) => None,
            _ => self.authorise(operation, caller, request)?,
        };
        let mut changes = Vec::new();
        let reply = if let Some(denial) = denial {
            let reply = fault::denial(request, &denial.message);
            injected = Some(Injection::Forbidden);
            self.state().history.denials.push(denial);
            Some(reply)
        } else if injected == Some(Injection::Kill) {
            None
        } else if let Some(rejection) = met.and_then(|fault| fault::rejection(fault, request)) {
            Some(rejection)
        } else if request.is("Invoke") {
            Some(Box::pin(self.answer_invoke(request)).await?)
        } else {
            let reply;
            (reply, changes) = self.answer(operation, caller, request, raw, injected)?;
            Some(reply)
        };
        let has_too_many_shards = changes.iter().any(Change::passes_the_shard_limit);
        let shards = request.keys.iter().filter(|key| key.is_bucket());
        let (name, traits) = (request.operation.clone(), request.traits.clone());
        let charges = self
            .state()
            .database
            .charges(request, reply.as_ref(), &changes);
        let exchange = Exchange {
            operation,
            charges,
            at_ms: self.now_ms(),
            name,
            traits,
            shards: shards.cloned().collect(),
            guards: match self.world.script.rules.is_compared {
                true => guard::of(&request.operation, &request.body),
                false => Vec::new(),
            },
            injected,
            changes,
        };
        self.state().history.log.push(Entry::Exchange(exchange));
        if has_too_many_shards {
            return Err(Error::unchecked(format!(
                "it split a bucket past the limit of {MAX_PLAYED_SHARDS} shards"
            )));
        }
        Ok(injected.and_then(fault::substitute).or(reply))
    }

    fn answer(
        &self,
        operation: usize,
        caller: &Caller,
        request: &Request,
        raw: &str,
        injected: Option<Injection>,
    ) -> Result<(Reply, Vec<Change>)> {
        let state = &mut *self.state();
        let (database, stack) = (&mut state.database, &mut state.stack);
        let reply = match request.service.as_str() {
            "dynamodb" => return fault::serve(database, request, injected, self.now_ms()),
            "http" if request.operation == "PUT response" => {
                state.responses.push(raw.to_owned());
                Reply::new(200, json!({}))
            }
            "s3" if request.is("PutObject") => {
                let path = request.object.as_deref().unwrap_or_default();
                let encoded = request.body.as_str().unwrap_or_default();
                state.archive.put(operation, path, encoded);
                stack.has_objects = true;
                Reply::new(200, "")
            }
            _ => {
                let before = stack.players();
                let reply = stack.answer(request, caller.player, database)?;
                for (now, before) in stack.players().into_iter().zip(before) {
                    if now != before {
                        let (function, player) = now;
                        state.history.log.push(Entry::Code {
                            operation,
                            function,
                            player,
                        });
                    }
                }
                if std::mem::take(&mut stack.has_deleted_its_table) {
                    return Ok((reply, database.drop_table()?));
                }
                reply
            }
        };
        Ok((reply, Vec::new()))
    }
}

fn timeout(after_ms: i64) -> Outcome {
    let message = format!("Task timed out after {}.00 seconds", after_ms / 1000);
    Outcome::Ended(Ending::Error(Raised {
        classes: vec![TIMED_OUT.to_owned()],
        traceback: message.clone(),
        message,
        ..Raised::default()
    }))
}
