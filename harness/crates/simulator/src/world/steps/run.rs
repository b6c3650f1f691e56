//! One step while it runs: what it has begun, and which of its faults and holds have struck.

use std::cell::{Cell, RefCell, RefMut};
use std::collections::BTreeSet;

use crate::world::scheduler::Parked;
use crate::world::stream::Author;
use crate::world::{State, World, fault};
use base::error::Result;
use domain::action::Verb;
use domain::build::Player;
use domain::history::Intent;
use domain::kept;
use domain::request::Request;
use domain::script::{Fault, Injection, Step};
use domain::steps::Performer;
use domain::steps::observation::{Observed, Traffic};
use domain::table::{Item, Key};

/// An item to store, or none to delete it.
pub(super) type Edit = (Key, Option<Item>);

pub struct StepRun<'a> {
    pub(in crate::world) world: &'a World<'a>,
    /// None for a recovery probe.
    pub(in crate::world) step: Option<&'a Step>,
    /// The namespace that it names.
    pub(in crate::world) namespace: Option<String>,
    /// The operations that it has begun.
    pub(in crate::world) operations: RefCell<Vec<usize>>,
    /// How many requests each of the step's faults has matched.
    fault_matches: RefCell<Vec<u32>>,
    hold_matches: Cell<u32>,
}

impl<'a> StepRun<'a> {
    pub(in crate::world) fn new(world: &'a World<'a>, step: Option<&'a Step>) -> Self {
        let faults = step.map_or(0, |step| step.faults.len());
        Self {
            world,
            step,
            namespace: step.and_then(Step::named_namespace).map(str::to_owned),
            operations: RefCell::default(),
            fault_matches: RefCell::new(vec![0; faults]),
            hold_matches: Cell::new(0),
        }
    }

    pub(in crate::world) async fn play(world: &'a World<'a>, step: &'a Step) -> Result<Observed> {
        let run = Self::new(world, Some(step));
        let own = super::play(&step.action, &run).await?;
        let sends_requests = step.action.verb().performer() != Performer::Harness;
        let traffic = sends_requests.then(|| run.traffic(step));
        run.note_unmet(step);
        let observed = Observed { own, traffic };
        run.keep(step, &observed);
        Ok(observed)
    }

    fn keep(&self, step: &Step, observed: &Observed) {
        let State { kept, history, .. } = &mut *self.state();
        if !kept.is_empty() {
            history.kept.insert(step.id, kept.clone());
        }
        for (name, path) in &step.keep {
            let part = kept::part(&observed.by_name().into(), path).cloned();
            kept.insert(name.clone(), part.unwrap_or_default());
        }
    }

    pub(in crate::world) fn state(&self) -> RefMut<'_, State> {
        self.world.state.borrow_mut()
    }

    pub(in crate::world) fn now_ms(&self) -> i64 {
        self.world.scheduler.now_ms()
    }

    pub(super) fn by(&self) -> Option<&'a str> {
        self.step?.by.as_deref()
    }

    /// The actor of a step whose kind needs one.
    pub(super) fn role(&self) -> &'a str {
        self.by().expect("the step was read with its actor")
    }

    pub(super) fn player(&self, role: &str) -> &'a Player {
        &self.world.script.cast[role]
    }

    /// Changes the table directly, as an operation of the harness.
    pub(super) fn edit(&self, intent: Intent, edits: Vec<Edit>) -> Result<()> {
        let mut changes = Vec::new();
        for (key, item) in edits {
            changes.extend(self.state().database.edit(&key, item.as_ref())?);
        }
        let author = match intent {
            // Heat stands for clients' writes, which the aggregator would see.
            Intent::Heat => Some(Author::Caller),
            Intent::Sweep => Some(Author::TimeToLive),
            _ => None,
        };
        if let Some(author) = author {
            for change in &changes {
                self.state()
                    .database
                    .stream
                    .push(change, author, self.now_ms());
            }
        }
        self.record_edit(intent, changes);
        Ok(())
    }

    /// How a request waits for its turn, and which fault it meets.
    pub(in crate::world) fn disturbances(
        &self,
        request: &Request,
        intent: &Intent,
    ) -> (Parked, Option<&'a Fault>) {
        let Some(step) = self.step.filter(|step| is_own(step, intent)) else {
            return (Parked::Ready, None);
        };
        let mut parked = Parked::Ready;
        if let Some(hold) = step.hold.as_ref().filter(|hold| hold.before.fits(request)) {
            self.hold_matches.update(|seen| seen + 1);
            parked = match self.hold_matches.get() {
                seen if seen == hold.first() => Parked::Held,
                seen if Some(seen) == hold.again => Parked::HeldAgain,
                _ => Parked::Ready,
            };
        }
        let mut injected = None;
        let mut matches = self.fault_matches.borrow_mut();
        for (fault, seen) in step.faults.iter().zip(matches.iter_mut()) {
            if fault.request.fits(request) && fault::can_strike(fault, request) {
                *seen += 1;
                if injected.is_none() && fault.nth.is_none_or(|nth| nth == *seen) {
                    injected = Some(fault);
                }
            }
        }
        (parked, injected)
    }

    /// The first operation that the step began for its own sake.
    pub(in crate::world) fn first_own_call(&self) -> Option<usize> {
        let (step, history) = (self.step?, &self.state().history);
        let is_own = |id: &usize| is_own(step, &history.operations[*id].intent);
        self.operations.borrow().iter().copied().find(is_own)
    }

    fn traffic(&self, step: &Step) -> Traffic {
        let history = &self.state().history;
        let operations = self.operations.borrow();
        let own = operations
            .iter()
            .filter(|operation| is_own(step, &history.operations[**operation].intent));
        let mut traffic = Traffic::of(own.flat_map(|operation| history.exchanges(*operation)));
        let denials = (history.denials.iter()).filter(|own| operations.contains(&own.operation));
        let actions: BTreeSet<_> = denials.map(|denial| denial.action.clone()).collect();
        traffic.denied.extend(actions);
        traffic
    }

    fn note_unmet(&self, step: &Step) {
        let unmet = &mut self.state().history.unmet;
        for (fault, seen) in step.faults.iter().zip(self.fault_matches.borrow().iter()) {
            // A build that only reads consistently gives a stale read no chance, to its credit.
            if fault.inject != Injection::StaleRead && *seen < fault.nth.unwrap_or(1) {
                unmet.push((step.id, fault.request.to_string()));
            }
        }
        if let Some(hold) = &step.hold
            && self.hold_matches.get() < hold.again.unwrap_or(hold.first())
        {
            let again = hold.again.map(|number| format!(", number {number}"));
            unmet.push((
                step.id,
                format!("{}{}", hold.before, again.unwrap_or_default()),
            ));
        }
    }
}

/// False for the open that a step makes only because its actor was not yet running.
fn is_own(step: &Step, intent: &Intent) -> bool {
    !matches!(intent, Intent::Open(_)) || matches!(step.action.verb(), Verb::Open | Verb::Restart)
}
