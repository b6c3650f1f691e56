//! What the change does to config as callers resolve it, for every bucket of the table.

mod applied;
mod cascade;
pub mod demand;
mod setting;
mod view;
mod viewer;
mod wording;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::change::Change;
use crate::shape::{NEWCOMER, OTHER_RESOURCE};
use crate::{Request, expected};
pub use applied::Applied;
use base::error::Result;
use cascade::Families;
use demand::{Demand, Shortfall};
use domain::table::key::ANY_RESOURCE;
use domain::table::{BucketId, Level};
use inspector::facts::{self, Debt};
use inspector::{Shard, Survey, bucket_of};
use runner::run::Engine;
use setting::{Difference, Setting};
use viewer::{Viewer, Views};

/// How many entities a row or an effect names.
const MOST_NAMED: usize = 3;

pub struct Review<'a> {
    pub applied: Applied,
    /// By namespace, by the kind and the resource of the level that decides, and by what changes.
    differences: BTreeMap<(&'a str, &'static str, Option<String>, Difference), Struck<'a>>,
    /// By namespace, resource and limit.
    shortfalls: BTreeMap<(&'a str, &'a str, String), (Struck<'a>, Shortfall, &'a str)>,
    families: Families<'a>,
    /// What is owed on the soft limits that turn hard, the longest lock-out first.
    pub debts: Vec<Debtor<'a>>,
    /// The names of the limits that turn hard, and of those that turn soft.
    pub hardened: BTreeSet<String>,
    pub softened: BTreeSet<String>,
    /// The digests of the former, each with its namespace and resource.
    pub hardened_on: BTreeSet<u64>,
}

pub struct Debtor<'a> {
    pub bucket: BucketId<'a>,
    pub limit: String,
    pub debt: Debt,
}

/// The callers that meet one thing.
#[derive(Default)]
struct Struck<'a> {
    buckets: usize,
    examples: Vec<&'a str>,
    /// The entities whose own levels decide it.
    owners: BTreeSet<&'a str>,
}

impl<'a> Struck<'a> {
    fn add(&mut self, entity: &'a str, is_a_bucket: bool) {
        self.buckets += usize::from(is_a_bucket);
        if self.examples.len() < MOST_NAMED
            && entity != NEWCOMER
            && !self.examples.contains(&entity)
        {
            self.examples.push(entity);
        }
    }

    /// The same while the same levels are struck.
    fn digest(&self) -> u64 {
        (self.owners.iter()).fold(0, |all, owner| all ^ facts::digest(owner))
    }
}

impl<'a> Review<'a> {
    pub fn of(request: &Request<'a>, engine: &Engine, change: &'a Change) -> Result<Self> {
        let (survey, applied) = (
            request.survey,
            Applied::by_the_provisioner(request, engine, change)?,
        );
        let mut review = Self {
            applied: Applied::default(),
            differences: BTreeMap::new(),
            shortfalls: BTreeMap::new(),
            families: Families::default(),
            debts: Vec::new(),
            hardened: BTreeSet::new(),
            softened: BTreeSet::new(),
            hardened_on: BTreeSet::new(),
        };
        let mut viewer = Viewer::new(request, change, &applied);
        let changed = viewer.changed_levels();
        let namespaces = BTreeSet::from_iter(changed.iter().map(|(namespace, ..)| *namespace));
        let owners = survey
            .levels
            .iter()
            .filter_map(|(key, _)| key.config_owner());
        let configured = BTreeSet::from_iter(owners.chain(changed.iter().copied()).filter_map(
            |(namespace, entity, resource)| {
                Some((namespace, resource.filter(|_| entity.is_none())?))
            },
        ));
        let unused = changed.iter().flat_map(|&(namespace, entity, resource)| {
            // An entity's default takes the place of every resource's level.
            let is_a_default = resource == Some(ANY_RESOURCE);
            let shadowed = configured
                .iter()
                .filter(move |(other, _)| is_a_default && *other == namespace);
            let own = resource.filter(|_| !is_a_default).unwrap_or(OTHER_RESOURCE);
            let resources = shadowed.map(|(_, resource)| *resource).chain([own]);
            resources.map(move |resource| BucketId {
                namespace,
                entity: entity.unwrap_or(NEWCOMER),
                resource,
            })
        });
        // A bucket comes and goes with its TTL, and its usage stays.
        let mut gone = Vec::from_iter(
            survey
                .usage
                .iter()
                .filter_map(|usage| usage.bucket())
                .chain(unused),
        );
        gone.sort_unstable();
        gone.dedup();
        gone.retain(|id| namespaces.contains(id.namespace) && survey.bucket(*id).is_empty());
        let stored = survey.buckets().map(|shards| (bucket_of(shards), shards));
        for (id, shards) in stored.chain(gone.into_iter().map(|id| (id, &[][..]))) {
            if namespaces.contains(id.namespace) {
                let views = viewer.of(id)?;
                if !views.differences.is_empty() {
                    review.add(survey, id, shards, &views);
                }
            }
        }
        review.families.weigh(survey, &mut viewer)?;
        (review.debts).sort_by_key(|debtor| -debtor.debt.lasts_ms);
        review.applied = applied;
        Ok(review)
    }

    fn add(
        &mut self,
        survey: &'a Survey,
        id: BucketId<'a>,
        shards: &'a [Shard],
        views: &Rc<Views>,
    ) {
        let demand = Demand::of(survey, id, shards);
        let record = survey.entity(id.namespace, id.entity);
        let parent = record.and_then(|record| record.parent.as_deref());
        let cascades = [&views.before, &views.after].map(|view| {
            let by_record = record.is_some_and(|record| record.cascade);
            parent.is_some() && view.policy().map_or(by_record, |(_, policy)| policy)
        });
        for (difference, place) in &views.differences {
            let is_idle = difference.setting == Setting::Cascade && cascades[0] == cascades[1];
            if is_idle && !shards.is_empty() {
                continue;
            }
            let level = &id.levels()[*place];
            let resource = matches!(place, 0 | 2).then(|| id.resource.to_owned());
            let key = (id.namespace, level.kind(), resource, difference.clone());
            let struck = self.differences.entry(key).or_default();
            struck.add(id.entity, !shards.is_empty());
            struck
                .owners
                .extend(matches!(level, Level::Entity { .. }).then_some(id.entity));
        }
        if let (Some(parent), [false, true], true) = (parent, cascades, views.after.is_enforced()) {
            (self.families).adopt(
                BucketId {
                    entity: parent,
                    ..id
                },
                demand,
                views,
            );
        }
        for (before, after) in views.changed_limits() {
            if before.is_some_and(|before| before.soft != after.soft) {
                let names = if after.soft {
                    &mut self.softened
                } else {
                    &mut self.hardened
                };
                names.insert(after.name.clone());
                (self.hardened_on)
                    .extend((!after.soft).then(|| expected::limit_on(id, &after.name)));
            }
            if before.is_some_and(|before| before.soft) && !after.soft {
                let debts = shards
                    .iter()
                    .filter_map(|(_, shard)| shard.held(&after.name)?.debt(shard, demand.now_ms));
                let whole = |one: Debt, other: Debt| Debt {
                    tokens: one.tokens + other.tokens,
                    lasts_ms: one.lasts_ms.max(other.lasts_ms),
                    ..one
                };
                let limit = after.name.clone();
                (self.debts).extend(debts.reduce(whole).map(|debt| Debtor {
                    bucket: id,
                    limit,
                    debt,
                }));
            }
            let enforced = before.filter(|limit| !limit.soft && views.before.is_enforced());
            if views.after.is_enforced()
                && !views.before.is_disabled()
                && let Some(shortfall) = demand.of_limit(&after.name).shortfall(enforced, after)
            {
                let key = (id.namespace, id.resource, after.name.clone());
                let (struck, worst, entity) = (self.shortfalls.entry(key))
                    .or_insert_with(|| (Struck::default(), shortfall.clone(), id.entity));
                struck.add(id.entity, true);
                if shortfall.is_worse_than(worst) {
                    (*worst, *entity) = (shortfall, id.entity);
                }
            }
        }
    }

    /// The limits on which a bucket's debt is to be cleared.
    pub fn debts_of(&self, id: BucketId) -> Vec<String> {
        let own = self.debts.iter().filter(|debtor| debtor.bucket == id);
        own.map(|debtor| debtor.limit.clone()).collect()
    }
}
