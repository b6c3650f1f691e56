//! A scan is no snapshot, so items that disagree are read again, together, before that is reported.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Collector, Fleet, Keeping, Survey};
use base::error::Result;
use domain::hazard::Rule;
use domain::table::bucket::Bucket;
use domain::table::{BucketId, Item, Key};

/// Once this many buckets have kept a rule's finding, the rest would only cost capacity.
const ENOUGH: usize = 100;
/// A damaged shard may give any count.
const MOST_SHARDS: i64 = 1024;

pub async fn settle(
    get: impl AsyncFn(&Key) -> Result<Option<Item>>,
    survey: &mut Survey,
    fleet: &Fleet,
    keeping: Keeping,
) -> Result<()> {
    loop {
        let suspects = suspects(survey, fleet);
        if suspects.is_empty() {
            return Ok(());
        }
        let (mut collector, mut read) = (Collector::new(keeping), BTreeSet::new());
        for (pk, &count) in &suspects {
            let (id, _) = BucketId::of_shard(pk).expect("a suspect is a shard");
            let levels = id.levels().map(|level| Key::config(id.namespace, &level));
            for key in levels
                .into_iter()
                .chain([Key::entity(id.namespace, id.entity)])
            {
                if read.insert(key.clone())
                    && let Some(item) = get(&key).await?
                {
                    collector.add(&item);
                }
            }
            // The bucket may have split since.
            let (mut number, mut count) = (0, count);
            while i64::from(number) < count.min(MOST_SHARDS) {
                let key = Key::bucket(id.namespace, id.entity, id.resource, number);
                if let Some(item) = get(&key).await? {
                    count = count.max(Bucket(&item).shard_count());
                    collector.add(&item);
                }
                read.insert(key);
                number += 1;
            }
        }
        survey.replace(&read, Collector::finish([collector]));
        survey.reread.extend(suspects.into_keys());
    }
}

/// The next buckets to read: the first shard of each, and its count of shards.
fn suspects(survey: &Survey, fleet: &Fleet) -> BTreeMap<String, i64> {
    #[derive(Default)]
    struct Buckets<'a> {
        confirmed: BTreeSet<&'a str>,
        uncertain: BTreeMap<&'a str, i64>,
    }
    let mut by_rule: BTreeMap<&Rule, Buckets> = BTreeMap::new();
    for shards in survey.buckets() {
        let first = &*shards[0].0;
        survey.examine_bucket(shards, fleet, &mut |finding| {
            let buckets = by_rule.entry(finding.rule).or_default();
            if !finding.uncertain && buckets.confirmed.len() < ENOUGH {
                buckets.confirmed.insert(first);
            } else if finding.uncertain && buckets.uncertain.len() < ENOUGH {
                let counts = shards.iter().map(|(_, shard)| shard.count);
                buckets.uncertain.insert(first, counts.max().unwrap_or(1));
            }
        });
    }
    (by_rule.into_values())
        .filter(|buckets| buckets.confirmed.len() < ENOUGH)
        .flat_map(|buckets| buckets.uncertain)
        .map(|(pk, count)| (pk.to_owned(), count))
        .collect()
}
