//! What a search came to, in words and as JSON.

use itertools::Itertools;
use serde_json::{Value, json};

use super::search::Boundary;
use super::trial::{Trial, Verdict};
use base::text;

const FORMAT: u64 = 1;

pub struct Answer {
    pub(super) scenario: String,
    pub(super) check: Option<String>,
    /// The older, then the newer.
    pub(super) ends: [Trial; 2],
    /// None if the ends agree.
    pub(super) boundary: Option<Boundary<Trial>>,
    /// Whether `--from` is the newer end.
    pub(super) is_backwards: bool,
    /// In the order of playing.
    pub(super) trials: Vec<Trial>,
}

impl Answer {
    /// The last build with the verdict of `--from`, and the first without it.
    fn turn<'a>(&self, boundary: &'a Boundary<Trial>) -> [&'a Trial; 2] {
        match self.is_backwards {
            false => [&boundary.before, &boundary.after],
            true => [&boundary.after, &boundary.before],
        }
    }

    pub fn to_json(&self) -> Value {
        let boundary = self.boundary.as_ref();
        let turn = boundary.map(|boundary| self.turn(boundary));
        let unknown = boundary.iter().flat_map(|boundary| &boundary.unknown);
        json!({
            "format": FORMAT,
            "scenario": self.scenario,
            "change": boundary.map(change),
            "last_unchanged": turn.map(|[unchanged, _]| &unchanged.build),
            "first_changed": turn.map(|[_, changed]| &changed.build),
            "undecided": Vec::from_iter(unknown.map(|trial| &trial.build)),
            "summary": self.summary(),
            "trials": self.trials,
        })
    }

    pub fn to_text(&self) -> String {
        let mut lines = vec![self.summary()];
        match &self.boundary {
            Some(boundary) => {
                let Boundary { before, after, .. } = boundary;
                let in_order = [before].into_iter().chain(&boundary.unknown).chain([after]);
                lines.extend(in_order.map(account));
                if before.roles != after.roles {
                    lines.push(format!(
                        "note: the earlier build ran as {} and the later {}, so the change may be that of the version combination",
                        text::join(&before.roles, ", "),
                        text::join(&after.roles, ", ")
                    ));
                }
            }
            None => {
                lines.extend(self.ends.iter().map(account));
                let [older, newer] = self.ends.each_ref().map(|end| &end.checks);
                let differing = older.symmetric_difference(newer).join("`, `");
                if !differing.is_empty() {
                    lines.push(format!("hint: only one of them fails `{differing}`; --check follows one check alone"));
                }
            }
        }
        lines.join("\n")
    }

    fn summary(&self) -> String {
        let subject = match &self.check {
            Some(check) => format!("`{check}` of {}", self.scenario),
            None => self.scenario.clone(),
        };
        let Some(boundary) = &self.boundary else {
            return match (self.ends[0].verdict, &self.check) {
                (Verdict::Fail, _) => format!("Both ends agree: {subject} fails on each."),
                (_, None) => format!("Both ends agree: {subject} passes on each."),
                (_, Some(_)) => format!(
                    "Both ends agree: {subject} fails on neither, or there is no check of that name."
                ),
            };
        };
        let what = match boundary.after.verdict {
            Verdict::Fail => "starts to fail",
            _ => "is fixed",
        };
        let doubt = match boundary.unknown.len() {
            0 => String::new(),
            count => format!(
                ", or in the {} before it that could not be checked",
                text::count(count, "build")
            ),
        };
        format!("{subject} {what} in {}{doubt}.", boundary.after.title)
    }
}

/// As time goes, whichever end the search was given first.
fn change(boundary: &Boundary<Trial>) -> &'static str {
    match boundary.after.verdict {
        Verdict::Fail => "regression",
        _ => "fix",
    }
}

fn account(trial: &Trial) -> String {
    let reason = trial.reason.iter().flat_map(|reason| reason.lines());
    let reason = text::join(reason.map(|line| format!("\n        {line}")), "");
    format!("  {}  {}{reason}", trial.verdict.word(), trial.title)
}
