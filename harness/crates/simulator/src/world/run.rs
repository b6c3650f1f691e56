//! One step while it runs: what it has begun, and which of its faults and holds have struck.

use std::cell::{Cell, RefCell, RefMut};

use super::scheduler::Parked;
use super::stack::Lambda;
use super::{Role, State, World, fault};
use domain::action::Verb;
use domain::build::Player;
use domain::history::Intent;
use domain::request::Request;
use domain::script::{Fault, Injection, Step};

/// Who makes a call, and why.
pub struct Caller<'a> {
    pub role: &'a str,
    pub player: &'a Player,
    pub intent: Intent,
    /// The function that it runs in.
    pub lambda: Option<&'a Lambda>,
}

pub(super) struct StepRun<'a> {
    pub world: &'a World<'a>,
    /// None for a recovery probe.
    pub step: Option<&'a Step>,
    /// The namespace that it names.
    pub namespace: Option<String>,
    /// The operations that it has begun.
    pub operations: RefCell<Vec<usize>>,
    /// How many requests each of the step's faults has matched.
    fault_matches: RefCell<Vec<u32>>,
    hold_matches: Cell<u32>,
}

impl<'a> StepRun<'a> {
    pub fn new(world: &'a World<'a>, step: Option<&'a Step>) -> Self {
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

    pub fn state(&self) -> RefMut<'_, State> {
        self.world.state.borrow_mut()
    }
    pub fn state_of(&self, role: &str) -> RefMut<'_, Role> {
        RefMut::map(self.state(), |state| {
            state.roles.entry(role.to_owned()).or_default()
        })
    }

    pub fn now_ms(&self) -> i64 {
        self.world.scheduler.now_ms()
    }

    pub fn by(&self) -> Option<&'a str> {
        self.step?.by.as_deref()
    }

    /// The actor of a step whose kind needs one.
    pub fn role(&self) -> &'a str {
        self.by().expect("the step was read with its actor")
    }

    pub fn player(&self, role: &str) -> &'a Player {
        &self.world.script.cast[role]
    }

    /// How a request waits for its turn, and which fault it meets.
    pub fn disturbances(&self, request: &Request, intent: &Intent) -> (Parked, Option<&'a Fault>) {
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
    pub fn first_own_call(&self) -> Option<usize> {
        let (step, history) = (self.step?, &self.state().history);
        let is_own = |id: &usize| is_own(step, &history.operations[*id].intent);
        self.operations.borrow().iter().copied().find(is_own)
    }

    pub fn note_unmet(&self, step: &Step) {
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
            let request = hold.before.to_string() + &again.unwrap_or_default();
            unmet.push((step.id, request));
        }
    }
}

/// False for the open that a step makes only because its actor was not yet running.
pub fn is_own(step: &Step, intent: &Intent) -> bool {
    !matches!(intent, Intent::Open(_)) || matches!(step.action.verb(), Verb::Open | Verb::Restart)
}
