//! `--trace`: a watched case as text, request by request.

mod wording;

use std::collections::BTreeSet;

use super::result::CaseResult;
use super::timeline;
use base::text;
use domain::history::{Entry, Exchange, History, Intent, Operation, Outcome};
use domain::message::Ending;
use domain::time::START_MS;
use domain::transcript::{Message, Remark};
use scenario::Plan;

/// Without `--verbose`, what passes between a build and its stack is cut to this many characters.
const WIDTH: usize = 120;

struct Trace<'a> {
    plan: &'a Plan,
    history: &'a History,
    result: &'a CaseResult,
    is_verbose: bool,
    lines: Vec<String>,
    /// The call that the last line is of.
    speaker: Option<usize>,
    /// The step whose heading was written last. The probes after the last step have no id.
    step: Option<Option<usize>>,
    begun: BTreeSet<usize>,
}

pub(super) fn render(
    plan: &Plan,
    history: &History,
    result: &CaseResult,
    is_verbose: bool,
) -> String {
    let mut trace = Trace {
        plan,
        history,
        result,
        is_verbose,
        lines: vec![format!("\nTrace of {}", result.id)],
        speaker: None,
        step: None,
        begun: BTreeSet::new(),
    };
    let mut remarks = history.transcript.remarks.iter().peekable();
    for (position, entry) in history.log.iter().enumerate() {
        while let Some(heard) = remarks.next_if(|heard| heard.position <= position) {
            trace.remark(heard.operation, &heard.remark);
        }
        trace.entry(entry, history.transcript.messages.get(&position));
    }
    trace.steps_without_calls(None);
    trace.lines.join("\n") + "\n"
}

impl Trace<'_> {
    fn write(&mut self, depth: usize, text: &str) {
        let indented = |line| format!("{}{line}", "  ".repeat(depth));
        self.lines.extend(text.lines().map(indented));
    }

    /// What a request or its reply holds. A template or a function's settings would fill a page.
    fn content(&mut self, message: &Message, lines: &[String]) {
        if message.is_to_the_table || self.is_verbose {
            self.write(3, &lines.join("\n"));
        } else {
            self.write(3, &text::shorten(&lines.join(", "), WIDTH));
        }
    }

    fn entry(&mut self, entry: &Entry, message: Option<&Message>) {
        match entry {
            Entry::Began(id) => self.turn_to(*id, ""),
            Entry::Exchange(exchange) => self.exchange(exchange, message),
            Entry::Admitted(id) => self.say(*id, "the caller enters its lease"),
            Entry::Code {
                operation,
                function,
                player,
            } => {
                let code = player
                    .as_ref()
                    .map_or("nothing", |player| &player.build.label);
                self.say(*operation, &format!("the {function} now runs {code}"));
            }
            Entry::Ended(id) => self.end(*id),
        }
    }

    /// Writes the headings of a call and its step, unless the last line is of that call too.
    fn turn_to(&mut self, id: usize, suffix: &str) {
        if self.speaker.replace(id) == Some(id) {
            return;
        }
        let operation = &self.history.operations[id];
        if self.step != Some(operation.step) {
            self.steps_without_calls(operation.step);
            self.heading(operation.step);
        }
        let title = format!("{}: {}{suffix}", operation.author(), purpose(operation));
        self.write(1, &title);
    }

    fn say(&mut self, id: usize, text: &str) {
        self.turn_to(id, ", continued");
        self.write(2, text);
    }

    /// Writes those that came before a step, such as `wait` and `show`.
    fn steps_without_calls(&mut self, before: Option<usize>) {
        let history = self.history;
        for (&id, _) in history.began_ms.range(..before.unwrap_or(usize::MAX)) {
            let has_calls = || history.operations.iter().any(|call| call.step == Some(id));
            if !self.begun.contains(&id) && !has_calls() {
                self.heading(Some(id));
                self.conclusion(id);
            }
        }
    }

    fn heading(&mut self, step: Option<usize>) {
        self.step = Some(step);
        let Some(id) = step else {
            return self.write(0, "\nAfter the last step: is each client admitted again?");
        };
        let (note, number) = (&self.plan.notes[id], id + 1);
        let title = judge::title(note);
        if !self.begun.insert(id) {
            return self.write(0, &format!("\nStep {number}, continued: {title}"));
        }
        let at = text::duration(self.history.began_ms[&id] - START_MS);
        let (line, arguments) = (note.at.line, text::inline(&note.arguments));
        let arguments = arguments.strip_suffix("{}").unwrap_or(&arguments);
        let heading = format!("\nStep {number} (line {line}) at {at}: {title} {arguments}");
        self.write(0, heading.trim_end());
    }

    /// What a step observed, and what is wrong with that.
    fn conclusion(&mut self, id: usize) {
        let seen = timeline::observed(&self.plan.notes[id], self.history, id);
        if !seen.is_empty() {
            self.write(1, &format!("observed {seen}"));
        }
        let failures = self.result.failures.iter();
        for failure in failures.filter(|failure| failure.step == Some(id + 1)) {
            self.write(1, &format!("WRONG {}{}", failure.label(), failure.message));
        }
    }

    fn exchange(&mut self, exchange: &Exchange, message: Option<&Message>) {
        self.turn_to(exchange.operation, ", continued");
        if let Some(message) = message {
            let target = wording::target(message);
            self.write(2, &format!("→ {}{target}", exchange.name));
            if !message.senders.is_empty() {
                self.write(3, &format!("sent by {}", message.senders.join(", from ")));
            }
            self.content(message, &wording::request(&message.body));
            let fault = (exchange.injected).map(|fault| format!(" (fault: {})", fault.describe()));
            let (status, content) = wording::reply(message.reply.as_ref());
            self.write(2, &format!("← {status}{}", fault.unwrap_or_default()));
            self.content(message, &content);
        }
        for change in &exchange.changes {
            self.write(3, &wording::change(change).join("\n"));
        }
    }

    fn remark(&mut self, id: usize, remark: &Remark) {
        if self.is_verbose || !remark.is_refusal() {
            self.say(id, &format!("{}:", remark.title()));
            self.write(3, &remark.text);
        }
    }

    fn end(&mut self, id: usize) {
        let operations = &self.history.operations;
        let operation = &operations[id];
        if operation.player.is_some() {
            let took = match operation.ended_ms - operation.began_ms {
                0 => String::new(),
                ms => format!(" after {ms} ms"),
            };
            let (outcome, gist) = (operation.outcome.word(), gist(operation));
            self.say(id, &format!("= {outcome}{took}{gist}"));
        }
        let ends_later = |other: &Operation| other.span.end > operation.span.end;
        let mut of_its_step = operations
            .iter()
            .filter(|other| other.step == operation.step);
        if let Some(step) = operation.step.filter(|_| !of_its_step.any(ends_later)) {
            self.conclusion(step);
        }
    }
}

fn purpose(operation: &Operation) -> String {
    match &operation.intent {
        Intent::Open(_) => "opens the repository".to_owned(),
        Intent::Acquire(call) => format!("acquires for {} on {}", call.entity, call.resource),
        Intent::Call(method, _) => format!("calls {method}()"),
        Intent::Cli { arguments, .. } => format!("runs zae-limiter {}", arguments.join(" ")),
        Intent::Aggregate => "is handed a batch of the stream".to_owned(),
        Intent::Provision(_) => "is invoked".to_owned(),
        Intent::CreateTable => "creates the table".to_owned(),
        _ if operation.player.is_some() => "is called".to_owned(),
        _ => "edits the table".to_owned(),
    }
}

/// What a call returned or raised, to follow its outcome's word.
fn gist(operation: &Operation) -> String {
    match &operation.outcome {
        Outcome::Ended(Ending::Error(raised)) => format!(": {}", raised.message),
        Outcome::Ended(Ending::Unsupported(what)) => format!(": it has no {what}"),
        Outcome::Ended(Ending::Value(value))
            if !value.is_null() && operation.acquire().is_none() =>
        {
            format!(": {}", text::inline(value))
        }
        _ => String::new(),
    }
}
