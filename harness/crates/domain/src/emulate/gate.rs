//! The version gate, the ratchet and the check at open (ADR-141).

use crate::release::{Capability, Release};
use crate::table::version_record::VersionRecord;

/// A version as zae-limiter orders them, which is not quite as PEP 440 does.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp {
    pub release: [u64; 3],
    is_final: bool,
    prerelease: String,
}

impl Stamp {
    pub fn parse(text: &str) -> Option<Self> {
        let is_number =
            |digits: &str| !digits.is_empty() && digits.bytes().all(|b| b.is_ascii_digit());
        let public = text.strip_prefix('v').unwrap_or(text).split('+').next()?;
        let public = match public.rsplit_once(".dev") {
            Some((base, serial)) if is_number(serial) => format!("{base}-dev"),
            _ => public.to_owned(),
        };
        let suffix = public.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let numbers = public[..public.len() - suffix.len()]
            .split('.')
            .map(|n| n.parse().ok());
        let numbers: Vec<u64> = numbers.collect::<Option<_>>()?;
        let is_numbered = |kind| {
            suffix
                .strip_prefix(kind)
                .is_some_and(|rest: &str| rest.starts_with(|c: char| c.is_ascii_digit()))
        };
        let prerelease = match suffix.strip_prefix('-') {
            Some("") => return None,
            Some(label) => label,
            None if suffix.is_empty()
                || numbers.len() == 3 && ["a", "b", "rc"].into_iter().any(is_numbered) =>
            {
                suffix
            }
            None => return None,
        };
        let release = match numbers[..] {
            [major, minor] => [major, minor, 0],
            [major, minor, patch] => [major, minor, patch],
            _ => return None,
        };
        Some(Self {
            release,
            is_final: prerelease.is_empty(),
            prerelease: prerelease.to_owned(),
        })
    }

    /// Whether the Lambdas that bear this stamp have a capability.
    pub fn has(&self, capability: Capability) -> bool {
        Self::parse(Release::introducing(capability).first())
            .is_some_and(|first| self.release >= first.release)
    }

    /// A missing or unreadable minimum keeps nobody out.
    pub fn of_minimum(stored: Option<&str>) -> Self {
        stored.and_then(Self::parse).unwrap_or(Self {
            is_final: true,
            ..Self::default()
        })
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Decision {
    /// The write is stored, and leaves this minimum.
    Stored {
        minimum: Option<String>,
    },
    Refused {
        can_auto_update: bool,
    },
}

/// Whether a stamp proves that the Lambdas can read a feature that came with `needed`.
pub fn stamp_covers(stamp: &str, needed: &str) -> bool {
    Stamp::parse(stamp)
        .zip(Stamp::parse(needed))
        .is_some_and(|(stamp, needed)| stamp.release >= needed.release)
}

/// What becomes of a config write, by a build that calls itself `client`, of a feature from `needed`.
pub fn write(record: Option<&VersionRecord>, client: &str, needed: &str) -> Decision {
    let Some(VersionRecord {
        stamp: Some(stamp),
        minimum,
    }) = record
    else {
        return Decision::Refused {
            can_auto_update: false,
        };
    };
    if stamp != client && !stamp_covers(stamp, needed) {
        return Decision::Refused {
            can_auto_update: true,
        };
    }
    let target = if Stamp::parse(client) >= Stamp::parse(needed) {
        needed
    } else {
        client
    };
    let raises =
        Stamp::parse(target).is_some_and(|target| target > Stamp::of_minimum(minimum.as_deref()));
    Decision::Stored {
        minimum: if raises {
            Some(target.to_owned())
        } else {
            minimum.clone()
        },
    }
}

pub fn is_below_minimum(record: &VersionRecord, client: &str) -> bool {
    Stamp::parse(client).is_some_and(|client| client < Stamp::of_minimum(record.minimum.as_deref()))
}

/// A client opens only a table whose schema has its own major version.
pub fn accepts_schema(schema: &str, client: &str) -> bool {
    Stamp::parse(schema)
        .zip(Stamp::parse(client))
        .is_some_and(|(schema, client)| schema.release[0] == client.release[0])
}

/// Without the gate the minimum is ignored.
pub fn refuses_to_open(release: Release, record: &VersionRecord, client: &str) -> bool {
    release.has(Capability::VersionGate) && is_below_minimum(record, client)
}
