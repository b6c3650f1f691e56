//! The versions that will share the table.

use domain::hazard::Callers;
use domain::release::{Capability, Release};
use domain::version::Version;

pub struct Fleet {
    /// Oldest first.
    pub(crate) versions: Vec<Version>,
    /// The release of each version.
    releases: Vec<Release>,
    pub(crate) callers: Callers,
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
    pub(crate) fn releases(&self) -> impl Iterator<Item = (Release, &[Version])> {
        let mut rest = &self.versions[..];
        self.releases.chunk_by(Release::eq).map(move |same| {
            let versions;
            (versions, rest) = rest.split_at(same.len());
            (same[0], versions)
        })
    }

    /// The versions from before a capability.
    pub(crate) fn lacking(&self, capability: Capability) -> &[Version] {
        let lacks = |release: &Release| !release.has(capability);
        &self.versions[..self.releases.partition_point(lacks)]
    }

    pub(crate) fn all_lack(&self, capability: Capability) -> bool {
        self.lacking(capability).len() == self.versions.len()
    }
}
