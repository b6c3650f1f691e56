//! Compares what two builds answered and stored, call by call, in one script.

mod edits;
mod guards;
#[cfg(test)]
mod tests;
mod values;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::difference::{Change, ChangeKind};
use crate::names::Names;
use crate::runs::Runs;
use crate::{Failure, judge};
use base::text;
use domain::history::{History, Intent, Operation, Outcome};
use domain::message::Ending;
use scenario::Note;
use values::{Comparer, Mismatch};

/// One call of a script, as one build played it.
#[derive(Clone, Copy)]
struct Call<'a> {
    history: &'a History,
    id: usize,
}

/// The same call in the baseline's history and in the candidate's. Either may not have made it.
type Pair<'a> = [Option<Call<'a>>; 2];

/// In the order of the script, each name once.
pub fn changes(runs: &Runs) -> Vec<Change> {
    let mut changes = by_step(runs.histories(), &runs.plan.notes);
    if changes.is_empty() {
        return changes;
    }
    let [of_baseline, of_candidate] =
        (runs.histories()).map(|history| judge(&runs.case.scenario, runs.plan, history).failures);
    let still_failing = BTreeSet::from_iter(of_candidate.iter().flat_map(Failure::steps));
    let divergence = runs.divergence();
    for change in &mut changes {
        let failed_here = |failure: &&Failure| failure.steps().any(|step| step == change.step);
        let mended = of_baseline.iter().find(failed_here);
        let mended = mended.filter(|_| !still_failing.contains(&change.step));
        change.mends = mended.map(|failure| failure.check.clone());
        change.diverged_at = divergence.filter(|from| change.step.is_none_or(|step| step >= *from));
        change.name = format!("in {}, {}", runs.case.scenario.id, change.name);
    }
    // Of several with one name, the first that is no fix stands for all.
    changes.sort_by_key(|change| change.mends.is_some());
    let mut names = BTreeSet::new();
    changes.retain(|change| names.insert(change.name.clone()));
    changes
}

fn by_step(histories: [&History; 2], notes: &[Note]) -> Vec<Change> {
    let names = Names::used_in(histories);
    let comparer = Comparer {
        drawn: histories.map(Names::drawn_in),
        chosen: &names,
        answers: Some(histories.map(|history| &history.labels)),
    };
    let of_items = Comparer {
        drawn: histories.map(Names::drawn_in),
        answers: None,
        ..comparer
    };
    let familiar = edits::Familiar::in_history(histories[0], &comparer);
    let mut changes: Vec<Change> = Vec::new();
    for pair in pair_up(histories) {
        let call = pair[1].or(pair[0]).expect("a pair has a call").operation();
        let subject = subject(call);
        let mut note = |what: String,
                        Mismatch {
                            expected, actual, ..
                        }: &Mismatch| {
            let name = format!("{subject} {what}");
            let [expected, actual] =
                [expected, actual].map(|value| text::shorten(&text::inline(value), 300));
            let mut example = format!(
                "{} has {actual} where the baseline has {expected}.",
                call.in_step()
            );
            let step = call.step.and_then(|id| notes.get(id));
            if let Some(Note { arguments, .. }) = step {
                let arguments = text::shorten(&text::inline(arguments), 300);
                example += &format!("\nThat step has {arguments}.");
            }
            changes.push(Change {
                step: call.step,
                at: step.map(|note| note.at).unwrap_or_default(),
                ..Change::new(ChangeKind::Changed, name, example)
            });
        };
        let [expected, actual] = pair.map(answer);
        let ends_alike = expected["outcome"] == actual["outcome"];
        for mismatch in comparer.mismatches(&expected, &actual) {
            if ends_alike || mismatch.path == "outcome" {
                let path = names.generalise(&mismatch.path);
                note(format!("answers with another {path}"), &mismatch);
            }
        }
        for (item, mismatch) in edits::mismatches(pair, &of_items, &familiar) {
            let [path, item] = [&mismatch.path, &item].map(|name| names.generalise(name));
            note(format!("stores another {path} in {item}"), &mismatch);
        }
        if let [Some(expected), Some(actual)] = pair
            && ends_alike
        {
            for (what, mismatch) in guards::lapses([expected, actual], &comparer) {
                note(what, &mismatch);
            }
        }
    }
    changes
}

impl<'a> Call<'a> {
    fn operation(self) -> &'a Operation {
        &self.history.operations[self.id]
    }
}

/// By step, and then by their order in the step.
fn pair_up(histories: [&History; 2]) -> Vec<Pair<'_>> {
    let mut pairs: BTreeMap<(usize, usize), Pair> = BTreeMap::new();
    for (side, history) in histories.into_iter().enumerate() {
        let mut counts: BTreeMap<usize, usize> = BTreeMap::new();
        for (id, operation) in history.operations.iter().enumerate() {
            if operation.player.is_some() {
                let step = operation.step.unwrap_or(usize::MAX);
                let earlier = counts.entry(step).or_default();
                pairs.entry((step, *earlier)).or_default()[side] = Some(Call { history, id });
                *earlier += 1;
            }
        }
    }
    pairs.into_values().collect()
}

fn subject(operation: &Operation) -> String {
    match &operation.intent {
        Intent::Call(method, _) => method.clone(),
        Intent::Acquire(_) => "acquire".to_owned(),
        Intent::Cli { arguments, .. } => {
            format!("the command {}", text::join(arguments.iter().take(1), ""))
        }
        Intent::Aggregate => "the aggregator".to_owned(),
        Intent::Provision(_) => "the provisioner".to_owned(),
        Intent::CreateTable => "create_table".to_owned(),
        Intent::Open(_) | Intent::Sweep | Intent::Heat | Intent::Seed => "open".to_owned(),
    }
}

/// All that the caller can tell from how a call ended.
fn answer(call: Option<Call>) -> Value {
    let Some(outcome) = call.map(|call| &call.operation().outcome) else {
        return json!({"outcome": "none"});
    };
    match outcome {
        Outcome::Ended(Ending::Value(value)) => json!({"outcome": outcome.word(), "value": value}),
        Outcome::Ended(Ending::Error(raised)) => {
            let public = raised
                .classes
                .iter()
                .filter(|class| !class.starts_with('_'));
            let classes = Value::from_iter(public.map(|class| (class.clone(), true)));
            json!({"outcome": raised.class(), "raised": raised.details, "class": classes})
        }
        _ => json!({"outcome": outcome.word()}),
    }
}
