//! Reads a list of steps into what the world plays and what the checks need.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::cast::Condition;
use crate::mistakes::{self, Doubts, Written};
use crate::size;
use crate::variables::Variables;
use base::error::{Error, Result};
use base::source::Mark;
use base::text;
use base::yaml::{Entry, Node, Shape};
use domain::action::{Action, Doubt, Drain, Mistake, Performer, Verb, schema_of_shown};
use domain::script::{Fault, Group, Hold, Pick, Step};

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

/// The keys that every step takes.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Common {
    /// The actor that does it.
    #[serde(rename = "by")]
    _by: Option<String>,
    /// What it must observe.
    #[serde(rename = "expect")]
    _expect: Option<serde_json::Map<String, Value>>,
    /// Shown in reports, and how a known-defects file refers to it.
    name: Option<String>,
    /// True, false, or a version range for each of some roles.
    #[serde(rename = "when")]
    _when: Option<Value>,
    /// Let it fail without saying so in `expect`.
    tolerant: Option<bool>,
    /// Set to false if what it observes depends on the seed.
    snapshot: Option<bool>,
    #[serde(default)]
    faults: Vec<Fault>,
    hold: Option<Hold>,
    /// The namespace to act in. That of an `open` stays the actor's own.
    namespace: Option<String>,
    /// Parts of what it observes, such as `value.0.event_id`, to use later as `{ kept: NAME }`.
    #[serde(default)]
    keep: BTreeMap<String, String>,
    /// A map, or a list of maps, of further keys for this step.
    #[serde(rename = "use")]
    _use: Option<Value>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Repeat {
    times: u32,
    #[serde(rename = "steps")]
    #[schemars(with = "Vec<super::schema::Step>")]
    _steps: Vec<Value>,
}

/// Runs lanes of steps side by side, one request at a time.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Concurrently {
    /// Each a step, or a list of steps. No two may share an actor.
    #[serde(rename = "lanes")]
    _lanes: Vec<Value>,
    /// The lane, from 0, that sends each of the first requests.
    #[serde(default)]
    order: Vec<usize>,
    #[serde(default)]
    pick: Pick,
}

/// What a step says about itself, for checks and reports.
#[derive(Debug, Clone)]
pub struct Note {
    pub verb: Verb,
    pub by: Option<String>,
    pub name: Option<String>,
    pub at: Mark,
    pub arguments: Value,
    pub expect: Vec<Expectation>,
    pub is_tolerant: bool,
    pub is_in_snapshot: bool,
    /// Its lane, if it runs concurrently.
    pub lane: Option<usize>,
}

impl Note {
    pub fn may_fail(&self) -> bool {
        self.is_tolerant || self.expects_to_fail()
    }

    pub fn expects_to_fail(&self) -> bool {
        let is_of_a_failure = |Expectation { key, matcher, .. }: &Expectation| {
            let success = self.verb.fields().get(key).map(|field| &field.success);
            match (key.as_str(), success) {
                ("error", Some(_)) => !matcher.is_null(),
                ("status", Some(_)) => (matcher.as_str())
                    .is_some_and(|word| word.contains("FAILED") || word.contains("ROLLBACK")),
                (_, Some(Some(success))) => matcher != success,
                _ => false,
            }
        };
        self.expect.iter().any(is_of_a_failure)
    }
}

#[derive(Debug, Clone)]
pub struct Expectation {
    pub key: String,
    pub matcher: Value,
    /// With `$role` in place of versions, so that it reads the same for every build.
    pub written: Value,
    pub at: Mark,
}

struct Reader<'a, 'b> {
    versions: &'a Variables<'a>,
    condition: &'a Condition<'a>,
    is_tolerant: bool,
    doubts: &'a mut Doubts<'b>,
    notes: Vec<Note>,
    /// Kept only when no builds are cast, which is when a file is first read.
    written: Vec<Written>,
    visited: usize,
    /// Those that `when` leaves out included.
    steps_read: usize,
    calls: u64,
}

pub fn read(
    steps: &Node,
    versions: &Variables,
    condition: &Condition,
    is_tolerant: bool,
    doubts: &mut Doubts,
) -> Result<(Vec<Group>, Vec<Note>)> {
    let mut reader = Reader {
        versions,
        condition,
        is_tolerant,
        doubts,
        notes: Vec::new(),
        written: Vec::new(),
        visited: 0,
        steps_read: 0,
        calls: 0,
    };
    size::check_repeats(steps, condition.source)?;
    steps.typed::<Vec<Value>>(condition.source)?;
    let groups = reader.list(steps, None)?;
    if groups.is_empty() && condition.cast.is_empty() {
        return Err(reader
            .error(steps, "there are no steps")
            .hint("a scenario that does nothing would always pass"));
    }
    if condition.cast.is_empty() {
        (reader.doubts).examine(&reader.written, condition.builds_are_known());
    }
    Ok((groups, reader.notes))
}

impl Reader<'_, '_> {
    fn error(&self, node: &Node, message: impl Into<String>) -> Error {
        self.condition.source.error(node.at, message)
    }

    /// A list inside a list is spliced in, so that a variable can hold steps.
    fn list(&mut self, node: &Node, lane: Option<usize>) -> Result<Vec<Group>> {
        self.visited += 1;
        if self.visited > 4 * MAX_STEPS || self.notes.len() > MAX_STEPS {
            return Err(self.error(
                node,
                format!("with its repeats the scenario passes the limit of {MAX_STEPS} steps"),
            ));
        }
        match (&node.shape, node.entries()) {
            (Shape::Scalar(Value::Null), _) => Ok(Vec::new()),
            (Shape::List(items), _) => Ok(items
                .iter()
                .map(|item| self.list(item, lane))
                .collect::<Result<Vec<_>>>()?
                .concat()),
            (_, [entry]) if entry.key == "repeat" => self.repeat(entry, lane),
            (_, [entry]) if entry.key == "concurrently" && lane.is_none() => {
                Ok(vec![self.concurrently(&entry.value)?])
            }
            (_, [entry]) if entry.key == "concurrently" => {
                Err(self.error(node, "`concurrently` cannot be nested"))
            }
            (_, [entry]) => Ok(self
                .step(entry, lane)?
                .map(|step| Group {
                    lanes: vec![vec![step]],
                    ..Group::default()
                })
                .into_iter()
                .collect()),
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
        for (index, lane) in node
            .get("lanes")
            .expect("it has lanes")
            .items()
            .iter()
            .enumerate()
        {
            let read_before = self.steps_read;
            let steps: Vec<Step> = self
                .list(lane, Some(index))?
                .into_iter()
                .flat_map(|group| group.lanes)
                .flatten()
                .collect();
            let actors: BTreeSet<String> =
                steps.iter().filter_map(|step| step.by.clone()).collect();
            if let Some(shared) = actors.intersection(&busy).next() {
                return Err(self
                    .error(lane, format!("`{shared}` acts in two lanes"))
                    .hint(format!("add an actor with `same_as: {shared}`")));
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
            return Err(self
                .error(at, format!("there is no lane {missing}"))
                .hint("lanes are counted from 0"));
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
        let mut keys = self.versions.substitute(&written)?;
        let common: Common = keys.typed(source)?;
        let all_keys = self.condition.cast.is_empty().then(|| keys.clone());
        self.steps_read += 1;
        let [by, expect, _, when, ..] = COMMON_KEYS.map(|key| keys.take(key));
        let arguments = keys.to_json();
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
        let expect = expect
            .iter()
            .flat_map(Node::entries)
            .map(|wanted| self.expectation(wanted, &written, &mut action));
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
            id: self.notes.len(),
            by,
            action,
            faults: common.faults,
            hold: common.hold,
            namespace: common.namespace,
            keep: common.keep,
        };
        self.written.extend(all_keys.map(|keys| Written {
            step: step.clone(),
            note: note.clone(),
            keys,
        }));
        self.notes.push(note);
        Ok(Some(step))
    }

    fn holds(&mut self, when: &Node, at: Mark) -> Result<bool> {
        let holds = self.condition.holds(when)?;
        let doubt = match &when.shape {
            Shape::Map(roles) if roles.is_empty() => {
                Some(Doubt::idle("when", "it is empty").mistake)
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
                return Err(self
                    .error(value, format!("`{key}` takes a map of keys"))
                    .hint(format!("write `{key}: {{by: ...}}`")));
            }
        };
        self.add_used(value, &mut entries)?;
        entries.retain(|entry| !entry.value.is_null());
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
                if entries.iter().all(|own| own.key != new.key) {
                    entries.push(new.clone());
                }
            }
            self.add_used(map, entries)?;
        }
        Ok(())
    }

    fn check(&mut self, verb: &Node, action: &Action, has_actor: bool) -> Result<()> {
        self.calls += u64::from(action.calls());
        let mistake = match action.verb().performer() {
            _ if self.calls > MAX_CALLS => Mistake::new(
                format!("the scenario passes the limit of {MAX_CALLS} calls"),
                "lower `times`",
            ),
            Performer::Actor if !has_actor => Mistake::new(
                "this step needs an actor",
                "add `by:` and one of the actors",
            ),
            Performer::Harness if has_actor => {
                Mistake::new("no actor takes this step", "remove `by`")
            }
            _ => match action.validate() {
                Ok(()) => return Ok(()),
                Err(mistake) => mistake,
            },
        };
        Err(self.error(verb, mistake.message).hint(mistake.hint))
    }

    fn expectation(
        &mut self,
        Entry { key, at, value }: &Entry,
        step: &Node,
        action: &mut Action,
    ) -> Result<Expectation> {
        let source = self.condition.source;
        let fields = action.verb().fields();
        match action {
            _ if key != "lease" && key != "raised" => {}
            Action::Acquire(own) | Action::Drain(Drain(own)) => own.is_described = true,
            Action::Call(own) => own.is_described = true,
            _ if fields.contains_key(key) => {
                let error = source.error(*at, format!("this step observes no `{key}`"));
                return Err(error.hint("write it as a `call`"));
            }
            _ => {}
        }
        let schema = match (action, fields.get(key)) {
            (Action::Show(show), _) => {
                show.attributes.push(key.clone());
                &schema_of_shown(key)
            }
            (_, Some(field)) => &field.schema,
            (_, None) => {
                return Err(source
                    .error(*at, format!("this step observes no `{key}`"))
                    .hint(text::suggest(key, fields.keys().cloned())));
            }
        };
        mistakes::matcher::check(value, schema, self.doubts)?;
        let written = step
            .get("expect")
            .and_then(|expect| expect.get(key))
            .unwrap_or(value)
            .to_json();
        Ok(Expectation {
            key: key.clone(),
            matcher: value.to_json(),
            written,
            at: *at,
        })
    }
}

/// The action's own type knows nothing of the common keys, so it cannot suggest one.
fn with_common_hint(error: Error, step: &Node) -> Error {
    let wrong = step
        .entries()
        .iter()
        .find(|entry| error.message == format!("unknown key `{}`", entry.key));
    match wrong.map(|entry| text::suggest(&entry.key, COMMON_KEYS)) {
        Some(hint)
            if hint.starts_with("did you")
                && !error
                    .hint
                    .as_ref()
                    .is_some_and(|own| own.starts_with("did you")) =>
        {
            error.hint(hint)
        }
        _ => error,
    }
}
