//! How badly one history went, in a form in which two builds can be compared.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::breach::Subject;
use crate::model::Tally;
use crate::runs::Runs;
use crate::{Failure, judge, snapshot};
use domain::history::History;
use scenario::invariants::Invariant;
use scenario::{Case, Matcher, Plan};

pub struct Score {
    failures: Vec<Failure>,
    tallies: Vec<Tally>,
}

/// One thing that can be wrong by more or by less.
pub enum Measure<'a> {
    /// What callers met at one step, whatever its cause. A total would let one breach hide behind another.
    Breach(Invariant, &'a Subject, Option<usize>),
    /// A check, and the wrong value that a known defect gives for it.
    Check(&'a Failure, &'a Value),
}

impl<'a> Measure<'a> {
    pub fn of(failure: &'a Failure, listed_value: Option<&'a Value>) -> Vec<Self> {
        let Some(signature) = failure.signature else {
            return Vec::from_iter(listed_value.map(|value| Self::Check(failure, value)));
        };
        let places = (failure.breaches.iter())
            .flat_map(|breach| breach.shown.keys().map(|step| (&breach.subject, *step)));
        let places = BTreeSet::from_iter(places).into_iter();
        (places.map(|(subject, step)| Self::Breach(signature.invariant, subject, step))).collect()
    }
}

impl Score {
    /// The baseline's, then the candidate's.
    pub fn both(runs: &Runs) -> [Self; 2] {
        (runs.histories()).map(|history| Self::of(runs.case, runs.plan, history))
    }

    fn of(case: &Case, plan: &Plan, history: &History) -> Self {
        let judgement = judge(&case.scenario, plan, history);
        let (mut failures, tallies) = (judgement.failures, judgement.tallies);
        let observed = snapshot::render(&plan.notes, history);
        failures.extend(snapshot::compare(case, &observed, false));
        Self { failures, tallies }
    }

    pub fn fault(&self, measure: &Measure) -> f64 {
        match *measure {
            Measure::Breach(invariant, subject, step) => {
                let here = self
                    .shown(invariant, subject)
                    .filter(|(at, _)| **at == step);
                here.map(|(_, amount)| *amount as f64).sum()
            }
            Measure::Check(wanted, listed_value) => (self.failures.iter())
                .find(|failure| (&failure.check, failure.step) == (&wanted.check, wanted.step))
                .map_or(0.0, |failure| {
                    Matcher(&failure.expected).miss_towards(listed_value, &failure.actual)
                }),
        }
    }

    /// Whether it has that kind of fault at any step.
    pub fn has_the_like_of(&self, measure: &Measure) -> bool {
        match *measure {
            Measure::Breach(invariant, subject, _) => self.shown(invariant, subject).count() > 0,
            Measure::Check(..) => self.fault(measure) > 0.0,
        }
    }

    /// Such as "admits 16 where 0.17.0 admits 10", if it is the worse of the two.
    pub fn contrast(&self, measure: &Measure, baseline: &Self, name: &str) -> String {
        if let Measure::Breach(invariant, subject, _) = measure {
            let [admitted, by_baseline] = [self, baseline].map(|score| score.admitted(subject));
            let shows_it = match invariant {
                Invariant::Quota | Invariant::Rate => admitted > by_baseline,
                Invariant::TooFew => admitted < by_baseline,
                _ => false,
            };
            if shows_it {
                return format!("admits {admitted} where {name} admits {by_baseline}");
            }
        }
        match [self, baseline].map(|score| score.fault(measure)) {
            [more, less] if less > 0.0 => {
                format!("is wrong by {more} where {name} is wrong by {less}")
            }
            _ => format!("does what {name} does not"),
        }
    }

    fn shown(
        &self,
        invariant: Invariant,
        subject: &Subject,
    ) -> impl Iterator<Item = (&Option<usize>, &i64)> {
        (self.failures.iter().flat_map(|failure| &failure.breaches))
            .filter(move |breach| breach.signature.invariant == invariant)
            .filter(move |breach| breach.subject == *subject)
            .flat_map(|breach| &breach.shown)
    }

    fn admitted(&self, subject: &Subject) -> i64 {
        let Subject::Account(account) = subject else {
            return 0;
        };
        let is_of_it = |tally: &&Tally| {
            (&tally.entity, &tally.resource, &tally.limit)
                == (&account.entity, &account.resource, &account.limit)
        };
        let tallies = self.tallies.iter().filter(is_of_it);
        tallies.map(|tally| tally.admitted).sum()
    }
}
