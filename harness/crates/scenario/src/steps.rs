//! Reads a list of steps into what the world plays and what the checks need.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::cast::Condition;
use crate::mistakes::{Doubts, Mistake, Written, keys, matcher};
use crate::note::{Expectation, Note};
use crate::schema::{Common, Concurrently, Repeat};
use crate::{Header, passed_on, size, variables};
use base::error::{Error, Result};
use base::source::Mark;
use base::text;
use base::yaml::{Entry, Node, Shape};
use domain::action::{Action, Performer};
use domain::script::{Group, Step};

const MAX_STEPS: usize = 10_000;
const MAX_CALLS: u64 = 100_000;
const MAX_LANES: usize = 16;
const COMMON_KEYS: [&str; 11] = [
    "by",
    "expect",
    "name",
    "when",
    "tolerant",
    "snapshot",
    "faults",
    "hold",
    "use",
    "namespace",
    "keep",
];

#[derive(Default)]
pub struct Steps {
    pub groups: Vec<Group>,
    pub notes: Vec<Note>,
    /// Kept only while no role has a build, which is when a file is first read.
    pub written: Vec<Written>,
}

struct Reader<'a> {
    condition: &'a Condition<'a>,
    is_tolerant: bool,
    /// Whether a key that is not ours may be one of a later build's.
    passes_keys_on: bool,
    doubts: &'a mut Doubts,
    steps: Steps,
    visited: usize,
    /// Those that `when` leaves out included.
    steps_read: usize,
    calls: u64,
}

pub fn read(
    steps: &Node,
    condition: &Condition,
    header: &Header,
    doubts: &mut Doubts,
) -> Result<Steps> {
    let mut reader = Reader {
        condition,
        is_tolerant: header.tolerant,
        passes_keys_on: !header.generated && !condition.builds_are_known(),
        doubts,
        steps: Steps::default(),
        visited: 0,
        steps_read: 0,
        calls: 0,
    };
    size::check_repeats(steps, condition.source)?;
    steps.typed::<Vec<Value>>(condition.source)?;
    reader.steps.groups = reader.list(steps, None)?;
    if reader.steps.groups.is_empty() && condition.cast.is_empty() {
        let hint = "a scenario that does nothing would always pass";
        return Err(reader.error(steps, "there are no steps").hint(hint));
    }
    Ok(reader.steps)
}

impl Reader<'_> {
    fn error(&self, node: &Node, message: impl Into<String>) -> Error {
        self.condition.source.error(node.at, message)
    }

    /// A list inside a list is spliced in, so that a variable can hold steps.
    fn list(&mut self, node: &Node, lane: Option<usize>) -> Result<Vec<Group>> {
        self.visited += 1;
        if self.visited > 4 * MAX_STEPS || self.steps.notes.len() > MAX_STEPS {
            let message =
                format!("with its repeats the scenario passes the limit of {MAX_STEPS} steps");
            return Err(self.error(node, message));
        }
        let alone = |step| Group {
            lanes: vec![vec![step]],
            ..Group::default()
        };
        match (&node.shape, node.entries()) {
            (Shape::Scalar(Value::Null), _) => Ok(Vec::new()),
            (Shape::List(items), _) => {
                let lists = items.iter().map(|item| self.list(item, lane));
                Ok(lists.collect::<Result<Vec<_>>>()?.concat())
            }
            (_, [entry]) if entry.key == "repeat" => self.repeat(entry, lane),
            (_, [entry]) if entry.key == "concurrently" => match lane {
                None => Ok(vec![self.concurrently(&entry.value)?]),
                Some(_) => Err(self.error(node, "`concurrently` cannot be nested")),
            },
            (_, [entry]) => Ok(Vec::from_iter(self.step(entry, lane)?.map(alone))),
            _ => Err(self
                .error(node, "a step is one verb with its keys under it")
                .hint("write `- acquire: {by: new, ...}`, and indent its keys")),
        }
    }

    fn repeat(&mut self, entry: &Entry, lane: Option<usize>) -> Result<Vec<Group>> {
        let Repeat { times, .. } = entry.value.typed(self.condition.source)?;
        let steps = entry.value.get("steps").expect("a repeat has steps");
        let read_before = self.steps_read;
        let rounds = (0..times).map(|_| self.list(steps, lane));
        let groups = rounds.collect::<Result<Vec<_>>>()?.concat();
        let doubt = (self.steps_read == read_before).then(|| {
            let hint = "give it some `steps`, and `times` of 1 or more";
            Mistake::new("this repeats nothing", hint)
        });
        self.doubts.note("repeat", entry.at, doubt);
        Ok(groups)
    }

    fn concurrently(&mut self, node: &Node) -> Result<Group> {
        let Concurrently { order, pick, .. } = node.typed(self.condition.source)?;
        let (mut lanes, mut busy) = (Vec::new(), BTreeSet::new());
        let mut has_an_empty_lane = false;
        let written = node.get("lanes").expect("it has lanes");
        for (index, lane) in written.items().iter().enumerate() {
            let read_before = self.steps_read;
            let groups = self.list(lane, Some(index))?.into_iter();
            let steps: Vec<Step> = groups.flat_map(|group| group.lanes).flatten().collect();
            let actors = BTreeSet::from_iter(steps.iter().filter_map(|step| step.by.clone()));
            if let Some(shared) = actors.intersection(&busy).next() {
                let error = self.error(lane, format!("`{shared}` acts in two lanes"));
                return Err(error.hint(format!("add an actor with `same_as: {shared}`")));
            }
            if index == MAX_LANES {
                return Err(self.error(lane, format!("this passes the limit of {MAX_LANES} lanes")));
            }
            has_an_empty_lane |= self.steps_read == read_before;
            busy.extend(actors);
            lanes.push(steps);
        }
        if let Some(missing) = order.iter().find(|lane| **lane >= lanes.len()) {
            let at = node.get("order").expect("it has an order");
            let error = self.error(at, format!("there is no lane {missing}"));
            return Err(error.hint("lanes are counted from 0"));
        }
        let doubt = (has_an_empty_lane || lanes.len() < 2).then(|| {
            let message = "a race needs two or more lanes, each with a step";
            Mistake::new(message, "each item of `lanes` is one lane")
        });
        self.doubts.note("lanes", node.key_at("lanes"), doubt);
        Ok(Group { lanes, order, pick })
    }

    fn step(&mut self, entry: &Entry, lane: Option<usize>) -> Result<Option<Step>> {
        let source = self.condition.source;
        let written = self.all_keys(entry)?;
        let mut keys = variables::with_versions(&written, &|role| self.condition.version_of(role))?;
        let common: Common = keys.typed(source)?;
        let all_keys = self.condition.cast.is_empty().then(|| keys.clone());
        self.steps_read += 1;
        let [by, expect, _, when, ..] = COMMON_KEYS.map(|key| keys.take(key));
        let arguments = keys.to_json();
        if self.passes_keys_on {
            passed_on::gather(&entry.key, &mut keys, &COMMON_KEYS);
        }
        let verb = Node {
            at: entry.at,
            ..keys.with_shape(Shape::Map(vec![Entry {
                value: keys.clone(),
                ..entry.clone()
            }]))
        };
        let mut action: Action = verb
            .typed(source)
            .map_err(|error| with_common_hint(error, &written))?;
        let by = by.map(|node| self.condition.role(&node)).transpose()?;
        self.check(&verb, &action, by.is_some())?;
        let expect = expect.iter().flat_map(Node::entries);
        let expect = expect.map(|entry| self.expectation(entry, &written, &mut action));
        let expect = expect.collect::<Result<_>>()?;
        let conditioned = when.iter().flat_map(Node::entries).map(|entry| &entry.key);
        for role in conditioned.chain(&by) {
            self.condition.note_use_of(role, self.doubts);
        }
        if let Some(when) = &when
            && !self.holds(when, written.key_at("when"))?
        {
            return Ok(None);
        }
        let note = Note {
            verb: action.verb(),
            by: by.clone(),
            name: common.name,
            at: entry.at,
            arguments,
            expect,
            is_tolerant: common.tolerant.unwrap_or(self.is_tolerant),
            is_in_snapshot: common.snapshot.unwrap_or(true)
                && when.is_none_or(|when| when.entries().is_empty()),
            lane,
        };
        let step = Step {
            id: self.steps.notes.len(),
            by,
            action,
            faults: common.faults,
            hold: common.hold,
            namespace: common.namespace,
            keep: common.keep,
        };
        self.steps.written.extend(all_keys.map(|keys| Written {
            step: step.clone(),
            note: note.clone(),
            keys,
        }));
        self.steps.notes.push(note);
        Ok(Some(step))
    }

    fn holds(&mut self, when: &Node, at: Mark) -> Result<bool> {
        let holds = self.condition.holds(when)?;
        let doubt = match &when.shape {
            Shape::Map(roles) if roles.is_empty() => {
                Some(Mistake::new("`when` has no effect", "name a role"))
            }
            Shape::Map(_) if self.condition.cast.is_empty() => self.condition.doubt_on(when)?,
            _ => None,
        };
        self.doubts.note("when", at, doubt);
        Ok(holds)
    }

    /// A step's own keys over those that it uses, without any that are null.
    fn all_keys(&self, Entry { key, at, value }: &Entry) -> Result<Node> {
        let mut entries = match &value.shape {
            Shape::Map(entries) => entries.clone(),
            Shape::Scalar(Value::Null) => Vec::new(),
            Shape::Scalar(_) if key == "wait" => vec![Entry {
                key: "for".into(),
                at: *at,
                value: value.clone(),
            }],
            _ => {
                let error = self.error(value, format!("`{key}` takes a map of keys"));
                return Err(error.hint(format!("write `{key}: {{by: ...}}`")));
            }
        };
        self.add_used(value, &mut entries)?;
        entries.retain(|entry| !entry.value.is_null());
        // What it uses is among its keys by now, unless it was overridden.
        if let Some(used) = entries.iter_mut().find(|entry| entry.key == "use") {
            used.value.shape = Shape::Scalar(Value::Null);
        }
        Ok(Node {
            at: *at,
            ..value.with_shape(Shape::Map(entries))
        })
    }

    /// Adds the keys that `entries` lacks from the maps that `user` uses, and from those that they use.
    fn add_used(&self, user: &Node, entries: &mut Vec<Entry>) -> Result<()> {
        let maps = user.get("use").map(|used| match &used.shape {
            Shape::List(maps) => maps,
            _ => std::slice::from_ref(used),
        });
        for map in maps.unwrap_or_default().iter().rev() {
            map.typed::<Option<serde_json::Map<_, _>>>(self.condition.source)?;
            for new in map.entries() {
                if entries.iter().all(|entry| entry.key != new.key) {
                    entries.push(new.clone());
                }
            }
            self.add_used(map, entries)?;
        }
        Ok(())
    }

    fn check(&mut self, verb: &Node, action: &Action, has_actor: bool) -> Result<()> {
        self.calls += u64::from(match action {
            Action::Acquire(keys) | Action::Drain(keys) => keys.times.unwrap_or(1),
            Action::Aggregate(keys) => keys.batches.unwrap_or(1),
            _ => 1,
        });
        let (message, hint) = match action.verb().performer() {
            _ if self.calls > MAX_CALLS => (
                &*format!("the scenario passes the limit of {MAX_CALLS} calls"),
                "lower `times`",
            ),
            Performer::Actor if !has_actor => ("this step needs an actor", "name one with `by:`"),
            Performer::Harness if has_actor => ("no actor takes this step", "remove `by`"),
            _ if let Some(flaw) = keys::flaw(action) => {
                return Err(flaw.at(verb.at, self.condition.source));
            }
            _ => return Ok(()),
        };
        Err(self.error(verb, message).hint(hint))
    }

    fn expectation(
        &mut self,
        entry: &Entry,
        step: &Node,
        action: &mut Action,
    ) -> Result<Expectation> {
        let (Entry { key, at, value }, source) = (entry, self.condition.source);
        let unobserved = || source.error(*at, format!("this step observes no `{key}`"));
        let fields = action.verb().fields();
        match action {
            _ if key != "lease" && key != "raised" => {}
            Action::Acquire(keys) | Action::Drain(keys) => keys.is_described = true,
            Action::Call(keys) => keys.is_described = true,
            _ if fields.contains_key(key) => return Err(unobserved().hint("write it as a `call`")),
            _ => {}
        }
        let schema = match (action, fields.get(key)) {
            (Action::Show(show), _) => {
                show.attributes.push(key.clone());
                &matcher::schema_of_shown(key)
            }
            (_, Some(field)) => &field.schema,
            (_, None) => return Err(unobserved().hint(text::suggest(key, fields.keys().cloned()))),
        };
        matcher::check(value, schema, source, self.doubts)?;
        let written = step.get("expect").and_then(|expect| expect.get(key));
        Ok(Expectation {
            key: key.clone(),
            matcher: value.to_json(),
            written: written.unwrap_or(value).to_json(),
            at: *at,
        })
    }
}

/// The action's own type knows nothing of the common keys, so it cannot suggest one.
fn with_common_hint(error: Error, step: &Node) -> Error {
    let is_a_guess = |hint: &String| hint.starts_with("did you");
    let mut keys = step.entries().iter().map(|entry| &entry.key);
    let wrong = keys.find(|key| error.message == format!("unknown key `{key}`"));
    match wrong.map(|key| text::suggest(key, COMMON_KEYS)) {
        Some(hint) if is_a_guess(&hint) && !error.hint.iter().any(is_a_guess) => error.hint(hint),
        _ => error,
    }
}
