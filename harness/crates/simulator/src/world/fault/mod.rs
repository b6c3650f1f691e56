//! How each service fails when a fault is injected.
//!
//! <https://docs.aws.amazon.com/amazondynamodb/latest/developerguide/Programming.Errors.html>

mod paging;
#[cfg(test)]
mod tests;

use serde_json::{Value, json};

use super::database::Database;
use super::stack;
use crate::store::{self, Answer};
use base::error::Result;
use domain::build::TABLE;
use domain::history::Change;
use domain::message::Reply;
use domain::request::Request;
use domain::script::{Fault, Injection};
use domain::table::Key;

/// Whether AWS could really fail this request in this way.
pub fn can_strike(fault: &Fault, request: &Request) -> bool {
    let is_consistent = request.body["ConsistentRead"] == true
        || request.body["RequestItems"][TABLE]["ConsistentRead"] == true;
    let is_spared = match fault.inject {
        Injection::Unprocessed => request.keys.len() <= 1,
        Injection::StaleRead => is_consistent,
        _ => request.service == "http",
    };
    let has_the_item = fault.item.is_none_or(|item| item <= items_in(request));
    fault.inject.applies_to(&request.operation) && !is_spared && has_the_item
}

fn items_in(request: &Request) -> usize {
    request.body["TransactItems"].as_array().map_or(1, Vec::len)
}

/// Each service's form of "access denied".
pub fn denial(request: &Request, message: &str) -> Reply {
    match request.service.as_str() {
        "dynamodb" => reply(&store::refusal("AccessDeniedException", message)),
        "lambda" => stack::lambda_error(403, "AccessDeniedException", message),
        "s3" => stack::s3_error(403, "AccessDenied", message),
        _ => stack::query_error(403, "AccessDenied", message),
    }
}

/// The answer to a request that the fault stops from taking effect.
pub fn rejection(fault: &Fault, request: &Request) -> Option<Reply> {
    let dynamodb = |kind, message| reply(&store::refusal(kind, message));
    let cancelled = |reason| cancellation(request, fault.item.unwrap_or(1), reason);
    Some(match (fault.inject, request.service.as_str()) {
        (Injection::Deny, _) => denial(request, "User is not authorized to perform this action"),
        (Injection::Throttle, "dynamodb") => dynamodb(
            "ThrottlingException",
            "Rate of requests exceeds the allowed throughput",
        ),
        (Injection::Throttle, "lambda") => {
            stack::lambda_error(429, "TooManyRequestsException", "Rate exceeded")
        }
        (Injection::Throttle, "s3") => stack::s3_error(503, "SlowDown", "Reduce your request rate"),
        (Injection::Throttle, _) => stack::query_error(400, "Throttling", "Rate exceeded"),
        (Injection::OverCapacity, _) => dynamodb(
            "ProvisionedThroughputExceededException",
            "The level of configured provisioned throughput for the table was exceeded",
        ),
        (Injection::OverAccountLimit, _) => dynamodb(
            "RequestLimitExceeded",
            "Throughput exceeds the current throughput limit for your account",
        ),
        (Injection::ServerError, _) => Reply {
            status: 500,
            ..dynamodb("InternalServerError", "Internal server error")
        },
        (Injection::ItemThrottled, _) => cancelled("ThrottlingError"),
        (Injection::ItemOverCapacity, _) => cancelled("ProvisionedThroughputExceeded"),
        (Injection::Conflict, _) if request.is("TransactWriteItems") => {
            cancelled("TransactionConflict")
        }
        (Injection::Conflict, _) => dynamodb(
            "TransactionConflictException",
            "Transaction is ongoing for the item",
        ),
        // A request that is shielded from the cancellation finds its connection closed.
        (Injection::Cancel, _) => Reply::new(0, "").with_header("cancelled", "true"),
        _ => return None,
    })
}

/// A reason for each item, in their order. The SDK retries none of these.
/// <https://docs.aws.amazon.com/amazondynamodb/latest/APIReference/API_TransactWriteItems.html>
fn cancellation(request: &Request, struck: usize, reason: &str) -> Reply {
    let code = |item| if item == struck { reason } else { "None" };
    let codes = Vec::from_iter((1..=items_in(request)).map(code));
    let message = format!("Transaction cancelled [{}]", codes.join(", "));
    let mut answer = store::refusal("TransactionCanceledException", &message);
    answer.body["CancellationReasons"] = codes.iter().map(|code| json!({"Code": code})).collect();
    reply(&answer)
}

/// What the caller gets in place of the answer to a request that has been served.
pub fn substitute(injection: Injection) -> Option<Reply> {
    match injection {
        Injection::LostReply => Some(Reply::new(0, "")),
        // What a repeat with the same token is told, while its first attempt goes on to land.
        Injection::InProgress => Some(reply(&store::refusal(
            "TransactionInProgressException",
            "The transaction with the given request token is already in progress",
        ))),
        _ => None,
    }
}

/// Serves a DynamoDB request, in part or from a lagging replica if the fault says so.
pub fn serve(
    database: &mut Database,
    request: &Request,
    injection: Option<Injection>,
    now_ms: i64,
) -> Result<(Reply, Vec<Change>)> {
    let rules = database.rules;
    let read_page = |body: &Value| match injection {
        Some(Injection::StaleRead) => database.read_lagging(&request.operation, body, now_ms),
        _ => Ok(database.serve(request, body, now_ms)?.0),
    };
    if request.is_paged() {
        let page = paging::serve(&request.body, injection, rules, read_page)?;
        return Ok((reply(&page), Vec::new()));
    }
    let (answer, changes) = match injection {
        Some(Injection::Unprocessed) => serve_last_key(database, request, now_ms)?,
        Some(Injection::StaleRead) => (read_stale(database, request, now_ms)?, Vec::new()),
        _ => database.serve(request, &request.body, now_ms)?,
    };
    Ok((reply(&answer), changes))
}

fn reply(answer: &Answer) -> Reply {
    // Faster than `Display`, which writes each token through a formatter.
    let body = serde_json::to_string(&answer.body).expect("its keys are strings");
    Reply::new(answer.status, body)
}

fn serve_last_key(
    database: &mut Database,
    request: &Request,
    now_ms: i64,
) -> Result<(Answer, Vec<Change>)> {
    let (list, rest) = if request.is("read") {
        ("/Keys", "UnprocessedKeys")
    } else {
        ("", "UnprocessedItems")
    };
    let pointer = format!("/RequestItems/{TABLE}{list}");
    let (mut served, mut left) = (request.body.clone(), request.body.clone());
    if let (Some(one), Some(Value::Array(others))) =
        (served.pointer_mut(&pointer), left.pointer_mut(&pointer))
    {
        *one = others.pop().into_iter().collect();
    }
    let (mut answer, changes) = database.serve(request, &served, now_ms)?;
    answer.body[rest] = left["RequestItems"].take();
    Ok((answer, changes))
}

fn read_stale(database: &mut Database, request: &Request, now_ms: i64) -> Result<Answer> {
    let (mut answer, _) = database.serve(request, &request.body, now_ms)?;
    let stale = |key| Some((key, database.stale_copy(key, now_ms)?));
    for (key, copy) in request.keys.iter().filter_map(stale) {
        match answer.body.pointer_mut(&format!("/Responses/{TABLE}")) {
            Some(Value::Array(items)) => {
                items.retain(|item| Key::in_json(item).as_ref() != Some(key));
                items.extend(copy.map(|item| json!(item)));
            }
            _ => answer.body = copy.map_or(json!({}), |item| json!({"Item": item})),
        }
    }
    Ok(answer)
}
