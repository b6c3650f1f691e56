//! Runs cases in parallel and gathers their results.

#[cfg(test)]
mod agreement;
pub mod baseline;
pub mod bless;
mod comparison;
mod contrast;
pub mod coverage;
mod debugging;
#[cfg(test)]
mod diagnosed;
mod diffs;
mod engine;
pub mod evidence;
pub mod lineup;
pub mod progress;
#[cfg(test)]
mod recorded;
pub mod result;
pub mod select;
pub mod timeline;
mod trace;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;

pub use debugging::Debugging;
pub use engine::{Engine, Snapshots, Strictness};
use host::interrupt;
use progress::Progress;
use result::{CaseResult, Status};
use scenario::Case;

/// One result for each case, in their order.
pub fn cases(
    engine: &Engine,
    cases: &[Case],
    seed: u64,
    jobs: usize,
    fail_fast: bool,
) -> Vec<CaseResult> {
    let needs_terminal = engine.debugging.is_on();
    let jobs = if needs_terminal { 1 } else { jobs };
    let progress = Progress::of_cases(cases, !needs_terminal);
    let has_failed = AtomicBool::new(false);
    let results = in_parallel(cases, jobs, |case| {
        if fail_fast && has_failed.load(Ordering::Relaxed) {
            return CaseResult::not_run(
                case,
                Status::Skip,
                "--fail-fast stopped the run before it",
            );
        }
        let result = engine.run(case, seed);
        has_failed.fetch_or(
            matches!(result.status, Status::Fail | Status::Error),
            Ordering::Relaxed,
        );
        progress.note(&result);
        result
    });
    let or_interrupted = |(result, case): (Option<_>, _)| {
        result.unwrap_or_else(|| CaseResult::not_run(case, Status::Error, "interrupted"))
    };
    results.into_iter().zip(cases).map(or_interrupted).collect()
}

/// What `work` gave for each item. None for those that an interrupt kept from starting.
pub fn in_parallel<T: Sync, R: Send + Sync>(
    items: &[T],
    jobs: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<Option<R>> {
    let (next, slots) = (
        AtomicUsize::new(0),
        items.iter().map(|_| OnceLock::new()).collect::<Vec<_>>(),
    );
    let worker = || {
        while !interrupt::requested() {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { break };
            slots[index].get_or_init(|| work(item));
        }
    };
    thread::scope(|scope| (0..jobs.min(items.len())).for_each(|_| drop(scope.spawn(worker))));
    slots.into_iter().map(OnceLock::into_inner).collect()
}
