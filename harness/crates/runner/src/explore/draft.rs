//! A generated scenario as plain values, and as the YAML that a person would write.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use base::text;
use host::files;

/// How every generated file begins.
const MARK: &str = "# Written by zae-compat explore.";

#[derive(Debug, Clone, PartialEq)]
pub struct Draft {
    /// Each role's `version`, and its `api` if that is the sync one.
    pub actors: BTreeMap<String, Value>,
    pub steps: Vec<Value>,
    pub seed: u64,
}

/// The lanes of a `concurrently`. None for any other step.
pub fn lanes(step: &Value) -> Option<&Vec<Value>> {
    step["concurrently"]["lanes"].as_array()
}

/// A lane is one step, or a list of them.
pub fn steps_of(lane: &Value) -> &[Value] {
    lane.as_array()
        .map_or(std::slice::from_ref(lane), Vec::as_slice)
}

/// A step's verb and keys.
pub fn split(step: &Value) -> (&str, &Value) {
    step.as_object()
        .and_then(|step| step.iter().next())
        .map_or(("", step), |(verb, keys)| (verb, keys))
}

pub fn wait(seconds: u64) -> Value {
    json!({"wait": format!("{seconds}s")})
}

/// None for any step but a [`wait`].
pub fn waited_seconds(step: &Value) -> Option<u64> {
    step["wait"].as_str()?.strip_suffix('s')?.parse().ok()
}

/// How far a step moves the clock, but for retries.
pub fn seconds_taken(step: &Value) -> u64 {
    let held = |lane: &Value| {
        lane["acquire"]["held_for"]
            .as_str()?
            .strip_suffix('s')?
            .parse()
            .ok()
    };
    let longest = lanes(step).into_iter().flatten().filter_map(held).max();
    waited_seconds(step).or(longest).unwrap_or(0)
}

impl Draft {
    /// Its steps, with those of each `concurrently` in its place.
    pub fn plain_steps(&self) -> impl Iterator<Item = &Value> {
        self.steps
            .iter()
            .flat_map(|step| lanes(step).map_or(std::slice::from_ref(step), Vec::as_slice))
            .flat_map(steps_of)
    }

    /// The actors that take a step.
    pub fn cast(&self) -> impl Iterator<Item = (&String, &Value)> {
        let acts = |role: &String| self.plain_steps().any(|step| split(step).1["by"] == *role);
        // Others may be defined by one that names no release.
        let is_needed = move |role: &String, actor: &Value| {
            acts(role)
                || role.starts_with("app") && actor.get("version").is_none_or(|own| own == "*")
        };
        self.actors
            .iter()
            .filter(move |(role, actor)| is_needed(role, actor))
    }

    pub fn versions(&self) -> BTreeSet<&str> {
        self.cast()
            .filter_map(|(_, actor)| actor["version"].as_str())
            .collect()
    }

    pub fn with_every_role_on(&self, version: &str) -> Self {
        let mut uniform = self.clone();
        uniform
            .actors
            .values_mut()
            .for_each(|actor| actor["version"] = version.into());
        uniform
    }

    pub fn to_yaml(&self, title: &str, about: &str) -> String {
        let actors = text::join(
            self.cast()
                .map(|(role, actor)| format!("  {role}: {}", flow(actor))),
            "\n",
        );
        let steps = text::join(self.steps.iter().map(|step| block(step, "  ")), "\n");
        let (title, about, seed) = (json!(title), json!(about), self.seed);
        let body = format!(
            "format: 2\ntitle: {title}\nabout: {about}\ngenerated: true\ntolerant: true\nsnapshot: false\nseed: {seed}\nactors:\n{actors}\nsteps:\n{steps}\n"
        );
        format!("{}\n{body}", first_line(&body))
    }
}

/// The hash tells a file that its user has edited since.
fn first_line(body: &str) -> String {
    format!("{MARK} {}", &files::sha256(body)[..8])
}

/// Whether a search wrote this text. The first release wrote no hash.
pub fn is_generated(text: &str) -> bool {
    text.split_once('\n')
        .is_some_and(|(first, body)| first == MARK || first == first_line(body))
}

fn block(step: &Value, indent: &str) -> String {
    if let Value::Array(steps) = step {
        let lines = text::join(
            steps.iter().map(|own| block(own, &format!("{indent}  "))),
            "\n",
        );
        return format!("{indent}- {}", lines.trim_start());
    }
    let (verb, keys) = split(step);
    let Some(lanes) = lanes(step) else {
        return format!("{indent}- {verb}: {}", flow(keys));
    };
    let settings = ["order", "pick"]
        .into_iter()
        .filter_map(|key| Some(format!("{indent}    {key}: {}\n", flow(keys.get(key)?))));
    let lanes = lanes
        .iter()
        .map(|lane| block(lane, &format!("{indent}      ")));
    format!(
        "{indent}- {verb}:\n{}{indent}    lanes:\n{}",
        text::join(settings, ""),
        text::join(lanes, "\n")
    )
}

/// On one line, with who and where first.
fn flow(value: &Value) -> String {
    match value {
        Value::String(word)
            if word.starts_with(char::is_alphabetic)
                && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') =>
        {
            word.clone()
        }
        Value::Array(items) => format!("[{}]", text::join(items.iter().map(flow), ", ")),
        Value::Object(fields) if !fields.is_empty() => {
            let mut fields: Vec<_> = fields.iter().collect();
            fields.sort_by_key(|(key, _)| {
                ["version", "by", "entity", "resource"]
                    .iter()
                    .position(|first| first == key)
                    .unwrap_or(usize::MAX)
            });
            format!(
                "{{ {} }}",
                text::join(
                    fields.into_iter().map(|(key, field)| format!(
                        "{}: {}",
                        flow(&key.as_str().into()),
                        flow(field)
                    )),
                    ", "
                )
            )
        }
        other => other.to_string(),
    }
}
