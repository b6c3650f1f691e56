//! What will happen on a table if certain versions run against it, as the emulators predict.

mod bucket_rules;
mod collector;
pub mod dump;
mod export;
pub mod facts;
mod gaps;
mod json_stream;
mod level_rules;
mod lock_outs;
mod originals;
mod pages;
mod paging;
mod quota_rules;
pub mod render;
pub mod reread;
mod survey;
mod version_rules;

use serde::Serialize;

use base::text;
pub use collector::Collector;
use domain::hazard::Callers;
use domain::hazard::{Remedies, Rule};
use domain::release::{Capability, Release};
use domain::table::Key;
use domain::table::key::SHARD_SK;
use domain::version::Version;
pub use originals::Keeping;
pub use survey::{Origin, Shard, Survey};

/// The versions that will share the table.
pub struct Fleet {
    /// Oldest first.
    versions: Vec<Version>,
    /// The release of each version.
    releases: Vec<Release>,
    callers: Callers,
}

impl Fleet {
    pub fn new(mut versions: Vec<Version>) -> Self {
        versions.sort();
        versions.dedup();
        let releases = versions.iter().map(Release::of).collect();
        Self {
            versions,
            releases,
            callers: Callers::Unknown,
        }
    }

    pub fn with_callers(self, callers: Callers) -> Self {
        Self { callers, ..self }
    }

    /// Each release in the fleet, oldest first, with its versions.
    fn releases(&self) -> impl Iterator<Item = (Release, &[Version])> {
        let mut rest = &self.versions[..];
        self.releases.chunk_by(Release::eq).map(move |same| {
            let versions;
            (versions, rest) = rest.split_at(same.len());
            (same[0], versions)
        })
    }

    /// The versions from before a capability.
    fn lacking(&self, capability: Capability) -> &[Version] {
        let lacks = |release: &Release| !release.has(capability);
        &self.versions[..self.releases.partition_point(lacks)]
    }

    fn all_lack(&self, capability: Capability) -> bool {
        self.lacking(capability).len() == self.versions.len()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
}

impl Severity {
    fn error_if(is_certain: bool) -> Self {
        if is_certain {
            Self::Error
        } else {
            Self::Warning
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Finding<'a> {
    pub rule: &'static Rule,
    pub severity: Severity,
    /// Both are empty if the finding is about no one item.
    pub pk: &'a str,
    pub sk: &'a str,
    /// The fleet's versions that it affects.
    pub versions: &'a [Version],
    pub message: String,
    pub remedy: Remedies,
    /// Whether it compares items that may have been read at different moments.
    pub uncertain: bool,
}

/// Takes the findings about one item after another.
struct Reporter<'a> {
    key: Key,
    /// Whether the bucket at hand may have changed while its items were read.
    may_be_torn: bool,
    fleet: &'a Fleet,
    found: &'a mut dyn FnMut(Finding),
}

impl<'a> Reporter<'a> {
    fn new(fleet: &'a Fleet, found: &'a mut dyn FnMut(Finding)) -> Self {
        let key = Key::default();
        Self {
            key,
            may_be_torn: false,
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
        let message = if *rule == domain::hazard::PARTIAL_TABLE {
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

    fn for_all(&mut self, rule: &'static Rule, severity: Severity, what: &str) {
        self.report(rule, severity, &self.fleet.versions, what);
    }
}

fn listed(versions: &[Version]) -> String {
    text::join(versions, " and ")
}
