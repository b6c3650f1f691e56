//! CloudFormation's and STS's operations. Every status is final at once.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::template::Template;
use super::{Definition, Stack, validation};
use crate::world::database::Database;
use crate::world::json::as_text;
use base::error::{Error, Result};
use domain::build::{REGION, TABLE};
use domain::iam::ACCOUNT;
use domain::message::Reply;
use domain::request::Request;

const NO_CHANGES: &str = "The submitted information didn't contain changes. Submit different information to create a change set.";
/// Changing one of these makes CloudFormation replace the resource.
const IDENTITY: [&str; 5] = [
    "TableName",
    "KeySchema",
    "LocalSecondaryIndexes",
    "FunctionName",
    "RoleName",
];

impl Stack {
    pub(super) fn answer_query(
        &mut self,
        request: &Request,
        database: &mut Database,
    ) -> Result<Option<Reply>> {
        let refuse = |code, message: &str| Ok(Some(query_error(400, code, message)));
        let id = stack_arn();
        if let Some((code, message)) = self.refusal(request)? {
            return refuse(code, &message);
        }
        let result = match (request.operation.as_str(), &self.current) {
            ("GetCallerIdentity", _) => {
                json!({"Account": ACCOUNT, "Arn": format!("arn:aws:iam::{ACCOUNT}:user/operator")})
            }
            ("CreateStack", Some(_)) => {
                let message = format!("Stack [{TABLE}] already exists");
                return refuse("AlreadyExistsException", &message);
            }
            ("CreateStack", None) => {
                self.apply(requested(request, None)?, database)?;
                json!({"StackId": id})
            }
            ("DeleteStack", _) => {
                self.delete();
                json!({})
            }
            ("DescribeStacks", None) if request.body["StackName"].is_null() => {
                json!({"Stacks": []})
            }
            (
                "DescribeStacks" | "DescribeStackEvents" | "UpdateStack" | "CreateChangeSet",
                None,
            ) => {
                let message = format!("Stack with id {TABLE} does not exist");
                return refuse("ValidationError", &message);
            }
            ("DescribeStacks", Some(current)) => json!({"Stacks": [{
                "StackId": id,
                "StackName": TABLE,
                "CreationTime": "2026-01-05T12:00:00Z",
                "StackStatus": self.status(),
                "Outputs": pairs(&current.template.outputs(), "OutputKey", "OutputValue"),
                "StackStatusReason": self.failure,
                "Tags": pairs(&current.tags, "Key", "Value"),
                "Parameters": pairs(&current.template.parameters, "ParameterKey", "ParameterValue"),
            }]}),
            ("DescribeStackEvents", Some(_)) => {
                let event = |reason| {
                    json!({
                        "StackId": id,
                        "LogicalResourceId": TABLE,
                        "ResourceType": "AWS::CloudFormation::Stack",
                        "Timestamp": "2026-01-05T12:00:00Z",
                        "ResourceStatus": if self.is_updated { "UPDATE_FAILED" } else { "CREATE_FAILED" },
                        "ResourceStatusReason": reason,
                    })
                };
                json!({"StackEvents": Vec::from_iter(self.failure.iter().map(event))})
            }
            ("UpdateStack", Some(current)) => {
                let wanted = requested(request, Some(current))?;
                if changes(current, &wanted).is_empty() {
                    return refuse("ValidationError", "No updates are to be performed.");
                }
                self.apply(wanted, database)?;
                json!({"StackId": id})
            }
            ("CreateChangeSet", Some(current)) => {
                self.change_set = Some(requested(request, Some(current))?);
                json!({"Id": format!("arn:aws:cloudformation:{REGION}:{ACCOUNT}:changeSet/upgrade/1"), "StackId": id})
            }
            ("DescribeChangeSet", Some(current)) if let Some(wanted) = &self.change_set => {
                let changes = changes(current, wanted);
                if changes.is_empty() {
                    json!({"Status": "FAILED", "StatusReason": NO_CHANGES, "Changes": []})
                } else {
                    json!({"Status": "CREATE_COMPLETE", "ExecutionStatus": "AVAILABLE", "Changes": changes})
                }
            }
            ("ExecuteChangeSet", _) if let Some(wanted) = self.change_set.clone() => {
                self.change_set = None;
                self.apply(wanted, database)?;
                json!({})
            }
            ("DescribeChangeSet" | "ExecuteChangeSet", _) => {
                return refuse("ChangeSetNotFound", "No such change set");
            }
            ("DeleteChangeSet", _) => {
                self.change_set = None;
                json!({})
            }
            _ => return Ok(None),
        };
        let operation = &request.operation;
        let body = json!({format!("{operation}Response"): {format!("{operation}Result"): result}});
        Ok(Some(Reply::new(200, xml(&body))))
    }

    /// Why a request to create or update the stack is refused, if it is one.
    fn refusal(&self, request: &Request) -> Result<Option<validation::Refusal>> {
        let current = match (request.operation.as_str(), &self.current) {
            ("CreateStack", None) => None,
            ("UpdateStack" | "CreateChangeSet", Some(current)) => Some(current),
            _ => return Ok(None),
        };
        let wanted = requested(request, current)?.template;
        let unknown = [
            ("TemplateURL", &request.body),
            ("Transform", wanted.document()),
        ];
        let unknown = unknown.iter().find(|(key, holder)| !holder[key].is_null());
        if let Some(what) = (unknown.map(|(key, _)| key.to_string()))
            .or_else(|| wanted.resources().values().find_map(unknown_construct))
        {
            let message = format!("its stack has a {what}, which the AWS stand-in cannot evaluate");
            return Err(Error::unchecked(message));
        }
        if self.failure.is_some() && !self.is_updated {
            let message =
                format!("Stack {TABLE} is in ROLLBACK_COMPLETE state and can not be updated.");
            return Ok(Some(("ValidationError", message)));
        }
        let current = current.map(|stack| &stack.template);
        Ok(validation::refusal(request, &wanted, current))
    }

    fn status(&self) -> &'static str {
        match (self.is_updated, &self.failure) {
            _ if self.has_failed_to_delete => "DELETE_FAILED",
            (false, None) => "CREATE_COMPLETE",
            (false, Some(_)) => "ROLLBACK_COMPLETE",
            (true, None) => "UPDATE_COMPLETE",
            (true, Some(_)) => "UPDATE_ROLLBACK_COMPLETE",
        }
    }

    /// DynamoDB refuses to delete a protected table, and its stack then stays.
    /// <https://docs.aws.amazon.com/AWSCloudFormation/latest/APIReference/API_DeleteStack.html>
    fn delete(&mut self) {
        if as_text(&self.table_definition["DeletionProtectionEnabled"]) == "true" {
            self.has_failed_to_delete = true;
        } else {
            *self = Self::default();
        }
    }
}

pub(super) fn stack_arn() -> String {
    format!("arn:aws:cloudformation:{REGION}:{ACCOUNT}:stack/{TABLE}/1")
}

/// The stack that a create or update request asks for.
fn requested(request: &Request, current: Option<&Definition>) -> Result<Definition> {
    let template = match (request.body["TemplateBody"].as_str(), current) {
        (None, Some(current)) => current.template.clone(),
        (body, _) => Template::parse(body.unwrap_or_default())?,
    };
    let mut parameters = BTreeMap::new();
    for fields in request.members("Parameters") {
        let name = fields.get("ParameterKey").copied().unwrap_or_default();
        let previous = current.and_then(|stack| stack.template.parameters.get(name));
        let given = fields.get("ParameterValue").map(ToString::to_string);
        if let Some(value) = given.or(previous.cloned()) {
            parameters.insert(name.to_owned(), value);
        }
    }
    let tags = request.members("Tags");
    let pair = |tag: &BTreeMap<&str, &str>| {
        Some((tag.get("Key")?.to_string(), tag.get("Value")?.to_string()))
    };
    let tags = match current {
        Some(current) if tags.is_empty() => current.tags.clone(),
        _ => tags.iter().filter_map(pair).collect(),
    };
    let template = template.with_parameters(&parameters);
    Ok(Definition { template, tags })
}

fn changes(current: &Definition, wanted: &Definition) -> Vec<Value> {
    let (before, after) = (current.template.resources(), wanted.template.resources());
    let removed = before.iter().filter(|(id, _)| !after.contains_key(*id));
    let change = |(id, resource): (&String, &Value)| {
        let (action, replaces) = match (before.get(id), after.get(id)) {
            (Some(old), Some(new)) if old == new && current.tags == wanted.tags => return None,
            (Some(old), Some(new)) => {
                let differs = |name| old["Properties"][name] != new["Properties"][name];
                ("Modify", IDENTITY.iter().any(differs))
            }
            (None, _) => ("Add", false),
            (_, None) => ("Remove", false),
        };
        let replacement = if replaces { "True" } else { "False" };
        let change = json!({"LogicalResourceId": id, "ResourceType": resource["Type"], "Action": action, "Replacement": replacement});
        Some(json!({"Type": "Resource", "ResourceChange": change}))
    };
    after.iter().chain(removed).filter_map(change).collect()
}

pub(super) fn pairs(map: &BTreeMap<String, String>, key: &str, value: &str) -> Value {
    map.iter()
        .map(|(name, text)| json!({key: name, value: text}))
        .collect()
}

pub fn query_error(status: u16, code: &str, message: &str) -> Reply {
    let error = json!({"Error": {"Type": "Sender", "Code": code, "Message": message}});
    Reply::new(status, xml(&json!({"ErrorResponse": error})))
}

pub fn s3_error(status: u16, code: &str, message: &str) -> Reply {
    let error = json!({"Error": {"Code": code, "Message": message}});
    Reply::new(status, xml(&error))
}

/// The Query protocol's XML.
fn xml(value: &Value) -> String {
    let element = |name: &str, content: &Value| format!("<{name}>{}</{name}>", xml(content));
    match value {
        Value::Object(fields) => {
            let present = fields.iter().filter(|(_, field)| !field.is_null());
            present.map(|(name, field)| element(name, field)).collect()
        }
        Value::Array(items) => items.iter().map(|item| element("member", item)).collect(),
        scalar => as_text(scalar).replace('&', "&amp;").replace('<', "&lt;"),
    }
}

/// A function that was left as it is written, or a filter's rule that the stream does not know.
fn unknown_construct(value: &Value) -> Option<String> {
    const RULES: [&str; 3] = ["numeric", "wildcard", "cidr"];
    match value {
        Value::Array(items) => items.iter().find_map(unknown_construct),
        Value::Object(fields) => fields.iter().find_map(|(name, field)| match name.as_str() {
            "Pattern" => unknown_construct(&serde_json::from_str(field.as_str()?).ok()?),
            _ if name.starts_with("Fn::") || RULES.contains(&name.as_str()) => {
                Some(format!("use of `{name}`"))
            }
            _ => unknown_construct(field),
        }),
        _ => None,
    }
}
