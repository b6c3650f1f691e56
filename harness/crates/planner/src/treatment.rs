//! How callers are treated before the change and after it, under the same traffic.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::zip;
use std::sync::Arc;

use crate::App;
use crate::application::Call;
use crate::rehearsal::Rehearser;
use crate::result::{Cost, Effect, Outcome as Row};
use crate::route::Move;
use crate::script::{APPLICATION, Asker, Probe, Purpose, Situation, Traffic, Trial};
use crate::shape::{NEWCOMER, OTHER_RESOURCE};
use crate::traffic::Target;
use base::error::{Error, Result};
use base::text;
use domain::build::Build;
use domain::history::{History, Outcome, OutcomeKind, Part};
use runner::run::side::{Side, compare};

/// What one probe came to.
struct Answer {
    /// Two answers differ for a caller if these do.
    gist: String,
    words: String,
    admitted: usize,
    call: Option<Call>,
    /// Read and write units.
    units: [f64; 2],
}

/// What the clients of one of today's builds meet, and what the new build's will.
#[derive(Default)]
pub struct Treatment {
    /// By batch.
    answers: BTreeMap<(usize, Probe), [Answer; 2]>,
    /// The actions that their policy denies them.
    pub denied: [BTreeSet<String>; 2],
}

/// One batch's probes, as one build is to run them.
struct Probes {
    side: Side<'static>,
    steps: BTreeMap<Probe, usize>,
}

#[derive(Default)]
pub struct Contrast {
    pub outcomes: Vec<Row>,
    pub costs: Vec<Cost>,
    pub effects: Vec<Effect>,
}

impl Rehearser<'_> {
    /// Of each of today's builds, beside the new build after `order`.
    pub fn treatments(&self, order: &[Move], runs_the_app: bool) -> Result<Vec<Treatment>> {
        let app = self.request.app.as_ref().filter(|_| runs_the_app);
        let is_sync = app.map_or(self.route.deployment.is_sync, |app| app.is_sync);
        let trial = |order, build: &Arc<Build>| {
            let (build, is_the_app) = (build.clone(), app.is_some());
            Trial::after(
                order,
                Traffic::Probes(Asker {
                    build,
                    is_sync,
                    is_the_app,
                }),
            )
        };
        let today = self.route.running.iter().map(|build| trial(&[], build));
        let trials = Vec::from_iter(today.chain([trial(order, &self.route.to)]));
        let run = |trial: &Trial, batch| Ok(vec![self.probes(trial, batch, app)?]);
        let mut today = self.on_every_batch(&trials, run, |all, more| all.extend(more))?;
        let after = today.pop().expect("there is a new build");
        let treatment = |before: &Vec<Probes>| {
            let mut treatment = Treatment::default();
            for (batch, (before, after)) in zip(before, &after).enumerate() {
                compare(
                    &self.engine.simulator,
                    [&before.side, &after.side],
                    |[old, new]| {
                        for (probe, step) in &before.steps {
                            let answers =
                                [Answer::of(old, *step), Answer::of(new, after.steps[probe])];
                            treatment.answers.insert((batch, *probe), answers);
                        }
                        treatment.denied[0].extend(denied_in(old));
                        treatment.denied[1].extend(denied_in(new));
                    },
                )?;
            }
            Ok(treatment)
        };
        today.iter().map(treatment).collect()
    }

    /// It is run here, so that the sides share the cores.
    fn probes(&self, trial: &Trial, batch: usize, app: Option<&App>) -> Result<Probes> {
        let (written, case) = self.prepare(trial, batch)?;
        let mut script = case.plan(self.request.seed)?.script;
        // No back-off then moves the clock, and each request is billed.
        script.rules.is_compared = true;
        let roles = script
            .cast
            .keys()
            .filter(|role| role.starts_with(APPLICATION));
        script.applications = roles
            .filter_map(|role| Some((role.clone(), app?.application.clone())))
            .collect();
        let side = Side::of(script);
        (side
            .run(&self.engine.simulator)
            .and_then(History::require_whole))
        .map_err(|error| error.during("cannot run the same traffic before and after"))?;
        let steps = zip(&written.tags, 0..).filter_map(|(tag, step)| match tag.purpose {
            Purpose::Probe(probe) => Some((probe, step)),
            _ => None,
        });
        Ok(Probes {
            side,
            steps: steps.collect(),
        })
    }

    pub fn contrast(&self, order: &[Move]) -> Result<Contrast> {
        let treatments = self.treatments(order, true)?;
        require_it_to_limit(&treatments)?;
        let (mut contrast, mut seen) = (Contrast::default(), BTreeSet::new());
        let answers = treatments
            .iter()
            .rev()
            .flat_map(|treatment| &treatment.answers);
        for ((batch, probe), [before, after]) in answers {
            let target = &self.sample.batches[*batch].targets[probe.target];
            let who = if probe.is_of_a_new_key || target.entity == NEWCOMER {
                "a new key"
            } else {
                &target.entity
            };
            let resource = match target.resource.as_str() {
                OTHER_RESOURCE => "any other resource",
                named => named,
            };
            let (situation, caller) = (probe.situation.to_string(), format!("{who} on {resource}"));
            let is_billed = [Situation::First, Situation::Admission, Situation::Refusal]
                .contains(&probe.situation);
            if is_billed && seen.insert(format!("{situation} {}", target.resource)) {
                contrast.costs.push(Cost {
                    request: format!("{situation} on {resource}"),
                    read_units: [before.units[0], after.units[0]],
                    write_units: [before.units[1], after.units[1]],
                });
            }
            // The other situations are about the library, whatever the bucket.
            let subject = if probe.situation <= Situation::Burst {
                &*caller
            } else {
                ""
            };
            let identity = format!(
                "{} {situation} {subject} {} {}",
                target.namespace, before.gist, after.gist
            );
            if before.gist == after.gist || !seen.insert(identity.clone()) {
                continue;
            }
            let effect = effect(*probe, target, &caller, &identity, [before, after]);
            contrast.outcomes.push(Row {
                namespace: target.namespace.clone(),
                caller,
                situation,
                before: before.words.clone(),
                after: after.words.clone(),
                effect: effect.as_ref().map(|effect| effect.id.clone()),
            });
            contrast.effects.extend(effect);
        }
        Ok(contrast)
    }
}

/// Code that never gets to the limiter would do the same under any build.
fn require_it_to_limit(treatments: &[Treatment]) -> Result<()> {
    let answers = treatments.iter().flat_map(|treatment| &treatment.answers);
    let mut firsts = answers.filter(|((_, probe), _)| probe.situation == Situation::First);
    let example = firsts
        .clone()
        .find_map(|(_, [today, _])| today.call.as_ref());
    match example.filter(|_| firsts.all(|(_, [today, _])| today.units == [0.0; 2])) {
        Some(call) => Err(Error::bad_input(format!(
            "your `request` never gets as far as the limiter: today it {}{}",
            call.in_words(),
            call.line(None)
        ))
        .hint("an `async def` gets a RateLimiter and a `def` a SyncRateLimiter, and none of your environment variables is set")),
        None => Ok(()),
    }
}

/// Whatever the operator's own code does otherwise, and a usual request that is no longer admitted.
fn effect(
    probe: Probe,
    target: &Target,
    caller: &str,
    identity: &str,
    [before, after]: [&Answer; 2],
) -> Option<Effect> {
    let (namespace, situation, old, new) = (
        &target.namespace,
        probe.situation,
        &before.words,
        &after.words,
    );
    if before.call.is_some() || after.call.is_some() {
        let calls = before.call.as_ref().zip(after.call.as_ref());
        // A refusal tells how much is left and how long to wait, which follow from the limits.
        let has_other_limits = target.before.limits != target.after.limits;
        if situation == Situation::Refusal
            && has_other_limits
            && calls.is_some_and(|(old, new)| old.is_but_for_numbers(new))
        {
            return None;
        }
        let [old, new] = calls.map_or([old.clone(), new.clone()], |(old, new)| {
            [old.in_words_beside(new), new.in_words_beside(old)]
        });
        let line = text::join(
            after
                .call
                .iter()
                .map(|call| call.line(before.call.as_ref())),
            "",
        );
        let message =
            format!("On {situation}, for {caller}, your `request` {new}{line}. Today it {old}.");
        return Some(Effect::new("app", identity, message));
    }
    let is_meant = target.after.is_disabled
        && !target.before.is_disabled
        && target.after.parent_limits.is_empty();
    (situation == Situation::Usual && after.admitted < before.admitted && !is_meant).then(|| {
        let message =
            format!("In `{namespace}`, {situation} of {caller} is {new}. Today it is {old}.");
        Effect::new("refused", identity, message)
    })
}

impl Answer {
    fn of(history: &History, step: usize) -> Self {
        let calls = history.operations.iter().enumerate();
        let calls = Vec::from_iter(calls.filter(|(_, call)| call.step == Some(step)));
        let (last, operation) = *calls.last().expect("a probe makes a call");
        let outcomes = || calls.iter().map(|(_, call)| &call.outcome);
        let admitted = outcomes().filter(|outcome| outcome.is_admitted()).count();
        let call = Call::of(&operation.outcome, history);
        let asker = &operation.acquire().expect("a probe acquires").entity;
        let in_words = |outcome| in_words(outcome, asker);
        let (gist, words) = match (&call, operation.acquire().and_then(|acquire| acquire.times)) {
            (Some(call), _) => (call.gist(), call.in_words()),
            (None, Some(times)) => {
                let share = format!("admitted {admitted} of {times} times");
                let refusal = outcomes().find(|outcome| !outcome.is_admitted());
                let why = refusal.map(|outcome| format!(", and {}", in_words(outcome)));
                (share.clone(), share + &why.unwrap_or_default())
            }
            (None, None) => (in_words(&operation.outcome), in_words(&operation.outcome)),
        };
        let units = [false, true].map(|of_writes| {
            let charges = history
                .exchanges(last)
                .flat_map(|exchange| &exchange.charges);
            let own = charges.filter(|charge| charge.is_a_write == of_writes);
            own.fold(0.0, |sum, charge| sum + charge.units(1.0))
        });
        Self {
            gist,
            words,
            admitted,
            call,
            units,
        }
    }
}

fn in_words(outcome: &Outcome, asker: &str) -> String {
    let Some(raised) = outcome.raised() else {
        let is_degraded = outcome.kind() == OutcomeKind::Degraded;
        return if is_degraded {
            "let through unlimited"
        } else {
            outcome.word()
        }
        .to_owned();
    };
    let mut by_entity = BTreeMap::<_, BTreeSet<_>>::new();
    for one in &raised.exceeded {
        let limits = by_entity.entry(&one.entity).or_default();
        limits.insert(format!("`{}`", one.limit));
    }
    let limits = by_entity.into_iter().map(|(entity, limits)| {
        let whose = if entity == asker {
            "its"
        } else {
            "its parent's"
        };
        format!("{whose} {}", text::join(limits, ", "))
    });
    match (outcome.kind(), text::join(limits, " and ").as_str()) {
        (OutcomeKind::Limited, "") => "refused with no `violations`".to_owned(),
        (OutcomeKind::Limited, limits) => format!("refused by {limits}"),
        _ => format!("ended by {}", raised.classes[0]),
    }
}

fn denied_in(history: &History) -> BTreeSet<String> {
    let is_a_client = |id: usize| {
        history.operations[id]
            .part()
            .is_none_or(|part| part == Part::Client)
    };
    let of_a_client = history
        .denials
        .iter()
        .filter(|denial| is_a_client(denial.operation));
    of_a_client.map(|denial| denial.action.clone()).collect()
}
