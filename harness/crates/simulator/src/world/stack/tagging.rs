//! The Resource Groups Tagging API, through which `zae-limiter list` finds stacks.

use serde_json::{Value, json};

use super::Stack;
use super::cloudformation::pairs;
use crate::world::json::{as_text, list};
use domain::message::Reply;
use domain::request::Request;

impl Stack {
    /// Only the stack itself is found. It must fit every tag filter, and a filter without values
    /// asks only for the key.
    /// <https://docs.aws.amazon.com/resourcegroupstagging/latest/APIReference/API_GetResources.html>
    pub(super) fn answer_tagging(&self, request: &Request) -> Option<Reply> {
        let wants_stacks = request.body["ResourceTypeFilters"] == json!(["cloudformation:stack"]);
        if !request.is("GetResources") || !wants_stacks {
            return None;
        }
        let found = self.current.iter().filter(|stack| {
            let fits = |filter: &Value| {
                let values = list(&filter["Values"]);
                (stack.tags.get(&as_text(&filter["Key"])))
                    .is_some_and(|tag| values.is_empty() || values.iter().any(|value| value == tag))
            };
            list(&request.body["TagFilters"]).iter().all(fits)
        });
        let found = found.map(
            |stack| json!({"ResourceARN": self.arn(), "Tags": pairs(&stack.tags, "Key", "Value")}),
        );
        let body = json!({"ResourceTagMappingList": Vec::from_iter(found), "PaginationToken": ""});
        Some(Reply::new(200, body))
    }
}
