//! Values for a parameter, from the build's examples, its type and its name. The likeliest come first.

use itertools::Itertools;
use serde_json::{Value, json};

use super::stage::*;
use domain::surface::{
    Entry, EntryKind, LIMIT, LIMITER, REPOSITORY, SCHEDULE_ENTRY, Surface, Type, known_inputs,
};
use domain::tenant::DEFAULT_NAMESPACE;
use domain::time::START_MS;
use installer::Examples;

/// Of one call's arguments.
const MAX_COMBINATIONS: usize = 24;
const MAX_DEPTH: usize = 3;
const PATHS: [&str; 9] = [
    "file",
    "filename",
    "path",
    "out",
    "output",
    "dir",
    "directory",
    "folder",
    "dest",
];
const VAGUE: [&str; 9] = [
    "", "name", "id", "old", "new", "source", "target", "from", "to",
];
const MAX_COMPANIONS: usize = 8;
pub const FRESH: &str = "fresh";
const NOW: &str = "2026-01-05T12:00:00Z";
const IN_AN_HOUR: &str = "2026-01-05T13:00:00+00:00";
/// The harness sets these, or they only say who called.
const NOT_OURS_TO_FILL: [&str; 7] = [
    "--name",
    "--region",
    "--endpoint-url",
    "--namespace",
    "stack",
    "region",
    "principal",
];

pub struct Values<'a> {
    pub surface: &'a Surface,
    pub examples: &'a Examples,
}

/// A parameter, and the values that it is to have in turn.
pub type Focus<'a> = (&'a Entry, Vec<Value>);

pub fn is_ours_to_fill(parameter: &Entry) -> bool {
    !NOT_OURS_TO_FILL.contains(&&*parameter.word) && parameter.kind != EntryKind::Alias
}

fn mentions(word: &str, parts: &str) -> bool {
    let word = word.to_lowercase();
    parts.split(' ').any(|part| word.contains(part))
}

/// The stage's names that a parameter's own name asks for.
fn names_for(word: &str) -> &'static [&'static str] {
    match word {
        // Nothing may be written outside the table.
        _ if word.split(['_', '-']).any(|part| PATHS.contains(&part)) => &["/dev/null"],
        _ if mentions(word, "parent") => &[OTHER_PARENT, PARENT],
        _ if mentions(word, "entit child") => &[OWN, CHILD, STRANGER, PARENT],
        _ if mentions(word, "resource") => &[RESOURCE, OTHER_RESOURCE, FRESH, SIBLING],
        _ if mentions(word, "namespace") => &[DEFAULT_NAMESPACE, TENANT, FRESH],
        "--limit" | "--limits" => &["rpm:4", RATE],
        _ if mentions(word, "limit") => &[RATE, QUOTA],
        "name" => &[RATE, FRESH, RESOURCE],
        _ if mentions(word, "cron") => &[MIDNIGHT, "* * * * *"],
        _ => &[],
    }
}

fn texts(word: &str) -> Vec<&'static str> {
    match names_for(word) {
        [] if word.ends_with("_id") => vec![CHILD, OWN, FRESH, RESOURCE],
        [] if mentions(word, "tz zone") => vec!["Asia/Tokyo"],
        [] if mentions(word, "until expir _at") => vec![IN_AN_HOUR, "1h"],
        [] if mentions(word, "start since time date") => vec![NOW, IN_AN_HOUR],

        [] => vec![
            FRESH,
            RATE,
            OWN,
            CHILD,
            RESOURCE,
            OTHER_RESOURCE,
            SIBLING,
            "rpm:2",
            "2",
            "1h",
        ],
        names => names.to_vec(),
    }
}

fn numbers(word: &str) -> Vec<i64> {
    let (start, capacity) = (START_MS / 1000, CAPACITY.cast_signed());
    let numbers = match word {
        _ if mentions(word, "until _at epoch") => vec![start + 3600, 3600],
        _ if mentions(word, "sec ttl duration period window after interval _ms") => {
            vec![3600, 45, 2]
        }
        _ if mentions(word, "percent pct") => vec![50, 200],
        _ => vec![2, 2 * capacity, capacity - 1, 1, 3600],
    };
    let unit = if word.ends_with("ms") || word.ends_with("milli") {
        1000
    } else {
        1
    };
    numbers.into_iter().map(|number| number * unit).collect()
}

/// Each way to take one of each list. Those that stray least from the first of each come first.
fn combinations<T: Clone>(lists: &[Vec<T>]) -> Vec<Vec<T>> {
    let mut chosen = vec![(0, Vec::new())];
    for list in lists {
        let longer = chosen.iter().cartesian_product(list.iter().enumerate());
        let longer = longer.map(|((strayed, so_far), (place, item))| {
            (
                strayed + place,
                [&so_far[..], std::slice::from_ref(item)].concat(),
            )
        });
        chosen = longer
            .sorted_by_key(|(strayed, _)| *strayed)
            .take(MAX_COMBINATIONS)
            .collect();
    }
    chosen.into_iter().map(|(_, items)| items).collect()
}

impl Values<'_> {
    /// The `name` that `delete_entity` takes is an entity's, and so is the `OLD` of `entity rename`.
    fn meaning_of<'e>(&'e self, parameter: &'e Entry) -> &'e str {
        let parts = parameter.word.split(['_', '-']);
        let is_vague = parts
            .into_iter()
            .all(|part| VAGUE.contains(&&*part.to_lowercase()));
        let callable = self.surface.owner_of(parameter).filter(|_| is_vague);
        let named = callable.and_then(|callable| {
            callable
                .name
                .split(['.', ' '])
                .skip(1)
                .find(|word| !names_for(word).is_empty())
        });
        named.unwrap_or(&parameter.word)
    }

    /// A value that is its default would show nothing.
    pub fn of(&self, entry: &Entry) -> Vec<Value> {
        let word = &entry.word;
        let shown = self.examples.values.get(word).into_iter().flatten();
        let shown = shown.filter(|value| names_for(word).is_empty() && fits(&entry.holds, value));
        let (shown, made) = (
            shown.cloned(),
            self.of_type(&entry.holds, self.meaning_of(entry), 0),
        );
        // A number of an example suits that example's limits, and ours suit the stage's.
        let (numbers, others): (Vec<_>, Vec<_>) = shown.partition(Value::is_number);
        let (first, rest) = made.split_at(made.len().min(2));
        let all = others.iter().interleave(first).chain(&numbers).chain(rest);
        let is_default = |value: &&Value| {
            let spelt = value.to_string().replace('"', "'");
            entry
                .default
                .as_ref()
                .is_some_and(|default| default.eq_ignore_ascii_case(&spelt))
        };
        all.filter(|value| !is_default(value))
            .unique()
            .cloned()
            .collect()
    }

    fn of_type(&self, holds: &Type, word: &str, depth: usize) -> Vec<Value> {
        let inner = |item: &Type| self.of_type(item, word, depth + 1).into_iter();
        let listed = |item: &Type| inner(item).map(|value| json!([value]));
        match holds {
            _ if depth > MAX_DEPTH => Vec::new(),
            Type::Nothing => Vec::new(),
            Type::Flag => vec![true.into(), false.into()],
            Type::Whole => numbers(word).into_iter().map(Value::from).collect(),
            Type::Fraction if numbers(word)[0] > 2 => inner(&Type::Whole).collect(),
            Type::Fraction => [0.5, 2.0, 3600.0].map(Value::from).into(),
            Type::Text => texts(word).into_iter().map(Value::from).collect(),
            Type::Callback => vec![json!({"callback": null})],
            Type::Class(name) if let Some(own) = own_object(name) => vec![json!({"own": own})],
            Type::File => vec!["/dev/null".into()],
            Type::Duration => [3600, 45].map(|seconds| json!({"seconds": seconds})).into(),
            Type::Time => [IN_AN_HOUR, "2026-01-05T11:00:00+00:00"]
                .map(|at| json!({"time": at}))
                .into(),
            Type::OneOf(values) => values.values().cloned().collect(),
            Type::Any if !names_for(word).is_empty() => inner(&Type::Text).collect(),
            Type::Any => inner(&Type::Either(vec![Type::Flag, Type::Whole, Type::Text])).collect(),
            Type::Either(parts) => {
                let ranked = parts
                    .iter()
                    .flat_map(|part| self.of_type(part, word, depth).into_iter().enumerate());
                ranked
                    .sorted_by_key(|(rank, _)| *rank)
                    .map(|(_, value)| value)
                    .collect()
            }
            Type::List(item) if word == "limits" && item.takes(LIMIT) => {
                let alone = |name: &str| json!({name: limits(2)[name]});
                vec![limits(CAPACITY), limits(2), alone(RATE), alone(QUOTA)]
            }
            Type::List(item) => listed(item).collect(),
            Type::Tuple(item) => listed(item).map(|items| json!({"tuple": items})).collect(),
            Type::Set(item) => listed(item).map(|items| json!({"set": items})).collect(),
            Type::Map(item) => {
                let keys = match (names_for(word), &**item) {
                    ([], Type::Map(_)) => &[OTHER_RESOURCE, RESOURCE],
                    ([], _) => &[RATE, QUOTA, RESOURCE, OWN][..],
                    (names, _) => names,
                };
                let lists = [
                    keys.iter().map(|key| json!(key)).collect(),
                    inner(item).collect(),
                ];
                let entry = |pair: Vec<Value>| match json!({pair[0].as_str().unwrap_or_default(): pair[1]})
                {
                    map if pair[1].is_object() => json!({"map": map}),
                    map => map,
                };
                combinations(&lists).into_iter().map(entry).collect()
            }
            Type::Class(name) if name == LIMIT => vec![made_limit(RATE)],
            Type::Class(name) if name == SCHEDULE_ENTRY => {
                vec![json!({"make": name, "with": {"cron": "* * * * *", "scale": 0.5}})]
            }
            Type::Class(name) => {
                let class = self.surface.get(name).into_iter();
                let arguments =
                    class.flat_map(|class| self.arguments_within(class, None, depth + 1));
                arguments
                    .map(|with| json!({"make": name, "with": with}))
                    .collect()
            }
        }
    }

    /// Each other parameter that an input may need beside it, with a value. New ones come first.
    pub fn companions(&self, callable: &Entry, input: &Entry) -> Vec<Value> {
        let optional = self.surface.parts_of(callable).filter(|part| {
            part.name != input.name
                && !part.is_required
                && is_ours_to_fill(part)
                && names_for(&part.word).is_empty()
        });
        let optional = optional.sorted_by_key(|part| known_inputs().contains(part.name.as_str()));
        let with_a_value =
            optional.filter_map(|part| Some(json!({&part.word: self.of(part).first()?})));
        with_a_value.take(MAX_COMPANIONS).collect()
    }

    /// Ways to call a function or a command: with what it requires, the names that it takes, and the focus.
    pub fn arguments(&self, callable: &Entry, focus: Option<&Focus>) -> Vec<Value> {
        self.arguments_within(callable, focus, 0)
    }

    fn arguments_within(
        &self,
        callable: &Entry,
        focus: Option<&Focus>,
        depth: usize,
    ) -> Vec<Value> {
        use EntryKind::{Argument, Option, Parameter};
        let parts = self
            .surface
            .parts_of(callable)
            .sorted_by_key(|part| part.position.unwrap_or(usize::MAX));
        let parts = parts.filter(|part| [Parameter, Argument, Option].contains(&part.kind));
        let others = parts.filter(|part| {
            is_ours_to_fill(part) && focus.is_none_or(|(entry, _)| entry.name != part.name)
        });
        let (mut lists, mut earlier) = (Vec::new(), Vec::new());
        for part in others {
            let names = names_for(&part.word);
            let is_a_name =
                !names.is_empty() && names[0] != "/dev/null" && fits(&part.holds, &FRESH.into());
            let mut values = match depth {
                _ if !part.is_required && !is_a_name => continue,
                0 => self.of(part),
                _ => self.of_type(&part.holds, &part.word, depth),
            };
            // A source and a target must differ.
            let repeats = earlier.iter().filter(|other| **other == values).count();
            earlier.push(values.clone());
            let turn = repeats.min(values.len());
            values.rotate_left(turn);
            let mut values =
                Vec::from_iter(values.into_iter().map(|value| Some((&part.word, value))));
            if !part.is_required {
                values.insert(1.min(values.len()), None);
            }
            lists.push(values);
        }
        if let Some((entry, values)) = focus {
            lists.push(
                values
                    .iter()
                    .map(|value| Some((&entry.word, value.clone())))
                    .collect(),
            );
        }
        let calls = combinations(&lists)
            .into_iter()
            .map(|pairs| Vec::from_iter(pairs.into_iter().flatten()));
        // A call that names one thing twice seldom does anything.
        let repeats_a_name = |call: &Vec<(&String, Value)>| {
            !call
                .iter()
                .filter_map(|(_, value)| value.as_str())
                .all_unique()
        };
        calls
            .sorted_by_key(repeats_a_name)
            .map(Value::from_iter)
            .collect()
    }
}

/// The word for an object of this class that the actor already has.
pub fn own_object(class: &str) -> Option<&'static str> {
    match class.trim_end_matches("Protocol") {
        REPOSITORY => Some("repository"),
        LIMITER => Some("limiter"),
        _ => None,
    }
}

pub fn made_limit(name: &str) -> Value {
    json!({"make": LIMIT, "with": joined(limits(CAPACITY)[name].take(), json!({"name": name}))})
}

fn fits(holds: &Type, value: &Value) -> bool {
    match holds {
        Type::Any => true,
        Type::Flag => value.is_boolean(),
        Type::Whole => value.is_i64(),
        Type::Fraction => value.is_number(),
        Type::Text => value.is_string(),
        Type::Duration => value["seconds"].is_number(),
        Type::List(_) => value.is_array(),
        Type::Map(_) | Type::Class(_) => value.is_object(),
        Type::Either(parts) => parts.iter().any(|part| fits(part, value)),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_likeliest_combinations_come_first_and_their_number_is_bounded() {
        assert_eq!(
            combinations(&[vec![1, 2], vec![3, 4]]),
            [[1, 3], [1, 4], [2, 3], [2, 4]]
        );
        assert_eq!(combinations(&vec![vec![0; 9]; 30]).len(), MAX_COMBINATIONS);
    }
}
