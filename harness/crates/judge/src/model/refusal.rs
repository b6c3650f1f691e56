//! Whether an acquire was rightly refused, and told the right time to wait.

use super::account::{Account, Room};
use super::acquire::{Duty, Request, Stake};
use super::allowance::{Allowance, Doubts};
use super::bucket::Bucket;
use super::terms::{self, Milli, TOKEN};
use super::{AccountId, Model};
use base::text;
use domain::history::{History, refusals_that_show_empty};
use domain::release::Capability;
use scenario::invariants::Invariant;

/// Half of a shorter wait cannot be told from rounding.
const SHORTEST_JUDGED_WAIT_MS: i64 = 100;

/// The same request, refused again and again with nothing in between.
#[derive(Debug, Default)]
pub struct Streak {
    last: usize,
    length: i64,
}

/// A limit that the request names, and that may refuse.
struct Gate<'r> {
    stake: &'r Stake,
    amount: Milli,
    room: Room,
    /// Whether the refusal names it.
    is_blamed: bool,
}

impl Streak {
    fn extend(&mut self, history: &History, id: usize) -> i64 {
        let [last, own] = [self.last, id].map(|id| &history.operations[id]);
        let is_repeat = id == self.last + 1
            && (&last.role, &last.intent, last.began_ms) == (&own.role, &own.intent, own.began_ms);
        (self.last, self.length) = (id, if is_repeat { self.length + 1 } else { 1 });
        self.length
    }
}

impl Model<'_> {
    pub(super) fn judge_refusal(&mut self, request: &Request) {
        let streak = self.streak.extend(self.history, request.id);
        let mut gates = self.gates(request);
        let is_outdated = self.is_from_an_outdated_cache(request, credits);
        // A slow call's refusal is judged at both ends of its span.
        let disturbance = request
            .disturbance
            .filter(|why| *why != Allowance::SlowCall);
        let excuse = disturbance.or(is_outdated.then_some(Allowance::RejectionCache));
        let is_bounded = disturbance.is_some() && !is_outdated && self.is_contest_bounded(request);
        if is_bounded {
            for gate in &mut gates {
                gate.room.low = self.uncontested(request, gate.stake);
            }
        }
        let is_certain =
            |gate: &Gate| gate.stake.duty == Duty::Enforced && gate.room.high < gate.amount;
        let unsure: Vec<&Gate> = gates
            .iter()
            .filter(|g| !g.stake.surely_fits(&g.room))
            .collect();
        let open_by = (!gates.iter().any(is_certain)).then(|| doubts(&unsure, excuse));
        let withheld = match unsure[..] {
            _ if excuse.is_some() && !is_bounded => None,
            // A year on, every bucket is full, however it is split.
            _ if request.operation.step.is_none() => unsure
                .iter()
                .all(|gate| gate.room.low >= gate.amount)
                .then_some(None),
            [] => Some(None),
            [split] if self.has_drawn_every_shard(request, split, &gates, streak) => {
                let account = self.account(&split.stake.account).expect("it has a stake");
                let spread = account.enough_for_some_shard(split.amount, split.stake.at.shards);
                (split.room.low >= spread).then_some(Some((split, split.room.low - spread + TOKEN)))
            }
            _ => None,
        };
        self.count_decision(request, open_by.filter(|_| withheld.is_none()));
        match withheld {
            Some(on_split) => self.report_refusal(request, &gates, on_split),
            None if excuse.is_none() => {
                self.note_pending_default(request, &unsure);
                self.learn_from_refusal(request, &gates);
            }
            None => {}
        }
        for stake in request.stakes.iter().filter(|stake| !stake.at.is_telling()) {
            // Tokens may have been moved to a new shard before the request was refused.
            for states in self
                .account(&stake.account)
                .into_iter()
                .flat_map(Account::each)
            {
                states.maybe_write(&stake.at, Allowance::WindowOpening, |b| b.touch(&stake.at));
            }
        }
    }

    fn gates<'r>(&mut self, request: &'r Request) -> Vec<Gate<'r>> {
        let exceeded = &request
            .operation
            .outcome
            .raised()
            .expect("it was refused")
            .exceeded;
        let gate = |stake: &'r Stake| {
            let AccountId { entity, limit, .. } = &stake.account;
            Some(Gate {
                stake,
                amount: stake
                    .amount
                    .filter(|_| !matches!(stake.duty, Duty::Soft | Duty::Bypassed))?,
                room: self.account(&stake.account)?.room_throughout(&stake.at),
                is_blamed: exceeded
                    .iter()
                    .filter(|own| !request.is_beside(&own.resource))
                    .any(|own| own.entity == *entity && own.limit == *limit),
            })
        };
        request.stakes.iter().filter_map(gate).collect()
    }

    /// Whether it was refused from memory, just after another process made one of these changes.
    fn is_from_an_outdated_cache(
        &mut self,
        request: &Request,
        changes: fn(&Bucket) -> Vec<(i64, &String)>,
    ) -> bool {
        let operation = request.operation;
        let ttl_ms = self.configs.process(&operation.role).rejection_cache_ms;
        let has_asked = self
            .history
            .exchanges(request.id)
            .any(|e| e.traits.contains(&"bucket"));
        let buckets = request
            .stakes
            .iter()
            .map(|stake| &self.buckets[&stake.account.bucket()]);
        let mut changes = buckets.flat_map(changes);
        ttl_ms > 0
            && !operation.lacks(Capability::RejectionCache)
            && !has_asked
            && changes.any(|(ms, by)| self.now_ms - ms <= ttl_ms && *by != operation.role)
    }

    fn has_drawn_every_shard(
        &mut self,
        request: &Request,
        split: &Gate,
        gates: &[Gate],
        streak: i64,
    ) -> bool {
        let (bucket, shards) = (split.stake.account.bucket(), split.stake.at.shards);
        let is_only_split =
            |gate: &Gate| gate.stake.at.shards == 1 || gate.stake.account.bucket() == bucket;
        let known = self
            .configs
            .process(&request.operation.role)
            .shards
            .get(&bucket);
        shards > 1
            && known == Some(&shards)
            && gates.iter().all(is_only_split)
            && streak >= refusals_that_show_empty(shards)
    }

    fn report_refusal(
        &mut self,
        request: &Request,
        gates: &[Gate],
        on_split: Option<(&Gate, Milli)>,
    ) {
        if request.operation.step.is_none() {
            return self.report_lock_out(request, gates);
        }
        let blamed = gates
            .iter()
            .find(|gate| gate.is_blamed && gate.room.low < terms::UNBOUNDED);
        let withheld = on_split.or(blamed.map(|gate| match gate.stake.at.shards {
            1 => (gate, gate.room.low - gate.amount + TOKEN),
            _ => (gate, gate.amount.max(TOKEN)),
        }));
        let Some((gate, amount)) = withheld else {
            let account = blamed_account(request);
            let what = format!("was refused by {account}, which has no say over that request");
            self.report(request.id, Invariant::TooFew, &what).account = Some(account);
            return;
        };
        let account = self.account(&gate.stake.account).expect("it has a stake");
        account.is_broken = true;
        // So that the same tokens are not counted again.
        account
            .each()
            .for_each(|states| states.write_off(amount, &gate.stake.at));
        self.report_withheld(request, gate, gate.room.low, amount, false);
    }

    fn report_withheld(
        &mut self,
        request: &Request,
        gate: &Gate,
        held: Milli,
        amount: Milli,
        is_within_ttl: bool,
    ) {
        let account = &gate.stake.account;
        let limit = self.account(account).and_then(|own| own.limit().cloned());
        let asked = text::count(terms::in_tokens(gate.amount) as usize, "token");
        let what = match limit {
            Some(_) => format!(
                "was refused {asked} of {account}, which should have held {}",
                held / TOKEN
            ),
            None => format!("was refused {asked} of {account}, which config no longer holds"),
        };
        let violation = self.report(request.id, Invariant::TooFew, &what);
        violation.amount = terms::in_tokens(amount / TOKEN * TOKEN).max(1);
        violation.account = Some(account.clone());
        violation.limit = limit;
        violation.is_within_ttl = is_within_ttl;
    }

    fn report_lock_out(&mut self, request: &Request, gates: &[Gate]) {
        if !self.history.is_last_probe(request.id) {
            return;
        }
        // A client before 0.15 can name every limit that it declared, so the least full comes first.
        let blamed = gates
            .iter()
            .filter(|gate| gate.is_blamed)
            .min_by_key(|gate| gate.room.low);
        let account = blamed.map_or_else(
            || blamed_account(request),
            |gate| gate.stake.account.clone(),
        );
        let limit = self.account(&account).and_then(|own| own.limit().cloned());
        let violation = self.report(request.id, Invariant::Recovery, "was refused");
        violation.message = format!(
            "{} is still refused by {account} a year after the last step.",
            request.operation.author()
        );
        (violation.account, violation.limit) = (Some(account), limit);
    }

    /// Notes a refusal that only a default from before its change accounts for.
    fn note_pending_default(&mut self, request: &Request, unsure: &[&Gate]) {
        let [gate] = unsure else { return };
        let (at, account) = (
            &gate.stake.at,
            self.account(&gate.stake.account).expect("it has a stake"),
        );
        let held = account.room_on_current_terms(at).low;
        if account.awaits_expiry()
            && at.shards == 1
            && held >= gate.amount
            && request.operation.step.is_some()
        {
            let amount = account
                .limit()
                .map_or(TOKEN, |_| held - gate.amount + TOKEN);
            account.write_off_current(amount, at);
            self.report_withheld(request, gate, held, amount, true);
        }
    }

    /// A limit that refuses an undisturbed request on an unsplit bucket holds less than was asked.
    fn learn_from_refusal(&mut self, request: &Request, gates: &[Gate]) {
        let blamed: Vec<&Gate> = gates.iter().filter(|gate| gate.is_blamed).collect();
        let mut is_plain = !blamed.is_empty() && request.views.all.len() == 1;
        for Gate {
            stake,
            amount,
            room,
            ..
        } in &blamed
        {
            let account = self.account(&stake.account).expect("it has a stake");
            let is_telling =
                stake.at.shards == 1 && stake.duty == Duty::Enforced && !account.is_broken;
            is_plain &=
                is_telling && account.is_settled() && room.has_one_clock && *amount <= room.ceiling;
            // A child's limit can be named for what its parent lacks.
            if is_telling
                && stake.at.is_calm
                && blamed
                    .iter()
                    .all(|gate| gate.stake.account.entity == stake.account.entity)
            {
                account
                    .each()
                    .for_each(|states| states.note_shortage(*amount, &stake.at));
            }
        }
        if is_plain && !self.is_from_an_outdated_cache(request, debits) {
            self.judge_wait(request, &blamed);
        }
    }

    fn judge_wait(&mut self, request: &Request, blamed: &[&Gate]) {
        let raised = request.operation.outcome.raised();
        let seconds = raised
            .and_then(|raised| raised.retry_after_seconds)
            .unwrap_or(0.0);
        let wait_ms = (seconds * 1000.0).round().clamp(0.0, 1e15) as i64;
        let took_ms = self.now_ms - request.operation.began_ms;
        let mut room_after = |gate: &Gate, ms: i64| {
            let account = self.account(&gate.stake.account).expect("it has a stake");
            account.room(&gate.stake.at.later(ms))
        };
        let too_soon = blamed
            .iter()
            .find(|gate| room_after(gate, wait_ms).high < gate.amount);
        // The wait is the longest of all the call's resources.
        let mut exceeded = raised.into_iter().flat_map(|raised| &raised.exceeded);
        let is_its_own = !exceeded.any(|own| request.is_beside(&own.resource));
        let (gate, how) = match too_soon {
            Some(gate) => (gate, "when it would be refused again"),
            None if is_its_own
                && wait_ms >= SHORTEST_JUDGED_WAIT_MS + 2 * took_ms
                && blamed
                    .iter()
                    .all(|gate| room_after(gate, wait_ms / 2 - took_ms).low >= gate.amount) =>
            {
                (&blamed[0], "though half of that is enough")
            }
            None => return,
        };
        let account = gate.stake.account.clone();
        let limit = self.account(&account).and_then(|own| own.limit().cloned());
        let what = format!("was told to wait {seconds} s for {account}, {how}");
        let violation = self.report(request.id, Invariant::RetryAfter, &what);
        (violation.account, violation.limit) = (Some(account), limit);
    }
}

fn doubts(unsure: &[&Gate], excuse: Option<Allowance>) -> Doubts {
    let mut doubts = Doubts::from_iter(excuse);
    for Gate { stake, room, .. } in unsure {
        doubts.extend(&room.doubts);
        doubts.extend((stake.at.shards > 1).then_some(Allowance::ShardDraw));
        match stake.duty {
            Duty::Uncertain(why) => doubts.insert(why),
            Duty::Hidden => doubts.insert(Allowance::OldClient),
            Duty::Enforced | Duty::Soft | Duty::Bypassed => false,
        };
    }
    doubts
}

/// The first limit that the refusal names.
fn blamed_account(request: &Request) -> AccountId {
    let raised = request.operation.outcome.raised();
    let mut exceeded = raised.into_iter().flat_map(|raised| &raised.exceeded);
    let first = exceeded.find(|own| !request.is_beside(&own.resource));
    AccountId {
        entity: first
            .map_or(&request.acquire.entity, |own| &own.entity)
            .clone(),
        resource: request.acquire.resource.clone(),
        limit: first.map(|own| own.limit.clone()).unwrap_or_default(),
    }
}

fn credits(bucket: &Bucket) -> Vec<(i64, &String)> {
    bucket.credited.iter().map(|(ms, by)| (*ms, by)).collect()
}

fn debits(bucket: &Bucket) -> Vec<(i64, &String)> {
    bucket.debited.iter().map(|(by, ms)| (*ms, by)).collect()
}
