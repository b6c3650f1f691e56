//! What will happen on a table if certain versions run against it, as the emulators predict.

mod aws;
mod bucket_rules;
mod collector;
pub mod dump;
mod export;
pub mod facts;
mod gaps;
mod json_stream;
mod level_rules;
pub mod live;
mod lock_outs;
pub mod origin;
mod originals;
mod pace;
mod pages;
mod paging;
mod quota_rules;
pub mod render;
mod reread;
pub mod rule;
mod survey;
mod version_rules;

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::release::{Capability, Release};
use crate::base::text;
use crate::base::version::Version;
use crate::table::Key;
use crate::table::key::SHARD_SK;
use collector::Collector;
pub use originals::Keeping;
pub use rule::ALL as RULES;
use rule::{Remedies, Rule};
pub use survey::{Shard, Survey};

/// What the application asks for in `acquire`, which no table records.
#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Callers {
    /// Whatever would harm either kind of caller is an error
    Unknown,
    /// They declare only limits that config has, so a left-over balance harms nobody
    UseConfig,
    /// They pass `limits`, so a bucket may rightly differ from its config
    PassLimits,
}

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
        let message = if *rule == rule::PARTIAL_TABLE {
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
