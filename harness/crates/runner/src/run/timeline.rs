//! A case's history, cut down to what a reader needs.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use base::text;
use domain::action::Verb;
use domain::history::{Entry, Exchange, History, Observed};
use domain::table::{Item, Key, difference};
use domain::time::START_MS;
use judge::{Failure, snapshot};
use scenario::{Note, Plan};

const MAX_ROWS: usize = 80;
const MAX_CHANGES: usize = 8;
const HARNESS: &str = "harness";

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Timeline {
    /// Who acts, in order of appearance.
    pub lanes: Vec<String>,
    pub rows: Vec<Row>,
    /// Steps of a long case that are left out.
    pub omitted: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Row {
    /// Counted from 1.
    pub step: usize,
    /// From the start of the case.
    pub at: String,
    /// An index into `lanes`.
    pub lane: usize,
    pub verb: String,
    pub arguments: String,
    pub observed: String,
    /// What it did to each item, and what it met or caused besides.
    pub changes: Vec<String>,
    pub is_concurrent: bool,
    pub has_failed: bool,
}

/// What one step did, net.
#[derive(Default)]
struct Effects<'a> {
    author: Option<String>,
    items: BTreeMap<&'a Key, [Option<&'a Item>; 2]>,
    events: Vec<String>,
}

impl Timeline {
    pub(super) fn of(plan: &Plan, history: &History, failures: &[Failure]) -> Self {
        let mut effects = effects(history);
        let has_failed = |id: usize| failures.iter().any(|failure| failure.step == Some(id + 1));
        // A long case is shown up to its first failure.
        let (steps, count) = (&history.began_ms, history.began_ms.len());
        let first_failure = steps.keys().position(|id| has_failed(*id));
        let end = first_failure.map_or(0, |index| count.min(index + 3));
        let mut timeline = Self {
            omitted: count.saturating_sub(MAX_ROWS),
            ..Self::default()
        };
        let shown = steps.iter().skip(end.saturating_sub(MAX_ROWS));
        for (&id, began_ms) in shown.take(MAX_ROWS) {
            let (note, effects) = (&plan.notes[id], effects.remove(&id).unwrap_or_default());
            let actor = (note.by.as_ref()).map(|role| plan.script.cast[role].introduce(role));
            let actor = actor.or(effects.author.clone());
            let lane = timeline.lane(actor.unwrap_or_else(|| HARNESS.to_owned()));
            timeline.rows.push(Row {
                step: id + 1,
                at: text::duration(began_ms - START_MS),
                lane,
                verb: title(note),
                arguments: without_braces(&note.arguments),
                observed: observed(note, history, id),
                changes: effects.describe(),
                is_concurrent: note.lane.is_some(),
                has_failed: has_failed(id),
            });
        }
        timeline
    }

    fn lane(&mut self, name: String) -> usize {
        let known = self.lanes.iter().position(|lane| *lane == name);
        self.lanes.extend(known.is_none().then_some(name));
        known.unwrap_or(self.lanes.len() - 1)
    }

    /// How many steps the case has.
    pub fn steps(&self) -> usize {
        self.rows.len() + self.omitted
    }
}

/// What a step observed that is notable, or that it had an expectation of.
pub(super) fn observed(note: &Note, history: &History, id: usize) -> String {
    let observed = history.observed.get(&id).map(Observed::by_name);
    let observed = observed.unwrap_or_default();
    let mut seen = snapshot::notable(note, &observed);
    let expected = note.expect.iter().map(|expectation| &expectation.key);
    seen.extend(expected.filter_map(|key| Some((key.clone(), observed.get(key)?.clone()))));
    without_braces(&seen.into())
}

fn title(note: &Note) -> String {
    let verb = match note.verb {
        Verb::Heat => "heat (stands in for heavy traffic)",
        verb => verb.word(),
    };
    text::join([verb].into_iter().chain(note.name.as_deref()), ": ")
}

fn without_braces(map: &Value) -> String {
    let written = text::inline(map);
    text::shorten(&written[1..written.len() - 1], 300)
}

fn effects(history: &History) -> BTreeMap<usize, Effects<'_>> {
    let mut all: BTreeMap<usize, Effects> = BTreeMap::new();
    for entry in &history.log {
        let (Entry::Began(id)
        | Entry::Admitted(id)
        | Entry::Ended(id)
        | Entry::Code { operation: id, .. }
        | Entry::Exchange(Exchange { operation: id, .. })) = entry;
        let operation = &history.operations[*id];
        let Some(effects) = operation.step.map(|step| all.entry(step).or_default()) else {
            continue;
        };
        match entry {
            Entry::Began(_) if operation.player.is_some() => {
                effects.author.get_or_insert_with(|| operation.author());
            }
            Entry::Code {
                function,
                player: Some(player),
                ..
            } => {
                let event = format!("the {function} now runs {}", player.build.label);
                effects.events.push(event);
            }
            Entry::Exchange(exchange) => {
                if let Some(fault) = exchange.injected {
                    let event = format!("{}: {}", exchange.name, fault.describe());
                    effects.events.push(event);
                }
                for change in &exchange.changes {
                    let item = effects.items.entry(&change.key);
                    let [_, after] = item.or_insert([change.before.as_deref(), None]);
                    *after = change.after.as_deref();
                }
            }
            _ => {}
        }
    }
    all
}

impl Effects<'_> {
    fn describe(self) -> Vec<String> {
        let mut lines = self.events;
        lines.dedup();
        for (key, [before, after]) in self.items {
            let change = difference::describe(key, before, after, START_MS);
            lines.extend(change.map(|change| format!("{key}: {}", text::shorten(&change, 300))));
        }
        if lines.len() > MAX_CHANGES {
            let rest = lines.split_off(MAX_CHANGES - 1).len();
            lines.push(format!("and {rest} more"));
        }
        lines
    }
}
