//! An invariant that did not hold, and who is to blame.

use std::collections::BTreeMap;

use crate::diagnosis;
use crate::model::{self, AccountId, Findings};
use crate::{isolation, permission, shards, version_gate};
use domain::history::{History, Operation};
use domain::tenant::DEFAULT_NAMESPACE;
use domain::version::Version;
use scenario::invariants::{Cause, Invariant, Signature};

/// What one write or one decision did wrong.
#[derive(Debug, Clone, PartialEq)]
pub struct Breach {
    pub signature: Signature,
    /// In the invariant's own unit.
    pub amount: i64,
    /// That amount, by the step at which callers met it. None stands for the probes after the last.
    pub shown: BTreeMap<Option<usize>, i64>,
    /// The step most to blame.
    pub step: Option<usize>,
    /// Who did what against which bound, in a sentence or two.
    pub message: String,
    /// The build most to blame: its version, and its wheel's hash.
    pub culprit: Option<(Version, String)>,
    pub subject: Subject,
    /// The largest capacity that the limit has, or that its bucket was given. In tokens.
    pub capacity: Option<i64>,
}

/// What a breach is counted under, whatever its cause.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    Account(AccountId),
    /// The step that showed it. None for the probes after the last.
    Step(Option<usize>),
}

impl Breach {
    pub(super) fn new(
        invariant: Invariant,
        cause: Cause,
        amount: i64,
        blamed: &Operation,
        message: String,
    ) -> Self {
        let build = blamed.player.as_ref().map(|player| &player.build);
        Self {
            signature: Signature { invariant, cause },
            amount,
            shown: [(blamed.step, amount)].into(),
            step: blamed.step,
            message,
            culprit: build.map(|build| (build.version.clone(), build.sha256.clone())),
            subject: Subject::Step(blamed.step),
            capacity: None,
        }
    }

    pub(super) fn add(&mut self, step: Option<usize>, amount: i64) {
        self.amount += amount;
        *self.shown.entry(step).or_default() += amount;
    }
}

/// Every breach in a history, explained, and what else the model found.
pub fn find(history: &History, is_generated: bool) -> (Vec<Breach>, Findings) {
    let tenants = history.tenants();
    let (mut breaches, mut findings) = match tenants[..] {
        [] => of_one_namespace(history, is_generated),
        _ => Default::default(),
    };
    let mut seen = Vec::new();
    for tenant in tenants {
        let (mut of_tenant, found) = of_one_namespace(&history.of_tenant(tenant), is_generated);
        // A call that is about the whole table is judged with each namespace, and counts once.
        of_tenant.retain(|breach| !seen.contains(breach));
        seen.extend(of_tenant.clone());
        for mut breach in of_tenant {
            if tenant.name != DEFAULT_NAMESPACE {
                breach.message += &format!(" That is in the namespace `{}`.", tenant.name);
            }
            breaches.push(breach);
        }
        findings.violations.extend(found.violations);
        findings.tallies.extend(found.tallies);
        findings.precision.absorb(found.precision);
    }
    breaches.extend(of_the_stack(history));
    breaches.extend(isolation::check(history));
    (breaches, findings)
}

fn of_one_namespace(history: &History, is_generated: bool) -> (Vec<Breach>, Findings) {
    let mut findings = model::follow(history);
    // A search would meet this documented delay in every other run.
    (findings.violations).retain(|violation| !(is_generated && violation.is_within_ttl));
    let breaches = diagnosis::explain(history, &findings.violations, diagnosis::MECHANISMS);
    (breaches, findings)
}

/// The invariants that need no model.
fn of_the_stack(history: &History) -> impl Iterator<Item = Breach> {
    let checks = [
        version_gate::refused_writes,
        version_gate::minimum,
        version_gate::stamp,
        shards::check,
        permission::check,
    ];
    checks.into_iter().flat_map(|check| check(history))
}
