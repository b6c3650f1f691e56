//! The steps that could pass a new input: one form for each way to pass it, each with values to try.

use heck::ToPascalCase;
use itertools::{Itertools, iproduct};
use serde_json::{Value, json};

use super::inputs::{holder_of_the_table, manifest_path, manifest_twin, takers};
use super::stage::*;
use super::values::{Focus, Values, is_ours_to_fill, made_limit};
use crate::explore::step::Step;
use base::text;
use domain::action::Verb;
use domain::surface::{
    BUILDER, Entry, EntryKind, LEASE, LIMIT, LIMITER, REPOSITORY, SCHEDULE_ENTRY, Type,
};

#[derive(Debug, Clone, PartialEq)]
pub struct Form {
    /// The name of the entry that it passes.
    pub input: String,
    pub attempts: Vec<Attempt>,
}

#[derive(Debug, Clone, PartialEq, Default)]
pub struct Attempt {
    pub steps: Vec<Step>,
    /// The same without the input.
    pub control: Vec<Step>,
    pub is_sync: bool,
}

impl Attempt {
    pub fn has(&self, key: &str) -> bool {
        self.steps.iter().any(|step| step.get(key).is_some())
    }

    pub fn is_declarative(&self) -> bool {
        self.has("manifest") || self.has("properties")
    }

    /// Whether it only passes limits to an acquire, in place of those that are stored.
    pub fn is_an_override(&self) -> bool {
        let overrides = |step: &Step| {
            step.get("with")
                .is_some_and(|with| !with["limits"].is_null())
        };
        !self.steps.is_empty()
            && (self.steps.iter()).all(|step| step.is(Verb::Acquire) && overrides(step))
    }
}

/// How many attempts come before those that set another parameter too.
const ALONE_FIRST: usize = 6;

/// Arguments with the input, and without it. None if the input is the call itself.
type Pair = (Value, Option<Value>);
/// The attempts of each form.
type Forms = Vec<Vec<Attempt>>;

impl Values<'_> {
    pub fn forms(&self, input: &Entry) -> Vec<Form> {
        use EntryKind::*;
        let owner = self.surface.owner_of(input);
        let forms = match (input.kind, owner) {
            // No step sets one, so it stays unexamined.
            (Variable, _) => Vec::new(),
            (Choice, Some(parameter)) => self.passing(parameter, self.of(input)),
            (Function | Coroutine | Command, _) => {
                let optional = self.surface.parts_of(input).filter(|part| {
                    let is_listed = self.surface.parts_of(part).next().is_some();
                    is_ours_to_fill(part) && (!part.is_required || is_listed)
                });
                let focuses = optional.flat_map(|part| self.focuses(part)).map(Some);
                let calls = [None].into_iter().chain(focuses).map(|focus| {
                    let all = self.arguments(input, focus.as_ref()).into_iter();
                    all.map(|arguments| (arguments, None)).collect()
                });
                calls.flat_map(|pairs| self.calling(input, pairs)).collect()
            }
            _ => (self.focuses(input).into_iter())
                .flat_map(|(_, values)| self.passing(input, values))
                .collect(),
        };
        let forms = forms.into_iter().filter(|attempts| !attempts.is_empty());
        let input = &input.name;
        forms
            .map(|attempts| Form {
                input: input.clone(),
                attempts,
            })
            .collect()
    }

    /// Each value that a type lists is a form of its own.
    fn focuses<'e>(&self, entry: &'e Entry) -> Vec<Focus<'e>> {
        let listed = self
            .surface
            .parts_of(entry)
            .flat_map(|choice| self.of(choice));
        let listed = Vec::from_iter(listed);
        let (own, free): (Vec<_>, Vec<_>) = self
            .of(entry)
            .into_iter()
            .partition(|value| listed.contains(value));
        let lists = own.into_iter().map(|value| vec![value]).chain([free]);
        let lists = lists.map(|values| {
            if entry.kind == EntryKind::Switch {
                vec![true.into()]
            } else {
                values
            }
        });
        lists
            .filter(|values| !values.is_empty())
            .map(|values| (entry, values))
            .collect()
    }

    fn passing(&self, input: &Entry, values: Vec<Value>) -> Forms {
        let Some(callable) = self.surface.owner_of(input) else {
            // A provisioner has one path for a level that is new to it, and another for one that it has.
            let first = self.in_a_document(input, values);
            let again = first.iter().map(|attempt| Attempt {
                steps: [&attempt.control[..], &attempt.steps].concat(),
                control: [&attempt.control[..], &attempt.control].concat(),
                is_sync: false,
            });
            return vec![first.clone(), again.collect()];
        };
        let pair = |with: Value| {
            let mut without = with.clone();
            without.as_object_mut().map(|keys| keys.remove(&input.word));
            (with, Some(without))
        };
        let mut arguments: Vec<Value> = match &*callable.name {
            LIMIT => iproduct!(values, limit_shapes())
                .map(|(value, shape)| joined(shape, json!({&input.word: value})))
                .collect(),
            SCHEDULE_ENTRY => iproduct!(values, [json!({"scale": 0.5}), json!({})])
                .map(|(value, shape)| {
                    joined(shape, json!({"cron": "* * * * *", &input.word: value}))
                })
                .collect(),
            LIMITER => values
                .into_iter()
                .map(|value| json!({&input.word: value}))
                .collect(),
            _ => self.arguments(callable, Some(&(input, values))),
        };
        // They come early enough to be tried before the input is taken for inert.
        let accompanied = arguments
            .first()
            .into_iter()
            .cartesian_product(self.companions(callable, input));
        let accompanied = accompanied
            .map(|(first, companion)| joined(first.clone(), companion))
            .collect_vec();
        let place = arguments.len().min(ALONE_FIRST);
        arguments.splice(place..place, accompanied);
        self.calling(callable, arguments.into_iter().map(pair).collect())
    }

    fn calling(&self, callable: &Entry, pairs: Vec<Pair>) -> Forms {
        let class = callable.owner.as_deref().unwrap_or(&callable.name);
        let method = &*callable.word;
        let client = |open: Value| {
            let traffic = drains(USER, RATE, &BUCKETS[..2], json!({"refusals": 2}));
            // An option may change what any call of its process stores.
            let set = |more| {
                levels()
                    .map(|level| set_limits(USER, &level, more))
                    .to_vec()
            };
            let opening = vec![Step::by(USER, Verb::Open, open), create(USER, STRANGER)];
            [opening, set(2), set(0), traffic].concat()
        };
        match (class, method) {
            _ if callable.kind == EntryKind::Command => {
                vec![attempts(&pairs, |words| self.command(callable, words))]
            }
            (REPOSITORY, REPOSITORY) => Vec::new(),
            (LIMITER, LIMITER) => twins(attempts(&pairs, |options| {
                client(json!({"limiter": options}))
            })),
            (REPOSITORY, "open" | "connect") => twins(attempts(&pairs, |with| {
                client(json!({"connect": method == "connect", "with": with}))
            })),
            (BUILDER, _) => {
                let pairs = pairs.iter().map(|(with, _)| {
                    let argument = with.as_object().and_then(|all| all.values().next());
                    let option = json!({method: argument.unwrap_or(&true.into())});
                    let plain = json!({"builder": {}});
                    let is_a_key = Verb::Open.keys().contains_key(method);
                    (
                        if is_a_key {
                            joined(option, plain.clone())
                        } else {
                            json!({"builder": option})
                        },
                        Some(plain),
                    )
                });
                twins(attempts(&pairs.collect_vec(), |open| client(open.clone())))
            }
            (LIMITER, "acquire") => twins(acquiring(&pairs, |with| {
                let mut with = with.clone();
                let further = with.as_object_mut().expect("they are keywords");
                further.retain(|key, _| !["entity_id", "resource", "consume"].contains(&&**key));
                json!({"with": with})
            })),
            (LEASE, _) => {
                let amounts = if callable.is_open_ended {
                    json!({RATE: 1})
                } else {
                    json!({})
                };
                let within = |with: &Value| json!({"within": [{"method": method, "amounts": amounts, "with": with}]});
                let pairs = pairs.iter().map(|(with, without)| {
                    (
                        within(with),
                        Some(without.as_ref().map_or(json!({}), within)),
                    )
                });
                twins(acquiring(&pairs.collect_vec(), Value::clone))
            }
            (REPOSITORY, _) => twins(attempts(&pairs, |with| {
                vec![call(USER, method, with.clone())]
            })),
            (LIMITER, _) => twins(attempts(&pairs, |with| {
                vec![Step::by(
                    USER,
                    Verb::Call,
                    json!({"on": "limiter", "method": method, "with": with}),
                )]
            })),
            _ if let Some(holder) = holder_of_the_table(callable, self.surface) => {
                let owner = self.arguments(holder, None).into_iter().next();
                let owner = owner.map(|with| json!({"make": class, "with": with}));
                vec![attempts(&pairs, |with| {
                    let keys = match holder.kind {
                        EntryKind::Class => {
                            json!({"on": class, "with": joined(with.clone(), json!({"self": owner}))})
                        }
                        _ => json!({"on": "package", "with": with}),
                    };
                    vec![Step::by(
                        USER,
                        Verb::Call,
                        joined(keys, json!({"method": method})),
                    )]
                })]
            }
            _ => {
                let make = |with: &Value| json!({"make": callable.name, "with": with});
                let made = pairs
                    .iter()
                    .map(|(with, without)| (make(with), without.as_ref().map(make)));
                let forms = self.handing_over(class, made.collect());
                // A factory ends in the constructor, which is tried at every level.
                forms
                    .into_iter()
                    .take(if callable.name == class {
                        usize::MAX
                    } else {
                        1
                    })
                    .collect()
            }
        }
    }

    /// Passes objects of a class to whatever takes them.
    fn handing_over(&self, class: &str, objects: Vec<Pair>) -> Forms {
        let convert = |wrap: &dyn Fn(&Value) -> Value| {
            Vec::from_iter(
                objects
                    .iter()
                    .map(|(with, without)| (wrap(with), without.as_ref().map(wrap))),
            )
        };
        if class == LIMIT {
            let lists = convert(&|limit| {
                let other = if limit["with"]["name"] == QUOTA {
                    RATE
                } else {
                    QUOTA
                };
                json!([limit, made_limit(other)])
            });
            let stored = levels().into_iter().flat_map(|level| {
                let (method, place) = level.method("set");
                twins(attempts(&lists, |limits| {
                    vec![call(
                        USER,
                        &method,
                        joined(place.clone(), json!({"limits": limits})),
                    )]
                }))
            });
            let overridden = acquiring(&lists, |limits| json!({"with": {"limits": limits}}));
            return stored.chain([overridden]).collect();
        }
        let form = |taker: &Entry| {
            let objects = convert(&|object| held_as(&taker.holds, class, object));
            let values = objects.iter().map(|(with, _)| with.clone());
            let mut forms = self.passing(taker, values.collect());
            forms.truncate(2);
            forms
        };
        takers(class, self.surface).take(2).flat_map(form).collect()
    }

    fn command(&self, command: &Entry, arguments: &Value) -> Vec<Step> {
        let mut words = Vec::from_iter(command.name.split(' ').skip(1).map(str::to_owned));
        let mut keys = json!({});
        for part in self
            .surface
            .parts_of(command)
            .sorted_by_key(|part| part.position.unwrap_or(usize::MAX))
        {
            let (word, value) = (
                part.word.clone(),
                arguments.get(&part.word).map(text::inline),
            );
            match (part.kind, value) {
                (EntryKind::Option, _) if word == "--file" => keys["manifest"] = manifest(0),
                (EntryKind::Switch, value) if value.is_some() || word == "--yes" => {
                    words.push(word)
                }
                (EntryKind::Option, Some(value)) => words.extend([word, value]),
                (EntryKind::Argument, value) => words.extend(value),
                _ => {}
            }
        }
        let sets_up_the_lambdas = ["deploy", "upgrade"].contains(&&*words[0]);
        keys["arguments"] = words.into();
        let mut steps = vec![Step::by(USER, Verb::Cli, keys)];
        if sets_up_the_lambdas {
            steps.push(Step::Plain(Verb::Aggregate, json!({"batches": 4})));
        }
        steps
    }

    /// In a manifest, or in the custom resource's properties.
    fn in_a_document(&self, key: &Entry, values: Vec<Value>) -> Vec<Attempt> {
        let is_a_property = key.kind == EntryKind::Property;
        let plain = manifest_path(key);
        // A property has no type of its own.
        let twin = manifest_twin(key, self.surface);
        let values = twin
            .filter(|_| is_a_property)
            .map_or(values, |twin| self.of(twin));
        let document = |(is_alone, value, limit): (bool, Value, &str)| {
            let mut document = manifest(0);
            let mut part = &mut document;
            for (place, key) in plain.iter().enumerate() {
                // It may stand in for the keys beside it.
                if is_alone && place > 0 && place + 1 == plain.len() {
                    *part = json!({});
                }
                part = &mut part[match (&**key, place.checked_sub(1).map(|before| &*plain[before]))
                {
                    ("*", Some("entities")) => OWN,
                    ("*", Some("limits")) => limit,
                    ("*", _) => RESOURCE,
                    (key, _) => key,
                }];
            }
            *part = value;
            (document, Some(manifest(0)))
        };
        let pairs = iproduct!([false, true], values, [RATE, QUOTA])
            .map(document)
            .unique()
            .collect_vec();
        attempts(&pairs, |document| match is_a_property {
            true => vec![Step::by(
                USER,
                Verb::CustomResource,
                json!({"properties": as_properties(document, false)}),
            )],
            false => vec![Step::by(USER, Verb::Apply, json!({"manifest": document}))],
        })
    }
}

/// A rate, a quota, and one with no way to recover: the new field may be that way.
fn limit_shapes() -> [Value; 3] {
    let [rate, quota] = [RATE, QUOTA].map(|name| made_limit(name)["with"].take());
    [
        rate.clone(),
        quota,
        joined(rate, json!({"refill_amount": 0})),
    ]
}

fn attempts(pairs: &[Pair], steps: impl Fn(&Value) -> Vec<Step>) -> Vec<Attempt> {
    let attempt = |(with, without): &Pair| Attempt {
        steps: steps(with),
        control: without.as_ref().map(&steps).unwrap_or_default(),
        is_sync: false,
    };
    pairs
        .iter()
        .map(attempt)
        .unique_by(|form| format!("{form:?}"))
        .collect()
}

/// One request, and then one that finds too little: some inputs show only there.
fn acquiring(pairs: &[Pair], keys: impl Fn(&Value) -> Value) -> Vec<Attempt> {
    let keys = &keys;
    let [first, second] = [(OWN, 1), (CHILD, 2 * CAPACITY)].map(|(entity, times)| {
        attempts(pairs, move |arguments| {
            let request = json!({"entity": entity, "resource": RESOURCE, "consume": {RATE: 1}, "times": times});
            vec![Step::by(USER, Verb::Acquire, joined(request, keys(arguments)))]
        })
    });
    first.into_iter().interleave(second).collect()
}

/// The sync API is other code, and can lack a gate that the async one has.
fn twins(attempts: Vec<Attempt>) -> Forms {
    let sync = attempts.iter().map(|attempt| Attempt {
        is_sync: true,
        ..attempt.clone()
    });
    vec![attempts.clone(), sync.collect()]
}

fn held_as(holds: &Type, class: &str, object: &Value) -> Value {
    match holds {
        Type::Either(parts) => (parts.iter().find(|part| part.takes(class)))
            .map_or(Value::Null, |part| held_as(part, class, object)),
        Type::List(item) => json!([held_as(item, class, object)]),
        Type::Tuple(item) => json!({"tuple": [held_as(item, class, object)]}),
        Type::Set(item) => json!({"set": [held_as(item, class, object)]}),
        Type::Map(item) => json!({"map": {RATE: held_as(item, class, object)}}),
        _ => object.clone(),
    }
}

/// A manifest in the custom resource's spelling. The names that users choose stay as they are.
fn as_properties(part: &Value, holds_names: bool) -> Value {
    match part {
        Value::Array(items) => items
            .iter()
            .map(|item| as_properties(item, false))
            .collect(),
        Value::Object(fields) => Value::from_iter(fields.iter().map(|(key, inner)| {
            let is_by_name = !holds_names && ["resources", "entities", "limits"].contains(&&**key);
            let key = if holds_names {
                key.clone()
            } else {
                key.to_pascal_case()
            };
            (key, as_properties(inner, is_by_name))
        })),
        scalar => scalar.clone(),
    }
}
