//! A generated step. In YAML it takes one line, or a line for each step of its lanes.

use itertools::Itertools;
use serde::{Serialize, Serializer};
use serde_json::Value;
use serde_saphyr::{FlowMap, FlowSeq};

use domain::action::Verb;

#[derive(Debug, Clone, PartialEq)]
pub enum Step {
    /// In seconds.
    Wait(u64),
    Race(Race),
    /// Its keys are checked as a user's are, when the scenario is loaded.
    Plain(Verb, Value),
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Race {
    /// The lanes that take the first turns.
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "on_one_line")]
    pub order: Vec<usize>,
    pub pick: Pick,
    pub lanes: Vec<Vec<Step>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Pick {
    InOrder,
    Random,
    Pct,
}

impl Step {
    pub fn by(role: &str, verb: Verb, mut keys: Value) -> Self {
        keys["by"] = role.into();
        Self::Plain(verb, keys)
    }

    pub fn race(lanes: Vec<Vec<Self>>, pick: Pick) -> Self {
        let order = Vec::new();
        Self::Race(Race { order, pick, lanes })
    }

    pub fn is(&self, verb: Verb) -> bool {
        matches!(self, Self::Plain(actual, _) if *actual == verb)
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        match self {
            Self::Plain(_, keys) => keys.get(key),
            _ => None,
        }
    }

    pub fn set(&mut self, key: &str, value: Value) {
        if let Self::Plain(_, keys) = self {
            keys[key] = value;
        }
    }

    pub fn is_by(&self, role: &str) -> bool {
        self.get("by").is_some_and(|by| by == role)
    }

    /// Itself, or the steps of its lanes.
    pub fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Race(race) => race.lanes.iter().flatten().collect(),
            _ => vec![self],
        }
    }

    pub fn reassign(&mut self, from: &str, to: &str) {
        if let Self::Race(race) = self {
            let steps = race.lanes.iter_mut().flatten();
            steps.for_each(|step| step.reassign(from, to));
        } else if self.is_by(from) {
            self.set("by", to.into());
        }
    }

    /// As a list of steps has it, without who takes it.
    pub fn on_one_line(&self) -> String {
        let mut step = self.clone();
        if let Self::Plain(_, Value::Object(keys)) = &mut step {
            keys.remove("by");
        }
        let options = serde_saphyr::ser_options! { prefer_block_scalars: false };
        let yaml = serde_saphyr::to_string_with_options(&step, options);
        yaml.expect("its keys are strings").trim_end().to_owned()
    }

    /// How far it moves the clock, but for retries.
    pub fn seconds(&self) -> u64 {
        let held = |step: &Self| {
            step.get("held_for")?
                .as_str()?
                .strip_suffix('s')?
                .parse()
                .ok()
        };
        match self {
            Self::Wait(seconds) => *seconds,
            Self::Race(_) => self.parts().into_iter().filter_map(held).max().unwrap_or(0),
            Self::Plain(..) => 0,
        }
    }
}

impl Serialize for Step {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Wait(seconds) => out.collect_map([("wait", format!("{seconds}s"))]),
            Self::Race(race) => out.collect_map([("concurrently", race)]),
            Self::Plain(verb, keys) => out.collect_map([(verb.word(), FlowMap(Keys(keys)))]),
        }
    }
}

/// With who and where first.
struct Keys<'a>(&'a Value);

impl Serialize for Keys<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let is_later = |key: &str| !["by", "entity", "resource"].contains(&key);
        let keys = self.0.as_object().into_iter().flatten();
        out.collect_map(keys.sorted_by_key(|(key, _)| is_later(key)))
    }
}

fn on_one_line<S: Serializer>(order: &[usize], out: S) -> Result<S::Ok, S::Error> {
    FlowSeq(order).serialize(out)
}
