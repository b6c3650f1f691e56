//! Whether an acquire was rightly refused, and told the right time to wait.

use super::account::Room;
use super::allowances::rejection_cache::{self, Changes};
use super::allowances::{Allowance, Doubts, fault};
use super::bucket::Bucket;
use super::ids::{AccountId, BucketId};
use super::request::{Debit, Enforcement, Request};
use super::terms::{self, Milli, TOKEN, UNBOUNDED};
use super::{Model, Violation};
use base::text;
use domain::message::Exceeded;
use scenario::invariants::Invariant;

/// Half of a shorter wait cannot be told from rounding.
const SHORTEST_JUDGED_WAIT_MS: i64 = 100;

/// A limit that the request names, and that may refuse.
struct Check<'r> {
    debit: &'r Debit,
    amount: Milli,
    room: Room,
    /// Whether the refusal names it.
    is_blamed: bool,
}

enum Refusal<'c> {
    /// A limit can have been short.
    Justified,
    /// A fault, an overlap or the rejection cache can account for it, so it tells nothing of the balance.
    Excused,
    /// Every limit had room.
    Wrong,
    /// It tried a shard that had room, or every shard was drawn and one must have had. This much was withheld.
    WrongOnSomeShard(&'c Check<'c>, Milli),
    /// A year after the last step, when every bucket is full however it is split.
    LockOut,
}

impl Model<'_> {
    pub(super) fn judge_refusal(&mut self, request: &Request) {
        self.streak.extend(self.history, request.id);
        let is_outdated = self.may_be_from_memory(request, |bucket| &bucket.credited);
        // A slow call's refusal is judged at both ends of its span.
        let contest = (request.disturbance).filter(|why| *why != Allowance::SlowCall);
        let excuse = contest.or(is_outdated.then_some(Allowance::RejectionCache));
        let is_bounded = contest.is_some() && !is_outdated && self.is_contest_bounded(request);
        let checks = self.checks(request, is_bounded);
        let may_be_short = |check: &&Check| check.debit.doubts(&check.room).is_some();
        let unsure = Vec::from_iter(checks.iter().filter(may_be_short));
        let refusal = match unsure[..] {
            _ if excuse.is_some() && !is_bounded => Refusal::Excused,
            _ if request.operation.step.is_none() => {
                let is_full = unsure.iter().all(|check| check.room.low >= check.amount);
                if is_full {
                    Refusal::LockOut
                } else {
                    Refusal::Justified
                }
            }
            [] => Refusal::Wrong,
            [split] => self.judge_draws(request, split, &checks),
            _ => Refusal::Justified,
        };
        let is_short = |check: &Check| {
            check.debit.enforcement == Enforcement::Hard && check.room.high < check.amount
        };
        let is_open = matches!(refusal, Refusal::Justified | Refusal::Excused)
            && !checks.iter().any(is_short);
        self.count_decision(request, is_open.then(|| doubts(&unsure, excuse)));
        match refusal {
            Refusal::Justified if excuse.is_none() => {
                self.note_pending_default(request, &unsure);
                self.learn_from_refusal(request, &checks);
            }
            Refusal::Justified | Refusal::Excused => {}
            Refusal::Wrong => self.report_refusal(request, &checks),
            Refusal::WrongOnSomeShard(check, amount) => self.write_off(request, check, amount),
            Refusal::LockOut => self.report_lock_out(request, &checks),
        }
        for debit in request.debits.iter().filter(|debit| !debit.at.is_telling()) {
            // Tokens may have been moved to a new shard before the request was refused.
            self.buckets.account(&debit.account).maybe_touch(&debit.at);
        }
    }

    /// In a bounded contest, all that was in flight is taken off what each limit held.
    fn checks<'r>(&mut self, request: &'r Request, is_contested: bool) -> Vec<Check<'r>> {
        let (exceeded, _) = request.exceeded();
        let check = |debit: &'r Debit| {
            let (amount, AccountId { entity, limit, .. }) = (debit.refusable()?, &debit.account);
            let account = self.buckets.account(&debit.account);
            let mut room = account.room_throughout(&debit.at);
            if is_contested {
                let at_first = account.room(&debit.at.moved_to(request.overlap.first_ms()));
                room.low = room.low.min(at_first.low) - request.overlap.in_flight(limit);
            }
            let is_this = |named: &&Exceeded| named.entity == *entity && named.limit == *limit;
            let is_blamed = exceeded.iter().any(is_this);
            Some(Check {
                debit,
                amount,
                room,
                is_blamed,
            })
        };
        request.debits.iter().filter_map(check).collect()
    }

    /// Whether all that can stand in a request's way is tokens in flight.
    fn is_contest_bounded(&self, request: &Request) -> bool {
        let is_steady = |debit: &Debit| {
            let bucket = &self.buckets.all[&debit.account.bucket()];
            let account = &bucket.accounts[&debit.account.limit];
            debit.enforcement == Enforcement::Hard
                && debit.at.shards == 1
                && !bucket.is_heated
                && account.has_one_definition()
                && !account.is_broken
                && account.room(&debit.at).has_one_clock
                && !account.may_turn_between(request.operation.span.start, &debit.at)
        };
        request.views.all.len() == 1
            && fault::is_bounded(self.history, request.id)
            && request.overlap.is_bounded()
            && request.debits.iter().all(is_steady)
    }

    /// Whether the caller can have been refused without knowing of these changes.
    fn may_be_from_memory(&mut self, request: &Request, changes: fn(&Bucket) -> &Changes) -> bool {
        let ttl = self
            .configs
            .process(&request.operation.role)
            .rejection_cache_ttl;
        request.debits.iter().any(|debit| {
            let changes = changes(&self.buckets.all[&debit.account.bucket()]);
            rejection_cache::may_hide(changes, self.history, request.id, ttl)
        })
    }

    /// For a request that only one limit can have refused.
    fn judge_draws<'c>(
        &mut self,
        request: &Request,
        split: &'c Check,
        all: &[Check],
    ) -> Refusal<'c> {
        let (bucket, shards) = (split.debit.account.bucket(), split.debit.at.shards);
        let is_only_split =
            |check: &Check| check.debit.at.shards == 1 || check.debit.account.bucket() == bucket;
        let has_drawn_all = self.streak.has_drawn_all(shards)
            && self
                .configs
                .process(&request.operation.role)
                .shards
                .get(&bucket)
                == Some(&shards)
            && all.iter().all(is_only_split);
        let has_tried_one_with_room = self.buckets.all[&bucket].passed_over_by == Some(request.id)
            && all.iter().all(|check| check.debit.account.bucket() == bucket)
            && split.is_blamed
            // The slow pass cuts a shard to its share.
            && split.amount <= split.room.low.min(split.room.ceiling / Milli::from(shards));
        let account = self.buckets.account(&split.debit.account);
        let enough = (account.grain).enough_for_some_shard(account.limit(), split.amount, shards);
        match split.room.low - enough {
            spare @ 0.. if has_drawn_all => Refusal::WrongOnSomeShard(split, spare + TOKEN),
            _ if has_tried_one_with_room && request.disturbance.is_none() => {
                Refusal::WrongOnSomeShard(split, split.amount.max(TOKEN))
            }
            _ => Refusal::Justified,
        }
    }

    fn report_refusal(&mut self, request: &Request, checks: &[Check]) {
        let is_to_blame = |check: &&Check| check.is_blamed && check.room.low < UNBOUNDED;
        let Some(check) = checks.iter().find(is_to_blame) else {
            let account = blamed_account(request);
            let what = format!("was refused by {account}, which has no say over that request");
            self.report(request.id, Invariant::TooFew, &what).account = Some(account);
            return;
        };
        let withheld = match check.debit.at.shards {
            1 => check.room.low - check.amount + TOKEN,
            _ => check.amount.max(TOKEN),
        };
        self.write_off(request, check, withheld);
    }

    /// Reports tokens as withheld, and takes them off so that they are not counted again.
    fn write_off(&mut self, request: &Request, check: &Check, amount: Milli) {
        let account = self.buckets.account(&check.debit.account);
        account.is_broken = true;
        (account.each()).for_each(|states| states.write_off(amount, &check.debit.at));
        self.report_withheld(request, check, check.room.low, amount);
    }

    fn report_withheld(
        &mut self,
        request: &Request,
        check: &Check,
        held: Milli,
        amount: Milli,
    ) -> &mut Violation {
        let account = &check.debit.account;
        let asked = text::count(terms::in_tokens(check.amount) as usize, "token");
        let which = match self.buckets.account(account).limit() {
            Some(_) => format!("should have held {}", held / TOKEN),
            None => "config no longer holds".to_owned(),
        };
        let what = format!("was refused {asked} of {account}, which {which}");
        let violation = self.report_on(account, request.id, Invariant::TooFew, &what);
        violation.amount = terms::in_tokens(amount / TOKEN * TOKEN).max(1);
        violation
    }

    fn report_lock_out(&mut self, request: &Request, checks: &[Check]) {
        if !self.history.is_last_probe(request.id) {
            return;
        }
        // A client before 0.15 can name every limit that it declared, so the least full comes first.
        let blamed = checks.iter().filter(|check| check.is_blamed);
        let account = match blamed.min_by_key(|check| check.room.low) {
            Some(check) => check.debit.account.clone(),
            None => blamed_account(request),
        };
        let author = request.operation.author();
        let violation = self.report_on(&account, request.id, Invariant::Recovery, "was refused");
        violation.message =
            format!("{author} is still refused by {account} a year after the last step.");
    }

    /// Notes a refusal that only a default from before its change accounts for.
    fn note_pending_default(&mut self, request: &Request, unsure: &[&Check]) {
        let [check] = unsure else { return };
        let (at, account) = (&check.debit.at, self.buckets.account(&check.debit.account));
        let held = account.room_on_current_terms(at).low;
        let (spare, is_step) = (held - check.amount, request.operation.step.is_some());
        if account.awaits_expiry() && at.shards == 1 && spare >= 0 && is_step {
            let amount = account.limit().map_or(TOKEN, |_| spare + TOKEN);
            account.write_off_current(amount, at);
            (self.report_withheld(request, check, held, amount)).is_within_ttl = true;
        }
    }

    /// A limit that refuses an undisturbed request on an unsplit bucket holds less than was asked.
    fn learn_from_refusal(&mut self, request: &Request, checks: &[Check]) {
        let blamed = Vec::from_iter(checks.iter().filter(|check| check.is_blamed));
        // A child's limit can be named for what its parent lacks.
        let is_one_entity = (blamed.iter())
            .all(|check| check.debit.account.entity == blamed[0].debit.account.entity);
        let mut is_plain = !blamed.is_empty() && request.views.all.len() == 1;
        for check in &blamed {
            let (at, account) = (&check.debit.at, self.buckets.account(&check.debit.account));
            let is_telling = at.shards == 1
                && check.debit.enforcement == Enforcement::Hard
                && !account.is_broken;
            is_plain &= is_telling && account.is_settled();
            is_plain &= check.room.has_one_clock && check.amount <= check.room.ceiling;
            if is_telling && at.is_calm && is_one_entity {
                (account.each()).for_each(|states| states.note_shortage(check.amount, at));
            }
        }
        if is_plain && !self.may_be_from_memory(request, |bucket| &bucket.debited) {
            self.judge_wait(request, &blamed);
        }
    }

    fn judge_wait(&mut self, request: &Request, blamed: &[&Check]) {
        let raised = request.operation.outcome.raised().expect("it was refused");
        let seconds = raised.retry_after_seconds.unwrap_or(0.0);
        let wait_ms = (seconds * 1000.0).round().clamp(0.0, 1e15) as i64;
        let (now_ms, took_ms) = (self.now_ms, blamed[0].debit.at.took_ms());
        let mut room_after = |check: &Check, ms: i64| {
            let then = check.debit.at.moved_to(now_ms + ms);
            self.buckets.account(&check.debit.account).room(&then)
        };
        let too_soon = (blamed.iter()).find(|check| room_after(check, wait_ms).high < check.amount);
        let fits_halfway =
            |check: &&Check| room_after(check, wait_ms / 2 - took_ms).low >= check.amount;
        // The wait is the longest of all the call's resources.
        let is_too_long = request.exceeded().1.is_empty()
            && wait_ms >= SHORTEST_JUDGED_WAIT_MS + 2 * took_ms
            && blamed.iter().all(fits_halfway);
        let (account, how) = match too_soon {
            Some(check) => (&check.debit.account, "when it would be refused again"),
            None if is_too_long => (&blamed[0].debit.account, "though half of that is enough"),
            None => return,
        };
        let what = format!("was told to wait {seconds} s for {account}, {how}");
        self.report_on(account, request.id, Invariant::RetryAfter, &what);
    }
}

fn doubts(unsure: &[&Check], excuse: Option<Allowance>) -> Doubts {
    let mut doubts = Doubts::from_iter(excuse);
    for Check { debit, room, .. } in unsure {
        doubts.extend(debit.doubts(room).into_iter().flatten());
        doubts.extend(match debit.enforcement {
            Enforcement::Uncertain(why) => Some(why),
            Enforcement::Hidden => Some(Allowance::OldClient),
            _ => None,
        });
    }
    doubts
}

/// The first limit that the refusal names.
fn blamed_account(request: &Request) -> AccountId {
    let (entity, limit) = match request.exceeded().0.first() {
        Some(first) => (&first.entity, first.limit.as_str()),
        None => (&request.acquire.entity, ""),
    };
    BucketId::new(entity, &request.acquire.resource).account(limit)
}
