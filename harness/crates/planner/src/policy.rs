//! What IAM lets the operator's clients do.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use base::error::{Error, Result};
use base::{text, yaml};
use domain::build::{REGION, TABLE};
use domain::iam::{Attachment, Policy, is_like};
use domain::region::Region;
use host::files;

/// The stack's policies and roles that are meant to let a client acquire.
const OF_THE_STACK: [&str; 6] = ["acq", "full", "ns-acq", "ns-full", "app-role", "admin-role"];
const REGION_KEY: &str = "aws:RequestedRegion";
/// No region or table of the rehearsal has this name.
const ELSEWHERE: &str = "elsewhere";

#[derive(Debug, Clone)]
pub struct ClientPolicy {
    pub description: String,
    /// An actor's `policy` in a scenario.
    pub attachment: Value,
    pub reads_a_tag: bool,
    /// Without it, `zae-limiter deploy` does not make the policy.
    pub deploy_flag: Option<&'static str>,
    /// The operator's own document, as they wrote it.
    pub document: Option<Value>,
    /// The actions that the plan has added to that.
    pub granted: BTreeSet<String>,
}

impl ClientPolicy {
    /// `named` is one of the stack's, or else a file with a policy document.
    pub fn read(named: &str) -> Result<Self> {
        if OF_THE_STACK.contains(&named) {
            let attachment = Attachment::try_from(Value::from(named)).map_err(Error::bad_input)?;
            return Ok(Self {
                description: format!("the stack's `{named}` policy"),
                attachment: named.into(),
                reads_a_tag: attachment.may_read_tags(),
                deploy_flag: named.ends_with("-role").then_some("--create-iam-roles"),
                document: None,
                granted: BTreeSet::new(),
            });
        }
        if !Path::new(named).is_file() {
            let message = format!("--policy {named} is neither a file nor a policy for clients");
            return Err(Error::bad_input(message).hint(text::suggest(named, OF_THE_STACK)));
        }
        let source = files::read_source(Path::new(named))?;
        let document = yaml::parse(&source)?;
        Policy::parse(&document.to_json()).map_err(|why| {
            source.error(document.at, format!("this is not a policy document: {why}"))
        })?;
        Ok(Self {
            description: format!("the policy in {named}"),
            attachment: document.to_json(),
            reads_a_tag: true,
            deploy_flag: None,
            document: Some(document.to_json()),
            granted: BTreeSet::new(),
        })
    }

    /// Adds an action to each statement that lets a client write a bucket, so that it keeps their resources and conditions.
    pub fn grant(&mut self, action: &str) {
        for document in [&mut self.attachment].into_iter().chain(&mut self.document) {
            for statement in one_or_many(&mut document["Statement"]) {
                let allows = statement["Effect"] == "Allow";
                let Some(listed) = statement.get_mut("Action").filter(|_| allows) else {
                    continue;
                };
                let mut actions = one_or_many(listed).to_vec();
                if actions.iter().any(|action| {
                    is_like(&text::inline(action).to_lowercase(), "dynamodb:updateitem")
                }) {
                    actions.push(action.into());
                    *listed = actions.into();
                }
            }
        }
        self.granted.insert(action.to_owned());
    }

    /// One that allows in the rehearsal's region and stack just what this one allows in the operator's.
    pub fn for_the_rehearsal(mut self, stack: Option<&str>, region: Option<&str>) -> Result<Self> {
        if self.attachment.is_string() {
            return Ok(self);
        }
        let stack = stack.ok_or_else(|| {
            Error::bad_input("a policy document names your table, and its name is not known")
                .hint("add --stack")
        })?;
        let written = self.attachment.clone();
        let [regions, _] = places_of(&written, stack, None);
        let region = match (region, Vec::from_iter(regions).as_slice()) {
            (Some(region), _) | (None, &[region]) => Some(region),
            (None, _) => None,
        };
        let [_, accounts] = places_of(&written, stack, region);
        if accounts.len() > 1 {
            let (policy, accounts) = (&self.description, text::join(accounts, " and "));
            let message = format!("{policy} names a table {stack} in the accounts {accounts}");
            return Err(
                Error::bad_input(message).hint("give a copy without the other accounts' ARNs")
            );
        }
        Home { stack, region }.translate(&mut self.attachment)?;
        self.description
            .extend(region.map(|region| format!(", in {region}")));
        Ok(self)
    }
}

/// The regions and the accounts that are spelt out in ARNs of the table, or of that in one region.
fn places_of<'a>(document: &'a Value, table: &str, region: Option<&str>) -> [BTreeSet<&'a str>; 2] {
    let mut places = [BTreeSet::new(), BTreeSet::new()];
    for arn in texts_in(document) {
        if let ["arn", _, _, its_region, account, resource] = Vec::from_iter(arn.splitn(6, ':'))[..]
            && let ["table", name, ..] = Vec::from_iter(resource.split('/'))[..]
            && is_like(name, table)
            && region.is_none_or(|region| is_like(its_region, region))
        {
            for (known, place) in places.iter_mut().zip([its_region, account]) {
                known.extend(Some(place).filter(|place| !place.contains(['*', '?', '$'])));
            }
        }
    }
    places
}

fn texts_in(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().flat_map(texts_in).collect(),
        Value::Object(fields) => fields.values().flat_map(texts_in).collect(),
        other => Vec::from_iter(other.as_str()),
    }
}

/// Where the operator's stack is.
struct Home<'a> {
    stack: &'a str,
    region: Option<&'a str>,
}

impl Home<'_> {
    fn translate(&self, document: &mut Value) -> Result<()> {
        for statement in one_or_many(&mut document["Statement"]) {
            for key in ["Resource", "NotResource"] {
                for arn in statement.get_mut(key).into_iter().flat_map(one_or_many) {
                    *arn = self.arn(&text::inline(arn))?.into();
                }
            }
            let conditions = statement
                .get_mut("Condition")
                .and_then(Value::as_object_mut);
            for (operator, tests) in conditions.into_iter().flatten() {
                for (key, values) in tests.as_object_mut().into_iter().flatten() {
                    if key.eq_ignore_ascii_case(REGION_KEY) && operator != "Null" {
                        for value in one_or_many(values) {
                            *value = self.condition_value(operator, &text::inline(value))?.into();
                        }
                    }
                }
            }
        }
        Ok(())
    }

    fn region(&self) -> Result<&str> {
        self.region.ok_or_else(|| {
            Error::bad_input("the policy depends on the table's region, which is not known")
                .hint("add --region")
        })
    }

    fn condition_value(&self, operator: &str, value: &str) -> Result<&'static str> {
        let region = self.region()?;
        let fits = match operator {
            _ if operator.contains("Like") => is_like(value, region),
            _ if operator.contains("IgnoreCase") => value.eq_ignore_ascii_case(region),
            _ => value == region,
        };
        Ok(if fits { REGION } else { ELSEWHERE })
    }

    /// An ARN may end early, with `*`.
    fn arn(&self, arn: &str) -> Result<String> {
        let arn = arn.replace(&format!("${{{REGION_KEY}}}"), "*");
        let part = |(index, part): (usize, &str)| {
            Ok(match (index, part) {
                (_, "" | "*") | (0 | 2, _) => part.to_owned(),
                (1, _) => stand_in(part, true, "aws"),
                (3, _) => stand_in(part, is_like(part, self.region()?), REGION),
                (4, _) => stand_in(part, true, Region::default().account()),
                _ => self.resource(part),
            })
        };
        let parts = arn.splitn(6, ':').enumerate().map(part);
        Ok(parts.collect::<Result<Vec<_>>>()?.join(":"))
    }

    fn resource(&self, resource: &str) -> String {
        let Some(path) = resource.strip_prefix("table/") else {
            return resource.replace(self.stack, TABLE);
        };
        let (name, rest) = path.split_at(path.find('/').unwrap_or(path.len()));
        format!(
            "table/{}{rest}",
            stand_in(name, is_like(name, self.stack), TABLE)
        )
    }
}

/// A pattern for the rehearsal's name if `pattern` fits the operator's. A last `*` also covers what follows.
fn stand_in(pattern: &str, fits: bool, rehearsed: &str) -> String {
    match (fits, pattern.ends_with('*')) {
        (true, true) => format!("{rehearsed}*"),
        (true, false) => rehearsed.to_owned(),
        (false, _) => ELSEWHERE.to_owned(),
    }
}

fn one_or_many(value: &mut Value) -> &mut [Value] {
    match value {
        Value::Array(items) => items,
        one => std::slice::from_mut(one),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use domain::iam::{Access, Decision};

    /// Whether the rehearsal's table may be read, for a stack `my-app`.
    fn allows(resource: Value, condition: Value, region: Option<&str>) -> Result<bool> {
        let statement =
            json!({"Effect": "Allow", "Action": "*", "Resource": resource, "Condition": condition});
        let policy = ClientPolicy {
            attachment: json!({"Version": "2012-10-17", "Statement": statement}),
            ..ClientPolicy::read("acq")?
        };
        let document = policy.for_the_rehearsal(Some("my-app"), region)?.attachment;
        let access = Access::new("dynamodb:GetItem", Region::default().table_arn(TABLE));
        Ok(Policy::parse(&document).unwrap().decide(&access, None)? == Decision::Allowed)
    }

    #[test]
    fn only_an_arn_that_names_the_operators_table_names_the_rehearsals() {
        for (rest, expected) in [
            ("eu-west-1:111122223333:table/my-app", true),
            ("eu-*:*:table/my-*", true),
            ("*:*:table/my-ap?", true),
            ("${aws:RequestedRegion}:111122223333:table/my-app", true),
            ("eu-west-1:*", true),
            ("us-east-1:*", false),
            ("us-east-1:111122223333:table/my-app", false),
            ("eu-west-1:111122223333:table/my-app/index/*", false),
            ("eu-west-1:111122223333:table/my-app-2", false),
            (&format!("*:*:table/{TABLE}"), false),
        ] {
            let arn = json!(format!("arn:aws:dynamodb:{rest}"));
            assert_eq!(
                allows(arn, json!({}), Some("eu-west-1")).unwrap(),
                expected,
                "{rest}"
            );
        }
    }

    #[test]
    fn a_condition_meets_the_operators_region() {
        for (operator, value, expected) in [
            ("StringEquals", json!(["eu-west-2", "eu-west-1"]), true),
            ("StringEquals", json!("us-east-1"), false),
            ("StringEquals", json!("eu-*"), false),
            ("StringLike", json!("eu-*"), true),
            ("StringEqualsIgnoreCase", json!("EU-WEST-1"), true),
            ("StringNotEquals", json!("eu-west-1"), false),
            ("StringNotLike", json!("us-*"), true),
        ] {
            let condition = json!({operator: {"aws:RequestedRegion": value}});
            let allowed = allows(json!("*"), condition, Some("eu-west-1")).unwrap();
            assert_eq!(allowed, expected, "{operator} {value}");
        }
    }

    #[test]
    fn a_place_that_matters_is_never_guessed() {
        let arns = |places: &[&str]| {
            let arn = |place| format!("arn:aws:dynamodb:{place}:table/my-app");
            Value::from_iter(places.iter().map(arn))
        };
        let refusal = |places, condition| allows(arns(places), condition, None).unwrap_err();
        let of_region = json!({"StringEquals": {"aws:RequestedRegion": "eu-west-1"}});
        for (error, words) in [
            (refusal(&["*:*"], of_region), "add --region"),
            (
                refusal(&["eu-west-1:1", "us-east-1:1"], json!({})),
                "add --region",
            ),
            (
                refusal(&["eu-west-1:1", "eu-west-1:2"], json!({})),
                "accounts 1 and 2",
            ),
        ] {
            assert!(error.to_string().contains(words), "{error}");
        }
        for places in [&["*:*"][..], &["eu-west-1:1", "*:*"]] {
            assert!(allows(arns(places), json!({}), None).unwrap());
        }
        let apart = arns(&["eu-west-1:1", "us-east-1:2"]);
        assert!(allows(apart, json!({}), Some("eu-west-1")).unwrap());
    }
}
