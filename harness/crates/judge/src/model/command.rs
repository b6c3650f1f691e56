//! What an admin call or a manifest asks for.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::config::{Entity, Settings};
use super::ids::BucketId;
use super::spelling;
use domain::history::{Intent, Provisioning};
use domain::table::Level;
use domain::table::config::{Limit, Switch};
use domain::table::schedule::MAX_TOKENS;

/// Any other argument makes a call one that the model does not know.
const ARGUMENTS: [&str; 11] = [
    "entity_id",
    "resource",
    "limits",
    "disabled",
    "cascade",
    "on_unavailable",
    "parent_id",
    "amounts",
    "principal",
    "name",
    "metadata",
];

#[derive(Debug, Clone)]
pub enum Command {
    Edit(Level, Edit),
    /// The levels that it names are replaced, and the others that it managed are removed.
    Apply(BTreeMap<Level, Settings>),
    CreateEntity(String, Entity),
    SetParent(String, Option<String>),
    Credit(BucketId, Credit),
    Read(Query),
}

/// A change to one level. What is None stays.
#[derive(Debug, Clone, Default)]
pub struct Edit {
    pub limits: Option<Vec<Limit>>,
    pub switch: Option<Option<Switch>>,
    pub cascade: Option<Option<bool>>,
    pub fails_open: bool,
}

#[derive(Debug, Clone)]
pub enum Credit {
    /// Of the limits that it names, or of all.
    Reset(Option<Vec<String>>),
    TopUp(BTreeMap<String, u64>),
}

#[derive(Debug, Clone)]
pub enum Query {
    Level(Level),
    Resolved(BucketId),
    Entity(String),
}

impl Edit {
    pub fn applied_to(&self, old: Settings) -> Settings {
        Settings {
            fails_open: (self.limits.as_ref()).map_or(old.fails_open, |_| self.fails_open),
            is_corrupt: old.is_corrupt && self.limits.is_none(),
            exposes_a_window: old.exposes_a_window && self.limits.is_none(),
            limits: self.limits.clone().unwrap_or(old.limits),
            switch: self.switch.unwrap_or(old.switch),
            cascade: self.cascade.unwrap_or(old.cascade),
        }
    }

    /// Whether it sets or clears a cascade policy, other than by deleting the level.
    pub fn names_a_policy(&self) -> bool {
        self.cascade.is_some() && self.limits.as_ref().is_none_or(|limits| !limits.is_empty())
    }
}

impl Command {
    /// None for what the model does not know, and for arguments that zae-limiter forbids.
    pub fn of(intent: &Intent) -> Option<Self> {
        match intent {
            Intent::Call(method, arguments) => Self::of_call(method, arguments),
            Intent::Provision(Provisioning::Apply(manifest)) => {
                spelling::manifest(manifest).map(Self::Apply)
            }
            Intent::Provision(Provisioning::Delete) => Some(Self::Apply(BTreeMap::new())),
            Intent::Cli {
                arguments,
                manifest: Some(manifest),
            } if *arguments == ["limits", "apply"] => spelling::manifest(manifest).map(Self::Apply),
            _ => None,
        }
    }

    fn of_call(method: &str, arguments: &Value) -> Option<Self> {
        let mut names = arguments.as_object()?.keys();
        if !names.all(|name| ARGUMENTS.contains(&name.as_str())) {
            return None;
        }
        let [entity, resource, parent] =
            ["entity_id", "resource", "parent_id"].map(|name| arguments[name].as_str());
        let level = spelling::level(entity, resource)?;
        let is_principal = |name: &str| name.starts_with("arn:") || spelling::is_entity(name);
        if !parent.is_none_or(spelling::is_entity)
            || !arguments["principal"].as_str().is_none_or(is_principal)
        {
            return None;
        }
        let (owner, parent) = (entity.map(str::to_owned), parent.map(str::to_owned));
        let bucket = || Some(BucketId::new(entity?, resource?));
        match method {
            "create_entity" => {
                let cascade = spelling::policy(&arguments["cascade"])?.unwrap_or(false);
                Some(Self::CreateEntity(owner?, Entity { parent, cascade }))
            }
            "set_parent" => Some(Self::SetParent(owner?, parent)),
            "get_entity" => Some(Self::Read(Query::Entity(owner?))),
            "resolve_limits" => Some(Self::Read(Query::Resolved(bucket()?))),
            "reset_bucket" => {
                let names = Option::deserialize(&arguments["limits"]).ok()?;
                Some(Self::Credit(bucket()?, Credit::Reset(names)))
            }
            "top_up" => {
                let amounts = BTreeMap::<String, u64>::deserialize(&arguments["amounts"]).ok()?;
                let is_valid = |amount: &u64| (1..=MAX_TOKENS).contains(&i128::from(*amount));
                let are_valid = !amounts.is_empty() && amounts.values().all(is_valid);
                are_valid.then_some(Self::Credit(bucket()?, Credit::TopUp(amounts)))
            }
            _ => Self::on_level(method, level, arguments),
        }
    }

    fn on_level(method: &str, level: Level, arguments: &Value) -> Option<Self> {
        let (limits, owner) = match level {
            Level::System => ("system_defaults", None),
            Level::Resource(_) => ("resource_defaults", Some("resource")),
            Level::Entity { .. } => ("limits", Some("entity")),
        };
        let (verb, object) = method.split_once('_')?;
        let flag = owner.and_then(|owner| object.strip_prefix(owner));
        let mut edit = Edit::default();
        match (verb, flag) {
            ("get", _) if object == limits => return Some(Self::Read(Query::Level(level))),
            ("set", _) if object == limits => {
                edit.limits = Some(spelling::limits(&arguments["limits"])?);
                edit.fails_open = arguments["on_unavailable"] == "allow";
                if let Some(given) = arguments.get("disabled") {
                    edit.switch = Some(owner.and(spelling::switch(given))?);
                }
                if let Some(given) = arguments.get("cascade") {
                    edit.cascade = Some(owner.and(spelling::policy(given))?);
                }
            }
            ("delete", _) if object == limits => {
                (edit.limits, edit.switch, edit.cascade) =
                    (Some(Vec::new()), Some(None), Some(None));
            }
            ("disable", Some("")) => edit.switch = Some(Some(Switch::Disabled)),
            ("enable", Some("")) => edit.switch = Some(Some(Switch::Enabled)),
            ("bypass", Some("")) => edit.switch = Some(Some(Switch::Bypassed)),
            ("clear", Some("_disabled")) => edit.switch = Some(None),
            ("set", Some("_cascade")) => edit.cascade = Some(Some(arguments["cascade"].as_bool()?)),
            ("clear", Some("_cascade")) => edit.cascade = Some(None),
            _ => return None,
        }
        Some(Self::Edit(level, edit))
    }
}
