//! Admitted against allowed, for each account and period.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Findings;
use super::account::Account;
use super::ids::AccountId;
use super::request::Debit;
use super::terms::{self, Milli, TOKEN};
use base::text;
use domain::history::History;
use domain::table::config::Limit;
use scenario::invariants::Invariant;

/// Admitted against allowed, for one limit in one period.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Tally {
    pub entity: String,
    pub resource: String,
    pub limit: String,
    /// When the period's first acquire came, from the start of the case.
    pub from: String,
    pub admitted: i64,
    pub allowed: i64,
}

#[derive(Debug, Default)]
struct Line {
    account: AccountId,
    first_operation: usize,
    from_ms: i64,
    /// Where in the log its last entry was made.
    position: usize,
    admitted: Milli,
    excess: Milli,
    /// What was left after the last admission.
    spare: Milli,
    /// What clients were admitted who do not see the limit.
    unseen: Milli,
    /// Those of their calls that the limit had room for, as long as no other caller takes that room.
    fitting: Vec<(usize, Milli)>,
}

impl Line {
    /// Takes out the unseen admissions that no longer fit in what is spare, latest first.
    fn crowd_out(&mut self) -> Vec<(usize, Milli)> {
        let unseen: Milli = self.fitting.iter().map(|(_, amount)| amount).sum();
        let mut overflow = (unseen - self.spare).max(0);
        (self.spare, self.excess) = ((self.spare - unseen).max(0), self.excess + overflow);
        let mut crowded = Vec::new();
        for (call, amount) in self.fitting.iter_mut().rev() {
            let excess = overflow.min(*amount);
            (*amount, overflow) = (*amount - excess, overflow - excess);
            crowded.extend((excess > 0).then_some((*call, excess)));
        }
        crowded
    }
}

/// What one call was admitted beyond a limit.
pub struct Overdraft {
    pub call: usize,
    pub amount: Milli,
    pub line: usize,
    pub is_within_ttl: bool,
}

impl Overdraft {
    fn of(call: usize, amount: Milli, line: usize, is_within_ttl: bool) -> Option<Self> {
        (amount > 0).then_some(Self {
            call,
            amount,
            line,
            is_within_ttl,
        })
    }
}

#[derive(Debug, Default)]
pub struct Ledger {
    lines: Vec<Line>,
    latest: BTreeMap<AccountId, usize>,
}

impl Ledger {
    /// The line for the period that an admission falls in.
    fn line(&mut self, id: usize, debit: &Debit, has_ended: impl Fn(&Line) -> bool) -> usize {
        let latest = self.latest.get(&debit.account).copied();
        let index = latest.filter(|index| !has_ended(&self.lines[*index]));
        let index = index.unwrap_or_else(|| {
            self.lines.push(Line {
                account: debit.account.clone(),
                first_operation: id,
                from_ms: debit.at.now_ms,
                ..Line::default()
            });
            self.lines.len() - 1
        });
        self.latest.insert(debit.account.clone(), index);
        self.lines[index].position = debit.at.position;
        index
    }

    /// Debits a hard limit, and returns what it did not have. A probe after the last step has a line of its own.
    pub fn admit(
        &mut self,
        id: usize,
        debit: &Debit,
        account: &mut Account,
        is_probe: bool,
    ) -> Vec<Overdraft> {
        let (Some(limit), Some(amount)) = (account.limit().cloned(), debit.amount) else {
            return Vec::new();
        };
        let excess = account.admit(amount, &debit.at);
        let (began, spare) = (account.period_began(), account.room(&debit.at).high.max(0));
        let is_within_ttl = excess.on_any_terms == 0 && account.awaits_expiry();
        account.is_broken |= excess.on_any_terms > 0;
        let has_ended = |line: &Line| {
            let has_turned = line.position < began && line.admitted > line.unseen;
            is_probe || limit.is_quota() && has_turned || has_outlived(line, &limit, debit)
        };
        let index = self.line(id, debit, has_ended);
        let line = &mut self.lines[index];
        let excess = match is_within_ttl {
            true => excess.on_current_terms,
            false => excess.on_any_terms,
        };
        line.admitted += amount;
        line.excess += excess;
        line.spare = spare;
        let age_ms = debit.at.now_ms - line.from_ms;
        if limit.terms().window_ms.is_none_or(|ms| age_ms >= ms) {
            line.fitting.clear();
        }
        let crowded = line.crowd_out().into_iter();
        if line.excess > 0 {
            line.spare = 0;
        }
        let crowded = crowded.flat_map(|(call, excess)| Overdraft::of(call, excess, index, false));
        Vec::from_iter(crowded.chain(Overdraft::of(id, excess, index, is_within_ttl)))
    }

    /// Counts what an old client was admitted against a session quota, without debiting that.
    pub fn admit_unseen(
        &mut self,
        id: usize,
        debit: &Debit,
        account: &Account,
        is_probe: bool,
    ) -> Option<Overdraft> {
        let (amount, room) = (debit.amount?, account.room(&debit.at).high);
        let window_ms = terms::recovery_ms(account.limit()?, debit.at.now_ms);
        let has_ended = |line: &Line| is_probe || debit.at.now_ms - line.from_ms >= window_ms;
        let index = self.line(id, debit, has_ended);
        let line = &mut self.lines[index];
        let excess = (line.unseen + amount - room).clamp(0, amount);
        line.admitted += amount;
        line.unseen += amount;
        line.fitting.push((id, amount - excess));
        line.excess += excess;
        line.spare = (room - line.unseen).max(0);
        Overdraft::of(id, excess, index, false)
    }

    /// Tokens of the account's latest period were given back.
    pub fn refund(&mut self, id: usize, account: &AccountId, amount: Milli) {
        if let Some(index) = self.latest.get(account) {
            let line = &mut self.lines[*index];
            let amount = amount.min(line.admitted - line.excess).max(0);
            line.admitted -= amount;
            line.spare += amount;
            for (_, kept) in line.fitting.iter_mut().filter(|(call, _)| *call == id) {
                *kept = (*kept - amount).max(0);
            }
        }
    }

    /// Gives each over-admission the totals of its whole period, and lists the periods of the scenario's own steps.
    pub fn close(&self, history: &History, findings: &mut Findings) {
        for violation in &mut findings.violations {
            let Some(line) = violation.tally.take().map(|index| &self.lines[index]) else {
                continue;
            };
            let bound = match violation.invariant {
                Invariant::Quota => "a quota",
                _ => "a capacity and refill",
            };
            let admitted = terms::in_tokens(line.admitted);
            violation.message = format!(
                "{admitted} admitted against {bound} of {} ({}). {} was the first to be admitted beyond it.",
                admitted - terms::in_tokens(line.excess),
                line.account,
                history.operations[violation.operation].in_step(),
            );
        }
        let is_shown = |line: &&Line| {
            line.admitted > 0 && history.operations[line.first_operation].step.is_some()
        };
        let mut lines: Vec<&Line> = self.lines.iter().filter(is_shown).collect();
        lines.sort_by_key(|line| &line.account);
        let tally = |line: &Line| Tally {
            entity: line.account.entity.clone(),
            resource: line.account.resource.clone(),
            limit: line.account.limit.clone(),
            from: text::duration(line.from_ms - history.start_ms()),
            admitted: terms::in_tokens(line.admitted),
            allowed: terms::in_tokens((line.admitted - line.excess + line.spare) / TOKEN * TOKEN),
        };
        findings.tallies = lines.into_iter().map(tally).collect();
    }
}

/// Whether a line that holds only unseen admissions is from an earlier window.
fn has_outlived(line: &Line, limit: &Limit, debit: &Debit) -> bool {
    let age_ms = debit.at.now_ms - line.from_ms;
    line.admitted == line.unseen && limit.terms().window_ms.is_some_and(|ms| age_ms >= ms)
}
