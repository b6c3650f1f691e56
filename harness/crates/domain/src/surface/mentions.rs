//! The entries of a surface that a step names.

use serde_json::{Map, Value};

use super::{BUILDER, LEASE, LIMIT, LIMITER, PROGRAM, REPOSITORY, Surface, known_inputs};
use crate::action::{Action, Word};
use crate::limits::Limits;

/// A word that a step hands to the build. Its entry's name is the three parts together.
#[derive(Debug, Clone, PartialEq)]
pub struct Mention {
    pub before: String,
    pub word: String,
    pub after: &'static str,
    /// A value, which is an entry only if a type lists it.
    pub may_be_free: bool,
}

impl Mention {
    pub fn name(&self) -> String {
        [&self.before, &self.word, self.after].concat()
    }

    /// The words that these names have in its place.
    pub fn alternatives<'a>(&self, names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
        let words =
            names.filter_map(|name| name.strip_prefix(&self.before)?.strip_suffix(self.after));
        Vec::from_iter(words.filter(|word| !word.contains(['.', '(', ' ', '=', '<'])))
    }

    /// Whether the build has it, and no release that the harness knows does.
    pub fn is_new_in(&self, surface: &Surface) -> bool {
        let name = self.name();
        !known_inputs().contains(name.as_str()) && surface.has(&name)
    }
}

#[derive(Default)]
struct Mentions(Vec<Mention>);

impl Action {
    /// Those of its keys that it passes on as they are written.
    pub fn mentions(&self) -> Vec<Mention> {
        let mut found = Mentions::default();
        match self {
            Self::Deploy(keys) => found.command(&["deploy"], &keys.flags),
            Self::Upgrade(keys) => found.command(&["upgrade"], &keys.flags),
            Self::Cli(keys) => {
                let words = keys.arguments.iter().map(|word| match word {
                    Word::Text(text) => text.clone(),
                    Word::Kept { .. } => String::new(),
                });
                found.command(&[], &Vec::from_iter(words));
            }
            Self::Call(keys) => match keys.on.as_deref() {
                None | Some("repository") => found.call(REPOSITORY, &keys.method, &keys.with),
                Some("limiter") => found.call(LIMITER, &keys.method, &keys.with),
                Some(owner) => found.call(owner, &keys.method, &keys.with),
            },
            Self::Acquire(keys) | Self::Drain(keys) => {
                found.keywords(&format!("{LIMITER}.acquire"), &keys.with);
                keys.limits.iter().for_each(|limits| found.limits(limits));
                for call in &keys.within {
                    found.call(LEASE, call.method.word(), &call.with);
                }
            }
            Self::Open(keys) => {
                let how = if keys.connect { "connect" } else { "open" };
                found.keywords(&format!("{REPOSITORY}.{how}"), &keys.with);
                found.keywords(LIMITER, &keys.limiter);
                for (method, argument) in keys.builder.iter().flatten() {
                    found.call(BUILDER, method, &Map::new());
                    found.value(argument);
                }
            }
            Self::CreateEntity(keys) => {
                found.keywords(&format!("{REPOSITORY}.create_entity"), &keys.with);
            }
            Self::SetLimits(keys) => {
                let (method, _) = keys.level().method("set");
                found.keywords(&format!("{REPOSITORY}.{method}"), &keys.with);
                found.limits(&keys.limits);
            }
            Self::CustomResource(keys) => {
                (keys.properties.iter()).for_each(|all| found.document("custom resource ", all));
            }
            _ => {}
        }
        (self.manifest()).inspect(|manifest| found.document("manifest ", manifest));
        found.0
    }
}

impl Mentions {
    fn add(&mut self, before: String, word: &str, after: &'static str, may_be_free: bool) {
        let word = word.to_owned();
        self.0.push(Mention {
            before,
            word,
            after,
            may_be_free,
        });
    }

    fn call(&mut self, owner: &str, method: &str, with: &Map<String, Value>) {
        self.add(format!("{owner}."), method, "", false);
        self.keywords(&format!("{owner}.{method}"), with);
    }

    fn keywords(&mut self, callable: &str, with: &Map<String, Value>) {
        for (keyword, value) in with {
            self.add(format!("{callable}("), keyword, "=)", false);
            let text = value.as_str().or(value["with"]["value"].as_str());
            text.inspect(|text| self.add(format!("{callable}({keyword}="), text, ")", true));
            match value.as_object().filter(|_| keyword == "limits") {
                Some(limits) => (limits.values().filter_map(Value::as_object))
                    .for_each(|fields| self.keywords(LIMIT, fields)),
                None => self.value(value),
            }
        }
    }

    fn value(&mut self, value: &Value) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| self.value(item)),
            Value::Object(fields) => match value["make"].as_str() {
                Some(path) => {
                    let with = value["with"].as_object().cloned().unwrap_or_default();
                    match path.rsplit_once('.') {
                        Some((owner, method)) => self.call(owner, method, &with),
                        None => self.keywords(path, &with),
                    }
                }
                None => fields.values().for_each(|field| self.value(field)),
            },
            _ => {}
        }
    }

    fn limits(&mut self, limits: &Limits) {
        (limits.values()).for_each(|limit| self.keywords(LIMIT, &limit.with));
    }

    fn command(&mut self, first: &[&str], rest: &[String]) {
        let mut command = [&[PROGRAM], first].concat().join(" ");
        let mut option = None;
        for (place, word) in rest.iter().enumerate() {
            let (word, value) = word.split_once('=').unwrap_or((word, ""));
            let before = format!("{command} ");
            let inner = known_inputs().range(before.as_str()..);
            let mut inner = inner.map_while(|name| name.strip_prefix(&before));
            let is_a_group = inner.any(|name| !name.starts_with(['-', '<']));
            // A new group's commands are not known either.
            let may_be_a_group = place == 1 && !known_inputs().contains(command.as_str());
            if word.starts_with("--") {
                self.add(before, word, "", word == "--help");
                self.add(format!("{command} {word}="), value, "", true);
                option = Some(word);
            } else if let Some(option) = option.take() {
                self.add(format!("{command} {option}="), word, "", true);
            } else if is_a_group || may_be_a_group {
                self.add(before, word, "", !is_a_group || word.starts_with('-'));
                command = format!("{command} {word}");
            }
        }
    }

    fn document(&mut self, before: &str, keys: &Map<String, Value>) {
        for (key, value) in keys {
            self.add(before.to_owned(), key, "", false);
            (value.as_str()).inspect(|text| self.add(format!("{before}{key}="), text, "", true));
            let by_name = format!("{before}{key}.*.");
            let mut known = known_inputs().range(by_name.as_str()..);
            let Some(inner) = value.as_object() else {
                continue;
            };
            match known.next().is_some_and(|name| name.starts_with(&by_name)) {
                true => (inner.values().filter_map(Value::as_object))
                    .for_each(|named| self.document(&by_name, named)),
                false => self.document(&format!("{before}{key}."), inner),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;
    use serde_json::json;

    use super::*;

    /// The names that a step must find on some surface, and that no known release has.
    fn unknown_in(step: Value) -> Vec<String> {
        let mentions = Action::deserialize(step).unwrap().mentions().into_iter();
        let names = mentions
            .filter(|mention| !mention.may_be_free)
            .map(|mention| mention.name());
        Vec::from_iter(names.filter(|name| !known_inputs().contains(name.as_str())))
    }

    #[test]
    fn each_way_of_passing_something_on_names_its_entry() {
        let limits = json!({"rpm": {"capacity": 1, "odd": 2}});
        let with = json!({"resource": "chat", "limits": limits, "even": true});
        assert_eq!(
            unknown_in(json!({"call": {"method": "set_resource_defaults", "with": with}})),
            ["Repository.set_resource_defaults(even=)", "Limit(odd=)"]
        );
        let manifest = json!({"resources": {"chat": {"limits": limits, "disabled": true}}});
        assert_eq!(
            unknown_in(json!({"apply": {"manifest": manifest}})),
            ["manifest resources.*.limits.*.odd"]
        );
        let words = [
            "resource",
            "set-defaults",
            "chat",
            "--limit",
            "a:1",
            "--odd=2",
        ];
        assert_eq!(
            unknown_in(json!({"cli": {"arguments": words}})),
            ["zae-limiter resource set-defaults --odd"]
        );
        assert_eq!(
            unknown_in(json!({"cli": {"arguments": ["entity", "odd", "alice"]}})),
            ["zae-limiter entity odd"]
        );
    }
}
