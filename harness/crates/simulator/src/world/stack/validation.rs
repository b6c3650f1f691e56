//! The requests that CloudFormation refuses at once, before it touches a resource.

use std::collections::BTreeMap;

use serde_json::Value;

use super::template::Template;
use super::{quotas, references};
use crate::world::json::{as_text, fields, list};
use base::text;
use domain::request::Request;

/// The properties that give an IAM resource a name of its own.
const IAM_NAMES: [(&str, &str); 5] = [
    ("AWS::IAM::Role", "RoleName"),
    ("AWS::IAM::ManagedPolicy", "ManagedPolicyName"),
    ("AWS::IAM::User", "UserName"),
    ("AWS::IAM::Group", "GroupName"),
    ("AWS::IAM::InstanceProfile", "InstanceProfileName"),
];

/// An error's code and message.
pub type Refusal = (&'static str, String);

/// `wanted` is the request's template, with its parameters.
pub fn refusal(
    request: &Request,
    wanted: &Template,
    current: Option<&Template>,
) -> Option<Refusal> {
    let mut usages = quotas::of(wanted).into_iter();
    let excess = usages.find(|usage| usage.resource.is_none() && usage.is_over());
    let invalid = (excess.map(|usage| format!("Limit exceeded: {usage}")))
        .or_else(|| wrong_parameters(&request.members("Parameters"), wanted, current))
        .or_else(|| references::unresolved(wanted));
    if let Some(message) = invalid {
        return Some(("ValidationError", message));
    }
    let capability = missing_capability(request, wanted)?;
    let message = format!("Requires capabilities : [{capability}]");
    Some(("InsufficientCapabilitiesException", message))
}

/// <https://docs.aws.amazon.com/AWSCloudFormation/latest/UserGuide/parameters-section-structure.html>
/// <https://docs.aws.amazon.com/AWSCloudFormation/latest/APIReference/API_Parameter.html>
fn wrong_parameters(
    given: &[BTreeMap<&str, &str>],
    wanted: &Template,
    current: Option<&Template>,
) -> Option<String> {
    let mut names = Vec::new();
    for fields in given {
        let name = fields.get("ParameterKey").copied().unwrap_or_default();
        if fields.get("UsePreviousValue") == Some(&"true")
            && current.is_none_or(|previous| !previous.parameters.contains_key(name))
        {
            return Some(format!(
                "Cannot specify usePreviousValue as true for {name}, which is not in the previous template"
            ));
        }
        names.push(name);
    }
    let listed = |names: Vec<&str>, fault: &str| {
        (!names.is_empty()).then(|| format!("Parameters: [{}] {fault}", text::join(names, ", ")))
    };
    let unknown = (names.iter().copied()).filter(|name| !wanted.parameters.contains_key(*name));
    let missing = (wanted.section("Parameters")).filter(|(name, declared)| {
        declared["Default"].is_null() && !names.contains(&name.as_str())
    });
    let missing = missing.map(|(name, _)| name.as_str());
    let breach = |(name, declaration): (&String, &Value)| {
        let rule = broken_rule(&wanted.parameters[name], declaration)?;
        Some(format!("Parameter '{name}' must {rule}"))
    };
    listed(unknown.collect(), "do not exist in the template")
        .or_else(|| listed(missing.collect(), "must have values"))
        .or_else(|| wanted.section("Parameters").find_map(breach))
}

fn broken_rule(value: &str, declaration: &Value) -> Option<String> {
    let kind = as_text(&declaration["Type"]);
    let values = match kind.contains("List") {
        true => value.split(',').map(str::trim).collect(),
        false => vec![value],
    };
    let allowed = Vec::from_iter(list(&declaration["AllowedValues"]).iter().map(as_text));
    let is_allowed = |value: &&str| allowed.iter().any(|choice| choice == value);
    if !allowed.is_empty() && !values.iter().all(is_allowed) {
        return Some("be one of AllowedValues".to_owned());
    }
    let (size, [least, most]) = match (kind.as_str(), value.parse::<f64>()) {
        ("Number", Ok(number)) => (number, ["MinValue", "MaxValue"]),
        ("Number", Err(_)) => return Some("be a number".to_owned()),
        _ => (value.chars().count() as f64, ["MinLength", "MaxLength"]),
    };
    let bound = |name: &str| as_text(&declaration[name]).parse::<f64>().ok();
    match (bound(least), bound(most)) {
        (Some(bound), _) if size < bound => Some(format!("keep to its {least} of {bound}")),
        (_, Some(bound)) if size > bound => Some(format!("keep to its {most} of {bound}")),
        _ => None,
    }
}

/// <https://docs.aws.amazon.com/AWSCloudFormation/latest/APIReference/API_CreateStack.html>
fn missing_capability(request: &Request, wanted: &Template) -> Option<&'static str> {
    let has = |capability: &str| {
        fields(&request.body)
            .any(|(name, value)| name.starts_with("Capabilities.member.") && value == capability)
    };
    let is_of_iam = |resource: &Value| as_text(&resource["Type"]).starts_with("AWS::IAM::");
    let is_named = |resource: &Value| {
        (IAM_NAMES.iter()).any(|(kind, name)| {
            resource["Type"] == *kind && !resource["Properties"][name].is_null()
        })
    };
    let resources = wanted.resources();
    if has("CAPABILITY_NAMED_IAM") {
        None
    } else if resources.values().any(is_named) {
        Some("CAPABILITY_NAMED_IAM")
    } else {
        (resources.values().any(is_of_iam) && !has("CAPABILITY_IAM")).then_some("CAPABILITY_IAM")
    }
}
