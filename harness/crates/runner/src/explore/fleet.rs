//! The actors of one generated history: two for each of its builds.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::draft::{Actor, BuildChoice};
use crate::chance::Chance;
use domain::release::Release;
use domain::version::Version;

#[derive(Debug, Clone)]
pub struct Fleet {
    pub actors: BTreeMap<String, Actor>,
    /// An actor of the latest build.
    pub newest: String,
    pub newest_release: Release,
    pub is_mixed: bool,
    /// The actors that stop at the end, if a rollout or a rollback is then complete.
    pub leavers: Vec<String>,
}

/// What follows `app` and `ops` in the names of one build's two actors, and their builds.
type Pair = (String, [BuildChoice; 2]);

impl Fleet {
    /// Some of a search's builds. `versions` are sorted, oldest first.
    pub fn among(random: &mut Rng, versions: &[Version]) -> Self {
        let count = random.one_of(&[1, 1, 2, 2, 2, 2, 2, 3]);
        let mut chosen: Vec<usize> = (0..versions.len()).collect();
        random.shuffle(&mut chosen);
        if random.u8(..4) > 0 {
            chosen.sort_by_key(|index| index + 1 != versions.len());
        }
        chosen.truncate(count);
        chosen.sort_unstable();
        let pair = |index: &usize| {
            let build = BuildChoice::Version(versions[*index].to_string());
            (suffix(versions, *index), [build.clone(), build])
        };
        let newest = Release::of(&versions[chosen[chosen.len() - 1]]);
        Self::of(random, chosen.iter().map(pair).collect(), newest)
    }

    /// Whatever build the gate has as its candidate, alone or with each older one.
    pub fn around_a_candidate(random: &mut Rng, is_mixed: bool) -> Self {
        let pair = |suffix: &str, app| {
            let ops = BuildChoice::SameAs(format!("app{suffix}"));
            (suffix.to_owned(), [app, ops])
        };
        let older = is_mixed.then(|| pair("_old", BuildChoice::OlderThan("app".into())));
        let candidate = pair("", BuildChoice::Version("*".into()));
        let pairs = older.into_iter().chain([candidate]);
        Self::of(random, pairs.collect(), Release::NEWEST)
    }

    /// `pairs` are sorted, oldest first.
    fn of(random: &mut Rng, pairs: Vec<Pair>, newest_release: Release) -> Self {
        let survivor = (random.u8(..3) == 0).then(|| random.usize(..pairs.len()));
        let mut fleet = Self {
            actors: BTreeMap::new(),
            newest: String::new(),
            newest_release,
            is_mixed: pairs.len() > 1,
            leavers: Vec::new(),
        };
        for (index, (suffix, [app, ops])) in pairs.into_iter().enumerate() {
            let actors = [Actor::new(app, false), Actor::new(ops, random.u8(..3) == 0)];
            let roles = [format!("app{suffix}"), format!("ops{suffix}")];
            fleet.newest.clone_from(&roles[0]);
            if survivor.is_some_and(|stays| stays != index) {
                fleet.leavers.extend(roles.clone());
            }
            fleet.actors.extend(roles.into_iter().zip(actors));
        }
        fleet
    }
}

/// Such as `14`. Two builds of one minor release are told apart by their place.
fn suffix(versions: &[Version], index: usize) -> String {
    let minors = Vec::from_iter(versions.iter().map(|version| version.release().minor));
    let minor = minors[index];
    match minors.iter().filter(|other| **other == minor).count() {
        1 => minor.to_string(),
        _ => format!("{minor}_{index}"),
    }
}
