//! The config that governs a bucket, which decides whom a balance can harm.

use super::Reporter;
use crate::facts::{Held, Seen};
use crate::{Severity, Walk};
use domain::hazard::{Callers, Rule};
use domain::version::Version;

pub struct Config<'a> {
    pub walk: Walk<'a>,
    /// What the newest release resolves. Empty if the bucket lives on `acquire(limits=)` alone.
    pub limits: &'a [Seen],
}

impl Config<'_> {
    pub fn limit(&self, name: &str) -> Option<&Seen> {
        self.limits.iter().find(|limit| *limit.name == *name)
    }

    pub fn lacks(&self, held: &Held) -> bool {
        !self.limits.is_empty() && self.limit(&held.limit.name).is_none()
    }

    /// A balance that config lacks harms only callers that still declare it.
    pub fn may_be_declared(&self, held: &Held, callers: Callers) -> bool {
        !self.lacks(held) || callers != Callers::UseConfig
    }

    /// Reports a harm to the callers that declare one balance.
    pub fn report(
        &self,
        held: &Held,
        rule: &'static Rule,
        versions: &[Version],
        what: &str,
        reporter: &mut Reporter,
    ) {
        let callers = reporter.fleet.callers;
        let severity = Severity::error_if(self.may_be_declared(held, callers));
        let doubt = if self.lacks(held) && callers == Callers::Unknown {
            ". Config does not have that limit: if no caller declares it, pass `--callers use-config`"
        } else {
            ""
        };
        reporter.report(rule, severity, versions, &format!("{what}{doubt}"));
    }

    pub fn for_all(&self, held: &Held, rule: &'static Rule, what: &str, reporter: &mut Reporter) {
        self.report(held, rule, &reporter.fleet.versions, what, reporter);
    }
}
