//! Runs cases in parallel and gathers their results.

#[cfg(test)]
mod agreement;
pub mod baseline;
pub mod bless;
mod comparison;
mod contrast;
pub mod coverage;
mod cut_off;
mod debugging;
#[cfg(test)]
mod diagnosed;
mod diffs;
mod engine;
pub(crate) mod evidence;
pub mod extras;
pub mod lineup;
pub mod progress;
#[cfg(test)]
mod recorded;
pub mod result;
pub mod reuse;
pub mod select;
pub mod side;
#[cfg(test)]
mod testing;
pub(crate) mod timeline;
mod trace;
pub mod tracing;

use std::cmp::Reverse;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::{ThreadPool, ThreadPoolBuilder};

pub use debugging::Debugging;
pub use engine::{Engine, Snapshots, Strictness};
use host::interrupt;
use progress::Progress;
use result::{CaseResult, Status};
use scenario::Case;

/// One result for each case, in their order. Those that ran the most code which has since changed start first.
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
    let play = |index: &usize| {
        let case = &cases[*index];
        if fail_fast && has_failed.load(Ordering::Relaxed) {
            let why = "--fail-fast stopped the run before it";
            return CaseResult::not_run(case, Status::Skip, why);
        }
        let result = engine.run_on_tape(case, seed);
        has_failed.fetch_or(result.status >= Status::Error, Ordering::Relaxed);
        progress.note(&result);
        result
    };
    let earlier = in_parallel(cases, jobs, |case| engine.earlier(case, seed));
    let (mut results, changes): (Vec<_>, Vec<_>) = (earlier.into_iter())
        .map(|earlier| earlier.flatten().unwrap_or_default())
        .map(|earlier| (earlier.result, earlier.changes))
        .unzip();
    let (reused, mut stale): (Vec<_>, Vec<_>) =
        (0..cases.len()).partition(|index| results[*index].is_some());
    stale.sort_by_key(|index| Reverse(changes[*index]));
    let play_all = |indices: &[usize], results: &mut [Option<CaseResult>]| {
        for (index, result) in indices.iter().zip(in_parallel(indices, jobs, play)) {
            results[*index] = result;
        }
    };
    play_all(&stale, &mut results);
    // A build that does not repeat itself may not repeat its earlier results either.
    if !engine.servers().are_repeatable() {
        play_all(&reused, &mut results);
    }
    for result in results.iter().flatten().filter(|result| result.is_reused) {
        (engine.tracing.iter()).for_each(|tracing| tracing.candidate.note(&result.marks));
        progress.note(result);
    }
    let or_interrupted = |(result, case): (Option<_>, _)| {
        result.unwrap_or_else(|| CaseResult::not_run(case, Status::Error, "interrupted"))
    };
    results.into_iter().zip(cases).map(or_interrupted).collect()
}

/// What `work` gave for each item. They start in their order, and an interrupt leaves None for the rest.
pub fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    jobs: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<Option<R>> {
    let mut results = Vec::from_iter(items.iter().map(|_| None));
    threads(jobs.min(items.len())).in_place_scope_fifo(|scope| {
        for (item, result) in items.iter().zip(&mut results) {
            scope.spawn_fifo(|_| *result = (!interrupt::requested()).then(|| work(item)));
        }
    });
    results
}

/// A task must not wait for another through rayon: its thread, which holds a core for the
/// case's actors, would start a second case meanwhile.
pub(crate) fn threads(jobs: usize) -> ThreadPool {
    let threads = ThreadPoolBuilder::new().num_threads(jobs.max(1));
    threads.build().expect("threads can be started")
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    #[test]
    fn one_job_starts_the_items_in_order_and_any_number_returns_them_so() {
        let (items, started) = (Vec::from_iter(0..100), Mutex::new(Vec::new()));
        super::in_parallel(&items, 1, |item| started.lock().unwrap().push(*item));
        assert_eq!(*started.lock().unwrap(), items);
        let results = super::in_parallel(&items, 3, |item| *item);
        assert!(results.into_iter().flatten().eq(items));
    }
}
