//! The releases of zae-limiter that the harness knows, and what each can do.
//!
//! A new release is one entry here, with a lock and a fixture in `fixtures/`.

use std::sync::LazyLock;

use crate::version::Version;

/// Something that a build does from some release on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Capability {
    /// Reads `schedule` and `reset_schedule` (ADR-135, ADR-137).
    Schedules,
    /// Reads and rolls `reset_after` quotas (ADR-139, ADR-142).
    SessionQuotas,
    /// Checks the version record before it writes, and never lowers the minimum (ADR-141).
    VersionGate,
    /// A quota's new shard takes its tokens from a sibling (ADR-145).
    QuotaGrants,
    /// Never moves a shard's time of refill back.
    MonotonicRefill,
    /// Writes limits that have a dot or a hyphen in their names.
    PunctuatedNames,
    /// Applies `on_unavailable` to the write of a slow pass.
    GuardedCommit,
    /// Reads the cascade policy of a config level (ADR-146).
    CascadePolicy,
    /// Refuses from memory what it has just seen refused (ADR-147).
    RejectionCache,
    /// Takes several resources in one acquire (ADR-148).
    SeveralResources,
    /// Has `reset_bucket` with `top_up` (ADR-149).
    TopUps,
    /// Follows `set_parent` (ADR-150).
    MovedParents,
    /// Reads soft limits and bypass (ADR-151).
    SoftLimits,
    /// Its aggregator stops doubling at the shard cap.
    CappedDoubling,
    /// Its template's acquire-only policy allows an acquire (ADR-152).
    AcquirePolicy,
    /// Takes neither a conflict nor a denial for an outage.
    TrueOutages,
    /// Takes the slow path on a shard that awaits a trim, rather than pass it over.
    TrimmedShards,
}

struct Entry {
    /// The first release that reads the table in this way.
    first: &'static str,
    /// The release that stands for it.
    usual: &'static str,
    /// Whether `fixtures/` holds its lock and its table.
    is_locked: bool,
    adds: &'static [Capability],
}

const RELEASES: &[Entry] = {
    use Capability::*;
    &[
        Entry {
            first: "0.13.0",
            usual: "0.13.0",
            is_locked: false,
            adds: &[],
        },
        Entry {
            first: "0.14.0",
            usual: "0.14.0",
            is_locked: true,
            adds: &[Schedules],
        },
        Entry {
            first: "0.15.0",
            usual: "0.15.1",
            is_locked: true,
            adds: &[
                SessionQuotas,
                VersionGate,
                QuotaGrants,
                MonotonicRefill,
                PunctuatedNames,
                GuardedCommit,
            ],
        },
        Entry {
            first: "0.16.0",
            usual: "0.16.0",
            is_locked: true,
            adds: &[CascadePolicy, RejectionCache],
        },
        Entry {
            first: "0.17.0",
            usual: "0.17.0",
            is_locked: true,
            adds: &[
                SeveralResources,
                TopUps,
                MovedParents,
                SoftLimits,
                CappedDoubling,
                AcquirePolicy,
                TrueOutages,
                TrimmedShards,
            ],
        },
    ]
};

/// A minor release. Its patch releases and development builds read the table alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release(usize);

impl Release {
    pub const COUNT: usize = RELEASES.len();
    pub const OLDEST: Self = Self(0);
    pub const NEWEST: Self = Self(Self::COUNT - 1);

    /// Oldest first.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> + Clone {
        (0..Self::COUNT).map(Self)
    }

    /// The versions whose dependencies are locked, oldest first.
    pub fn locked() -> Vec<Version> {
        let locked = Self::all().filter(|release| RELEASES[release.0].is_locked);
        locked.map(Self::version).collect()
    }

    /// A version that is later than every known release is taken for the newest.
    pub fn of(version: &Version) -> Self {
        let found = Self::all().rfind(|release| release.is_reached_by(version));
        found.unwrap_or(Self::OLDEST)
    }

    /// Whether a version belongs to a minor release after the newest one.
    pub fn is_newer_than_all(version: &Version) -> bool {
        version.minor() > Self::NEWEST.version().minor()
    }

    /// The release that brought a capability.
    pub fn introducing(capability: Capability) -> Self {
        let found = Self::all().find(|release| RELEASES[release.0].adds.contains(&capability));
        found.expect("every capability is in the table")
    }

    pub fn has(self, capability: Capability) -> bool {
        self >= Self::introducing(capability)
    }

    /// Whether `version` is of this release or a later one.
    pub fn is_reached_by(self, version: &Version) -> bool {
        static FIRSTS: LazyLock<Vec<semver::Version>> = LazyLock::new(|| {
            let firsts = RELEASES.iter().map(|entry| parse(entry.first).release());
            firsts.collect()
        });
        version.release() >= FIRSTS[self.0]
    }

    /// Such as "0.15.0".
    pub const fn first(self) -> &'static str {
        RELEASES[self.0].first
    }

    /// Such as "0.15.1".
    pub const fn name(self) -> &'static str {
        RELEASES[self.0].usual
    }

    pub fn version(self) -> Version {
        parse(self.name())
    }
}

fn parse(version: &str) -> Version {
    version.parse().expect("the table holds versions")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_build_has_what_its_minor_release_has() {
        let has = |version| Release::of(&parse(version)).has(Capability::CascadePolicy);
        let versions = ["0.15.9", "0.16.0.dev1", "0.16.0", "1.2.0"];
        assert_eq!(versions.map(has), [false, true, true, true]);
    }
}
