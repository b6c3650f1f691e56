//! The cascade walk, and what the aggregator's doubling mints.

use fastrand::Rng;
use itertools::Itertools;
use serde_json::json;

use super::check;
use crate::chance::Chance;
use domain::emulate::{aggregator, cascade};
use domain::history::Intent;
use domain::release::Release;
use domain::table::bucket::{Bucket, MILLI};
use domain::table::config::CASCADE;

fn names(number: usize) -> (String, String) {
    (format!("entity{number}"), format!("resource{number}"))
}

#[test]
fn the_cascade_walk_agrees() {
    let draw = |random: &mut Rng, number| {
        let ((entity, resource), parent) = (names(number), format!("parent{number}"));
        let mut steps = vec![
            json!({"create_entity": {"by": "new", "entity": parent}}),
            json!({"create_entity": {"by": "new", "entity": entity, "parent": (random.u8(..6) > 0).then_some(parent), "cascade": random.bool()}}),
            json!({"set_limits": {"by": "new", "resource": resource, "limits": {"rpm": {"capacity": 5}}}}),
        ];
        for (entity, resource) in [
            (Some(&entity), Some(&resource)),
            (Some(&entity), None),
            (None, Some(&resource)),
            (None, None),
        ] {
            let set = json!({CASCADE: random.one_of(&[json!(true), json!(true), json!(false), json!("true"), json!(1)])});
            let seed = json!({"seed": {"item": "config", "entity": entity, "resource": resource, "set": set}});
            steps.extend((random.u8(..3) == 0).then_some(seed));
        }
        steps.push(json!({"acquire": {"by": "it", "entity": entity, "resource": resource, "consume": {"rpm": 1}}}));
        steps
    };
    check(Release::OLDEST, 10, draw, |trial| {
        let ((entity, resource), acquired) = (names(trial.number), trial.seen.last()?);
        let namespace = trial.history.table.default_namespace();
        let parent = cascade::debited_parent(trial.release, namespace, &entity, &resource);
        (acquired["admitted"] != 1 || acquired["parent_debited"] != u8::from(parent.is_some()))
            .then(|| format!("the emulator debits {parent:?}; the build gives {acquired:?}"))
    });
}

#[test]
fn what_a_doubling_mints_agrees() {
    let draw = |random: &mut Rng, number| {
        let ((entity, resource), capacity) = (names(number), 2 * random.u32(1..50));
        let limit = match random.bool() {
            true => json!({"capacity": capacity, "reset_after_seconds": 18_000}),
            false => json!({"capacity": capacity, "reset_schedule": [{"cron": "0 0 * * *"}]}),
        };
        let spend = |tokens| json!({"acquire": {"by": "new", "entity": entity, "resource": resource, "consume": {"quota": tokens}}});
        let bucket = json!({"entity": entity, "resource": resource});
        vec![
            json!({"set_limits": {"by": "new", "entity": entity, "resource": resource, "limits": {"quota": limit}}}),
            spend(capacity - 1),
            json!({"heat": bucket}),
            spend(1),
            json!({"aggregate": {"by": "it"}}),
            json!({"cool": bucket}),
            // 0.13 acts only on a batch that shows consumption.
            json!({"acquire": {"by": "new", "entity": "other", "resource": resource, "consume": {"rpm": 1}, "times": 2, "limits": {"rpm": {"capacity": 9}}}}),
            json!({"aggregate": {"by": "it", "batches": 9}}),
            json!({"show": {"item": "bucket", "entity": entity, "resource": resource, "attributes": ["tokens", "shards"]}}),
        ]
    };
    check(Release::OLDEST, 20, draw, |trial| {
        let ((entity, resource), history) = (names(trial.number), trial.history);
        let heats = (history.operations.iter()).positions(|call| call.intent == Intent::Heat);
        let mut changes = heats.flat_map(|id| history.changes(id));
        let hot = changes.find(|change| change.bucket() == Some((&entity, &resource)));
        let hot = Bucket(hot.unwrap().after.as_ref().unwrap());
        let minted = aggregator::minted_by_doubling(trial.release, hot, "quota");
        let emulated = json!({"shards": 2, "tokens": {"quota": minted / MILLI}});
        let real = &trial.seen[8];
        (*real != emulated)
            .then(|| format!("the emulator gives {emulated}; the build gives {real}"))
    });
}
