//! A progress bar on a terminal, and with `--verbose` a line for each scenario.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::result::{CaseResult, Status, tally_statuses};
use host::output::{self, inert, tell};
use scenario::Case;

/// Without `--verbose`, only this many scenarios are named as they go wrong.
const MAX_EARLY_WARNINGS: usize = 3;

pub struct Progress {
    warnings: AtomicUsize,
    bar: ProgressBar,
    /// For each scenario, how many cases it has, and the statuses so far.
    scenarios: Mutex<HashMap<String, (usize, Vec<Status>)>>,
}

/// It is hidden unless standard error is a terminal.
pub fn bar(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}")
        .expect("a valid template");
    ProgressBar::new(length)
        .with_style(style)
        .with_finish(ProgressFinish::AndClear)
}

impl Progress {
    pub(super) fn of_cases(cases: &[Case], has_bar: bool) -> Self {
        let mut scenarios: HashMap<String, (usize, Vec<Status>)> = HashMap::new();
        cases
            .iter()
            .for_each(|case| scenarios.entry(case.scenario.id.clone()).or_default().0 += 1);
        Self {
            warnings: AtomicUsize::new(0),
            bar: if has_bar {
                bar(cases.len() as u64)
            } else {
                ProgressBar::hidden()
            },
            scenarios: scenarios.into(),
        }
    }

    pub(super) fn note(&self, result: &CaseResult) {
        self.bar.inc(1);
        self.bar.set_message(inert(&result.scenario));
        let mut scenarios = self.scenarios.lock().expect("no holder panics");
        let Some((total, statuses)) = scenarios.get_mut(&result.scenario) else {
            return;
        };
        statuses.push(result.status);
        let worst = statuses.iter().copied().max().unwrap_or_default();
        let is_warning = || {
            worst >= Status::Error
                && self.warnings.fetch_add(1, Ordering::Relaxed) < MAX_EARLY_WARNINGS
        };
        if statuses.len() == *total && (output::is_verbose() || is_warning()) {
            self.bar.suspend(|| {
                tell(&format!(
                    "{:5} {} ({})",
                    worst.word(),
                    result.scenario,
                    tally_statuses(statuses.iter().copied())
                ))
            });
        }
    }
}
