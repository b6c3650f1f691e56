//! Steps and expectations on entities, resources, limits and attributes that do not exist.

use std::collections::{BTreeMap, BTreeSet};

use super::matcher::OPERATORS;
use super::vocabulary::{self, ATTRIBUTES};
use super::{Doubts, Mistake, Name, Written, names_at};
use Named::{Entity, Limit, Resource};
use base::source::Mark;
use base::text;
use base::yaml::Node;
use domain::action::{Action, Verb};
use domain::surface::known_inputs;
use domain::table::bucket::WRITE_CAPACITY;
use domain::table::key::ANY_RESOURCE;
use domain::table::{Item, Place, fixture};

/// More names than this were not typed by hand, and comparing each pair would be slow.
const MAX_COMPARED: usize = 50;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Named {
    Entity,
    Resource,
    Limit,
}

/// Where a step has names of each sort.
type Paths = &'static [(Named, &'static str)];

const TARGETS: Paths = &[(Entity, "entity"), (Resource, "resource")];
const CONFIGURED: Paths = &[
    (Entity, "manifest|properties|with.**.entities|Entities.@"),
    (
        Resource,
        "manifest|properties|with.**.resources|Resources.@",
    ),
    (Limit, "manifest|properties|with.**.limits|Limits.@"),
    (Limit, "limits.@"),
];
const MADE_ALONG_THE_WAY: Paths = &[(Resource, "also.@"), (Entity, "set.parent_id")];
const TAKEN_FOR_GRANTED: Paths = &[
    (Entity, "parent"),
    (Limit, "consume|adjust|amounts.@"),
    (Limit, "also.*.@"),
    (Limit, "within.[].amounts.@"),
    (Limit, "expect.limits|tokens.@"),
];
/// Each a `limit` or a `parent/limit`.
const LISTED_LIMITS: [&str; 3] = [
    "limits.[]",
    "expect.limited_by|names.[]",
    "expect.limited_by|names.contains|lacks.**",
];

fn find(keys: &Node, paths: Paths) -> impl Iterator<Item = (Named, Name<'_>)> {
    let found = |&(sort, path)| {
        names_at(keys, path)
            .into_iter()
            .map(move |name| (sort, name))
    };
    paths.iter().flat_map(found)
}

/// What the steps of one variant can bring about.
#[derive(Default)]
struct Known {
    /// Each with the places that bring it about.
    names: BTreeMap<Named, BTreeMap<String, BTreeSet<Mark>>>,
    /// Those of zae-limiter, and those that are seeded.
    attributes: BTreeSet<String>,
}

pub fn examine(steps: &[Written], builds_are_known: bool, doubts: &mut Doubts) {
    let mut known = Known::default();
    steps.iter().for_each(|written| known.add_step(written));
    let limits = known.all(Limit).chain([WRITE_CAPACITY]);
    let of_limits: Vec<String> = limits.flat_map(vocabulary::attributes_of).collect();
    known.attributes.extend(of_limits);
    (known.attributes).extend(ATTRIBUTES.split(' ').map(str::to_owned));
    for written in steps {
        known.examine_references(written, doubts);
        known.examine_slips(&written.keys, doubts);
        if builds_are_known {
            known.examine_attributes(written, doubts);
            examine_library_names(written, doubts);
        }
    }
}

impl Known {
    fn add(&mut self, sort: Named, text: &str, at: Mark) {
        let names = self.names.entry(sort).or_default();
        names.entry(text.to_owned()).or_default().insert(at);
    }

    fn add_step(&mut self, Written { step, note, keys }: &Written) {
        let makes_its_target = !needs_its_target(&step.action) && note.verb != Verb::Read;
        let targets = find(keys, TARGETS).filter(|_| makes_its_target);
        let others = find(keys, CONFIGURED).chain(find(keys, MADE_ALONG_THE_WAY));
        (targets.chain(others)).for_each(|(sort, name)| self.add(sort, name.text, name.at));
        // Any argument of a `call` or a `cli` may be any sort of name.
        for Name { text, at } in names_at(keys, "with|arguments.**") {
            self.add(Entity, text, at);
            self.add(Resource, text, at);
            self.add(Limit, text.split(':').next().unwrap_or(text), at);
        }
        for Name { text, at } in names_at(keys, "set.@") {
            vocabulary::limit_in(text).inspect(|limit| self.add(Limit, limit, at));
            if vocabulary::near_miss(text, ATTRIBUTES.split(' ')).is_none() {
                self.attributes.insert(text.to_owned());
            }
        }
        let items = match &step.action {
            Action::LoadFixture(load) => fixture::items(&load.from).expect("it has no flaw"),
            Action::Load(load) => load.items().collect(),
            _ => Vec::new(),
        };
        items.iter().for_each(|item| self.add_item(item));
    }

    fn add_item(&mut self, item: &Item) {
        let key = item.key().unwrap_or_default();
        let owner = match key.place() {
            Place::Entity { entity, .. } | Place::Bucket { entity, .. } => Some(entity),
            _ => item.text("entity_id"),
        };
        let limits = (item.0.keys()).map(|name| (Limit, vocabulary::limit_in(name)));
        for (sort, name) in limits.chain([(Entity, owner), (Resource, item.text("resource"))]) {
            name.inspect(|name| self.add(sort, name, Mark::default()));
        }
    }

    fn all(&self, sort: Named) -> impl Iterator<Item = &str> {
        let names = self.names.get(&sort).into_iter().flatten();
        names.map(|(name, _)| name.as_str())
    }

    fn places(&self, sort: Named, name: &str) -> usize {
        let places = self.names.get(&sort).and_then(|names| names.get(name));
        places.map_or(0, BTreeSet::len)
    }

    fn examine_references(&self, written @ Written { note, .. }: &Written, doubts: &mut Doubts) {
        for (sort, Name { text, at }) in references(written) {
            let what = match sort {
                Entity => "makes or uses an entity",
                Resource => "configures or uses a resource",
                Limit => "sets a limit",
            };
            let is_reserved = [ANY_RESOURCE, WRITE_CAPACITY].contains(&text);
            let is_missing = self.places(sort, text) == 0 && !is_reserved;
            // A step that may fail may ask for a limit that is not set, unless that looks like a slip.
            let is_slip = || vocabulary::near_miss(text, self.all(sort)).is_some();
            let is_meant =
                || note.expects_to_fail() || note.may_fail() && sort == Limit && !is_slip();
            let doubt = (is_missing && !is_meant()).then(|| {
                let hint = text::suggest(text, self.all(sort));
                Mistake::new(format!("no step {what} named `{text}`"), hint)
            });
            doubts.note(what, at, doubt);
        }
    }

    fn examine_slips(&self, keys: &Node, doubts: &mut Doubts) {
        for (sort, Name { text, at }) in find(keys, TARGETS).chain(find(keys, CONFIGURED)) {
            let is_rare = self.places(sort, text) <= 1;
            let are_few = self.all(sort).nth(MAX_COMPARED).is_none();
            let mut others = self.all(sort).take_while(|_| is_rare && are_few);
            let meant = others.find(|other| vocabulary::is_slip(text, other));
            let doubt = meant.map(|meant| {
                let message = format!("`{text}` is named only here, and looks like `{meant}`");
                Mistake::new(message, "correct one, or choose names that differ more")
            });
            doubts.note("slip", at, doubt);
        }
    }

    fn examine_attributes(&self, Written { note, keys, .. }: &Written, doubts: &mut Doubts) {
        let paths = match note.verb {
            Verb::Show => ["expect.@", "attributes.[]"],
            Verb::Seed => ["set.@", "remove.[]"],
            _ => return,
        };
        let expected = keys.get("expect").into_iter().flat_map(Node::entries);
        let globs = expected.filter(|entry| entry.key.contains('*'));
        let listed = globs.flat_map(|entry| names_at(&entry.value, "**"));
        for Name { text, at } in paths
            .iter()
            .flat_map(|path| names_at(keys, path))
            .chain(listed)
        {
            let known = || self.attributes.iter().map(String::as_str);
            // A later release may store a name that is unlike any of ours.
            let is_ours = || {
                text.contains('*')
                    || vocabulary::limit_in(text).is_some()
                    || vocabulary::near_miss(text, known()).is_some()
            };
            let is_missing = !known().any(|name| text::fits_glob(text, name)) && is_ours();
            let doubt = is_missing.then(|| {
                let message = format!("no item of this scenario has an attribute `{text}`");
                Mistake::new(message, text::suggest(text, known()))
            });
            doubts.note("attribute", at, doubt);
        }
    }
}

/// A tolerant step would pass over the build's refusal.
fn examine_library_names(Written { step, keys, .. }: &Written, doubts: &mut Doubts) {
    let mentions = step.action.mentions();
    for (what, path) in [
        ("method", "method"),
        ("method", "within.[].method"),
        ("flag", "flags.[]"),
    ] {
        for Name { text, at } in names_at(keys, path) {
            let mention = mentions.iter().find(|mention| mention.word == text);
            let known = mention.map(|mention| mention.alternatives(known_inputs().iter().copied()));
            if let Some(meant) = vocabulary::near_miss(text, known.unwrap_or_default()) {
                let message = format!("zae-limiter has no {what} `{text}`");
                let mistake = Mistake::new(message, format!("did you mean `{meant}`?"));
                doubts.note("library name", at, Some(mistake));
            }
        }
    }
}

/// Whether a step does nothing unless another has made its entity and resource.
fn needs_its_target(action: &Action) -> bool {
    use Verb::*;
    let always = [
        Show,
        Heat,
        Cool,
        DeleteBucket,
        DeleteLimits,
        ResetBucket,
        SetParent,
    ];
    always.contains(&action.verb())
        || matches!(action, Action::Seed(seed) if !seed.remove.is_empty())
}

/// The names that a step takes for granted.
fn references(Written { step, keys, .. }: &Written) -> Vec<(Named, Name<'_>)> {
    let mut names = Vec::from_iter(find(keys, TAKEN_FOR_GRANTED));
    names.retain(|(_, name)| !OPERATORS.contains(&name.text));
    let exists = keys.get("expect").and_then(|expect| expect.get("exists"));
    if needs_its_target(&step.action) && exists.is_none_or(|exists| exists.to_json() != false) {
        names.extend(find(keys, TARGETS));
    }
    for name in LISTED_LIMITS.iter().flat_map(|path| names_at(keys, path)) {
        let (owner, limit) = name.text.rsplit_once('/').unzip();
        names.extend(owner.map(|text| (Entity, Name { text, ..name })));
        names.push((Limit, limit.map_or(name, |text| Name { text, ..name })));
    }
    names
}
