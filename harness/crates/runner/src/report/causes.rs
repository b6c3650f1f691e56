//! The cases that did not pass, grouped by what is wrong with them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::Report;
use crate::run::result::{CaseResult, Status};
use base::text;
use judge::{Failure, Standing};
use scenario::invariants::Invariant;

/// How many of a cause's other scenarios are named.
const MAX_NAMED: usize = 3;

/// The cases that have one cause.
pub struct Trouble<'a> {
    pub kind: Kind,
    pub title: String,
    /// The shortest comes first, as the one to replay.
    pub cases: Vec<&'a CaseResult>,
}

/// From what needs attention first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Breach,
    Expectation,
    /// It differs from its snapshot, or from what its baseline did.
    Record,
    /// It fails only under `--strict`, or in a search.
    Old,
    Unchecked,
}

impl<'a> Trouble<'a> {
    pub fn example(&self) -> &'a CaseResult {
        self.cases[0]
    }

    pub fn status(&self) -> Status {
        self.example().status
    }

    fn scenarios(&self) -> BTreeSet<&str> {
        self.cases.iter().map(|case| &*case.scenario).collect()
    }

    /// Such as "4 cases of 2 scenarios".
    pub fn extent(&self) -> String {
        match self.scenarios().len() {
            1 => text::count(self.cases.len(), "case"),
            scenarios => format!("{} cases of {scenarios} scenarios", self.cases.len()),
        }
    }

    /// The scenarios besides the example's.
    pub fn elsewhere(&self) -> Option<String> {
        let mut others = self.scenarios();
        others.remove(&*self.example().scenario);
        let named = text::join(others.iter().take(MAX_NAMED), ", ");
        match others.len() {
            0 => None,
            1..=MAX_NAMED => Some(format!("also in: {named}")),
            all => Some(format!("also in: {named} and {} more", all - MAX_NAMED)),
        }
    }
}

impl Report {
    /// Failures, then errors. Of one kind, the most widespread comes first.
    pub(super) fn troubles(&self) -> Vec<Trouble<'_>> {
        let mut groups: BTreeMap<(Kind, String), Vec<&CaseResult>> = BTreeMap::new();
        for case in self.troubled() {
            groups.entry(cause_of(case)).or_default().push(case);
        }
        let trouble = |((kind, title), mut cases): (_, Vec<_>)| {
            cases
                .sort_by_key(|case: &&CaseResult| case.timeline.rows.len() + case.timeline.omitted);
            Trouble { kind, title, cases }
        };
        let mut troubles: Vec<Trouble> = groups.into_iter().map(trouble).collect();
        troubles.sort_by_key(|own| (own.kind, Reverse(own.cases.len())));
        troubles
    }

    /// The troubles under their two headings. The second also stands over the run's own errors.
    pub(super) fn troubles_by_heading(&self) -> [(&'static str, Vec<Trouble<'_>>); 2] {
        let troubles = self.troubles().into_iter();
        let (errors, failures): (Vec<_>, Vec<_>) =
            troubles.partition(|own| own.kind == Kind::Unchecked);
        let are_new = failures.iter().all(|own| own.kind != Kind::Old);
        let title = if are_new { "New failures" } else { "Failures" };
        [(title, failures), ("Not checked", errors)]
    }
}

impl CaseResult {
    /// Its failures, from the one that says most of the cause. Those that are not new come last.
    pub(super) fn ranked_failures(&self) -> Vec<&Failure> {
        let mut failures = Vec::from_iter(&self.failures);
        failures.sort_by_key(|own| kind_of(own));
        failures
    }
}

fn kind_of(failure: &Failure) -> Kind {
    match failure.signature {
        _ if !failure.is_fatal() => Kind::Old,
        Some(_) => Kind::Breach,
        None if ["snapshot", "behaviour"].contains(&&*failure.check) => Kind::Record,
        None => Kind::Expectation,
    }
}

fn cause_of(case: &CaseResult) -> (Kind, String) {
    match case.ranked_failures().first() {
        Some(lead) if case.status == Status::Fail => (kind_of(lead), title_of(lead)),
        _ => (Kind::Unchecked, without_place(case.headline()).to_owned()),
    }
}

fn title_of(failure: &Failure) -> String {
    let check = &failure.check;
    match (&failure.known_as, failure.signature, failure.step) {
        (Some(id), ..) => format!("Known as {id}"),
        (_, Some(signature), _) if failure.standing == Some(Standing::Inherited) => {
            format!(
                "{} [{check}], as in the baseline",
                symptom(signature.invariant)
            )
        }
        (_, Some(signature), _) => format!("{} [{check}]", symptom(signature.invariant)),
        // The message begins with the step's verb, and the check's name ends with the key.
        (_, None, Some(_)) => format!(
            "`{}` of `{}` is not as expected",
            check.rsplit('.').next().unwrap_or_default(),
            failure.message.split([' ', ':']).next().unwrap_or_default()
        ),
        (_, None, None) => match check.as_str() {
            "snapshot" => "A snapshot does not match".to_owned(),
            "storage" => "What is stored has changed".to_owned(),
            "behaviour" => "A call answers or stores otherwise than on the baseline".to_owned(),
            _ => format!("`{check}` is not as declared"),
        },
    }
}

fn symptom(invariant: Invariant) -> &'static str {
    match invariant {
        Invariant::Quota => "A quota admits too much",
        Invariant::Rate => "A rate limit admits too much",
        Invariant::TooFew => "A request is refused although it fits",
        Invariant::RetryAfter => "A refusal names the wrong wait",
        Invariant::Error => "A call fails in an undocumented way",
        Invariant::Config => "Config is not stored or read as it was given",
        Invariant::Disabled => "Disabling is not obeyed",
        Invariant::Cascade => "A parent is debited wrongly",
        Invariant::RefusedWrite => "A refused write changes the table",
        Invariant::Minimum => "The minimum client version is lowered",
        Invariant::Stamp => "The version record overstates a Lambda",
        Invariant::Recovery => "A client is locked out for good",
        Invariant::Shards => "A bucket has too many shards",
        Invariant::Isolation => "One tenant's call touches another's items",
        Invariant::Permission => "A build's own policies deny its request",
    }
}

/// A problem's first line, without the step and the actor that it begins with.
fn without_place(problem: &str) -> &str {
    let line = problem.lines().next().unwrap_or_default();
    let cause = line.rsplit_once("): ").or(line.split_once(": "));
    cause.map_or(line, |(_, cause)| cause)
}
