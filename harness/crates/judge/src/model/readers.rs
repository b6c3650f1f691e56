//! A reader returns what was set.

use serde_json::Value;

use super::command::Query;
use super::config::{Config, Entity, Settings};
use super::{Model, release_of, spelling};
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
            Query::Resolved { .. } => self.configs.resolve(self.history, id, self.now_ms).all,
            Query::Level(_) | Query::Entity(_) => self.configs.readable_by(self.history, id),
        };
        if views
            .iter()
            .any(|config| is_unreadable(config, query, release))
        {
            return;
        }
        let of_limits = |limits| {
            Settings {
                limits,
                ..Settings::default()
            }
            .to_string()
        };
        let due = |config: &Config| match query {
            Query::Level(level) => Answer::Limits(config.level(level).limits_for(release)),
            Query::Resolved { entity, resource } => {
                Answer::Limits(config.limits(release, entity, resource))
            }
            Query::Entity(name) => Answer::Entity(config.entities.get(name).cloned()),
        };
        let given = Answer::given(query, value);
        if !views.iter().any(|config| Some(due(config)) == given) {
            let describe = |answer| match answer {
                Some(Answer::Limits(limits)) => of_limits(limits),
                Some(Answer::Entity(Some(entity))) => entity.to_string(),
                Some(Answer::Entity(None)) => "no record".to_owned(),
                None => "something that is no valid answer".to_owned(),
            };
            let what = format!(
                "read {}, where {} had been set",
                describe(given),
                describe(Some(due(&views[0])))
            );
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
            Query::Resolved { .. } if value[0].is_null() => Some(Self::Limits(Vec::new())),
            Query::Resolved { .. } | Query::Level(Level::System) => {
                spelling::limits(&value[0]).map(Self::Limits)
            }
            Query::Level(_) => spelling::limits(value).map(Self::Limits),
        }
    }
}

pub fn is_unreadable(config: &Config, query: &Query, release: Release) -> bool {
    match query {
        Query::Level(level) => config.level(level).is_unreadable(release),
        Query::Resolved { entity, resource } => config.is_unreadable(release, entity, resource),
        Query::Entity(_) => false,
    }
}
