//! Steps and expectations on entities, resources, limits and attributes that do not exist.

use std::collections::{BTreeMap, BTreeSet};

use super::matcher::OPERATORS;
use super::vocabulary::{self, ATTRIBUTES, EXCEPTIONS, FLAGS, METHODS};
use super::{Doubts, Written};
use base::source::Mark;
use base::text;
use base::yaml::{Node, Shape};
use domain::action::{Action, Mistake, Verb};
use domain::table::bucket::WRITE_CAPACITY;
use domain::table::key::ANY_RESOURCE;
use domain::table::{Item, Place, fixture};

/// More names than this were not typed by hand, and comparing each pair would be slow.
const MAX_COMPARED: usize = 50;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Entity,
    Resource,
    Limit,
}

/// A name, where it is written.
#[derive(Clone, Copy)]
struct Name<'a> {
    text: &'a str,
    at: Mark,
}

/// What the steps of one variant can bring about.
#[derive(Default)]
struct Known {
    /// Each with the places that bring it about.
    names: BTreeMap<Kind, BTreeMap<String, BTreeSet<Mark>>>,
    /// Those of zae-limiter, and those that are seeded.
    attributes: BTreeSet<String>,
}

pub fn examine(steps: &[Written], builds_are_known: bool, doubts: &mut Doubts) {
    let known = Known::of(steps);
    for written in steps {
        known.examine_references(written, doubts);
        if builds_are_known {
            known.examine_attributes(written, doubts);
            examine_library_names(written, doubts);
        }
    }
}

impl Known {
    fn of(steps: &[Written]) -> Self {
        let mut known = Self::default();
        for written in steps {
            for (kind, name) in introductions(written) {
                known.add(kind, name);
            }
            match &written.step.action {
                Action::LoadFixture(load) => {
                    known.add_items(fixture::items(&load.from).expect("the step was validated"));
                }
                Action::Load(load) => known.add_items(load.items()),
                Action::Seed(seed) => {
                    let set = seed.set.keys().filter(|name| !is_misspelt(name));
                    known.attributes.extend(set.cloned());
                }
                _ => {}
            }
        }
        let limits = known.all(Kind::Limit).chain([WRITE_CAPACITY]);
        let of_limits: Vec<String> = limits.flat_map(vocabulary::attributes_of).collect();
        known.attributes.extend(of_limits);
        (known.attributes).extend(ATTRIBUTES.split(' ').map(str::to_owned));
        known
    }

    fn add(&mut self, kind: Kind, Name { text, at }: Name) {
        let names = self.names.entry(kind).or_default();
        names.entry(text.to_owned()).or_default().insert(at);
    }

    fn add_items(&mut self, items: impl IntoIterator<Item = Item>) {
        let at = Mark::default();
        for item in items {
            let key = item.key().unwrap_or_default();
            let owner = match key.place() {
                Place::Entity { entity, .. } | Place::Bucket { entity, .. } => Some(entity),
                _ => item.text("entity_id"),
            };
            let limits = item.0.keys().filter_map(|own| vocabulary::limit_in(own));
            let names = (limits.map(|limit| (Kind::Limit, limit)))
                .chain(owner.map(|entity| (Kind::Entity, entity)))
                .chain(item.text("resource").map(|own| (Kind::Resource, own)));
            names.for_each(|(kind, text)| self.add(kind, Name { text, at }));
        }
    }

    fn all(&self, kind: Kind) -> impl Iterator<Item = &str> {
        let names = self.names.get(&kind).into_iter().flatten();
        names.map(|(name, _)| name.as_str())
    }

    fn places(&self, kind: Kind, name: &str) -> usize {
        let places = self.names.get(&kind).and_then(|names| names.get(name));
        places.map_or(0, BTreeSet::len)
    }

    fn examine_references(&self, written: &Written, doubts: &mut Doubts) {
        let note = &written.note;
        for (kind, name) in references(written) {
            let what = match kind {
                Kind::Entity => "makes or uses an entity",
                Kind::Resource => "configures or uses a resource",
                Kind::Limit => "sets a limit",
            };
            let is_reserved = [ANY_RESOURCE, WRITE_CAPACITY].contains(&name.text);
            let is_missing = self.places(kind, name.text) == 0 && !is_reserved;
            // A step that may fail may ask for a limit that is not set, unless that looks like a slip.
            let is_slip = || vocabulary::near_miss(name.text, self.all(kind)).is_some();
            let is_meant =
                || note.expects_to_fail() || note.may_fail() && kind == Kind::Limit && !is_slip();
            let doubt = (is_missing && !is_meant()).then(|| {
                Mistake::new(
                    format!("no step {what} named `{}`", name.text),
                    text::suggest(name.text, self.all(kind)),
                )
            });
            doubts.note(what, name.at, doubt);
        }
        for (kind, name) in own_names(&written.keys).chain(configured_names(&written.keys)) {
            let is_rare = self.places(kind, name.text) <= 1;
            let are_few = self.all(kind).nth(MAX_COMPARED).is_none();
            let mut others = self.all(kind).take_while(|_| is_rare && are_few);
            let meant = others.find(|other| vocabulary::is_slip(name.text, other));
            let doubt = meant.map(|meant| {
                Mistake::new(
                    format!(
                        "`{}` is named only here, and looks like `{meant}`",
                        name.text
                    ),
                    "correct one of them, or choose names that differ more",
                )
            });
            doubts.note("slip", name.at, doubt);
        }
    }

    fn examine_attributes(&self, Written { note, keys, .. }: &Written, doubts: &mut Doubts) {
        let names = match note.verb {
            Verb::Show => {
                let expected = keys.get("expect").into_iter().flat_map(Node::entries);
                let globs = expected.filter(|entry| entry.key.contains('*'));
                let listed = globs
                    .map(|entry| Some(&entry.value))
                    .chain([keys.get("attributes")]);
                [
                    keys_of(keys.get("expect")),
                    listed.flat_map(texts).collect(),
                ]
            }
            Verb::Seed => [keys_of(keys.get("set")), texts(keys.get("remove"))],
            _ => return,
        };
        for Name { text, at } in names.concat() {
            let known = || self.attributes.iter().map(String::as_str);
            let is_missing = if text.contains('*') {
                !known().any(|own| text::fits_glob(text, own))
            } else {
                !self.attributes.contains(text)
                    && (vocabulary::limit_in(text).is_some()
                        || vocabulary::near_miss(text, known()).is_some())
            };
            let doubt = is_missing.then(|| {
                let message = format!("no item of this scenario has an attribute `{text}`");
                Mistake::new(message, text::suggest(text, known()))
            });
            doubts.note("attribute", at, doubt);
        }
    }
}

fn is_misspelt(attribute: &str) -> bool {
    vocabulary::near_miss(attribute, ATTRIBUTES.split(' ')).is_some()
}

fn examine_library_names(Written { note, keys, .. }: &Written, doubts: &mut Doubts) {
    let error = inside(keys, "expect", "error").filter(|_| note.verb != Verb::Show);
    let lists = [
        (
            "method",
            texts(keys.get("method").filter(|_| keys.get("on").is_none())),
            METHODS,
        ),
        ("flag", texts(keys.get("flags")), FLAGS),
        ("exception", texts(error), EXCEPTIONS),
    ];
    for (what, names, known) in lists {
        for Name { text, at } in names {
            if let Some(meant) = vocabulary::near_miss(text, known.split(' ')) {
                let message = format!("zae-limiter has no {what} `{text}`");
                let mistake = Mistake::new(message, format!("did you mean `{meant}`?"));
                doubts.note("library name", at, Some(mistake));
            }
        }
    }
}

/// The names that a step can bring into the table.
fn introductions(written: &Written) -> Vec<(Kind, Name<'_>)> {
    let keys = &written.keys;
    let mut names = Vec::new();
    if !needs_its_target(written) && written.note.verb != Verb::Read {
        names.extend(own_names(keys));
    }
    if written.note.verb == Verb::Call || written.note.verb == Verb::Cli {
        // Any of its texts may be any kind of name.
        let arguments = [keys.get("with"), keys.get("arguments")]
            .into_iter()
            .flatten();
        for name in arguments.flat_map(Node::descendants).filter_map(name_of) {
            let text = name.text.split(':').next().unwrap_or_default();
            names.extend([Kind::Entity, Kind::Resource].map(|kind| (kind, name)));
            names.push((Kind::Limit, Name { text, ..name }));
        }
    }
    names.extend(configured_names(keys));
    names.extend(
        keys_of(keys.get("also"))
            .into_iter()
            .map(|name| (Kind::Resource, name)),
    );
    names.extend(keys_of(keys.get("set")).into_iter().filter_map(|name| {
        let text = vocabulary::limit_in(name.text)?;
        Some((Kind::Limit, Name { text, ..name }))
    }));
    let seeded_parent = inside(keys, "set", "parent_id").and_then(name_of);
    names.extend(seeded_parent.map(|name| (Kind::Entity, name)));
    names
}

/// Those in a manifest or a template, and those of the limits that a step defines.
fn configured_names(keys: &Node) -> Vec<(Kind, Name<'_>)> {
    let mut names = Vec::new();
    let holders = ["manifest", "properties", "with"].into_iter();
    let holders = holders.filter_map(|key| keys.get(key));
    for map in holders.flat_map(Node::descendants).chain([keys]) {
        let sections = [
            (Kind::Entity, "entities"),
            (Kind::Resource, "resources"),
            (Kind::Limit, "limits"),
            (Kind::Entity, "Entities"),
            (Kind::Resource, "Resources"),
            (Kind::Limit, "Limits"),
        ];
        for (kind, section) in sections {
            names.extend(keys_of(map.get(section)).into_iter().map(|n| (kind, n)));
        }
    }
    names
}

/// Whether a step does nothing unless another has made its entity and resource.
fn needs_its_target(Written { step, .. }: &Written) -> bool {
    match &step.action {
        Action::Seed(seed) => !seed.remove.is_empty(),
        other => matches!(
            other.verb(),
            Verb::Show
                | Verb::Heat
                | Verb::Cool
                | Verb::DeleteBucket
                | Verb::DeleteLimits
                | Verb::ResetBucket
                | Verb::SetParent
        ),
    }
}

/// The names that a step takes for granted.
fn references(written: &Written) -> Vec<(Kind, Name<'_>)> {
    let keys = &written.keys;
    let expected = |key| inside(keys, "expect", key);
    let mut names = Vec::new();
    let expects_no_item = expected("exists").is_some_and(|exists| exists.to_json() == false);
    if needs_its_target(written) && !expects_no_item {
        names.extend(own_names(keys));
    }
    names.extend(
        keys.get("parent")
            .and_then(name_of)
            .map(|n| (Kind::Entity, n)),
    );
    let amounts = ["consume", "adjust", "amounts"].map(|key| keys.get(key));
    let of_others = keys.get("also").into_iter().flat_map(Node::entries);
    let of_calls = keys.get("within").into_iter().flat_map(Node::items);
    let maps = amounts
        .into_iter()
        .chain(of_others.map(|entry| Some(&entry.value)))
        .chain(of_calls.map(|call| call.get("amounts")))
        .chain(["limits", "tokens"].map(expected));
    let mut limits: Vec<Name> = maps.flat_map(keys_of).collect();
    limits.retain(|name| !OPERATORS.contains(&name.text));
    let lists = ["limited_by", "names"].map(expected).into_iter();
    for name in lists.chain([keys.get("limits")]).flat_map(texts_of_list) {
        let (owner, text) = name.text.rsplit_once('/').unzip();
        names.extend(owner.map(|text| (Kind::Entity, Name { text, ..name })));
        limits.push(text.map_or(name, |text| Name { text, ..name }));
    }
    names.extend(limits.into_iter().map(|name| (Kind::Limit, name)));
    names
}

fn own_names(keys: &Node) -> impl Iterator<Item = (Kind, Name<'_>)> {
    let own = [(Kind::Entity, "entity"), (Kind::Resource, "resource")].into_iter();
    own.filter_map(|(kind, key)| Some((kind, name_of(keys.get(key)?)?)))
}

fn inside<'a>(keys: &'a Node, outer: &str, inner: &str) -> Option<&'a Node> {
    keys.get(outer)?.get(inner)
}

fn name_of(node: &Node) -> Option<Name<'_>> {
    node.text().map(|text| Name { text, at: node.at })
}

fn keys_of(map: Option<&Node>) -> Vec<Name<'_>> {
    let entries = map.into_iter().flat_map(Node::entries);
    let names = entries.map(|entry| Name {
        text: &entry.key,
        at: entry.at,
    });
    names.collect()
}

/// A text, or those anywhere inside a list or a map.
fn texts(node: Option<&Node>) -> Vec<Name<'_>> {
    let nodes = node.into_iter().flat_map(Node::descendants);
    nodes.filter_map(name_of).collect()
}

/// Those of a list, or of a matcher on one.
fn texts_of_list(node: Option<&Node>) -> Vec<Name<'_>> {
    match node {
        Some(
            map @ Node {
                shape: Shape::Map(_),
                ..
            },
        ) => [texts(map.get("contains")), texts(map.get("lacks"))].concat(),
        list => texts(list),
    }
}
