//! What actors have answered in this run, by all that they had been told.
//!
//! An actor has no input but its build, its seed and the harness's messages. Many cases begin with
//! the same `deploy`, and a shrunk history leaves most of its actors' lives as they were. An actor
//! that has been told the same as an earlier one therefore needs no process yet.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use sha2::{Digest, Sha256};

/// The answers are kept in two generations of this size, so that memory stays flat.
const GENERATION_BYTES: usize = 12 << 20;
/// What an entry takes besides its answer.
const ENTRY_BYTES: usize = 100;

/// A hash of everything that an actor has been told, and has answered.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Past([u8; 32]);

impl Past {
    pub fn then(self, message: &[u8]) -> Self {
        let hash = Sha256::new().chain_update(self.0).chain_update(message);
        Self(hash.finalize().into())
    }
}

#[derive(Default)]
pub struct Recall {
    is_off: AtomicBool,
    answers: Mutex<Generations>,
}

#[derive(Default)]
struct Generations {
    young: HashMap<Past, Arc<str>>,
    young_bytes: usize,
    old: HashMap<Past, Arc<str>>,
}

impl Recall {
    pub fn is_on(&self) -> bool {
        !self.is_off.load(Ordering::SeqCst)
    }

    pub fn turn_off(&self) {
        self.is_off.store(true, Ordering::SeqCst);
    }

    pub fn answer_to(&self, past: Past) -> Option<Arc<str>> {
        if !self.is_on() {
            return None;
        }
        let mut answers = self.answers.lock().expect("no holder panics");
        if let Some(answer) = answers.old.remove(&past) {
            answers.add(past, answer);
        }
        answers.young.get(&past).cloned()
    }

    pub fn keep(&self, past: Past, answer: &str) {
        if self.is_on() {
            let mut answers = self.answers.lock().expect("no holder panics");
            answers.add(past, answer.into());
        }
    }
}

impl Generations {
    fn add(&mut self, past: Past, answer: Arc<str>) {
        if self.young_bytes > GENERATION_BYTES {
            self.old = std::mem::take(&mut self.young);
            self.young_bytes = 0;
        }
        self.young_bytes += answer.len() + ENTRY_BYTES;
        self.young.insert(past, answer);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_is_forgotten_unless_it_is_used() {
        let recall = Recall::default();
        let [used, unused] = [b"a", b"b"].map(|message| Past::default().then(message));
        recall.keep(used, "used");
        recall.keep(unused, "unused");
        let (mut past, large) = (used, "x".repeat(GENERATION_BYTES / 2));
        for _ in 0..5 {
            past = past.then(b"more");
            recall.keep(past, &large);
            assert_eq!(recall.answer_to(used).as_deref(), Some("used"));
        }
        assert_eq!(recall.answer_to(unused), None);
    }
}
