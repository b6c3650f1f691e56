//! CloudFormation's and STS's operations. Every status is final at once.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::change_set::{self, ResourceChange, TABLE_TYPE};
use super::template::Template;
use super::{Definition, Stack, validation};
use crate::world::database::Database;
use crate::world::json::as_text;
use base::error::{Error, Result};
use domain::build::TABLE;
use domain::message::Reply;
use domain::region::Region;
use domain::request::Request;
use domain::schemas::Schemas;

const NO_CHANGES: &str = "The submitted information didn't contain changes. Submit different information to create a change set.";

impl Stack {
    pub(super) fn answer_query(
        &mut self,
        request: &Request,
        schemas: &Schemas,
        database: &mut Database,
    ) -> Result<Option<Reply>> {
        let refuse = |code, message: &str| Ok(Some(query_error(400, code, message)));
        let (id, region) = (self.arn(), self.region);
        if let Some((code, message)) = self.refusal(request)? {
            return refuse(code, &message);
        }
        let result = match (request.operation.as_str(), &self.current) {
            ("GetCallerIdentity", _) => {
                json!({"Account": region.account(), "Arn": region.arn("iam", "user/operator")})
            }
            ("CreateStack", Some(_)) => {
                let message = format!("Stack [{TABLE}] already exists");
                return refuse("AlreadyExistsException", &message);
            }
            ("CreateStack", None) => {
                self.apply(requested(request, None, region)?, schemas, database)?;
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
                let wanted = requested(request, Some(current), region)?;
                if self.review(&wanted, schemas).is_empty() {
                    return refuse("ValidationError", "No updates are to be performed.");
                }
                self.apply(wanted, schemas, database)?;
                json!({"StackId": id})
            }
            ("CreateChangeSet", Some(current)) => {
                self.change_set = Some(requested(request, Some(current), region)?);
                json!({"Id": region.arn("cloudformation", "changeSet/upgrade/1"), "StackId": id})
            }
            ("DescribeChangeSet", Some(_)) if let Some(wanted) = self.change_set.clone() => {
                let changes = self.review(&wanted, schemas);
                if changes.is_empty() {
                    json!({"Status": "FAILED", "StatusReason": NO_CHANGES, "Changes": []})
                } else {
                    json!({"Status": "CREATE_COMPLETE", "ExecutionStatus": "AVAILABLE", "Changes": changes})
                }
            }
            ("ExecuteChangeSet", _) if let Some(wanted) = self.change_set.clone() => {
                self.change_set = None;
                self.apply(wanted, schemas, database)?;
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
        let wanted = requested(request, current, self.region)?.template;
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
            _ if self.obstacle.is_some() => "DELETE_FAILED",
            (false, None) => "CREATE_COMPLETE",
            (false, Some(_)) => "ROLLBACK_COMPLETE",
            (true, None) => "UPDATE_COMPLETE",
            (true, Some(_)) => "UPDATE_ROLLBACK_COMPLETE",
        }
    }

    /// The changes that lead to `wanted`, which are also noted for the operator.
    fn review(&mut self, wanted: &Definition, schemas: &Schemas) -> Vec<Value> {
        let current = self
            .current
            .as_ref()
            .expect("only a stack that exists is updated");
        let changes = change_set::between(
            &current.template,
            &wanted.template,
            current.tags != wanted.tags,
            schemas,
        );
        // `upgrade` follows the template's update with one of the tags.
        if self.last_changes.is_empty()
            || current.template.resources() != wanted.template.resources()
        {
            self.last_changes = ResourceChange::summarise(&changes);
        }
        let replacements = changes.iter().filter(|change| change.replaces());
        self.replacements = replacements.map(ToString::to_string).collect();
        changes.iter().map(ResourceChange::describe).collect()
    }

    /// A resource that cannot be deleted leaves the stack behind, and the others go.
    /// <https://docs.aws.amazon.com/AWSCloudFormation/latest/UserGuide/troubleshooting.html#troubleshooting-errors-delete-stack-fails>
    fn delete(&mut self) {
        let resources = self
            .current
            .as_ref()
            .map(|stack| stack.template.resources())
            .unwrap_or_default();
        let goes = |kind: &str| {
            resources
                .values()
                .any(|resource| resource["Type"] == kind && resource["IsRetained"] == false)
        };
        let is_protected = as_text(&self.table_definition["DeletionProtectionEnabled"]) == "true";
        let has_deleted_its_table = goes(TABLE_TYPE) && !is_protected;
        if goes(TABLE_TYPE) && is_protected {
            self.obstacle = Some("its table is protected against deletion");
        } else if goes("AWS::S3::Bucket") && self.has_objects {
            self.obstacle = Some("its S3 bucket is not empty");
            self.lambdas.clear();
        } else {
            *self = Self {
                region: self.region,
                ..Self::default()
            };
        }
        self.has_deleted_its_table = has_deleted_its_table;
    }

    pub(super) fn arn(&self) -> String {
        self.region
            .arn("cloudformation", &format!("stack/{TABLE}/1"))
    }
}

/// The stack that a create or update request asks for.
fn requested(
    request: &Request,
    current: Option<&Definition>,
    region: Region,
) -> Result<Definition> {
    let template = match (request.body["TemplateBody"].as_str(), current) {
        (None, Some(current)) => current.template.clone(),
        (body, _) => Template::parse(body.unwrap_or_default(), region)?,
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
        // An empty list is sent as a blank `Tags`, and removes them all.
        Some(current) if tags.is_empty() && request.body["Tags"].is_null() => current.tags.clone(),
        _ => tags.iter().filter_map(pair).collect(),
    };
    let template = template.with_parameters(&parameters);
    Ok(Definition { template, tags })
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

/// A function that was left as it is written.
fn unknown_construct(value: &Value) -> Option<String> {
    match value {
        Value::Array(items) => items.iter().find_map(unknown_construct),
        Value::Object(fields) => {
            fields
                .iter()
                .find_map(|(name, field)| match name.starts_with("Fn::") {
                    true => Some(format!("use of `{name}`")),
                    false => unknown_construct(field),
                })
        }
        _ => None,
    }
}
