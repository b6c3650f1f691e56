//! Draws the faults that depend on what a step sends: pages, index lag, and DynamoDB's rarer errors.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::chance::Chance;
use crate::explore::mix::Move;

/// Of the steps that may have a fault and have drawn no other.
const PERCENT: u8 = 30;
const OF_ANY_REQUEST: [&str; 3] = ["over_capacity", "over_account_limit", "server_error"];
const OF_A_QUERY: [&str; 3] = ["short_page", "empty_page", "stale_read"];
const OF_AN_ITEM: [&str; 3] = ["conflict", "item_throttled", "item_over_capacity"];

/// It draws from a stream of its own, so the rest of a history is the same with it and without.
pub fn fault(history: &Rng, kind: Move) -> Option<Value> {
    use Move::{Acquire, Cascade, Configure, Delete, Disable, Drain, Reset, SetParent, TopUp};
    let random = &mut Rng::with_seed(!history.get_seed());
    let finds_buckets =
        [Cascade, Configure, Delete, Disable, Reset, SetParent, TopUp].contains(&kind);
    let may_transact = [Acquire, Drain, Reset, TopUp].contains(&kind);
    if !random.chance(PERCENT) {
        return None;
    }
    Some(match random.u8(..8) {
        0..4 if finds_buckets => json!({"request": "Query", "inject": random.one_of(&OF_A_QUERY)}),
        4 if may_transact => {
            json!({"request": "TransactWriteItems", "inject": "in_progress", "nth": 1})
        }
        0..7 if may_transact => json!({
            "request": "TransactWriteItems",
            "inject": random.one_of(&OF_AN_ITEM),
            "item": random.u8(1..=2),
            "nth": 1,
        }),
        _ => {
            json!({"request": "any", "inject": random.one_of(&OF_ANY_REQUEST), "nth": random.u8(1..=4)})
        }
    })
}
