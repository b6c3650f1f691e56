//! The actors of one generated history: two for each of its builds.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value, json};

use super::mix::one_of;
use domain::release::Release;
use domain::version::Version;

#[derive(Debug, Clone)]
pub struct Fleet {
    pub actors: BTreeMap<String, Value>,
    /// An actor of the latest build.
    pub newest: String,
    pub newest_release: Release,
    pub is_mixed: bool,
    /// The actors that stop at the end, if a rollout or a rollback is then complete.
    pub leavers: Vec<String>,
}

/// One build's two actors, by what follows `app` and `ops` in their names.
struct Pair {
    suffix: String,
    app: Value,
    ops: Value,
}

impl Fleet {
    /// Some of a search's builds. `versions` are sorted, oldest first.
    pub fn among(random: &mut Rng, versions: &[Version]) -> Self {
        let count = one_of(random, &[1, 1, 2, 2, 2, 2, 2, 3]);
        let mut chosen: Vec<usize> = (0..versions.len()).collect();
        random.shuffle(&mut chosen);
        if random.u8(..4) > 0 {
            chosen.sort_by_key(|index| index + 1 != versions.len());
        }
        chosen.truncate(count);
        chosen.sort_unstable();
        let pair = |index: &usize| {
            let actor = json!({"version": versions[*index].to_string()});
            Pair {
                suffix: suffix(versions, *index),
                app: actor.clone(),
                ops: actor,
            }
        };
        let newest = Release::of(&versions[chosen[chosen.len() - 1]]);
        Self::of(random, chosen.iter().map(pair).collect(), newest)
    }

    /// Whatever build the gate has as its candidate, alone or with each older one.
    pub fn around_a_candidate(random: &mut Rng, is_mixed: bool) -> Self {
        let pair = |suffix: &str, app| Pair {
            suffix: suffix.to_owned(),
            app,
            ops: json!({"same_as": format!("app{suffix}")}),
        };
        let older = is_mixed.then(|| pair("_old", json!({"older_than": "app"})));
        let pairs = older.into_iter().chain([pair("", json!({"version": "*"}))]);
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
        for (
            index,
            Pair {
                suffix,
                app,
                mut ops,
            },
        ) in pairs.into_iter().enumerate()
        {
            if random.u8(..3) == 0 {
                ops["api"] = "sync".into();
            }
            let roles = [format!("app{suffix}"), format!("ops{suffix}")];
            fleet.newest.clone_from(&roles[0]);
            if survivor.is_some_and(|stays| stays != index) {
                fleet.leavers.extend(roles.clone());
            }
            fleet.actors.extend(roles.into_iter().zip([app, ops]));
        }
        fleet
    }
}

/// Such as `14`. Two builds of one minor release are told apart by their place.
fn suffix(versions: &[Version], index: usize) -> String {
    let minor = versions[index].release().minor;
    match versions
        .iter()
        .filter(|own| own.release().minor == minor)
        .count()
    {
        1 => minor.to_string(),
        _ => format!("{minor}_{index}"),
    }
}
