//! CloudFormation's and STS's operations. Every status is final at once.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::template::{Template, as_text};
use super::{Definition, Stack, Status, validation};
use crate::world::database::Database;
use base::error::{Error, Result};
use base::text;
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
        if let Some(refusal) = self.refusal(request)? {
            return refuse(refusal.code, &refusal.message);
        }
        let result = match (request.operation.as_str(), &self.current) {
            ("GetCallerIdentity", _) => {
                json!({"Account": ACCOUNT, "Arn": format!("arn:aws:iam::{ACCOUNT}:user/operator")})
            }
            ("CreateStack", Some(_)) => {
                return refuse(
                    "AlreadyExistsException",
                    &format!("Stack [{TABLE}] already exists"),
                );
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
                return refuse(
                    "ValidationError",
                    &format!("Stack with id {TABLE} does not exist"),
                );
            }
            ("DescribeStacks", Some(current)) => json!({"Stacks": [{
                "StackId": id,
                "StackName": TABLE,
                "CreationTime": "2026-01-05T12:00:00Z",
                "StackStatus": self.status(),
                "Outputs": pairs(&current.template.outputs(), "OutputKey", "OutputValue"),
                "StackStatusReason": self.status.failure,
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
                        "ResourceStatus": if self.status.is_of_an_update { "UPDATE_FAILED" } else { "CREATE_FAILED" },
                        "ResourceStatusReason": reason,
                    })
                };
                json!({"StackEvents": Vec::from_iter(self.status.failure.iter().map(event))})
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
                match changes(current, wanted) {
                    none if none.is_empty() => {
                        json!({"Status": "FAILED", "StatusReason": NO_CHANGES, "Changes": []})
                    }
                    some => {
                        json!({"Status": "CREATE_COMPLETE", "ExecutionStatus": "AVAILABLE", "Changes": some})
                    }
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
        Ok(Some(Reply::new(
            200,
            xml(&json!({format!("{operation}Response"): {format!("{operation}Result"): result}})),
        )))
    }

    /// Why a request to create or update the stack is refused, if it is one.
    fn refusal(&self, request: &Request) -> Result<Option<validation::Refusal>> {
        let current = match (request.operation.as_str(), &self.current) {
            ("CreateStack", None) => None,
            ("UpdateStack" | "CreateChangeSet", Some(current)) => Some(current),
            _ => return Ok(None),
        };
        let wanted = requested(request, current)?.template;
        let beyond = |what: &str| {
            Error::unchecked(format!(
                "its stack has a {what}, which the AWS stand-in cannot evaluate"
            ))
        };
        if !request.body["TemplateURL"].is_null() {
            return Err(beyond("TemplateURL"));
        } else if !wanted.document()["Transform"].is_null() {
            return Err(beyond("Transform"));
        } else if let Some(name) = wanted.resources().values().find_map(unknown_construct) {
            return Err(beyond(&name));
        } else if self.status.failure.is_some() && !self.status.is_of_an_update {
            return Ok(Some(validation::Refusal {
                code: "ValidationError",
                message: format!(
                    "Stack {TABLE} is in ROLLBACK_COMPLETE state and can not be updated."
                ),
            }));
        }
        Ok(validation::refusal(
            request,
            &wanted,
            current.map(|own| &own.template),
        ))
    }

    fn status(&self) -> &'static str {
        match self.has_failed_to_delete {
            true => "DELETE_FAILED",
            false => self.status.word(),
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

impl Status {
    fn word(&self) -> &'static str {
        match (self.is_of_an_update, &self.failure) {
            (false, None) => "CREATE_COMPLETE",
            (false, Some(_)) => "ROLLBACK_COMPLETE",
            (true, None) => "UPDATE_COMPLETE",
            (true, Some(_)) => "UPDATE_ROLLBACK_COMPLETE",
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
    let parameters = request
        .members("Parameters")
        .into_iter()
        .filter_map(|fields| {
            let name = *fields.get("ParameterKey")?;
            let previous = || current?.template.parameters.get(name).cloned();
            Some((
                name.to_owned(),
                fields
                    .get("ParameterValue")
                    .map(|value| (*value).to_owned())
                    .or_else(previous)?,
            ))
        });
    let tags = request.members("Tags");
    let tags = match current {
        Some(current) if tags.is_empty() => current.tags.clone(),
        _ => tags
            .iter()
            .filter_map(|tag| {
                Some((
                    (*tag.get("Key")?).to_owned(),
                    (*tag.get("Value")?).to_owned(),
                ))
            })
            .collect(),
    };
    Ok(Definition {
        template: template.with_parameters(&parameters.collect()),
        tags,
    })
}

fn changes(current: &Definition, wanted: &Definition) -> Vec<Value> {
    let (before, after) = (current.template.resources(), wanted.template.resources());
    let removed = before.iter().filter(|(id, _)| !after.contains_key(*id));
    let change = |(id, resource): (&String, &Value)| {
        let (action, replaces) = match (before.get(id), after.get(id)) {
            (Some(old), Some(new)) if old == new && current.tags == wanted.tags => return None,
            (Some(old), Some(new)) => (
                "Modify",
                IDENTITY
                    .iter()
                    .any(|name| old["Properties"][name] != new["Properties"][name]),
            ),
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
    Reply::new(
        status,
        xml(
            &json!({"ErrorResponse": {"Error": {"Type": "Sender", "Code": code, "Message": message}}}),
        ),
    )
}

pub fn s3_error(status: u16, code: &str, message: &str) -> Reply {
    Reply::new(
        status,
        xml(&json!({"Error": {"Code": code, "Message": message}})),
    )
}

/// The Query protocol's XML.
fn xml(value: &Value) -> String {
    match value {
        Value::Object(fields) => text::join(
            fields
                .iter()
                .filter(|(_, field)| !field.is_null())
                .map(|(name, field)| format!("<{name}>{}</{name}>", xml(field))),
            "",
        ),
        Value::Array(items) => text::join(
            items
                .iter()
                .map(|item| format!("<member>{}</member>", xml(item))),
            "",
        ),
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
