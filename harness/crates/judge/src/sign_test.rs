//! Whether one build does worse than another where chance has a part: Wald's sequential test, on
//! the seeds where the two differ.

use std::cmp::Ordering;

/// How often a regression is the worse of the two, where they differ. For equal builds it is half.
const SHARE_OF_A_REGRESSION: f64 = 0.9;
const RISK_OF_A_FALSE_ALARM: f64 = 0.0005;
const RISK_OF_A_FALSE_PASS: f64 = 0.01;
pub const MAX_SEEDS: usize = 128;

#[derive(Debug, Clone, Copy, Default)]
pub struct SignTest {
    pub seeds: usize,
    pub worse: usize,
    pub better: usize,
}

impl SignTest {
    /// Takes how the candidate's fault compares with the baseline's on one more seed.
    pub fn add(&mut self, fault: Ordering) {
        self.seeds += 1;
        self.worse += usize::from(fault.is_gt());
        self.better += usize::from(fault.is_lt());
    }

    /// None until it is decided.
    pub fn is_worse(self) -> Option<bool> {
        let weight = |share: f64, seeds: usize| (2.0 * share).ln() * seeds as f64;
        let evidence = weight(SHARE_OF_A_REGRESSION, self.worse)
            + weight(1.0 - SHARE_OF_A_REGRESSION, self.better);
        // Builds that seldom differ reach neither bound, and pass if they erred both ways.
        let passes_below = match self.seeds {
            ..MAX_SEEDS => RISK_OF_A_FALSE_PASS.ln(),
            _ => 0.0,
        };
        if evidence >= -RISK_OF_A_FALSE_ALARM.ln() {
            Some(true)
        } else {
            (evidence < passes_below).then_some(false)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decide(faults: impl Iterator<Item = Ordering>) -> Option<bool> {
        let mut test = SignTest::default();
        faults.take(MAX_SEEDS).find_map(|fault| {
            test.add(fault);
            test.is_worse()
        })
    }

    #[test]
    fn a_build_that_is_sometimes_worse_and_never_better_never_passes() {
        let worse_every = |period| decide((1..).map(|seed| (seed % period == 0).cmp(&false)));
        let decisions = [1, 2, 9, 10, 200].map(worse_every);
        assert_eq!(decisions, [Some(true), Some(true), Some(true), None, None]);
    }

    #[test]
    fn builds_that_differ_only_by_chance_pass() {
        let random = &mut fastrand::Rng::with_seed(1);
        let mut trial = || decide(std::iter::repeat_with(|| random.u8(..3).cmp(&1)));
        let passes = (0..2000).filter(|_| trial() == Some(false)).count();
        assert!(passes >= 1995, "{passes}");
    }
}
