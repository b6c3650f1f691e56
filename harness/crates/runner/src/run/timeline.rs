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
        let end = history
            .began_ms
            .keys()
            .position(|id| has_failed(*id))
            .map_or(0, |index| index + 3)
            .clamp(0, history.began_ms.len());
        let mut timeline = Self {
            omitted: history.began_ms.len().saturating_sub(MAX_ROWS),
            ..Self::default()
        };
        for (&id, began_ms) in history
            .began_ms
            .iter()
            .skip(end.saturating_sub(MAX_ROWS))
            .take(MAX_ROWS)
        {
            let (note, effects) = (&plan.notes[id], effects.remove(&id).unwrap_or_default());
            let actor = note
                .by
                .as_ref()
                .map(|role| plan.script.cast[role].introduce(role));
            let lane = timeline.lane(
                actor
                    .or(effects.author.clone())
                    .unwrap_or_else(|| HARNESS.to_owned()),
            );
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
        self.lanes
            .iter()
            .position(|lane| *lane == name)
            .unwrap_or_else(|| {
                self.lanes.push(name);
                self.lanes.len() - 1
            })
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
    let verb = if note.verb == Verb::Heat {
        "heat (stands in for heavy traffic)"
    } else {
        note.verb.word()
    };
    note.name
        .as_ref()
        .map_or_else(|| verb.to_owned(), |name| format!("{verb}: {name}"))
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
            } => effects
                .events
                .push(format!("the {function} now runs {}", player.build.label)),
            Entry::Exchange(exchange) => {
                effects.events.extend(
                    exchange
                        .injected
                        .map(|fault| format!("{}: {}", exchange.name, fault.describe())),
                );
                for change in &exchange.changes {
                    effects
                        .items
                        .entry(&change.key)
                        .or_insert([change.before.as_deref(), None])[1] = change.after.as_deref();
                }
            }
            _ => {}
        }
    }
    all
}

impl Effects<'_> {
    fn describe(mut self) -> Vec<String> {
        self.events.dedup();
        let describe = |(key, [before, after]): (_, [_; 2])| {
            Some(format!(
                "{key}: {}",
                text::shorten(&difference::describe(key, before, after, START_MS)?, 300)
            ))
        };
        let mut lines: Vec<String> = self
            .events
            .into_iter()
            .chain(self.items.into_iter().filter_map(describe))
            .collect();
        if lines.len() > MAX_CHANGES {
            let rest = lines.split_off(MAX_CHANGES - 1).len();
            lines.push(format!("and {rest} more"));
        }
        lines
    }
}
