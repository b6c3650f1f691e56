//! The four levels of a bucket, as one build reads them.

use crate::manifest::Declared;
use domain::table::config::{Limit, ON_UNAVAILABLE, Switch};

/// The strongest first.
#[derive(Default)]
pub struct View(pub [Option<Declared>; 4]);

impl View {
    /// With the place of the level that decides.
    fn first<'a, T>(&'a self, read: impl Fn(&'a Declared) -> Option<T>) -> Option<(usize, T)> {
        (0..4).find_map(|place| Some((place, read(self.0[place].as_ref()?)?)))
    }

    /// One level gives them all.
    pub fn limits(&self) -> Option<(usize, &Declared)> {
        self.first(|level| (!level.limits.is_empty()).then_some(level))
    }

    pub fn limit(&self, name: &str) -> Option<&Limit> {
        self.limits()?
            .1
            .limits
            .iter()
            .find(|limit| limit.name == name)
    }

    pub fn switch(&self) -> Option<(usize, Switch)> {
        self.first(|level| level.switch)
    }

    pub fn policy(&self) -> Option<(usize, bool)> {
        self.first(|level| level.cascade)
    }

    pub fn on_unavailable(&self) -> Option<(usize, &str)> {
        self.first(|level| level.written[ON_UNAVAILABLE].as_str())
    }

    pub fn is_disabled(&self) -> bool {
        matches!(self.switch(), Some((_, Switch::Disabled)))
    }

    /// Whether its limits decide who is admitted.
    pub fn is_enforced(&self) -> bool {
        matches!(self.switch(), None | Some((_, Switch::Enabled)))
    }
}
