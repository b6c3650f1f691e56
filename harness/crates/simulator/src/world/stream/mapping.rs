//! The event source mapping that feeds the aggregator from the table's stream.
//!
//! <https://docs.aws.amazon.com/lambda/latest/dg/services-ddb-params.html>

use serde_json::Value;

use crate::world::json::{as_text, list};
use domain::time::DAY_MS;

#[derive(Debug, Clone)]
pub struct Mapping {
    pub batch_size: usize,
    /// None keeps a record as long as the stream does.
    pub max_age_ms: Option<i64>,
    /// None retries until the records are too old.
    pub max_retries: Option<u32>,
    pub bisects: bool,
    pub reports_item_failures: bool,
    /// The ARN of what is told of discarded records.
    pub destination: Option<String>,
    /// A record is delivered if it fits one of these, or if there are none.
    pub filters: Vec<Value>,
}

impl Mapping {
    /// From the properties of an `AWS::Lambda::EventSourceMapping`, where -1 means no limit.
    pub fn of(properties: &Value) -> Self {
        let number = |name: &str| as_text(&properties[name]).parse::<u32>().ok();
        let destination = &properties["DestinationConfig"]["OnFailure"]["Destination"];
        let filters = list(&properties["FilterCriteria"]["Filters"]).iter();
        Self {
            batch_size: number("BatchSize").unwrap_or(100) as usize,
            max_age_ms: number("MaximumRecordAgeInSeconds").map(|age| i64::from(age) * 1000),
            max_retries: number("MaximumRetryAttempts"),
            bisects: as_text(&properties["BisectBatchOnFunctionError"]) == "true",
            reports_item_failures: list(&properties["FunctionResponseTypes"])
                .contains(&"ReportBatchItemFailures".into()),
            destination: destination.as_str().map(str::to_owned),
            filters: filters
                .filter_map(|filter| serde_json::from_str(filter["Pattern"].as_str()?).ok())
                .collect(),
        }
    }

    pub(super) fn is_too_old(&self, age_ms: i64) -> bool {
        age_ms > self.max_age_ms.unwrap_or(DAY_MS)
    }

    pub(super) fn wants(&self, record: &Value) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| fits(filter, record))
    }
}

/// Lambda's filter syntax: a list holds alternatives, each a literal or a rule.
/// <https://docs.aws.amazon.com/lambda/latest/dg/invocation-eventfiltering.html>
fn fits(filter: &Value, value: &Value) -> bool {
    let text = |rule: &Value, test: fn(&str, &str) -> bool| {
        (value.as_str().zip(rule.as_str())).is_some_and(|(value, rule)| test(value, rule))
    };
    match filter {
        Value::Array(alternatives) => alternatives
            .iter()
            .any(|alternative| fits(alternative, value)),
        Value::Object(fields) => fields.iter().all(|(name, part)| match name.as_str() {
            "prefix" => text(part, |value, rule| value.starts_with(rule)),
            "suffix" => text(part, |value, rule| value.ends_with(rule)),
            "equals-ignore-case" => text(part, str::eq_ignore_ascii_case),
            "$or" => fits(part, value),
            "exists" => *part == !value.is_null(),
            "anything-but" => !value.is_null() && !fits(part, value),
            _ => fits(part, &value[name]),
        }),
        literal => literal == value,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_filter_needs_every_field_and_any_alternative() {
        let filter = json!({"eventName": ["MODIFY", "REMOVE"], "key": [{"prefix": "AUDIT#"}]});
        let cases = [
            (json!({"eventName": "REMOVE", "key": "AUDIT#1"}), true),
            (json!({"eventName": "INSERT", "key": "AUDIT#1"}), false),
            (json!({"eventName": "MODIFY", "key": "ns/AUDIT#1"}), false),
            (json!({"eventName": "MODIFY"}), false),
        ];
        for (record, expected) in cases {
            assert_eq!(fits(&filter, &record), expected, "{record}");
        }
    }
}
