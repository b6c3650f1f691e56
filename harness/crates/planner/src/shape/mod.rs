//! Groups a table's buckets by all that an upgrade can treat differently, but for their numbers.

mod classifier;
mod description;
mod findings;
mod traits;
mod unused;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::thread;

use crate::change::Change;
use crate::route::Route;
use base::error::Result;
use classifier::{Classifier, Spot};
use domain::hazard::{self, Rule};
use domain::table::Place;
use domain::table::bucket::MAX_SHARDS;
use domain::table::key::SHARD_SK;
use findings::Findings;
use inspector::{Shard, Survey};
use traits::Shape;

/// Stand-ins for the owner and the resource of a bucket that is yet to be made.
pub const NEWCOMER: &str = "plan-newcomer";
pub const OTHER_RESOURCE: &str = "plan-other-resource";

pub struct Census {
    /// The most buckets first.
    pub groups: Vec<Group>,
    /// The errors of `inspect` for today's fleet, and how often each came.
    pub errors: BTreeMap<&'static Rule, usize>,
    /// Buckets of deleted namespaces, which no client can open.
    pub abandoned: usize,
    /// Shards that could not be read.
    pub damaged: usize,
    pub notes: Vec<String>,
}

/// The buckets of one shape.
pub struct Group {
    pub description: String,
    /// Zero for config that no bucket uses at present.
    pub buckets: usize,
    /// The first and the last.
    pub examples: Vec<Address>,
    /// Why it cannot be rehearsed.
    pub obstacle: Option<&'static str>,
    /// Whether `inspect` finds an error in it, or in its config.
    pub is_wrong_already: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    pub namespace_id: String,
    pub entity: String,
    pub resource: String,
}

impl Census {
    pub fn take(survey: &Survey, route: &Route, change: &Change) -> Result<Self> {
        let overlay = classifier::overlay(change);
        let mut shapes: HashMap<Shape, usize> = HashMap::new();
        let (mut classifier, numbers, findings) = thread::scope(|scope| {
            let findings = scope.spawn(|| Findings::of(survey, route));
            let mut classifier = Classifier::new(survey, change, &overlay);
            let number = |shards| {
                let shape = classifier.shape(spot_of(shards), shards)?;
                let next = shapes.len();
                Some(*shapes.entry(shape).or_insert(next))
            };
            let numbers: Vec<Option<usize>> = survey.buckets().map(number).collect();
            (
                classifier,
                numbers,
                findings.join().expect("no rule panics"),
            )
        });
        if let Some(refusal) = findings.refusal {
            return Err(refusal);
        }
        let by_number: HashMap<usize, &Shape> = shapes.iter().map(|(s, n)| (*n, s)).collect();
        // A bucket that is wrong already must not stand for those that are sound.
        type Members<'a> = (usize, [&'a [Shard]; 2]);
        let mut members: BTreeMap<(usize, Option<&Rule>), Members> = BTreeMap::new();
        for (shards, number) in survey.buckets().zip(&numbers) {
            let Some(number) = number else { continue };
            let error = shards.iter().find_map(|(pk, _)| findings.shards.get(&**pk));
            let entry = members.entry((*number, error.copied()));
            let (count, [_, last]) = entry.or_insert((0, [shards; 2]));
            (*count, *last) = (*count + 1, shards);
        }
        let group = |((number, error), (buckets, ends)): ((usize, Option<&Rule>), (_, [_; 2]))| {
            let mut group = Group::new(by_number[&number], buckets, &ends.map(spot_of));
            if let Some(rule) = error {
                group.description += &format!("; has `{}` already", rule.id);
                group.is_wrong_already = true;
            }
            group
        };
        let mut groups: Vec<Group> = members.into_iter().map(group).collect();
        groups.sort_by_key(|group| Reverse(group.buckets));
        groups.extend(classifier.unused_config(shapes.keys()));
        let damaged = findings.errors.get(&hazard::DAMAGED_BUCKET);
        Ok(Self {
            groups,
            abandoned: numbers.iter().filter(|number| number.is_none()).count(),
            damaged: damaged.copied().unwrap_or(0),
            errors: findings.errors,
            notes: findings.notes,
        })
    }
}

fn spot_of(shards: &[Shard]) -> Spot<'_> {
    match Place::of(&shards[0].0, SHARD_SK) {
        Place::Bucket {
            namespace,
            entity,
            resource,
            ..
        } => Spot {
            namespace,
            entity,
            resource,
        },
        _ => unreachable!("the survey holds only shards as shards"),
    }
}

impl Group {
    fn new(shape: &Shape, buckets: usize, spots: &[Spot]) -> Self {
        let address = |spot: &Spot| Address {
            namespace_id: spot.namespace.to_owned(),
            entity: spot.entity.to_owned(),
            resource: spot.resource.to_owned(),
        };
        let examples: BTreeSet<Address> = spots.iter().map(address).collect();
        let involved = || [&shape.own].into_iter().chain(shape.parent.as_deref());
        let obstacle = involved().find_map(|traits| match traits.stored {
            Some(stored) if stored.shards > MAX_SHARDS => Some("it has more than 32 shards"),
            _ if traits.setting.before.is_unreadable => Some("its config is corrupt"),
            _ => None,
        });
        Self {
            description: shape.to_string(),
            buckets,
            examples: examples.into_iter().collect(),
            obstacle,
            is_wrong_already: involved().any(|traits| traits.setting.before.is_unreadable),
        }
    }
}
