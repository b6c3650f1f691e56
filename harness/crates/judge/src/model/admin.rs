//! Setters: config becomes what they were asked for, and the table must then say the same.

use std::collections::{BTreeMap, BTreeSet};

use super::acquire::may_change_a_balance;
use super::bucket::BucketId;
use super::command::Command;
use super::config::{Entity, Settings};
use super::{Model, release_of};
use domain::history::{Exchange, Intent, Operation};
use domain::release::{Capability, Release};
use domain::table::{Key, Level, Place, Table};
use scenario::invariants::Invariant;

/// A running call that is not an acquire.
pub struct Call {
    /// None if the model does not know it, and so takes its writes from the table.
    pub command: Option<Command>,
    levels: BTreeMap<Level, Settings>,
    entity: Option<(String, Entity)>,
    /// No fault strikes it, and no other setter overlaps it.
    pub is_alone: bool,
    /// Its build knows every feature that it is asked to write or keep.
    pub is_understood: bool,
    /// The buckets that it has written.
    pub buckets: BTreeSet<BucketId>,
    has_written_config: bool,
}

impl Call {
    fn is_judged(&self) -> bool {
        self.command.is_some() && self.is_alone && self.is_understood
    }

    /// Whether it uses a feature that needs the Lambdas to be recent.
    pub fn is_gated(&self) -> bool {
        let before_gates = Release::all().rfind(|release| !release.has(Capability::VersionGate));
        let is_plain =
            |settings: &Settings| before_gates.is_some_and(|r| settings.is_understood_by(r));
        !self.levels.values().all(is_plain)
    }
}

impl Model<'_> {
    pub(super) fn begin_admin_call(&mut self, id: usize) {
        let operation = self.operation(id);
        let mut same_step = self.active.iter().map(|other| self.operation(*other));
        let outer = same_step.find(|other| other.step == operation.step);
        let release = outer.into_iter().chain([operation]).map(release_of).min();
        let release = release.expect("there is the call itself");
        let command = Command::of(&operation.intent).filter(|command| match command {
            Command::Credit { .. } => release.has(Capability::TopUps),
            Command::SetParent(..) => release.has(Capability::MovedParents),
            _ => !self.hands_over(id),
        });
        let config = &self.configs.current;
        let (mut levels, mut entity) = (BTreeMap::new(), None);
        match &command {
            Some(Command::Edit(level, edit)) => {
                levels.insert(level.clone(), edit.applied_to(config.level(level)));
            }
            Some(Command::Apply(named)) => {
                let managed = self.managed.iter().flatten();
                levels.extend(managed.map(|level| (level.clone(), Settings::default())));
                levels.extend(named.clone());
            }
            Some(Command::CreateEntity(name, record)) => {
                entity = Some((name.clone(), record.clone()))
            }
            Some(Command::SetParent(name, parent)) => {
                let cascade = config.entities.get(name).is_some_and(|own| own.cascade);
                entity = Some((
                    name.clone(),
                    Entity {
                        parent: parent.clone(),
                        cascade,
                    },
                ));
            }
            Some(Command::Credit { .. } | Command::Read(_)) | None => {}
        }
        let is_known = |(level, asked): (&Level, &Settings)| {
            let kept = Settings {
                switch: config.level(level).switch,
                cascade: config.level(level).cascade,
                is_corrupt: config.level(level).is_corrupt,
                ..Settings::default()
            };
            asked.is_understood_by(release) && kept.is_understood_by(release)
        };
        let later = self
            .history
            .overlapping(id)
            .map(|other| self.operation(other));
        let mut rivals = self.rivals(id, self.position).into_iter().chain(later);
        let call = Call {
            is_alone: !self.history.is_disturbed(id) && !rivals.any(may_change_a_balance),
            is_understood: levels.iter().all(is_known),
            command,
            levels,
            entity,
            buckets: BTreeSet::new(),
            has_written_config: false,
        };
        self.begin_credit(id, &call);
        self.admin_calls.insert(id, call);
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
        let (mut levels, mut entities) = (Vec::new(), Vec::new());
        let call = self.admin_calls.get(&id).filter(|call| call.is_judged());
        for change in &exchange.changes {
            let item = change.after.as_deref();
            match change.key.place() {
                Place::Config { namespace, level } if namespace == default => {
                    let asked = call.and_then(|call| call.levels.get(&level).cloned());
                    levels.push((level, asked.unwrap_or_else(|| Settings::stored(item))));
                }
                Place::Entity { namespace, entity } if namespace == default => {
                    let asked = call
                        .and_then(|call| call.entity.clone())
                        .filter(|(name, _)| name == entity);
                    entities.push((
                        entity.to_owned(),
                        asked.map(|(_, own)| own).or(item.map(Entity::stored)),
                    ));
                }
                _ => {}
            }
        }
        self.report_stray_writes(id, &levels, &entities);
        if exchange
            .changes
            .iter()
            .any(|change| change.key == Key::version_record())
        {
            self.is_version_seeded = self.operation(id).player.is_none();
        }
        self.set_config(id, levels, entities);
    }

    /// A setter changes only what it was asked to, and a client or the aggregator changes no config.
    fn report_stray_writes(
        &mut self,
        id: usize,
        levels: &[(Level, Settings)],
        entities: &[(String, Option<Entity>)],
    ) {
        let call = self.admin_calls.get(&id);
        let may_remove_any =
            |call: &Call| matches!(call.command, Some(Command::Apply(_))) && self.managed.is_none();
        if call.is_some_and(|call| !call.is_judged() || may_remove_any(call)) {
            return;
        }
        let config = &self.configs.current;
        let stray_levels = levels.iter().filter(|(level, settings)| {
            call.is_none_or(|call| !call.levels.contains_key(level))
                && config.level(level) != *settings
        });
        let stray_entities = entities.iter().filter(|(name, record)| {
            let asked = call.and_then(|call| call.entity.as_ref());
            asked.is_none_or(|(own, _)| own != name) && config.entities.get(name) != record.as_ref()
        });
        let mut keys = (stray_levels.map(|(level, _)| Key::config("", level)))
            .chain(stray_entities.map(|(name, _)| Key::entity("", name)));
        if let Some(key) = keys.next() {
            self.report(
                id,
                Invariant::Config,
                &format!("changed the {key}, which it was not asked to"),
            );
        }
    }

    fn set_config(
        &mut self,
        id: usize,
        mut levels: Vec<(Level, Settings)>,
        mut entities: Vec<(String, Option<Entity>)>,
    ) {
        let config = &self.configs.current;
        levels.retain(|(level, settings)| config.level(level) != *settings);
        entities.retain(|(name, record)| config.entities.get(name) != record.as_ref());
        if levels.is_empty() && entities.is_empty() {
            return;
        }
        if let Some(call) = self.admin_calls.get_mut(&id) {
            call.has_written_config = true;
        }
        let before = self.configs.current.clone();
        self.configs.edit(id, self.now_ms, |config| {
            levels
                .into_iter()
                .for_each(|(level, settings)| config.set_level(level, settings));
            for (name, record) in entities {
                match record {
                    Some(record) => config.entities.insert(name, record),
                    None => config.entities.remove(&name),
                };
            }
        });
        self.follow_config(id, &before);
    }

    pub(super) fn end_admin_call(&mut self, id: usize, table: &Table) {
        let Some(call) = self.admin_calls.remove(&id) else {
            return;
        };
        let operation = self.operation(id);
        // A custom resource that the version gate refuses returns all the same.
        let may_be_refused = matches!(operation.intent, Intent::Provision(_))
            && !call.has_written_config
            && self.out_of_step.contains(&id)
            && call.is_gated();
        let has_succeeded = has_succeeded(operation) && !may_be_refused;
        match &call.command {
            None => self.load_buckets(id, &call.buckets, table),
            Some(Command::Read(query)) if has_succeeded => self.judge_reading(id, query),
            Some(Command::Credit { .. }) => self.end_credit(id, &call),
            Some(_) if has_succeeded && call.is_alone => {
                if call.is_understood {
                    self.compare_with_table(id, &call, table);
                }
                self.settle_entity_levels(&call);
            }
            Some(_) => {}
        }
        match (&call.command, &operation.intent) {
            (Some(Command::Apply(named)), _) if has_succeeded && call.is_alone => {
                self.managed = Some(named.keys().cloned().collect());
            }
            (_, Intent::Provision(_) | Intent::Seed)
                if self.history.changes(id).next().is_some() =>
            {
                self.managed = None
            }
            _ => {}
        }
    }

    fn compare_with_table(&mut self, id: usize, call: &Call, table: &Table) {
        let namespace = table.default_namespace();
        for (level, asked) in &call.levels {
            let stored = Settings::stored(namespace.config(level));
            if stored != *asked {
                let key = Key::config(namespace.id, level);
                let what =
                    format!("was asked to leave the {key} with {asked}, and left it with {stored}");
                self.report(id, Invariant::Config, &what);
            }
        }
        if let Some((name, asked)) = &call.entity {
            let stored = namespace
                .item(&Key::entity(namespace.id, name))
                .map(Entity::stored);
            if stored.as_ref() != Some(asked) {
                let stored = stored.map_or("no record".to_owned(), |own| own.to_string());
                let what =
                    format!("was asked to leave {name} with {asked}, and left it with {stored}");
                self.report(id, Invariant::Config, &what);
            }
        }
        let entities = call
            .entity
            .iter()
            .map(|(name, own)| (name.clone(), Some(own.clone())));
        self.set_config(
            id,
            call.levels.clone().into_iter().collect(),
            entities.collect(),
        );
    }

    /// Limits that are set on an entity reach its buckets before the setter returns (ADR-136).
    fn settle_entity_levels(&mut self, call: &Call) {
        let sets_limits = match &call.command {
            Some(Command::Edit(_, edit)) => edit.limits.is_some(),
            other => matches!(other, Some(Command::Apply(_))),
        };
        let (config, now) = (self.configs.current.clone(), self.now(1));
        for (id, bucket) in self.buckets.iter_mut().filter(|_| sets_limits) {
            let governing = config.resolve(Release::NEWEST, &id.entity, &id.resource);
            let was_set = |level: &Level| {
                matches!(level, Level::Entity { .. }) && call.levels.contains_key(level)
            };
            if governing.is_some_and(|(level, _)| was_set(level)) {
                let at = super::Moment {
                    shards: bucket.shards,
                    ..now
                };
                bucket
                    .accounts
                    .values_mut()
                    .for_each(|account| account.settle(&at));
            }
        }
    }
}

/// Whether it returned, with no error in what it returned.
pub fn has_succeeded(operation: &Operation) -> bool {
    let Some(value) = operation.outcome.value() else {
        return false;
    };
    match operation.intent {
        Intent::Cli { .. } => value["exit"] == 0,
        Intent::Aggregate | Intent::Provision(_) => operation.outcome.handler_errors().is_empty(),
        _ => true,
    }
}
