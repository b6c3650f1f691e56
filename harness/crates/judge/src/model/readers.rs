//! A reader returns what was set.

use std::rc::Rc;

use serde_json::Value;

use super::calls::release_of;
use super::command::Query;
use super::config::{Config, Entity, Settings};
use super::spelling;
use domain::history::Operation;
use domain::release::Release;
use domain::table::Level;
use domain::table::config::Limit;

/// What is wrong with an answer, if no config that the call can have read gives it.
pub fn misreading(call: &Operation, query: &Query, views: &[Rc<Config>]) -> Option<String> {
    let release = release_of(call);
    let expected = |config: &Config| match query {
        Query::Level(level) => Answer::Limits(config.level(level).limits_for(release)),
        Query::Resolved(id) => Answer::Limits(config.limits(release, &id.entity, &id.resource)),
        Query::Entity(name) => Answer::Entity(config.entities.get(name).cloned()),
    };
    let actual = Answer::given(query, call.outcome.value()?);
    let allows = |config| is_unreadable(config, query, release) || Some(expected(config)) == actual;
    if views.iter().any(|config| allows(config)) {
        return None;
    }
    let [actual, expected] = [actual, Some(expected(&views[0]))].map(|answer| match answer {
        Some(Answer::Limits(limits)) => Settings::of(limits).to_string(),
        Some(Answer::Entity(record)) => Entity::describe(&record),
        None => "something that is no valid answer".to_owned(),
    });
    Some(format!("read {actual}, where {expected} had been set"))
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
