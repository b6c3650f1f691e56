//! The random draws of one call, where two builds must come to the same shards.
//!
//! They follow from the call's place in the script, so nothing that a build drew earlier moves them.

use fastrand::Rng;

use domain::script::Script;

/// A build that draws until it gets another shard must get one in the end.
const MAX_REPEATS: usize = 32;

pub struct Draws {
    random: Rng,
    share: f64,
    repeats_left: usize,
}

impl Draws {
    pub fn new(script: &Script, step: Option<usize>, call: usize) -> Self {
        let mix = |seed: u64, part: usize| Rng::with_seed(seed ^ part as u64).u64(..);
        let place = [0, step.unwrap_or(usize::MAX), call];
        let mut random = Rng::with_seed(place.into_iter().fold(script.seed, mix));
        Self {
            share: random.f64(),
            random,
            repeats_left: usize::from(script.rules.repeats_draws) * MAX_REPEATS,
        }
    }

    pub fn next_share(&mut self) -> f64 {
        let share = self.share;
        match self.repeats_left.checked_sub(1) {
            Some(left) => self.repeats_left = left,
            None => self.share = self.random.f64(),
        }
        share
    }
}
