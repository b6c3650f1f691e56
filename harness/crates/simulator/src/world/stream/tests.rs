use std::sync::Arc;

use super::*;
use domain::table::Key;
use domain::time::DAY_MS;

fn stream_of(records: usize, view: Option<View>, author: Author) -> Stream {
    let key = Key::version_record();
    let item = Some(Arc::new(Item::with_key(&key)));
    let change = Change {
        key,
        before: item.clone(),
        after: item,
    };
    let mut stream = Stream {
        view,
        ..Stream::default()
    };
    (0..records).for_each(|_| stream.push(&change, author, 0));
    stream
}

/// Delivers four records at most 12 times. Returns each batch, and the dead-lettered and lost counts.
fn deliver(
    properties: Value,
    now_ms: i64,
    handler: fn(&[u64]) -> Option<Value>,
) -> (String, [usize; 2]) {
    let mut stream = stream_of(4, Some(View::KeysOnly), Author::Caller);
    let (mapping, mut discards) = (Mapping::of(&properties), Discards::default());
    let mut batches = Vec::new();
    for _ in 0..12 {
        let batch = stream.take_batch(&mapping, now_ms, &mut discards);
        let numbers = Vec::from_iter(batch.entries.iter().map(|entry| entry.number));
        if numbers.is_empty() {
            assert!(stream.is_quiet(&mapping, now_ms));
            break;
        }
        batches.push(base::text::join(&numbers, ""));
        stream.settle(batch, handler(&numbers).as_ref(), &mapping, &mut discards);
    }
    (batches.join(" "), [discards.dead_lettered, discards.lost])
}

fn fails_on_the_third(numbers: &[u64]) -> Option<Value> {
    (!numbers.contains(&3)).then_some(Value::Null)
}

fn queue() -> Value {
    json!({"OnFailure": {"Destination": "queue"}})
}

#[test]
fn a_failed_batch_is_split_and_retried_as_the_mapping_says() {
    let cases = [
        (json!({"MaximumRetryAttempts": 0}), "1234", [0, 4]),
        (
            json!({"MaximumRetryAttempts": 1, "BatchSize": 3, "DestinationConfig": queue()}),
            "123 123 4",
            [3, 0],
        ),
        (
            json!({"MaximumRetryAttempts": 2, "BisectBatchOnFunctionError": true}),
            "1234 12 34 3 3 3 4",
            [0, 1],
        ),
        (
            json!({"MaximumRetryAttempts": -1, "BatchSize": 1}),
            "1 2 3 3 3 3 3 3 3 3 3 3",
            [0, 0],
        ),
    ];
    for (mapping, batches, discards) in cases {
        assert_eq!(
            deliver(mapping, 0, fails_on_the_third),
            (batches.to_owned(), discards)
        );
    }
}

#[test]
fn a_reported_failure_counts_only_if_the_mapping_asks_for_reports() {
    let report =
        |_: &[u64]| Some(json!({"batchItemFailures": [{"itemIdentifier": format!("{:021}", 3)}]}));
    let mut mapping = json!({"MaximumRetryAttempts": 1});
    assert_eq!(
        deliver(mapping.clone(), 0, report),
        ("1234".to_owned(), [0, 0])
    );
    mapping["FunctionResponseTypes"] = json!(["ReportBatchItemFailures"]);
    assert_eq!(deliver(mapping, 0, report), ("1234 34".to_owned(), [0, 2]));
}

#[test]
fn a_record_is_discarded_just_past_its_age() {
    let limited = json!({"MaximumRecordAgeInSeconds": 60, "DestinationConfig": queue()});
    let unlimited = json!({"DestinationConfig": queue()});
    let cases = [
        (&limited, 60_000, "1234", [0, 0]),
        (&limited, 60_001, "", [4, 0]),
        (&unlimited, DAY_MS, "1234", [0, 0]),
        (&unlimited, DAY_MS + 1, "", [0, 4]),
    ];
    for (mapping, now_ms, batches, discards) in cases {
        let seen = deliver(mapping.clone(), now_ms, |_| Some(Value::Null));
        assert_eq!(seen, (batches.to_owned(), discards));
    }
}

#[test]
fn a_record_has_the_images_of_its_view_and_names_the_service_that_expired_it() {
    let views = [
        (View::KeysOnly, [false, false]),
        (View::OldImage, [true, false]),
        (View::NewImage, [false, true]),
        (View::NewAndOldImages, [true, true]),
    ];
    for (view, images) in views {
        let record = stream_of(1, Some(view), Author::Caller).waiting[0].record();
        let has = |name| record["dynamodb"].get(name).is_some();
        assert_eq!(["OldImage", "NewImage"].map(has), images);
        assert!(record.get("userIdentity").is_none());
    }
    assert!(stream_of(1, None, Author::Caller).waiting.is_empty());
    let expired = stream_of(1, Some(View::KeysOnly), Author::TimeToLive).waiting[0].record();
    assert_eq!(
        expired["userIdentity"]["principalId"],
        "dynamodb.amazonaws.com"
    );
}
