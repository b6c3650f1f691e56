//! The rules, and the order in which they see a table.

mod bucket;
mod config;
mod gaps;
mod level;
mod lock_out;
mod quota;
mod version;

use crate::{Finding, Fleet, Severity, Shard, Survey};
use base::text;
use domain::hazard::{self, Rule};
use domain::release::Capability;
use domain::table::Key;
use domain::table::key::SHARD_SK;
use domain::version::Version;

impl Survey {
    /// Hands over the findings one by one, in an order that depends only on the table.
    pub fn examine(&self, fleet: &Fleet, found: &mut dyn FnMut(Finding)) {
        let reporter = &mut Reporter::new(self, fleet, found);
        if !self.is_whole {
            gaps::check(self, reporter);
        }
        version::check_record(reporter.at(&Key::version_record()));
        for (key, facts) in &self.levels {
            level::check(facts, reporter.at(key));
        }
        for (key, _) in self.entities.iter().filter(|(_, entity)| entity.was_moved) {
            let feature = "move to another parent";
            version::check_feature(feature, Capability::MovedParents, reporter.at(key));
        }
        for shards in self.buckets() {
            bucket::check(shards, reporter);
        }
        for odd in &self.odd {
            (reporter.at(&odd.key)).for_all(odd.rule, odd.severity, &odd.why);
        }
    }

    pub(crate) fn examine_bucket(
        &self,
        shards: &[Shard],
        fleet: &Fleet,
        found: &mut dyn FnMut(Finding),
    ) {
        bucket::check(shards, &mut Reporter::new(self, fleet, found));
    }
}

/// Takes the findings about one item after another.
struct Reporter<'a> {
    key: Key,
    /// Whether the bucket at hand may have changed while its items were read.
    may_be_torn: bool,
    survey: &'a Survey,
    fleet: &'a Fleet,
    found: &'a mut dyn FnMut(Finding),
}

impl<'a> Reporter<'a> {
    fn new(survey: &'a Survey, fleet: &'a Fleet, found: &'a mut dyn FnMut(Finding)) -> Self {
        Self {
            key: Key::default(),
            may_be_torn: false,
            survey,
            fleet,
            found,
        }
    }

    fn at(&mut self, key: &Key) -> &mut Self {
        self.key.pk.clone_from(&key.pk);
        self.key.sk.clone_from(&key.sk);
        self
    }

    fn at_shard(&mut self, pk: &str) -> &mut Self {
        pk.clone_into(&mut self.key.pk);
        SHARD_SK.clone_into(&mut self.key.sk);
        self
    }

    fn report(
        &mut self,
        rule: &'static Rule,
        severity: Severity,
        versions: &[Version],
        what: &str,
    ) {
        let message = if *rule == hazard::PARTIAL_TABLE {
            what.to_owned()
        } else {
            format!("{}: {what}", self.key)
        };
        (self.found)(Finding {
            rule,
            severity,
            pk: &self.key.pk,
            sk: &self.key.sk,
            versions,
            message,
            remedy: rule.remedies,
            uncertain: self.may_be_torn && rule.compares_items(),
        });
    }

    fn error(&mut self, rule: &'static Rule, versions: &[Version], what: &str) {
        self.report(rule, Severity::Error, versions, what);
    }

    fn for_all(&mut self, rule: &'static Rule, severity: Severity, what: &str) {
        self.report(rule, severity, &self.fleet.versions, what);
    }
}

fn listed(versions: &[Version]) -> String {
    text::join(versions, " and ")
}
