//! Compares what two builds answered and stored, call by call, in one script.

mod care;
mod edits;
pub mod parting;
#[cfg(test)]
mod tests;
mod values;

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::difference::{Change, Kind};
use crate::names::Names;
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

/// In the order of the script, each name once for a step.
pub fn changes(histories: [&History; 2], notes: &[Note]) -> Vec<Change> {
    let names = Names::used_in(histories);
    let comparer = Comparer {
        drawn: histories.map(Names::drawn_in),
        chosen: &names,
        allows_rewording: true,
    };
    let of_items = Comparer {
        drawn: histories.map(Names::drawn_in),
        allows_rewording: false,
        ..comparer
    };
    let familiar = edits::Familiar::in_history(histories[0], &comparer);
    let mut changes: Vec<Change> = Vec::new();
    for pair in pair_up(histories) {
        let call = pair[1].or(pair[0]).expect("a pair has a call").operation();
        let subject = subject(call);
        let mut note = |what: String, Mismatch { due, got, .. }: &Mismatch| {
            let name = format!("{subject} {what}");
            let [due, got] = [due, got].map(|own| text::shorten(&text::inline(own), 300));
            let mut example = format!("{} has {got} where the baseline has {due}.", call.in_step());
            let step = call.step.and_then(|own| notes.get(own));
            if let Some(Note { arguments, .. }) = step {
                let arguments = text::shorten(&text::inline(arguments), 300);
                example += &format!("\nThat step has {arguments}.");
            }
            if !(changes
                .iter()
                .rev()
                .take_while(|change| change.step == call.step))
            .any(|change| change.name == name)
            {
                changes.push(Change {
                    step: call.step,
                    at: step.map(|own| own.at).unwrap_or_default(),
                    ..Change::new(Kind::Changed, name, example)
                });
            }
        };
        let [due, got] = pair.map(answer);
        let ends_alike = due["outcome"] == got["outcome"];
        for mismatch in comparer.mismatches(&due, &got) {
            if ends_alike || mismatch.path == "outcome" {
                let path = names.generalise(&mismatch.path);
                note(format!("answers with another {path}"), &mismatch);
            }
        }
        for (item, mismatch) in edits::mismatches(pair, &of_items, &familiar) {
            let [path, item] = [&mismatch.path, &item].map(|own| names.generalise(own));
            note(format!("stores another {path} in {item}"), &mismatch);
        }
        if let [Some(due), Some(got)] = pair
            && ends_alike
        {
            for (what, mismatch) in care::lapses([due, got], &comparer) {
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
    let Some(outcome) = call.map(|own| &own.operation().outcome) else {
        return json!({"outcome": "none"});
    };
    match outcome {
        Outcome::Ended(Ending::Value(value)) => json!({"outcome": outcome.word(), "value": value}),
        Outcome::Ended(Ending::Error(raised)) => {
            let public = raised.classes.iter().filter(|own| !own.starts_with('_'));
            let classes = Value::from_iter(public.map(|own| (own.clone(), true)));
            json!({"outcome": raised.class(), "raised": raised.details, "class": classes})
        }
        _ => json!({"outcome": outcome.word()}),
    }
}
