//! Diagnosis only explains: tested on the histories of the known defects and accepted risks.

use std::collections::BTreeMap;

use super::lineup::Lineup;
use super::{in_parallel, testing};
use domain::spec::Spec;
use judge::breach::{Breach, Subject};
use judge::diagnosis::{self, MECHANISMS};
use judge::{known, model};
use scenario::invariants::Invariant;
use scenario::{Case, Suite};

/// What the baseline is compared on.
fn totals(breaches: &[Breach]) -> BTreeMap<(Invariant, &Subject), i64> {
    let mut totals = BTreeMap::new();
    for breach in breaches {
        let key = (breach.signature.invariant, &breach.subject);
        *totals.entry(key).or_default() += breach.amount;
    }
    totals
}

fn cases_that_break_something(suite: &Suite) -> Vec<Case> {
    let mut installer = testing::installer();
    let releases =
        ["0.14.0", "0.16.0", "0.17.0"].map(|release| Spec::Release(release.parse().unwrap()));
    let mut lineup = Lineup::install(&mut installer, None, &releases).unwrap();
    lineup.pin(&mut installer, &suite.scenarios).unwrap();
    let mut cases = Vec::new();
    for scenario in &suite.scenarios {
        cases.extend(lineup.cases(scenario, false).unwrap());
    }
    let breaks = |case: &Case| {
        case.id.starts_with("defects/")
            || !known::listed_for(suite, case).is_empty()
            || !case.plan(0).unwrap().breaks.is_empty()
    };
    cases.retain(|case| !case.cast.is_empty() && breaks(case));
    cases
}

#[test]
fn each_mechanism_explains_something_and_neither_it_nor_their_order_changes_a_total() {
    let mut suite = Suite::new(&crate::SCENARIOS).unwrap();
    suite.add_built_in(&crate::SCENARIOS).unwrap();
    let engine = testing::engine();
    let missed = in_parallel(&cases_that_break_something(&suite), 2, |case| {
        let (_, history) = engine.play(case, 0).unwrap();
        let violations = model::follow(&history).violations;
        let explain = |mechanisms: &[_]| diagnosis::explain(&history, &violations, mechanisms);
        let whole = explain(MECHANISMS);
        let reversed: Vec<_> = MECHANISMS.iter().rev().copied().collect();
        assert_eq!(explain(&reversed), whole, "{}", case.id);
        assert_eq!(totals(&explain(&[])), totals(&whole), "{}", case.id);
        let is_missed = |index: &usize| {
            let rest = explain(&[&MECHANISMS[..*index], &MECHANISMS[index + 1..]].concat());
            assert_eq!(totals(&rest), totals(&whole), "{}", case.id);
            rest != whole
        };
        (0..MECHANISMS.len()).filter(is_missed).collect::<Vec<_>>()
    });
    let missed: Vec<usize> = missed.into_iter().flatten().flatten().collect();
    for index in 0..MECHANISMS.len() {
        assert!(
            missed.contains(&index),
            "no scenario shows mechanism {index}"
        );
    }
}
