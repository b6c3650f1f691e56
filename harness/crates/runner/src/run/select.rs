//! Which cases a run takes: by filter, by id, and by shard.

use std::collections::BTreeSet;
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::feature::PREFIX;
use base::error::{Error, Result};
use base::text;
use domain::build::Build;
use scenario::{Case, Scenario, Suite};

#[derive(Default)]
pub struct Selection<'a> {
    /// Each is part of a case's id, or a claim's or defect's whole id. `*` stands for any text.
    pub filters: &'a [String],
    pub ids: &'a [String],
    /// The scenario files and folders that the user named.
    pub paths: &'a [PathBuf],
}

impl Selection<'_> {
    /// The scenarios to expand into cases. One that would install a release of its own is left out if no case
    /// of it can be selected.
    pub fn scenarios(&self, suite: &Suite, builds: &[Arc<Build>]) -> Vec<Arc<Scenario>> {
        let is_wanted = |scenario: &&Arc<Scenario>| {
            let mut words = self.filters.iter().chain(self.ids);
            self.is_everything()
                || scenario.pinned_releases().next().is_none()
                || words.any(|word| {
                    suite.concerns(scenario, word)
                        || !word.starts_with(PREFIX) && may_match(word, scenario, builds)
                })
        };
        suite.scenarios.iter().filter(is_wanted).cloned().collect()
    }

    /// Fails if a filter or an id matches nothing, since a mistyped one must not narrow a gate unnoticed.
    pub fn cases(&self, suite: &Suite, mut cases: Vec<Case>) -> Result<Vec<Case>> {
        let fits = |filter: &String, case: &Case| names(suite, filter, &case.scenario, &case.id);
        for filter in self.filters {
            if !cases.iter().any(|case| fits(filter, case)) {
                let nearest =
                    text::suggest(filter, suite.scenarios.iter().map(|scenario| &*scenario.id));
                let hint = format!("{nearest} `zae-compat list` shows every scenario");
                return Err(
                    Error::bad_input(format!("the filter `{filter}` matches no case")).hint(hint),
                );
            }
        }
        self.ids
            .iter()
            .try_for_each(|id| require_case(id, &cases))?;
        cases.retain(|case| {
            self.is_everything()
                || self.ids.contains(&case.id)
                || self.filters.iter().any(|filter| fits(filter, case))
        });
        Ok(cases)
    }

    /// Takes out the cases that are left to `--thorough`, but for those of a name that has no others to play.
    pub fn leave_out(
        &self,
        suite: &Suite,
        cases: &mut Vec<Case>,
        mut left: BTreeSet<String>,
    ) -> Vec<Case> {
        let is_idle = |case: &&Case| left.contains(&case.id) || why_skipped(case).is_some();
        let mut needed = self.by_name(suite, cases);
        needed.retain(|(_, meant)| meant.iter().all(is_idle));
        for case in needed.iter().flat_map(|(_, meant)| meant) {
            left.remove(&case.id);
        }
        cases
            .extract_if(.., |case| left.contains(&case.id))
            .collect()
    }

    /// For each name, and each scenario of the user's, under which no case can run, why not. `cases` are those of all shards.
    pub fn left_unchecked(&self, suite: &Suite, cases: &[Case]) -> Vec<String> {
        let complaint = |(name, meant): (String, Vec<&Case>)| {
            let reasons: Option<Vec<_>> = meant.into_iter().map(why_skipped).collect();
            let reason = reasons?.into_iter().next()?;
            Some(format!("{}{reason}", did_not_run(&name)))
        };
        let mut names = self.by_name(suite, cases);
        for scenario in suite.scenarios.iter().filter(|one| one.path.is_some()) {
            let meant = those(cases, |case| case.scenario.id == scenario.id);
            // It may be all that one of those names stands for.
            let is_named = |(_, named): &(_, Vec<&Case>)| ids(named).eq(ids(&meant));
            if !names.iter().any(is_named) {
                names.push((scenario.id.clone(), meant));
            }
        }
        names.into_iter().filter_map(complaint).collect()
    }

    /// The cases that each filter, id and path stands for.
    fn by_name<'c>(&self, suite: &Suite, cases: &'c [Case]) -> Vec<(String, Vec<&'c Case>)> {
        let mut names = Vec::new();
        for filter in self.filters {
            names.push((filter.clone(), meant_by(suite, filter, cases)));
        }
        for id in self.ids {
            names.push((id.clone(), those(cases, |case| case.id == *id)));
        }
        // A filter or an id narrows the paths on purpose.
        for path in self.paths.iter().filter(|_| self.is_everything()) {
            let meant = those(cases, |case| lies_in(&case.scenario, path));
            names.push((path.display().to_string(), meant));
        }
        names
    }

    /// A filter takes the cases of new features only if it begins as their ids do.
    pub fn may_take_features(&self, suite: &Suite) -> bool {
        let lists_one = |id: &String| {
            let defects = suite.defects.iter().filter(|defect| defect.id == *id);
            (defects.flat_map(|defect| &defect.cases)).any(|case| case.scenario.starts_with(PREFIX))
        };
        let mut words = self.filters.iter().chain(self.ids);
        self.is_everything() || words.any(|word| word.starts_with(PREFIX) || lists_one(word))
    }

    pub fn is_everything(&self) -> bool {
        self.filters.is_empty() && self.ids.is_empty()
    }
}

pub fn require_case(id: &str, cases: &[Case]) -> Result<()> {
    let ids = cases.iter().map(|case| case.id.as_str());
    if ids.clone().contains(&id) {
        return Ok(());
    }
    let message = format!("with these builds no case has the id `{id}`");
    Err(Error::bad_input(message).hint(text::suggest(id, ids)))
}

/// How the complaint about a name begins.
pub(crate) fn did_not_run(name: &str) -> String {
    format!("`{name}` did not run: ")
}

fn ids<'a>(cases: &'a [&Case]) -> impl Iterator<Item = &'a String> {
    cases.iter().map(|case| &case.id)
}

fn those(cases: &[Case], test: impl Fn(&Case) -> bool) -> Vec<&Case> {
    cases.iter().filter(|case| test(case)).collect()
}

/// A whole id means its own cases, whatever else happens to contain it.
fn meant_by<'a>(suite: &Suite, filter: &str, cases: &'a [Case]) -> Vec<&'a Case> {
    let narrowest_first = [
        those(cases, |case| case.scenario.id == filter),
        those(cases, |case| suite.concerns(&case.scenario, filter)),
        those(cases, |case| names(suite, filter, &case.scenario, &case.id)),
    ];
    let meant = narrowest_first.into_iter().find(|meant| !meant.is_empty());
    meant.unwrap_or_default()
}

fn lies_in(scenario: &Scenario, path: &Path) -> bool {
    scenario.path.as_ref().is_some_and(|file| {
        let real = file.canonicalize().ok().zip(path.canonicalize().ok());
        file.starts_with(path) || real.is_some_and(|(file, path)| file.starts_with(path))
    })
}

/// None if the case will be played.
pub fn why_skipped(case: &Case) -> Option<String> {
    let (id, roles) = (&case.scenario.id, case.scenario.describe_roles());
    if case.cast.is_empty() {
        return Some(format!(
            "no builds of this run fit the actors of {id} ({roles})"
        ));
    }
    let has_no_step = case.plan(0).is_ok_and(|plan| plan.notes.is_empty());
    has_no_step.then(|| format!("`when` leaves {id} no step with these builds"))
}

/// Never false for a word that matches a case. An id is made of the scenario's id, its roles, the
/// builds' labels and a variant's label, so each piece of the word lies in one of those.
fn may_match(word: &str, scenario: &Scenario, builds: &[Arc<Build>]) -> bool {
    let mut parts = vec![scenario.id.clone(), scenario.describe_roles()];
    parts.extend(builds.iter().map(|build| build.label.clone()));
    for release in scenario.pinned_releases() {
        parts.extend([release.release().to_string(), release.to_string()]);
    }
    parts.extend(
        scenario
            .variants
            .iter()
            .map(|variant| variant.label.clone()),
    );
    let mut pieces = word.split(['*', '/', ',', '=']);
    pieces.all(|piece| parts.iter().any(|part| part.contains(piece)))
}

/// Whether a filter matches `id`, or names a claim or a known defect of the scenario.
pub fn names(suite: &Suite, filter: &str, scenario: &Scenario, id: &str) -> bool {
    text::fits_glob(&format!("*{filter}*"), id) || suite.concerns(scenario, filter)
}

/// One of several parts of a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Shard {
    /// From 1.
    pub index: usize,
    pub count: usize,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 1, count: 1 };

    pub fn owns(self, position: usize) -> bool {
        position % self.count == self.index - 1
    }

    /// How many of `total` cases are its own.
    pub fn share_of(self, total: usize) -> usize {
        total / self.count + usize::from(self.index <= total % self.count)
    }

    /// Deals the cases out in turn, those that can run first, so that every shard gets a like mix.
    pub fn take(self, mut cases: Vec<Case>) -> Vec<Case> {
        cases.sort_by_key(|case| case.cast.is_empty());
        let share = cases.into_iter().skip(self.index - 1).step_by(self.count);
        share.collect()
    }
}

impl Default for Shard {
    fn default() -> Self {
        Self::WHOLE
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (index, count) = text.split_once('/').unwrap_or_default();
        let numbers = index.parse().ok().zip(count.parse().ok());
        numbers
            .map(|(index, count)| Self { index, count })
            .filter(|shard| (1..=shard.count).contains(&shard.index))
            .ok_or("write I/N with I from 1 to N, such as 2/4")
    }
}

impl Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.index, self.count)
    }
}
