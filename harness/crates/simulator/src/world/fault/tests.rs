use super::*;
use crate::world::database::tests::database;

fn send(
    database: &mut Database,
    operation: &str,
    body: &Value,
    injection: Option<Injection>,
    now_ms: i64,
) -> Value {
    let request = Request::to_dynamodb(operation, body);
    let (reply, _) = serve(database, &request, injection, now_ms).unwrap();
    serde_json::from_str(&reply.body).unwrap()
}

/// The items `a` and `b` are old, and `c` was written at 5 s.
fn three_items() -> Database {
    let mut database = database();
    for (name, at_ms) in [("a", 0), ("b", 0), ("c", 5000)] {
        let put = json!({"TableName": TABLE, "Item": {"PK": {"S": "p"}, "SK": {"S": name}}});
        send(&mut database, "PutItem", &put, None, at_ms);
    }
    database
}

/// The sort keys on each page of a query, such as `a|bc`.
fn pages(database: &mut Database, injection: Option<Injection>, now_ms: i64) -> String {
    let mut query = json!({
        "TableName": TABLE,
        "KeyConditionExpression": "PK = :p",
        "ExpressionAttributeValues": {":p": {"S": "p"}},
    });
    let mut pages = Vec::new();
    loop {
        let page = send(database, "Query", &query, injection, now_ms);
        let items = page["Items"].as_array().unwrap().iter();
        pages.push(String::from_iter(
            items.map(|item| item["SK"]["S"].as_str().unwrap()),
        ));
        match page.get("LastEvaluatedKey") {
            Some(cursor) if pages.len() < 20 => query["ExclusiveStartKey"] = cursor.clone(),
            _ => return pages.join("|").trim_end_matches('|').to_owned(),
        }
    }
}

#[test]
fn pages_that_end_early_still_give_each_item_once() {
    let database = &mut three_items();
    assert_eq!(pages(database, None, 5000), "abc");
    assert_eq!(pages(database, Some(Injection::ShortPage), 5000), "a|b|c");
    assert_eq!(pages(database, Some(Injection::EmptyPage), 5000), "|abc");
    database.rules.has_short_pages = true;
    assert_eq!(pages(database, None, 5000), "|a||b||c");
}

#[test]
fn a_stale_query_misses_a_write_for_a_second_and_loses_nothing() {
    let database = &mut three_items();
    assert_eq!(pages(database, Some(Injection::StaleRead), 5999), "ab");
    assert_eq!(pages(database, None, 5999), "abc");
    assert_eq!(pages(database, Some(Injection::StaleRead), 6000), "abc");
}

fn fault(keys: Value) -> Fault {
    serde_json::from_value(keys).unwrap()
}

#[test]
fn a_stale_read_strikes_a_query_unless_that_is_consistent() {
    let fault = fault(json!({"request": "read", "inject": "stale_read"}));
    for is_consistent in [false, true] {
        let query = Request::to_dynamodb("Query", &json!({"ConsistentRead": is_consistent}));
        assert_eq!(can_strike(&fault, &query), !is_consistent);
    }
}

#[test]
fn a_cancellation_blames_the_item_that_it_is_told_to() {
    let request = Request::to_dynamodb("TransactWriteItems", &json!({"TransactItems": [{}, {}]}));
    let reasons = [
        ("conflict", "TransactionConflict"),
        ("item_throttled", "ThrottlingError"),
        ("item_over_capacity", "ProvisionedThroughputExceeded"),
    ];
    for (inject, reason) in reasons {
        let on = |item| fault(json!({"request": "any", "inject": inject, "item": item}));
        let body: Value = serde_json::from_str(&rejection(&on(2), &request).unwrap().body).unwrap();
        assert_eq!(
            body["CancellationReasons"],
            json!([{"Code": "None"}, {"Code": reason}])
        );
        assert_eq!(
            [2, 3].map(|item| can_strike(&on(item), &request)),
            [true, false]
        );
    }
}
