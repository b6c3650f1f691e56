//! Random choices.

use fastrand::Rng;

pub trait Chance {
    fn one_of<T: Clone>(&mut self, options: &[T]) -> T;
    fn chance(&mut self, percent: u8) -> bool;

    /// Each option with its own chance, in percent.
    fn some_of<T: Copy>(&mut self, options: &[(T, u8)]) -> Vec<T> {
        let drawn = options.iter().filter(|(_, percent)| self.chance(*percent));
        drawn.map(|(option, _)| *option).collect()
    }

    fn at_least_one_of<T: Copy>(&mut self, options: &[(T, u8)]) -> Vec<T> {
        let mut attempts = std::iter::repeat_with(|| self.some_of(options));
        attempts.find(|drawn| !drawn.is_empty()).unwrap_or_default()
    }
}

impl Chance for Rng {
    fn one_of<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.usize(..options.len())].clone()
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.u8(..100) < percent
    }
}
