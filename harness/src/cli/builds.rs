//! The options that name the builds of a `gate` or a `run`.

use std::sync::Arc;
use std::time::Duration;

use clap::Args;

use base::error::Result;
use domain::build::Build;
use domain::spec::Spec;
use domain::version::Version;
use host::output::tell;
use installer::{Installer, Releases};
use runner::report::Scope;
use runner::run::lineup::Lineup;
use runner::run::select::why_skipped;
use scenario::Case;

#[derive(Args)]
pub struct Builds {
    /// The build under test: a release, a wheel, an sdist, a source folder or git+URL@REF [default: the newest release]
    #[arg(long, value_name = "BUILD")]
    candidate: Option<Spec>,
    /// The candidate's version, for a checkout without tags
    #[arg(long, value_name = "VERSION")]
    candidate_version: Option<Version>,
    /// A build that shares the table with it; repeat for more [default: the last patch of each minor release from 0.14 on, but the newest only for a later candidate]
    #[arg(long, value_name = "BUILD")]
    against: Vec<Spec>,
}

/// Importing a build and making its zips takes longer than any one call.
pub fn installer(actor_timeout: Duration) -> Result<Installer> {
    let patience = actor_timeout.saturating_mul(2).max(Duration::from_secs(20));
    Installer::new(patience, tell)
}

impl Builds {
    pub fn install(&self, installer: &mut Installer) -> Result<Lineup> {
        let (candidate, version) = (self.candidate.as_ref(), self.candidate_version.as_ref());
        Lineup::around(installer, candidate, version, &self.against)
    }

    /// Whom the candidate meets.
    pub fn scope(&self, lineup: &Lineup, releases: &Releases) -> Scope {
        let usual = lineup
            .candidate
            .iter()
            .flat_map(|build| releases.to_meet(build));
        let usual = Vec::from_iter(usual.map(|version| version.to_string()));
        let against = match &*self.against {
            [] => usual.iter().cloned().collect(),
            named => named.iter().map(Spec::to_string).collect(),
        };
        Scope {
            against,
            usual,
            ..Scope::default()
        }
    }

    /// The builds of `--against` that have no role in any of these cases.
    pub fn idle<'a>(&self, lineup: &'a Lineup, cases: &[Case]) -> Vec<&'a Arc<Build>> {
        let is_named =
            |build: &&Arc<Build>| !lineup.is_candidate(build) && self.against.contains(&build.spec);
        let named = lineup.builds.iter().filter(is_named);
        named.filter(|build| !plays(build, cases)).collect()
    }
}

/// Whether a build has a role in a case that will be played.
pub fn plays(build: &Arc<Build>, cases: &[Case]) -> bool {
    cases.iter().any(|case| {
        let mut players = case.cast.iter().map(|(_, player)| player);
        players.any(|player| player.build.is(build)) && why_skipped(case).is_none()
    })
}
