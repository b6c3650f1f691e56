//! Setters: config becomes what they were asked for, and the table must then say the same.

use std::collections::{BTreeMap, BTreeSet};

use super::allowances::{Allowance, config_cache};
use super::calls::{has_succeeded, release_of};
use super::command::{Command, Credit, Query};
use super::config::{Config, Entity, Settings};
use super::ids::BucketId;
use super::{Model, readers};
use domain::history::{Exchange, Intent};
use domain::release::{Capability, Release};
use domain::table::{Key, Level, Namespace, Place, Table};
use scenario::invariants::Invariant;

#[derive(Default)]
pub struct Stack {
    pub has_provisioner: bool,
    /// The levels that the provisioner is known to manage.
    managed: BTreeSet<Level>,
    may_manage_others: bool,
    /// The case wrote the version record directly.
    pub is_version_seeded: bool,
}

/// A running call that is not an acquire.
pub struct Call {
    /// None if the model does not know it, and so takes its writes from the table.
    pub command: Option<Command>,
    asked: Writes,
    /// No fault strikes it, and no other setter overlaps it.
    pub is_alone: bool,
    /// Its build knows every feature that it is asked to write or keep.
    pub is_understood: bool,
    /// The buckets that it has written.
    pub buckets: BTreeSet<BucketId>,
    has_written_config: bool,
}

/// What some levels and entities are left with.
#[derive(Clone, Default)]
struct Writes {
    levels: BTreeMap<Level, Settings>,
    entities: BTreeMap<String, Option<Entity>>,
}

impl Writes {
    fn asked_by(command: &Command, config: &Config, managed: &BTreeSet<Level>) -> Self {
        let mut asked = Self::default();
        match command.clone() {
            Command::Edit(level, edit) => {
                let settings = edit.applied_to(config.level(&level));
                asked.levels.insert(level, settings);
            }
            Command::Apply(named) => {
                let removed = (managed.iter()).map(|level| (level.clone(), Settings::default()));
                asked.levels.extend(removed.chain(named));
            }
            Command::CreateEntity(name, record) => asked.entities.extend([(name, Some(record))]),
            Command::SetParent(name, parent) => {
                let cascade = config.entities.get(&name).is_some_and(|old| old.cascade);
                asked
                    .entities
                    .insert(name, Some(Entity { parent, cascade }));
            }
            Command::Credit(..) | Command::Read(_) => {}
        }
        asked
    }

    /// Leaves out what config already says.
    fn changing(mut self, config: &Config) -> Self {
        (self.levels).retain(|level, settings| config.level(level) != *settings);
        (self.entities).retain(|name, record| config.entities.get(name) != record.as_ref());
        self
    }

    fn keys(&self) -> Vec<Key> {
        let levels = self.levels.keys().map(|level| Key::config("", level));
        let entities = self.entities.keys().map(|name| Key::entity("", name));
        levels.chain(entities).collect()
    }
}

impl Call {
    /// Whether its process has cached the limits of a bucket that it writes.
    pub fn fills_the_cache(&self) -> bool {
        (self.asked.levels.keys()).any(config_cache::is_filled_by_setting)
    }

    pub fn is_judged(&self) -> bool {
        self.command.is_some() && self.is_alone && self.is_understood
    }

    /// Whether it uses a feature that needs the Lambdas to be recent.
    pub fn is_gated(&self) -> bool {
        let before_gates = Release::all().rfind(|release| !release.has(Capability::VersionGate));
        let is_plain =
            |settings: &Settings| before_gates.is_some_and(|r| settings.is_understood_by(r));
        !self.asked.levels.values().all(is_plain)
    }

    /// Why it may not have taken effect at the instant when it began.
    fn doubt(&self, is_overlapped: bool) -> Option<Allowance> {
        match self.is_alone {
            true => is_overlapped.then_some(Allowance::Overlap),
            false => Some(Allowance::Fault),
        }
    }
}

impl Model<'_> {
    pub(super) fn begin_admin_call(&mut self, id: usize) {
        let operation = self.operation(id);
        let mut active = self.running.active.iter().map(|id| self.operation(*id));
        let outer = active.find(|other| other.step == operation.step);
        let release = release_of(operation).min(release_of(outer.unwrap_or(operation)));
        let command = Command::of(&operation.intent).filter(|command| match command {
            Command::Credit(..) => release.has(Capability::TopUps),
            Command::SetParent(..) => release.has(Capability::MovedParents),
            _ => !self.hands_over(id),
        });
        let config = &self.configs.current;
        let asked = |command| Writes::asked_by(command, config, &self.stack.managed);
        let asked = command.as_ref().map(asked).unwrap_or_default();
        let is_known = |(level, asked): (&Level, &Settings)| {
            let mut kept = config.level(level);
            (kept.limits, kept.exposes_a_window) = (Vec::new(), false);
            asked.is_understood_by(release) && kept.is_understood_by(release)
        };
        let mut overlap = self.overlap(id, self.position);
        overlap.others.extend(self.history.overlapping(id));
        let call = Call {
            is_alone: !self.history.is_disturbed(id) && !overlap.has_a_change(),
            is_understood: asked.levels.iter().all(is_known),
            command,
            asked,
            buckets: BTreeSet::new(),
            has_written_config: false,
        };
        let doubt = call.doubt(self.is_overlapped(id));
        if let Some(Command::Credit(bucket, credit)) = &call.command
            && (doubt.is_some() || has_succeeded(operation))
        {
            self.credit(id, bucket, credit, doubt);
        }
        self.running.admin_calls.insert(id, call);
    }

    pub(super) fn is_overlapped(&self, id: usize) -> bool {
        self.history.overlapping(id).next().is_some()
    }

    /// Whether a command has the provisioner do its work.
    fn hands_over(&self, id: usize) -> bool {
        let outer = self.operation(id);
        let later = self.history.operations[id + 1..].iter();
        let mut inner = later.take_while(|other| other.span.start < outer.span.end);
        inner.any(|other| {
            other.step == outer.step
                && matches!(Command::of(&other.intent), Some(Command::Apply(_)))
        })
    }

    /// A write tells when a setter took effect. What it took to be is what was asked.
    pub(super) fn note_config_writes(&mut self, exchange: &Exchange, table: &Table) {
        let (id, default) = (exchange.operation, table.default_namespace().id);
        let (call, nothing) = (self.running.admin_calls.get(&id), Writes::default());
        let judged = call.filter(|call| call.is_judged());
        let (asked, mut written) = (
            judged.map_or(&nothing, |call| &call.asked),
            Writes::default(),
        );
        for change in &exchange.changes {
            let item = change.after.as_deref();
            match change.key.place() {
                Place::Config { namespace, level } if namespace == default => {
                    let asked = asked.levels.get(&level).cloned();
                    let settings = asked.unwrap_or_else(|| Settings::stored(item));
                    written.levels.insert(level, settings);
                }
                Place::Entity { namespace, entity } if namespace == default => {
                    let asked = asked.entities.get(entity).cloned().flatten();
                    let record = asked.or(item.map(Entity::stored));
                    written.entities.insert(entity.to_owned(), record);
                }
                _ if change.key == Key::version_record() => {
                    self.stack.is_version_seeded = self.operation(id).player.is_none();
                }
                _ => {}
            }
        }
        // A setter changes only what it was asked to, and a client or the aggregator changes no config.
        let written = written.changing(&self.configs.current);
        let may_change_any = call.is_some_and(|call| {
            let is_apply = matches!(call.command, Some(Command::Apply(_)));
            !call.is_judged() || is_apply && self.stack.may_manage_others
        });
        let stray = (written.keys().into_iter()).find(|key| !asked.keys().contains(key));
        if let Some(key) = stray.filter(|_| !may_change_any) {
            let what = format!("changed the {key}, which it was not asked to");
            self.report(id, Invariant::Config, &what);
        }
        self.set_config(id, written);
    }

    fn set_config(&mut self, id: usize, changes: Writes) {
        if changes.keys().is_empty() {
            return;
        }
        let mut reaches_all_shards = false;
        if let Some(call) = self.running.admin_calls.get_mut(&id) {
            call.has_written_config = true;
            reaches_all_shards = call.is_alone && call.is_understood && !self.is_overlapped(id);
        }
        let before = self.configs.current.clone();
        let config = self.configs.edit(id, self.now_ms);
        config.levels.extend(changes.levels);
        for (name, record) in changes.entities {
            match record {
                Some(record) => config.entities.insert(name, record),
                None => config.entities.remove(&name),
            };
        }
        let (role, configs) = (&self.operation(id).role, [&*before, &self.configs.current]);
        (self.buckets).follow_config(role, configs, reaches_all_shards, self.now());
    }

    pub(super) fn end_admin_call(&mut self, id: usize, table: &Table) {
        let Some(call) = self.running.admin_calls.remove(&id) else {
            return;
        };
        let operation = self.operation(id);
        // A custom resource that the version gate refuses returns all the same.
        let may_be_refused = matches!(operation.intent, Intent::Provision(_))
            && !call.has_written_config
            && self.running.out_of_step.contains(&id)
            && call.is_gated();
        let has_succeeded = has_succeeded(operation) && !may_be_refused;
        match &call.command {
            None => self.load(id, &call.buckets, table.default_namespace()),
            Some(Command::Read(query)) if has_succeeded => {
                let views = match query {
                    Query::Resolved(_) => self.configs.resolve(self.history, id, self.now_ms).all,
                    _ => self.configs.readable_by(self.history, id),
                };
                let what = readers::misreading(operation, query, &views);
                self.report_any(id, what.map(|what| (Invariant::Config, what)));
            }
            // Among other calls it can land at either end of its span.
            Some(Command::Credit(bucket, credit)) if self.is_overlapped(id) => {
                self.credit(id, bucket, credit, call.doubt(true));
            }
            Some(_) if has_succeeded && call.is_alone => {
                if call.is_understood {
                    self.compare_with_table(id, &call.asked, table);
                }
                self.settle_entity_levels(&call);
            }
            Some(_) => {}
        }
        let has_written = self.history.changes(id).next().is_some();
        (self.stack.managed, self.stack.may_manage_others) = match (call.command, &operation.intent)
        {
            (Some(Command::Apply(named)), _) if has_succeeded && call.is_alone => {
                (named.into_keys().collect(), false)
            }
            (_, Intent::Provision(_) | Intent::Seed) if has_written => (BTreeSet::new(), true),
            _ => return,
        };
    }

    fn credit(&mut self, id: usize, bucket: &BucketId, credit: &Credit, doubt: Option<Allowance>) {
        let (by, now) = (self.operation(id), self.now());
        let bucket = self.buckets.opened(bucket, &self.configs.current, &now);
        bucket.credit(by, credit, doubt, now);
    }

    /// What a call that the model does not know has left of these buckets.
    fn load(&mut self, id: usize, written: &BTreeSet<BucketId>, namespace: Namespace) {
        let (operation, now) = (self.operation(id), self.now());
        let is_hand_edit =
            operation.intent == Intent::Seed && self.history.changes(id).count() == 1;
        for id in written {
            let exists = namespace.shards(&id.entity, &id.resource).next().is_some();
            let bucket = self.buckets.load(id, &self.configs.current, namespace, now);
            bucket.is_hand_edited = (bucket.is_hand_edited || is_hand_edit) && exists;
            bucket.note_credit(&operation.role, now.now_ms);
        }
    }

    fn compare_with_table(&mut self, id: usize, asked: &Writes, table: &Table) {
        let namespace = table.default_namespace();
        let mut report = |subject: &str, asked: String, stored: String| {
            let what =
                format!("was asked to leave {subject} with {asked}, and left it with {stored}");
            self.report(id, Invariant::Config, &what);
        };
        for (level, asked) in &asked.levels {
            let stored = Settings::stored(namespace.config(level));
            if stored != *asked {
                let subject = format!("the {}", Key::config(namespace.id, level));
                report(&subject, asked.to_string(), stored.to_string());
            }
        }
        for (name, asked) in &asked.entities {
            let item = namespace.item(&Key::entity(namespace.id, name));
            let stored = item.map(Entity::stored);
            if stored != *asked {
                report(name, Entity::describe(asked), Entity::describe(&stored));
            }
        }
        self.set_config(id, asked.clone().changing(&self.configs.current));
    }

    /// Limits that are set on an entity reach its buckets before the setter returns (ADR-136).
    fn settle_entity_levels(&mut self, call: &Call) {
        let sets_limits = match &call.command {
            Some(Command::Edit(_, edit)) => edit.limits.is_some(),
            other => matches!(other, Some(Command::Apply(_))),
        };
        let (config, now) = (&self.configs.current, self.now());
        for (id, bucket) in self.buckets.all.iter_mut().filter(|_| sets_limits) {
            if let Some((level, _)) = config.resolve(Release::NEWEST, &id.entity, &id.resource)
                && matches!(level, Level::Entity { .. })
                && call.asked.levels.contains_key(level)
            {
                let at = now.on(bucket.shards);
                (bucket.accounts.values_mut()).for_each(|account| account.settle(&at));
            }
        }
    }
}
