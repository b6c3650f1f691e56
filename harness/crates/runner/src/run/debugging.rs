//! `--trace`, `--pdb` and `--break-at`: how closely the run that the user asked for is watched.

use base::error::{Error, Result};
use base::text;
use domain::action::Performer;
use domain::transcript::Scrutiny;
use scenario::{Case, Note, Plan};

#[derive(Debug, Clone, Default)]
pub struct Debugging {
    pub prints_trace: bool,
    /// With the debugger, the numbers and names of the steps at which it stops.
    pub stops: Option<Vec<String>>,
}

impl Debugging {
    /// Whether cases use the terminal while they play, and so must take turns.
    pub fn is_on(&self) -> bool {
        self.prints_trace || self.stops.is_some()
    }

    pub(super) fn scrutiny(&self, plan: &Plan) -> Scrutiny {
        match &self.stops {
            Some(stops) => {
                let steps = stops.iter().flat_map(|stop| steps_named(plan, stop));
                Scrutiny::Debugger(steps.collect())
            }
            None if self.prints_trace => Scrutiny::Transcript,
            None => Scrutiny::None,
        }
    }

    /// Fails if no case has a step at which one of the stops could be made.
    pub fn check_stops(&self, cases: &[Case], seed: u64) -> Result<()> {
        let plans = || {
            let playable = cases.iter().filter(|case| !case.cast.is_empty());
            playable.filter_map(|case| case.plan(seed).ok())
        };
        let is_idle = |stop: &&String| plans().all(|plan| steps_named(&plan, stop).is_empty());
        let (Some(stop), Some(plan)) = (self.stops.iter().flatten().find(is_idle), plans().next())
        else {
            return Ok(());
        };
        let choices = steps_with_code(&plan).take(20);
        let choices = choices.map(|(id, note)| format!("{} ({})", id + 1, judge::title(note)));
        Err(Error::bad_input(format!(
            "--break-at {stop}: no step with that number or name runs a build's code"
        ))
        .hint(format!("choose from: {}", text::join(choices, ", "))))
    }
}

fn steps_with_code(plan: &Plan) -> impl Iterator<Item = (usize, &Note)> {
    let notes = plan.notes.iter().enumerate();
    notes.filter(|(_, note)| note.verb.performer() != Performer::Harness)
}

fn steps_named(plan: &Plan, stop: &str) -> Vec<usize> {
    let is_named = |(id, note): &(usize, &Note)| {
        stop.parse() == Ok(id + 1) || note.name.as_deref() == Some(stop)
    };
    let steps = steps_with_code(plan).filter(is_named);
    steps.map(|(id, _)| id).collect()
}
