//! The releases that there are, as the package index lists them.

use std::collections::BTreeSet;
use std::env;
use std::time::Duration;

use serde::Deserialize;

use crate::{tools, wheel};
use base::error::{Context, Error, Result};
use base::text;
use domain::build::{Build, Interpreter};
use domain::release::Release;
use domain::version::Version;
use host::{interrupt, process};

const VARIABLE: &str = "ZAE_COMPAT_RELEASES";
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub struct Releases {
    /// Those that are supported, and never none.
    pub versions: BTreeSet<Version>,
    /// Whether the index did not answer, so that later ones may be missing.
    is_offline: bool,
}

#[derive(Deserialize)]
struct Listing {
    versions: Vec<Version>,
}

impl Releases {
    pub(super) fn find(
        interpreter: impl FnOnce() -> Result<Interpreter>,
        announce: fn(&str),
    ) -> Result<Self> {
        if let Some(named) = env::var(VARIABLE).ok().filter(|text| !text.is_empty()) {
            let versions: Result<_, String> = named.split(',').map(str::parse).collect();
            let versions = versions.map_err(|cause| Error::bad_input(cause).during(VARIABLE))?;
            return Ok(Self::with(versions, false));
        }
        match ask(&interpreter()?) {
            Ok(listing) => Ok(Self::with(listing.versions, false)),
            Err(error) => {
                interrupt::check()?;
                let releases = Self::with(wheel::cached_releases()?, true);
                announce(&format!(
                    "note: the package index did not list its releases, so {} is taken for the newest: {}",
                    releases.newest(),
                    text::last_lines(&error.message, 1)
                ));
                Ok(releases)
            }
        }
    }

    /// A mirror need not list the releases that the harness was written for.
    fn with(listed: Vec<Version>, is_offline: bool) -> Self {
        let known = Release::all().flat_map(|release| [release.first(), release.name()]);
        let all = known.filter_map(|name| name.parse().ok()).chain(listed);
        let supported = all.filter(|version| Release::OLDEST.is_reached_by(version));
        Self {
            versions: supported.collect(),
            is_offline,
        }
    }

    pub fn newest(&self) -> &Version {
        self.versions.last().expect("some are built in")
    }

    /// The newest that is not above a build, and is not that build.
    pub fn before(&self, build: &Build) -> Option<&Version> {
        let mut up_to_it = self.versions.range(..=&build.version);
        up_to_it.rfind(|version| !build.is_published || **version != build.version)
    }

    /// The last patch of each minor release that a fleet may still run.
    pub fn in_use(&self) -> Vec<Version> {
        let oldest = Release::locked().swap_remove(0);
        let versions = Vec::from_iter(self.versions.range(oldest..));
        let minors = versions.chunk_by(|a, b| a.minor() == b.minor());
        minors
            .map(|patches| patches[patches.len() - 1].clone())
            .collect()
    }

    /// Those in use but the newest, and that one too for a later candidate.
    pub fn to_meet(&self, candidate: &Build) -> Vec<Version> {
        let mut versions = self.in_use();
        versions.retain(|version| version != self.newest() || *version < candidate.version);
        versions
    }

    /// The minor release that work on the newest one may become. A pull request's wheel is named
    /// for the next patch, and a source distribution's keeps its release's name.
    pub fn next_after(&self, build: &Build) -> Option<Version> {
        let (version, newest) = (&build.version, self.newest());
        let is_in_the_making = version.is_of_a_checkout() || version == newest;
        (!build.is_published
            && is_in_the_making
            && version >= newest
            && version.minor() == newest.minor())
        .then(|| version.next_minor())
    }

    /// Fails if the index did not answer, and the release that a build must follow is unknown.
    pub fn require_those_before(&self, build: &Build) -> Result<()> {
        let (version, newest) = (build.version.release(), self.newest().release());
        let next_patch = semver::Version::new(newest.major, newest.minor, newest.patch + 1);
        if !self.is_offline
            || version <= next_patch
            || version == self.newest().next_minor().release()
        {
            return Ok(());
        }
        let message = format!(
            "the releases between {newest} and {} are unknown, since the package index did not answer",
            build.version
        );
        Err(Error::unchecked(message).hint(format!("try again, or list them in {VARIABLE}")))
    }
}

fn ask(with: &Interpreter) -> Result<Listing> {
    let words = "-B -P -m pip index versions --json --no-input --retries=1 --timeout=10 \
        --ignore-requires-python --only-binary=:all: zae-limiter";
    let pip = tools::command(&with.python, words, &[]);
    let printed = process::run_within(PATIENCE, pip, "list the releases")?;
    serde_json::from_str(&printed).or_unchecked("cannot read pip's answer")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn releases(later: &[&str], is_offline: bool) -> Releases {
        let later = later.iter().map(|name| name.parse().unwrap());
        Releases::with(later.collect(), is_offline)
    }

    fn wheel(version: &str) -> Build {
        let mut build = Build::named(version);
        build.is_published = false;
        build
    }

    #[test]
    fn a_build_follows_the_release_before_it_and_meets_each_minor_one() {
        let releases = releases(&["0.17.1", "0.18.0"], false);
        let builds = [
            Build::named("0.15.1"),
            wheel("0.15.1"),
            wheel("0.19.0.dev1"),
        ];
        let before = builds.iter().flat_map(|build| releases.before(build));
        assert_eq!(text::join(before, " "), "0.15.0 0.15.1 0.18.0");
        let met = text::join(releases.to_meet(&builds[2]), " ");
        assert_eq!(met, "0.14.0 0.15.1 0.16.0 0.17.1 0.18.0");
    }

    #[test]
    fn only_work_on_the_newest_release_may_become_the_next() {
        let next = |build: Build| text::join(releases(&[], false).next_after(&build), "");
        for version in ["0.17.1.dev1", "0.17.0+gabc", "0.17.0"] {
            assert_eq!(next(wheel(version)), "0.18.0");
        }
        for version in [
            "0.17.1",
            "0.17.1rc1",
            "0.16.1.dev1",
            "0.17.0.dev9",
            "0.18.0.dev3",
        ] {
            assert_eq!(next(wheel(version)), "");
        }
        assert_eq!(next(Build::named("0.17.0")), "");
    }

    #[test]
    fn offline_a_gap_before_the_candidate_is_noticed() {
        let is_fine = |version| (releases(&[], true).require_those_before(&wheel(version))).is_ok();
        let versions = ["0.17.1.dev1", "0.18.0", "0.17.2", "0.18.1.dev1", "0.19.0"];
        assert_eq!(versions.map(is_fine), [true, true, false, false, false]);
    }
}
