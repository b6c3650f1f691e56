//! What an acquire is held to, and whether it was rightly admitted.

use std::collections::BTreeSet;

use super::account::{Account, Deadline, Room};
use super::allowance::{Allowance, Doubts};
use super::balance::Moment;
use super::bucket::BucketId;
use super::command::Command;
use super::config::Config;
use super::states::States;
use super::terms::{self, Milli, TOKEN};
use super::views::{CONFIG_CACHE_MS, Views};
use super::{AccountId, Model, Violation, release_of};
use domain::action::{Acquire, Path};
use domain::history::{Intent, Operation, OutcomeKind};
use domain::release::{Capability, Release};
use domain::script::Injection;
use domain::table::config::{Limit, Switch};
use domain::table::key::ANY_RESOURCE;
use scenario::invariants::Invariant;

/// What one acquire owes one account.
#[derive(Debug, Clone)]
pub struct Stake {
    pub account: AccountId,
    /// None if the request does not name the limit.
    pub amount: Option<Milli>,
    pub duty: Duty,
    pub at: Moment,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Duty {
    Enforced,
    /// Debited, and never a reason to refuse.
    Soft,
    Bypassed,
    /// A session quota, which this client is too old to see. The fast path may debit it all the same.
    Hidden,
    /// It may be debited and may refuse, or not.
    Uncertain(Allowance),
}

/// One acquire at the moment when its caller learns the answer.
pub struct Request<'a> {
    pub id: usize,
    pub operation: &'a Operation,
    pub acquire: &'a Acquire,
    pub views: Views,
    /// Why it is not calm.
    pub disturbance: Option<Allowance>,
    /// The calls that overlap it, and may be about its resource.
    pub rivals: Vec<(usize, &'a Operation)>,
    pub stakes: Vec<Stake>,
}

impl Stake {
    /// Whether the request fits whichever shard it draws.
    pub fn surely_fits(&self, room: &Room) -> bool {
        let (amount, shards) = (self.amount.unwrap_or(0), Milli::from(self.at.shards));
        room.low >= amount && (shards == 1 || room.spent <= room.ceiling / shards - amount)
    }
}

impl Account {
    /// The fast path obeys the bucket's stamps, which a caller that does not waive the limit can leave off (ADR-151).
    fn with_stamps(&mut self, duty: Duty, is_waived_by_config: bool, at: &Moment) -> Duty {
        let is_waived = matches!(duty, Duty::Soft | Duty::Bypassed);
        if is_waived_by_config && !is_waived {
            self.may_lack_stamp = true;
        }
        let is_unsure = match duty {
            Duty::Soft | Duty::Bypassed => self.may_lack_stamp && is_waived_by_config,
            Duty::Enforced => at.began_ms + at.skew_ms.min(0) <= self.may_keep_stamp_ms,
            Duty::Hidden | Duty::Uncertain(_) => false,
        };
        if is_waived && at.is_slow_path && at.is_telling() {
            self.may_lack_stamp = false;
        }
        if is_unsure {
            Duty::Uncertain(Allowance::MissedStamp)
        } else {
            duty
        }
    }
}

impl Request<'_> {
    /// Whether an admin call or a sweep overlaps it.
    pub fn meets_a_change(&self) -> bool {
        (self.rivals.iter()).any(|(_, rival)| may_change_a_balance(rival))
    }

    /// A setter reaches a balance only through its terms, so one that leaves them alone excuses nothing.
    fn meets_a_change_of(&self, account: &Account) -> bool {
        let has_changed = account.has_changed_since(self.operation.span.start);
        (self.rivals.iter())
            .any(|(_, rival)| may_change_a_balance(rival) && (has_changed || !is_setter(rival)))
    }

    /// Whether its call takes other resources too.
    pub fn is_one_of_several(&self) -> bool {
        self.operation
            .acquire()
            .is_some_and(|whole| !whole.also.is_empty())
    }

    /// Whether its call takes this resource too, as another request.
    pub fn is_beside(&self, resource: &str) -> bool {
        let takes =
            |whole: &Acquire| whole.resource == resource || whole.also.contains_key(resource);
        resource != self.acquire.resource && self.operation.acquire().is_some_and(takes)
    }

    /// Whether the refusal blames only its call's other resources.
    fn is_refused_for_another(&self) -> bool {
        let raised = self.operation.outcome.raised();
        let exceeded = raised.map_or(&[][..], |raised| &raised.exceeded);
        !exceeded.is_empty() && exceeded.iter().all(|own| self.is_beside(&own.resource))
    }

    /// The limits that the caller takes one bucket to have, if it reads this config.
    pub fn limits(&self, config: &Config, entity: &str) -> Vec<Limit> {
        match &self.acquire.limits {
            Some(own) => own.iter().map(|(name, l)| l.as_stored(name)).collect(),
            None => config.limits(release_of(self.operation), entity, &self.acquire.resource),
        }
    }

    /// The entity, and the parent that it cascades to in this config.
    pub fn owners<'c>(&'c self, config: &'c Config) -> impl Iterator<Item = &'c str> {
        let parent = config.debited_parent(&self.acquire.entity, &self.acquire.resource);
        [self.acquire.entity.as_str()].into_iter().chain(parent)
    }

    pub fn is_disabled_in(&self, config: &Config) -> bool {
        let switch = |owner| config.switch(owner, &self.acquire.resource);
        self.owners(config)
            .any(|owner| switch(owner) == Switch::Disabled)
    }

    fn duty(&self, entity: &str, name: &str, seen: &[Vec<Limit>], stored: Option<&Limit>) -> Duty {
        let is_bypassed = |config: &Config| {
            config.switch(entity, &self.acquire.resource) == Switch::Bypassed
                && !self.operation.lacks(Capability::SoftLimits)
        };
        let is_hidden = self.operation.lacks(Capability::SessionQuotas)
            && stored.is_some_and(|limit| limit.reset_after.is_some());
        let as_seen = |limits: &Vec<Limit>| match limits.iter().find(|own| own.name == name) {
            Some(limit) if limit.soft => Duty::Soft,
            Some(_) => Duty::Enforced,
            None if is_hidden => Duty::Hidden,
            None if self.acquire.limits.is_some() => Duty::Uncertain(Allowance::Override),
            None => Duty::Uncertain(Allowance::ChangedDefault),
        };
        let uncached = || self.views.uncached.iter();
        let is_owner = |config: &Config| self.owners(config).any(|owner| owner == entity);
        if !uncached().all(|config| is_owner(config)) {
            Duty::Uncertain(Allowance::Overlap)
        } else if uncached().all(|config| is_bypassed(config)) {
            Duty::Bypassed
        } else if uncached().any(|config| is_bypassed(config)) {
            Duty::Uncertain(Allowance::Overlap)
        } else if seen
            .iter()
            .all(|limits| as_seen(limits) == as_seen(&seen[0]))
        {
            as_seen(&seen[0])
        } else {
            Duty::Uncertain(Allowance::ConfigCache)
        }
    }
}

impl<'a> Model<'a> {
    pub(super) fn decide(&mut self, id: usize, is_admitted: bool) {
        let operation = self.operation(id);
        let acquire = operation.acquire().expect("only an acquire is decided");
        if !acquire.is_compound() {
            return self.decide_on(id, acquire, is_admitted);
        }
        let has_failed = !is_admitted && operation.outcome.kind() != OutcomeKind::Limited;
        let (parts, before) = (acquire.parts(&operation.outcome), self.violations.len());
        for part in &parts {
            self.decide_on(id, part, is_admitted);
        }
        // All or none: one resource's good reason to fail is enough, and a bad one counts once.
        let is_of_the_failure =
            |own: &mut Violation| has_failed && own.invariant != Invariant::Cascade;
        let mut failures: Vec<_> = self
            .violations
            .extract_if(before.., is_of_the_failure)
            .collect();
        if failures.len() == parts.len() {
            self.violations.push(failures.remove(0));
        }
    }

    /// For one resource.
    fn decide_on(&mut self, id: usize, acquire: &Acquire, is_admitted: bool) {
        let mut request = self.request(id, acquire);
        self.check_parent(&mut request, is_admitted);
        if is_admitted {
            self.judge_admission(&request);
        } else if request.operation.outcome.kind() != OutcomeKind::Limited {
            self.judge_failed_acquire(&request);
        } else if !request.is_refused_for_another() {
            self.judge_refusal(&request);
        }
        if !is_admitted && request.is_one_of_several() {
            // It may have been debited, and given back.
            for stake in &request.stakes {
                self.bucket(&stake.account.bucket()).maybe_touch(&stake.at);
            }
        }
        self.allow_for_faults(&request);
        if request.acquire.path == Path::Fast {
            let process = self.configs.process(&request.operation.role);
            let met = request
                .stakes
                .iter()
                .map(|s| (s.account.bucket(), s.at.shards));
            process.shards.extend(met);
        }
        if is_admitted {
            self.open_lease(request);
        }
    }

    fn request<'r>(&mut self, id: usize, acquire: &'r Acquire) -> Request<'r>
    where
        'a: 'r,
    {
        let operation = self.operation(id);
        let mut rivals = self.numbered_rivals(id, operation.span.start);
        rivals.retain(|(_, rival)| resource_of(rival).is_none_or(|own| own == acquire.resource));
        let disturbance = if self.history.is_disturbed(id) {
            Some(Allowance::Fault)
        } else if !rivals.is_empty() {
            Some(Allowance::Overlap)
        } else {
            (self.now_ms > operation.began_ms).then_some(Allowance::SlowCall)
        };
        let mut request = Request {
            id,
            operation,
            acquire,
            views: self.configs.resolve(self.history, id, self.now_ms),
            disturbance,
            rivals,
            stakes: Vec::new(),
        };
        let owners = request
            .views
            .uncached
            .iter()
            .flat_map(|config| request.owners(config));
        let owners: BTreeSet<&str> = owners.collect();
        let stakes = owners
            .into_iter()
            .flat_map(|owner| self.stakes(&request, owner));
        request.stakes = stakes.collect();
        request
    }

    /// Also gives each account of the bucket the terms that this caller has for it.
    fn stakes(&mut self, request: &Request, entity: &str) -> Vec<Stake> {
        let id = BucketId::new(entity, &request.acquire.resource);
        let views = request.views.all.iter();
        let seen: Vec<Vec<Limit>> = views.map(|config| request.limits(config, entity)).collect();
        let stored = (self.configs.current).limits(Release::NEWEST, entity, &id.resource);
        let is_bypassed = self.configs.current.switch(entity, &id.resource) == Switch::Bypassed;
        let shards = self.bucket(&id).shards;
        let at = Moment {
            began_ms: request.operation.began_ms,
            skew_ms: request.operation.skew_ms,
            is_calm: request.disturbance.is_none(),
            is_slow_path: request.acquire.path == Path::Slow,
            ..self.now(shards)
        };
        let bucket = self.bucket(&id);
        for limit in seen[0].iter().chain(&stored).chain(seen.iter().flatten()) {
            let account = bucket.accounts.entry(limit.name.clone());
            account.or_insert_with(|| Account::new(States::unused(limit, &at)));
        }
        let until = bucket.expiry(at.now_ms);
        let why = match request.acquire.limits {
            None if release_of(request.operation) < Release::NEWEST => Allowance::OldClient,
            _ => Allowance::Override,
        };
        let mut stakes = Vec::new();
        for (name, account) in &mut bucket.accounts {
            let is_named = |limit: &&Limit| limit.name == *name;
            let stored = stored.iter().find(is_named);
            account.drop_expired_terms(at.now_ms, false);
            account.change(seen[0].iter().find(is_named).or(stored), until, why, &at);
            for stale in seen[1..].iter().flatten().filter(is_named) {
                if !account.is_settled() || shards > 1 {
                    account.allow(stale, until, &at);
                } else if account
                    .limit()
                    .is_some_and(|own| !terms::have_one_shape(own, stale))
                {
                    account.allow(stale, Deadline::At(at.now_ms + CONFIG_CACHE_MS), &at);
                }
            }
            let amount = request.acquire.consume.get(name);
            let is_waived = is_bypassed || stored.is_some_and(|limit| limit.soft);
            account.may_lack_stamp |= is_waived && request.acquire.limits.is_some();
            let duty = if request.meets_a_change_of(account) {
                Duty::Uncertain(Allowance::Overlap)
            } else {
                request.duty(entity, name, &seen, stored)
            };
            let duty = account.with_stamps(duty, is_waived, &at);
            for tokens in amounts(request.operation, name) {
                account.note_amount(tokens);
            }
            stakes.push(Stake {
                account: id.account(name),
                amount: amount.map(|tokens| Milli::from(*tokens) * TOKEN),
                duty,
                at,
            });
        }
        stakes
    }

    fn judge_admission(&mut self, request: &Request) {
        if request
            .views
            .uncached
            .iter()
            .all(|config| request.is_disabled_in(config))
        {
            let Acquire {
                entity, resource, ..
            } = request.acquire;
            let what = format!("was admitted for {entity} on {resource}, which is disabled");
            self.report(request.id, Invariant::Disabled, &what);
        }
        let mut doubts = Doubts::from_iter(request.disturbance);
        let mut is_exact = doubts.is_empty();
        for stake in &request.stakes {
            let (at, account) = (
                &stake.at,
                self.account(&stake.account).expect("it has a stake"),
            );
            if stake.amount.is_some() && !matches!(stake.duty, Duty::Soft | Duty::Bypassed) {
                let room = account.room(at);
                if !stake.surely_fits(&room) {
                    is_exact = false;
                    doubts.extend(room.doubts);
                    doubts.extend((at.shards > 1).then_some(Allowance::ShardDraw));
                }
            }
            self.debit(request.id, stake);
            let debited = &mut self.bucket(&stake.account.bucket()).debited;
            debited.insert(request.operation.role.clone(), at.now_ms);
        }
        self.count_decision(request, (!is_exact).then_some(doubts));
    }

    fn debit(&mut self, id: usize, stake: &Stake) {
        let (at, account) = (
            &stake.at,
            self.account(&stake.account).expect("it has a stake"),
        );
        account.is_on_bucket |=
            stake.amount.is_some() && matches!(stake.duty, Duty::Enforced | Duty::Soft);
        match (stake.amount, stake.duty) {
            (None, _) | (_, Duty::Bypassed) => account.each().for_each(|states| {
                states.maybe_write(at, Allowance::WindowOpening, |balance| balance.touch(at));
            }),
            (Some(amount), Duty::Enforced) => self.admit(id, stake, amount),
            (Some(amount), Duty::Soft) => {
                account.debt += amount;
                account.each().for_each(|states| {
                    states.write(at, |balance| {
                        balance.touch(at);
                        balance.lower(amount, at);
                        balance.charge(amount, at);
                    });
                });
            }
            (Some(amount), Duty::Hidden) => {
                self.admit_unseen(id, stake, amount);
                self.maybe_debit(stake, amount, Allowance::OldClient);
            }
            (Some(amount), Duty::Uncertain(why)) => self.maybe_debit(stake, amount, why),
        }
    }

    pub(super) fn maybe_debit(&mut self, stake: &Stake, amount: Milli, why: Allowance) {
        let Some(account) = self.account(&stake.account) else {
            return;
        };
        account.debt += amount;
        account.note_amount(amount);
        for states in account.each() {
            states.maybe_write(&stake.at, why, |balance| {
                balance.touch(&stake.at);
                balance.lower(amount, &stake.at);
            });
        }
    }

    /// A debit may have been made and not given back. Each lost reply may have repeated a debit or a refund.
    fn allow_for_faults(&mut self, request: &Request) {
        if request.disturbance != Some(Allowance::Fault) {
            return;
        }
        let repeats = self.lost_replies(request.id);
        for stake in &request.stakes {
            let amount = stake.amount.unwrap_or(0);
            self.maybe_debit(stake, amount * (1 + repeats), Allowance::Fault);
            for states in self
                .account(&stake.account)
                .into_iter()
                .flat_map(Account::each)
            {
                states.adjust(&stake.at, |balance| balance.raise(amount * repeats));
            }
        }
    }

    pub(super) fn lost_replies(&self, id: usize) -> Milli {
        let exchanges = self.history.exchanges(id);
        exchanges
            .filter(|e| e.injected == Some(Injection::LostReply))
            .count() as Milli
    }

    pub(super) fn count_decision(&mut self, request: &Request, open_by: Option<Doubts>) {
        match open_by {
            _ if request.operation.step.is_none() => {}
            None => self.precision.note_exact(),
            Some(doubts) => self.precision.note_open(doubts),
        }
    }
}

/// The one resource that a call is about, if it names one.
fn resource_of(operation: &Operation) -> Option<&str> {
    match &operation.intent {
        Intent::Call(_, arguments) => arguments["resource"]
            .as_str()
            .filter(|own| *own != ANY_RESOURCE),
        _ => operation
            .acquire()
            .filter(|own| own.also.is_empty())
            .map(|own| own.resource.as_str()),
    }
}

/// Each amount of a limit that a call can take or give back, on any of its resources.
pub fn amounts<'a>(operation: &'a Operation, limit: &'a str) -> impl Iterator<Item = Milli> + 'a {
    operation.acquire().into_iter().flat_map(move |acquire| {
        let asked = [&acquire.consume].into_iter().chain(acquire.also.values());
        let asked = asked.filter_map(move |amounts| Some(Milli::from(*amounts.get(limit)?)));
        let calls = acquire.within.iter().map(|call| &call.amounts);
        let later = calls.chain([&acquire.adjust]);
        let later = later.filter_map(move |amounts| Some(Milli::from(*amounts.get(limit)?)));
        asked.chain(later).map(|tokens| tokens.abs() * TOKEN)
    })
}

fn is_setter(operation: &Operation) -> bool {
    Command::of(&operation.intent).is_some_and(|command| !matches!(command, Command::Credit { .. }))
}

/// Whether a call can give a bucket other terms, or tokens.
pub fn may_change_a_balance(operation: &Operation) -> bool {
    match &operation.intent {
        Intent::Call(method, _) => ![
            "get_",
            "list_",
            "resolve_",
            "check_",
            "available",
            "time_until_",
        ]
        .iter()
        .any(|v| method.starts_with(v)),
        Intent::Cli { arguments, .. } => {
            !["deploy", "upgrade"].contains(&arguments.first().map_or("", String::as_str))
        }
        Intent::Provision(_) | Intent::Sweep | Intent::Seed => true,
        Intent::CreateTable
        | Intent::Open(_)
        | Intent::Acquire(_)
        | Intent::Aggregate
        | Intent::Heat => false,
    }
}
