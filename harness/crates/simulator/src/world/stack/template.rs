//! Evaluates a CloudFormation template far enough to learn its table and its functions.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, LazyLock, Mutex};

use serde_json::{Map, Value, json};

use super::grants::Grants;
use crate::world::stream;
use base::error::{Error, Result};
use base::source::Source;
use base::text;
use base::yaml::{self, Node, Shape};
use domain::build::{REGION, TABLE};
use domain::iam::{ACCOUNT, table_arn};

/// Conditions may refer to conditions, and a loop among them must end.
const MAX_DEPTH: usize = 64;

/// Parsing is slow beside the rest of a case, and a run sees only a few templates.
static PARSED: LazyLock<Mutex<HashMap<String, Arc<Parsed>>>> = LazyLock::new(Mutex::default);

type Parameters = BTreeMap<String, String>;

#[derive(Debug)]
struct Parsed {
    document: Value,
    bytes: usize,
    /// Its resources, under each set of parameters that has been seen.
    resources: Mutex<HashMap<Parameters, Arc<Map<String, Value>>>>,
    grants: Mutex<HashMap<Parameters, Arc<Grants>>>,
}

#[derive(Debug, Clone)]
pub struct Template {
    parsed: Arc<Parsed>,
    /// Every parameter that the template declares.
    pub parameters: Parameters,
}

impl Template {
    /// A template with its default parameters.
    pub fn parse(body: &str) -> Result<Self> {
        let mut known = PARSED.lock().expect("no holder panics");
        let parsed = match known.get(body) {
            Some(parsed) => parsed.clone(),
            None => {
                let node = yaml::parse(&Source::new("the stack's template", body))
                    .map_err(|error| Error::unchecked(error.to_string()))?;
                let (document, resources) = (long_form(&node), Mutex::default());
                let parsed = Arc::new(Parsed {
                    document,
                    bytes: body.len(),
                    resources,
                    grants: Mutex::default(),
                });
                known.insert(body.to_owned(), parsed.clone());
                parsed
            }
        };
        Ok(Self {
            parsed,
            parameters: BTreeMap::new(),
        }
        .with_parameters(&BTreeMap::new()))
    }

    pub fn with_parameters(&self, given: &BTreeMap<String, String>) -> Self {
        let declared = self.parsed.document["Parameters"]
            .as_object()
            .into_iter()
            .flatten();
        let value = |name, declaration: &Value| {
            given
                .get(name)
                .cloned()
                .unwrap_or_else(|| as_text(&declaration["Default"]))
        };
        Self {
            parsed: self.parsed.clone(),
            parameters: declared
                .map(|(name, d)| (name.clone(), value(name, d)))
                .collect(),
        }
    }

    /// As it was written, in the long form of each function.
    pub fn document(&self) -> &Value {
        &self.parsed.document
    }

    pub fn bytes(&self) -> usize {
        self.parsed.bytes
    }

    /// The entries of `Parameters`, `Conditions`, `Resources` or `Outputs`, as they were written.
    pub fn section(&self, name: &str) -> impl Iterator<Item = (&String, &Value)> + use<'_> {
        self.document()[name].as_object().into_iter().flatten()
    }

    pub fn is_true(&self, condition: &str) -> bool {
        self.holds(&condition.into(), 0)
    }

    /// The resources whose condition holds, with their properties evaluated.
    pub fn resources(&self) -> Arc<Map<String, Value>> {
        let mut known = self.parsed.resources.lock().expect("no holder panics");
        let entry = known.entry(self.parameters.clone());
        entry
            .or_insert_with(|| Arc::new(self.evaluate_resources()))
            .clone()
    }

    pub fn grants(&self) -> Arc<Grants> {
        let mut known = self.parsed.grants.lock().expect("no holder panics");
        let entry = known.entry(self.parameters.clone());
        (entry.or_insert_with(|| Arc::new(Grants::of(&self.resources())))).clone()
    }

    fn evaluate_resources(&self) -> Map<String, Value> {
        let all = self.parsed.document["Resources"]
            .as_object()
            .into_iter()
            .flatten();
        let wanted = all.filter(|(_, resource)| {
            resource["Condition"].is_null() || self.holds(&resource["Condition"], 0)
        });
        let evaluated = |resource: &Value| json!({"Type": resource["Type"], "Properties": self.evaluate(&resource["Properties"], 0)});
        wanted
            .map(|(id, resource)| (id.clone(), evaluated(resource)))
            .collect()
    }

    /// The values of the outputs whose condition holds.
    pub fn outputs(&self) -> BTreeMap<String, String> {
        let outputs = self.parsed.document["Outputs"].as_object();
        (outputs.into_iter().flatten())
            .filter(|(_, own)| own["Condition"].is_null() || self.holds(&own["Condition"], 0))
            .map(|(name, own)| (name.clone(), as_text(&self.evaluate(&own["Value"], 0))))
            .collect()
    }

    /// The names of the exports that have no value, for which CloudFormation rolls a stack back.
    pub fn blank_exports(&self) -> Vec<String> {
        let outputs = self.parsed.document["Outputs"].as_object();
        let outputs = outputs.into_iter().flat_map(Map::values);
        let text = |value: &Value| as_text(&self.evaluate(value, 0));
        outputs
            .filter(|output| output["Condition"].is_null() || self.holds(&output["Condition"], 0))
            .filter(|output| {
                !output["Export"].is_null() && text(&output["Value"]).trim().is_empty()
            })
            .map(|output| text(&output["Export"]["Name"]))
            .collect()
    }

    fn holds(&self, condition: &Value, depth: usize) -> bool {
        self.evaluate(
            &self.parsed.document["Conditions"][as_text(condition)],
            depth + 1,
        ) == true
    }

    fn evaluate(&self, value: &Value, depth: usize) -> Value {
        match value {
            _ if depth > MAX_DEPTH => Value::Null,
            Value::Array(items) => items
                .iter()
                .map(|item| self.evaluate(item, depth + 1))
                .filter(|item| !item.is_null())
                .collect(),
            Value::Object(fields) => {
                let call = fields.iter().next().filter(|_| fields.len() == 1);
                call.and_then(|(name, argument)| self.call(name, argument, depth))
                    .unwrap_or_else(|| {
                        let evaluated = fields
                            .iter()
                            .map(|(name, field)| (name.clone(), self.evaluate(field, depth + 1)));
                        evaluated.filter(|(_, field)| !field.is_null()).collect()
                    })
            }
            scalar => scalar.clone(),
        }
    }

    /// None for anything but a function that is known here.
    fn call(&self, function: &str, argument: &Value, depth: usize) -> Option<Value> {
        let part = |index: usize| self.evaluate(&argument[index], depth + 1);
        let parts = || (0..argument.as_array().map_or(0, Vec::len)).map(part);
        Some(match function {
            "Ref" => self.reference(&as_text(argument)),
            "Fn::GetAtt" if argument.is_string() => self.reference(&as_text(argument)),
            "Fn::GetAtt" => self
                .attribute(&as_text(&part(0)), &as_text(&part(1)))
                .into(),
            "Condition" if argument.is_string() => self.holds(argument, depth).into(),
            "Fn::If" => part(if self.holds(&argument[0], depth) {
                1
            } else {
                2
            }),
            "Fn::Equals" => (as_text(&part(0)) == as_text(&part(1))).into(),
            "Fn::Not" => (part(0) != true).into(),
            "Fn::And" => parts().all(|term| term == true).into(),
            "Fn::Or" => parts().any(|term| term == true).into(),
            "Fn::FindInMap" => {
                let keys = [0, 1, 2].map(|index| as_text(&part(index)));
                let mappings = self.parsed.document.get("Mappings");
                keys.iter()
                    .try_fold(mappings?, |map, key| map.get(key))?
                    .clone()
            }
            "Fn::Select" => part(1)[as_text(&part(0)).parse::<usize>().ok()?].take(),
            "Fn::Split" => as_text(&part(1)).split(&as_text(&part(0))).collect(),
            "Fn::Join" => {
                text::join(part(1).as_array()?.iter().map(as_text), &as_text(&part(0))).into()
            }
            "Fn::Sub" if argument.is_string() => {
                self.substitute(&as_text(argument), &Value::Null).into()
            }
            "Fn::Sub" => self.substitute(&as_text(&argument[0]), &part(1)).into(),
            _ => return None,
        })
    }

    /// A resource other than the table stands for itself by its logical id.
    fn reference(&self, name: &str) -> Value {
        match name {
            "AWS::NoValue" => Value::Null,
            "AWS::StackName" => TABLE.into(),
            "AWS::Region" => REGION.into(),
            "AWS::AccountId" => ACCOUNT.into(),
            "AWS::Partition" => "aws".into(),
            _ if let Some((id, attribute)) = name.split_once('.') => {
                self.attribute(id, attribute).into()
            }
            _ if self.parsed.document["Resources"][name]["Type"] == "AWS::DynamoDB::Table" => {
                TABLE.into()
            }
            _ => self
                .parameters
                .get(name)
                .map_or(name, String::as_str)
                .into(),
        }
    }

    fn attribute(&self, id: &str, attribute: &str) -> String {
        let kind = self.parsed.document["Resources"][id]["Type"].as_str();
        match (kind.unwrap_or_default(), attribute) {
            ("AWS::DynamoDB::Table", "Arn") => table_arn(TABLE),
            ("AWS::DynamoDB::Table", "StreamArn") => stream::arn(),
            ("AWS::IAM::Role", "Arn") => format!("arn:aws:iam::{ACCOUNT}:role/{id}"),
            ("AWS::S3::Bucket", "Arn") => format!("arn:aws:s3:::{id}"),
            ("AWS::SQS::Queue", "Arn") => format!("arn:aws:sqs:{REGION}:{ACCOUNT}:{id}"),
            (_, "Arn") => format!("arn:aws:other:{REGION}:{ACCOUNT}:{id}"),
            _ => id.to_owned(),
        }
    }

    fn substitute(&self, pattern: &str, variables: &Value) -> String {
        let mut pieces = pattern.split("${");
        let start = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(start, |done, piece| {
            let (name, rest) = piece.split_once('}').unwrap_or((piece, ""));
            if let Some(literal) = name.strip_prefix('!') {
                return format!("{done}${{{literal}}}{rest}");
            }
            done + &as_text(
                &variables
                    .get(name)
                    .cloned()
                    .unwrap_or_else(|| self.reference(name)),
            ) + rest
        })
    }
}

pub fn as_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// Rewrites `!If x` as `{"Fn::If": x}`.
fn long_form(node: &Node) -> Value {
    let value = match &node.shape {
        Shape::Scalar(value) => value.clone(),
        Shape::List(items) => items.iter().map(long_form).collect(),
        Shape::Map(entries) => entries
            .iter()
            .map(|entry| (entry.key.clone(), long_form(&entry.value)))
            .collect(),
    };
    match node.tag.as_deref().map(|tag| tag.trim_start_matches('!')) {
        Some(name @ ("Ref" | "Condition")) => json!({name: value}),
        Some(name) if name.starts_with(char::is_uppercase) => json!({format!("Fn::{name}"): value}),
        _ => value,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BODY: &str = "
Parameters: {Wanted: {Default: 'true'}, Role: {Default: ''}}
Conditions:
  IsWanted: !Equals [!Ref Wanted, 'true']
  IsArn: !Equals [!Select [0, !Split [':', !Ref Role]], arn]
  Both: !And [!Condition IsWanted, !Not [!Condition IsArn]]
Resources:
  Function:
    Condition: Both
    Properties: {Name: !Sub '${AWS::StackName}-f', Role: !If [IsArn, !Ref Role, !Ref 'AWS::NoValue']}
";

    #[test]
    fn conditions_decide_which_resources_exist() {
        let template = Template::parse(BODY).unwrap();
        assert_eq!(
            template.resources()["Function"]["Properties"],
            json!({"Name": "zae-compat-f"})
        );
        for (name, value) in [("Wanted", "false"), ("Role", "arn:aws:iam")] {
            assert!(
                template
                    .with_parameters(&[(name.into(), value.into())].into())
                    .resources()
                    .is_empty()
            );
        }
    }
}
