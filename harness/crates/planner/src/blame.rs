//! Whether a stage is to blame for a harm, or the table as it is, or no order at all.

use crate::harm::{Harm, HarmKind};
use judge::Standing;
use judge::triage::{Contrast, Cover};
use scenario::invariants::{Cause, Invariant};

/// Defects that come with a release, with any mix of two, or with any change of a default. No
/// order avoids them, and each is bounded in known-defects.yaml or claims.yaml.
const BEYOND_ANY_ORDER: [Cause; 12] = [
    Cause::UnrecordedGrant,
    Cause::UnrecordedReset,
    Cause::SplitLoss,
    Cause::StaleCount,
    Cause::SkippedRefill,
    Cause::StrandedRefill,
    Cause::BlamedChild,
    Cause::UntrimmedShard,
    Cause::ScheduledWait,
    Cause::PendingDefault,
    Cause::StaleTerms,
    Cause::MixedTerms,
];

/// Their amounts grow with the traffic, of which no two rehearsals have the same.
const COUNTED_IN_CALLS: [Invariant; 4] = [
    Invariant::Error,
    Invariant::Cascade,
    Invariant::Disabled,
    Invariant::RetryAfter,
];

impl Harm {
    /// Whether it is a known risk that the order has no say in. A lock-out never is.
    pub fn is_beyond_any_order(&self) -> bool {
        let HarmKind::Breach { signature, .. } = &self.kind else {
            return false;
        };
        self.listed_as.is_some()
            && BEYOND_ANY_ORDER.contains(&signature.cause)
            && signature.invariant != Invariant::Recovery
    }

    pub fn comes_of_changed_config(&self) -> bool {
        let causes = [Cause::PendingDefault, Cause::StaleTerms, Cause::MixedTerms];
        matches!(&self.kind, HarmKind::Breach { signature, .. } if causes.contains(&signature.cause))
    }

    fn is_like(&self, other: &Self) -> bool {
        (&self.kind, self.shape) == (&other.kind, other.shape)
    }

    fn is_listed_with(&self, other: &Self) -> bool {
        self.listed_as.is_some() && self.listed_as == other.listed_as
    }
}

/// The harms that a stage is to blame for.
#[derive(Default)]
pub struct Blamed {
    /// They make it unsafe.
    pub hazards: Vec<Harm>,
    /// Known defects that come with it.
    pub risks: Vec<Harm>,
}

/// Triage, with the table as it is `today` for a baseline. What is no worse than that is left out.
pub fn triage(harms: &[Harm], today: &[Harm], is_a_risk: impl Fn(&Harm) -> bool) -> Blamed {
    let mut blamed = Blamed::default();
    for harm in harms {
        let contrast = contrast(harm, harms, today);
        // A known defect harms an operator like any other, unless no order avoids it.
        let cover = match matches!(contrast, Contrast::Worse(_)) && is_a_risk(harm) {
            true => Cover::Outright,
            false => Cover::Nothing,
        };
        match Standing::of(cover, &contrast) {
            Standing::New | Standing::Undecided => blamed.hazards.push(harm.clone()),
            Standing::Known => blamed.risks.push(harm.clone()),
            Standing::Inherited => {}
        }
    }
    blamed
}

/// How one of a rehearsal's `harms` compares with what the table has without any stage.
///
/// A shape is excused a harm that it has today: a breach up to today's amount, or any amount of the
/// same known defect, and a failure only from the same build or in the same words.
fn contrast(harm: &Harm, harms: &[Harm], today: &[Harm]) -> Contrast {
    let total = |all: &[Harm]| -> i64 {
        let alike = all.iter().filter(|other| other.is_like(harm));
        alike.map(|other| other.amount).sum()
    };
    let mut alike = today.iter().filter(|old| old.is_like(harm));
    let is_old = match &harm.kind {
        HarmKind::Command(_) | HarmKind::Lambdas | HarmKind::Unstored => false,
        HarmKind::Start(_) | HarmKind::Request(_) => alike.any(|old| old.build == harm.build),
        HarmKind::Aggregator => alike.any(|old| old.example == harm.example),
        HarmKind::Inspect(_) => alike.next().is_some(),
        HarmKind::Breach { signature, .. } => {
            let is_a_call = COUNTED_IN_CALLS.contains(&signature.invariant);
            alike.any(|old| harm.is_listed_with(old) || is_a_call && old.build == harm.build)
                || total(harms) <= total(today)
        }
    };
    match is_old {
        true => Contrast::NoWorse,
        false => Contrast::Worse(harm.example.clone()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use scenario::invariants::Signature;

    fn new_among(harms: &[Harm], today: &[Harm]) -> Vec<Harm> {
        triage(harms, today, |_| false).hazards
    }

    fn breach(invariant: Invariant, cause: Cause, shape: usize, amount: i64) -> Harm {
        Harm {
            kind: HarmKind::Breach {
                signature: Signature { invariant, cause },
                limit: Some("rpd".to_owned()),
            },
            shape: Some(shape),
            build: "0.14.0".to_owned(),
            amount,
            stage: 1,
            example: String::new(),
            listed_as: None,
            batch: 0,
        }
    }

    #[test]
    fn what_is_wrong_today_excuses_only_as_much_of_the_same_on_the_same_shape() {
        let excess = |shape, amount| breach(Invariant::Quota, Cause::Unexplained, shape, amount);
        let is_new = |harm| !new_among(&[harm], &[excess(0, 5)]).is_empty();
        assert!(!is_new(excess(0, 5)));
        assert!(is_new(excess(0, 6)));
        assert!(is_new(excess(1, 1)));
        assert!(is_new(breach(Invariant::Quota, Cause::Unenforced, 0, 1)));
        assert!(is_new(breach(Invariant::TooFew, Cause::Unexplained, 0, 1)));
    }

    #[test]
    fn more_calls_that_one_build_gets_wrong_today_are_not_new() {
        let wrong = |build: &str, amount| Harm {
            build: build.to_owned(),
            ..breach(Invariant::Cascade, Cause::Unexplained, 0, amount)
        };
        let new = new_among(
            &[wrong("0.14.0", 3), wrong("0.17.0", 3)],
            &[wrong("0.14.0", 1)],
        );
        assert_eq!(
            Vec::from_iter(new.iter().map(|harm| &harm.build)),
            ["0.17.0"]
        );
    }

    #[test]
    fn a_client_that_fails_today_excuses_no_other_build() {
        let failure = |build: &str| Harm {
            kind: HarmKind::Start("VersionMismatchError".to_owned()),
            build: build.to_owned(),
            ..breach(Invariant::Error, Cause::Unexplained, 0, 1)
        };
        let new = new_among(
            &[failure("0.15.1"), failure("0.17.0")],
            &[failure("0.15.1")],
        );
        assert_eq!(
            Vec::from_iter(new.iter().map(|harm| &harm.build)),
            ["0.17.0"]
        );
    }

    #[test]
    fn an_aggregator_that_fails_today_excuses_no_other_failure() {
        let failure = |example: &str| Harm {
            kind: HarmKind::Aggregator,
            example: example.to_owned(),
            ..breach(Invariant::Error, Cause::Unexplained, 0, 1)
        };
        let harms = [failure("KeyError"), failure("ImportError")];
        let new = new_among(&harms, &[failure("KeyError")]);
        assert_eq!(
            Vec::from_iter(new.iter().map(|harm| &harm.example)),
            ["ImportError"]
        );
    }

    #[test]
    fn only_a_listed_drift_is_a_risk_and_not_a_hazard() {
        let is_risk = |invariant, cause, listed: Option<&str>| {
            let listed_as = listed.map(str::to_owned);
            Harm {
                listed_as,
                ..breach(invariant, cause, 0, 1)
            }
            .is_beyond_any_order()
        };
        assert!(is_risk(
            Invariant::Quota,
            Cause::UnrecordedReset,
            Some("id")
        ));
        assert!(!is_risk(Invariant::Quota, Cause::UnrecordedReset, None));
        assert!(!is_risk(Invariant::Quota, Cause::Unenforced, Some("id")));
        assert!(!is_risk(Invariant::Recovery, Cause::StaleTerms, Some("id")));
    }
}
