//! What the table held when it was planned, and what each stage is to leave. It names no entity.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::change::managed_levels;
use domain::table::{BucketId, Key};
use domain::version::Version;
use inspector::facts::{self, Debt};
use inspector::{Shard, Survey};

pub const FILE: &str = "expected.json";
pub const FORMAT: u64 = 1;

/// A level is known by the digest of its key, and its config by that of its meaning.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Expected {
    pub plan_expects: u64,
    pub namespaces: BTreeMap<String, String>,
    /// The table's own time.
    pub clock_ms: i64,
    /// `lambda_version` before the stack's stage, and after it.
    pub stamps: [Option<String>; 2],
    /// The oldest of today's clients, and the new build.
    pub clients: Vec<Version>,
    /// What a rollback lowers `client_min_version` to.
    pub minimum: Option<String>,
    /// The limits that turn hard, each on its resource.
    pub hardened: BTreeSet<u64>,
    /// The balances that are deep in debt, and whether each is soft.
    pub debts: BTreeMap<u64, bool>,
    /// By namespace, the digest of the levels that its last manifest has, if the plan applies another.
    pub managed: BTreeMap<String, u64>,
    /// What the manifest leaves on each level that it touches. Null for one that it deletes.
    pub applied: BTreeMap<u64, Option<u64>>,
    pub levels: BTreeMap<u64, u64>,
}

pub fn name_of(key: &Key) -> u64 {
    facts::digest(&format!("{} {}", key.pk, key.sk))
}

pub fn limit_on(bucket: BucketId, limit: &str) -> u64 {
    facts::digest(&format!("{} {} {limit}", bucket.namespace, bucket.resource))
}

/// An apply deletes what the last manifest has and its own lacks.
pub fn managed_in(survey: &Survey, namespace: &str) -> u64 {
    let levels = managed_levels(survey, namespace).into_iter();
    levels.fold(0, |all, level| {
        all ^ name_of(&Key::config(namespace, &level))
    })
}

/// Each with its digest, its shard and its limit, and whether that is soft.
pub fn debts_in(survey: &Survey) -> impl Iterator<Item = (u64, &Shard, &str, bool, Debt)> {
    let now_ms = survey.latest_ms.unwrap_or(0);
    survey.shards.iter().flat_map(move |shard @ (pk, facts)| {
        facts.whole_balances().filter_map(move |held| {
            let (debt, limit) = (held.debt(facts, now_ms)?, &*held.limit.name);
            Some((
                facts::digest(&format!("{pk} {limit}")),
                shard,
                limit,
                held.limit.is_soft,
                debt,
            ))
        })
    })
}
