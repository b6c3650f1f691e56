//! A reader returns what was set.

use serde_json::Value;

use super::calls::release_of;
use super::command::Query;
use super::config::{Config, Entity, Settings};
use super::{Model, spelling};
use domain::release::Release;
use domain::table::Level;
use domain::table::config::Limit;
use scenario::invariants::Invariant;

impl Model<'_> {
    pub(super) fn judge_reading(&mut self, id: usize, query: &Query) {
        let operation = self.operation(id);
        let (release, value) = (release_of(operation), operation.outcome.value());
        let value = value.expect("it succeeded");
        let views = match query {
            Query::Resolved(_) => self.configs.resolve(self.history, id, self.now_ms).all,
            Query::Level(_) | Query::Entity(_) => self.configs.readable_by(self.history, id),
        };
        let expected = |config: &Config| match query {
            Query::Level(level) => Answer::Limits(config.level(level).limits_for(release)),
            Query::Resolved(id) => Answer::Limits(config.limits(release, &id.entity, &id.resource)),
            Query::Entity(name) => Answer::Entity(config.entities.get(name).cloned()),
        };
        let actual = Answer::given(query, value);
        let allows =
            |config| is_unreadable(config, query, release) || Some(expected(config)) == actual;
        if !views.iter().any(|config| allows(config)) {
            let [actual, expected] =
                [actual, Some(expected(&views[0]))].map(|answer| match answer {
                    Some(Answer::Limits(limits)) => Settings::of(limits).to_string(),
                    Some(Answer::Entity(record)) => Entity::describe(&record),
                    None => "something that is no valid answer".to_owned(),
                });
            let what = format!("read {actual}, where {expected} had been set");
            self.report(id, Invariant::Config, &what);
        }
    }
}

#[derive(PartialEq)]
enum Answer {
    Limits(Vec<Limit>),
    Entity(Option<Entity>),
}

impl Answer {
    fn given(query: &Query, value: &Value) -> Option<Self> {
        match query {
            Query::Entity(_) if value.is_null() => Some(Self::Entity(None)),
            Query::Entity(_) => Some(Self::Entity(Some(Entity {
                parent: value["parent_id"].as_str().map(str::to_owned),
                cascade: value["cascade"].as_bool()?,
            }))),
            Query::Resolved(_) if value[0].is_null() => Some(Self::Limits(Vec::new())),
            Query::Resolved(_) | Query::Level(Level::System) => {
                spelling::limits(&value[0]).map(Self::Limits)
            }
            Query::Level(_) => spelling::limits(value).map(Self::Limits),
        }
    }
}

pub fn is_unreadable(config: &Config, query: &Query, release: Release) -> bool {
    match query {
        Query::Level(level) => config.level(level).is_unreadable(release),
        Query::Resolved(id) => config.is_unreadable(release, &id.entity, &id.resource),
        Query::Entity(_) => false,
    }
}
