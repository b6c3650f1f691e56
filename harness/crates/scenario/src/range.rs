//! Sets of versions, as files write them.

use std::fmt::{self, Display};

use schemars::JsonSchema;
use semver::VersionReq;
use serde::{Deserialize, Serialize};

use domain::release::Release;
use domain::version::Version;

/// How many minor releases to imagine after the oldest, so that roles can each be older than the next.
const SAMPLED_MINORS: u64 = Release::COUNT as u64 + 16;

/// A range such as `>=0.15` or `>=0.15, <0.17`, or one release such as `0.13.0`.
///
/// The bound `known` ends a range with the newest minor release that the harness has an entry for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub enum Versions {
    Range(#[schemars(with = "String")] VersionReq),
    Release(#[schemars(with = "String")] Version),
}

impl TryFrom<String> for Versions {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if let Ok(release) = text.parse()
            && text.matches('.').count() >= 2
        {
            return Ok(Self::Release(release));
        }
        // `0.15.0-0.17.0` would be read as one version with a suffix.
        let is_a_span = |bound: &semver::Comparator| bound.pre.starts_with(char::is_numeric);
        // A bound may be spelled as its tag is, such as `>=v0.15`.
        let bounds = text.split(',').map(|bound| match bound.split_once('v') {
            Some((sign, version)) if !sign.contains(char::is_alphanumeric) => {
                [sign, version].concat()
            }
            _ if bound.trim() == "known" => {
                let newest = Release::NEWEST.version().release();
                format!("<{}.{}", newest.major, newest.minor + 1)
            }
            _ => bound.to_owned(),
        });
        let range = (Vec::from_iter(bounds).join(",").parse().ok())
            .filter(|range: &VersionReq| !range.comparators.iter().any(is_a_span))
            .map(Self::Range)
            .ok_or(format!(
                "`{text}` is not a release, or a range such as \">=0.15, <0.17\""
            ))?;
        if samples([&range])
            .iter()
            .any(|release| range.admits_release(release))
        {
            Ok(range)
        } else {
            let oldest = Release::OLDEST.first();
            Err(format!(
                "no version from {oldest} on fits `{text}`; a comma means \"and\""
            ))
        }
    }
}

impl From<Versions> for String {
    fn from(versions: Versions) -> Self {
        match versions {
            Versions::Range(range) => range.to_string(),
            Versions::Release(release) => release.to_string(),
        }
    }
}

impl Versions {
    pub fn admits(&self, version: &Version) -> bool {
        match self {
            Self::Range(range) => version.fits(range),
            Self::Release(release) => release == version,
        }
    }

    /// Whether it leaves out what is yet to be released, unlike `*` or `>=0.17`.
    pub fn has_an_end(&self) -> bool {
        !self.admits_release(&semver::Version::new(u64::MAX, 0, 0))
    }

    /// Whether it admits some build of this release.
    pub(super) fn admits_release(&self, release: &semver::Version) -> bool {
        match self {
            Self::Range(range) => range.matches(release),
            Self::Release(own) => own.release() == *release,
        }
    }

    fn bounds(&self) -> Vec<semver::Version> {
        let version = |bound: &semver::Comparator| {
            let [minor, patch] = [bound.minor, bound.patch].map(Option::unwrap_or_default);
            semver::Version::new(bound.major, minor, patch)
        };
        match self {
            Self::Range(range) => range.comparators.iter().map(version).collect(),
            Self::Release(release) => vec![release.release()],
        }
    }
}

impl Display for Versions {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Range(range) => range.fmt(out),
            Self::Release(release) => release.fmt(out),
        }
    }
}

/// Supported releases, real or not, oldest first. If any release fits some of the ranges, one of these does.
pub(super) fn samples<'a>(ranges: impl IntoIterator<Item = &'a Versions>) -> Vec<semver::Version> {
    let oldest = Release::OLDEST.version().release();
    let mut samples = Vec::new();
    let bounds = ranges.into_iter().flat_map(Versions::bounds);
    for bound in bounds.chain([oldest.clone()]) {
        let semver::Version {
            major,
            minor,
            patch,
            ..
        } = bound;
        let minors = (1..SAMPLED_MINORS).map(|more| (major, minor.saturating_add(more), 0));
        let others = [
            (major, minor, patch),
            (major, minor, patch.saturating_add(1)),
            (major.saturating_add(1), 0, 0),
        ];
        samples.extend(minors.chain(others));
    }
    samples.sort_unstable();
    samples.dedup();
    let version = |(major, minor, patch)| semver::Version::new(major, minor, patch);
    let samples = samples.into_iter().map(version);
    samples.filter(|sample| *sample >= oldest).collect()
}
