//! The changes that CloudFormation accepts, fails to make, and rolls back.

use serde_json::Value;

use super::template::Template;
use super::{Lambda, lambdas_in, of_type, quotas};
use crate::world::database::ttl_attribute;
use crate::world::json::{as_text, list};
use crate::world::stream;
use domain::iam::{Access, Decision};

const TABLE_TYPE: &str = "AWS::DynamoDB::Table";
const STREAM_ACTIONS: [&str; 3] = ["GetRecords", "GetShardIterator", "DescribeStream"];

/// Why the stack cannot get from `current` to `wanted`, if it cannot.
pub fn reason(current: Option<&Template>, wanted: &Template) -> Option<String> {
    let resources = wanted.resources();
    let table = of_type(&resources, TABLE_TYPE).next();
    let has_stream = table.is_some_and(|(_, table)| !table["StreamSpecification"].is_null());
    let excess = quotas::of(wanted).into_iter().find(quotas::Usage::is_over);
    let of_mapping = |lambda: &Lambda| unusable_mapping(lambda, has_stream);
    (wanted.grants().malformed.clone())
        .or(excess.map(|usage| format!("Limit exceeded: {usage}")))
        .or_else(|| lambdas_in(wanted).values().find_map(of_mapping))
        .or_else(|| {
            let mut mappings = of_type(&resources, "AWS::Lambda::EventSourceMapping");
            mappings
                .find_map(|(id, mapping)| Some(format!("{id}: {}", malformed_mapping(mapping)?)))
        })
        .or_else(|| {
            let before = current?.resources();
            let (id, old) = of_type(&before, TABLE_TYPE).next()?;
            match table.filter(|(new_id, new)| *new_id == id && !is_replaced(old, new)) {
                Some((_, new)) => impossible_update(old, new).map(|why| format!("{id}: {why}")),
                None => Some(format!(
                    "{id} cannot be updated in place, and a new table would have none of its items"
                )),
            }
        })
}

/// <https://docs.aws.amazon.com/lambda/latest/api/API_CreateEventSourceMapping.html>
fn malformed_mapping(mapping: &Value) -> Option<&'static str> {
    let is_pattern = |filter: &Value| {
        serde_json::from_str::<Value>(&as_text(&filter["Pattern"]))
            .is_ok_and(|json| json.is_object())
    };
    let source = as_text(&mapping["EventSourceArn"]);
    let filters = list(&mapping["FilterCriteria"]["Filters"]);
    if !source.contains(":sqs:") && source != stream::arn() {
        Some("its source is not the table's stream")
    } else if !filters.iter().all(is_pattern) {
        Some("Invalid filter pattern definition")
    } else {
        None
    }
}

/// Lambda tries the function's role when the mapping is made.
/// <https://docs.aws.amazon.com/lambda/latest/dg/services-dynamodb-eventsourcemapping.html>
/// <https://docs.aws.amazon.com/lambda/latest/dg/services-dynamodb-errors.html>
fn unusable_mapping(lambda: &Lambda, has_stream: bool) -> Option<String> {
    let (mapping, kind) = (lambda.mapping.as_ref()?, lambda.kind);
    if !has_stream {
        return Some(format!(
            "The {kind}'s mapping needs a stream, and the table has none"
        ));
    }
    let role = lambda.role.as_ref()?;
    let reads = STREAM_ACTIONS.map(|name| Access::new(format!("dynamodb:{name}"), stream::arn()));
    let queue = (mapping.destination.iter()).filter(|arn| arn.contains(":sqs:"));
    let sends = queue.map(|arn| Access::new("sqs:SendMessage", arn));
    // A role that cannot be evaluated ends the case when the function first sends a request.
    let is_denied = |access: &Access| {
        (role.policy.decide(access, None)).is_ok_and(|decision| decision != Decision::Allowed)
    };
    let denied = reads.into_iter().chain(sends).find(is_denied)?;
    Some(format!(
        "The {kind}'s mapping needs {}, which {} does not allow",
        denied.action, role.name
    ))
}

/// <https://docs.aws.amazon.com/AWSCloudFormation/latest/TemplateReference/aws-resource-dynamodb-table.html>
fn is_replaced(old: &Value, new: &Value) -> bool {
    let is_retyped = |before: &Value| {
        list(&new["AttributeDefinitions"])
            .iter()
            .any(|after| after["AttributeName"] == before["AttributeName"] && after != before)
    };
    let local_indexes = |table: &Value| {
        let mut indexes = list(&table["LocalSecondaryIndexes"]).to_vec();
        indexes.sort_by_key(|index| as_text(&index["IndexName"]));
        indexes
    };
    old["TableName"] != new["TableName"]
        || old["KeySchema"] != new["KeySchema"]
        || local_indexes(old) != local_indexes(new)
        || list(&old["AttributeDefinitions"]).iter().any(is_retyped)
}

/// The same page, under `GlobalSecondaryIndexes` and `TimeToLiveSpecification`.
fn impossible_update(old: &Value, new: &Value) -> Option<&'static str> {
    let [before, after] = [old, new].map(|table| list(&table["GlobalSecondaryIndexes"]));
    let (mut kept, mut is_reshaped) = (0, false);
    for index in before {
        let is_twin = |other: &&Value| other["IndexName"] == index["IndexName"];
        if let Some(twin) = after.iter().find(is_twin) {
            let differs = |part| index[part] != twin[part];
            kept += 1;
            is_reshaped |= differs("KeySchema") || differs("Projection");
        }
    }
    let [old_ttl, new_ttl] = [old, new].map(ttl_attribute);
    if (before.len() + after.len()).saturating_sub(2 * kept) > 1 {
        Some("Cannot perform more than one GSI creation or deletion in a single update")
    } else if is_reshaped {
        Some("Cannot update a GSI's keys or projection")
    } else if old_ttl.zip(new_ttl).is_some_and(|(old, new)| old != new) {
        Some("TimeToLive is active on a different AttributeName")
    } else {
        None
    }
}
