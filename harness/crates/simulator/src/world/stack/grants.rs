//! The policies and roles that a template defines.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Map, Value};

use super::{kind_of, of_type};
use crate::world::json::{as_text, list};
use domain::iam::Policy;

/// AWS's own policies that grant nothing which an actor here can ask for.
const IRRELEVANT: [&str; 2] = ["/AWSLambdaBasicExecutionRole", "/AWSXRayDaemonWriteAccess"];

#[derive(Debug, Default)]
pub struct Grants {
    /// Managed policies and roles, by logical id.
    policies: BTreeMap<String, Arc<Policy>>,
    /// The logical id of each Lambda's role, unless that is from outside the stack.
    roles: BTreeMap<&'static str, String>,
    /// Why IAM would refuse one of the documents.
    pub malformed: Option<String>,
}

impl Grants {
    pub fn of(resources: &Map<String, Value>) -> Self {
        let mut grants = Self::default();
        let mut parse = |id: &str, holder: &Value| {
            Policy::parse(&holder["PolicyDocument"]).unwrap_or_else(|why| {
                grants.malformed = Some(format!("{id} has a malformed policy document: {why}"));
                Policy::opaque(format!("a malformed document ({why})"))
            })
        };
        let mut policies = BTreeMap::new();
        for (id, managed) in of_type(resources, "AWS::IAM::ManagedPolicy") {
            policies.insert(id.clone(), parse(id, managed));
        }
        for (id, role) in of_type(resources, "AWS::IAM::Role") {
            let mut whole = Policy::default();
            for inline in list(&role["Policies"]) {
                whole.attach(&parse(id, inline));
            }
            for (other, resource) in resources {
                let holder = &resource["Properties"];
                let is_attached = list(&holder["Roles"]).iter().any(|role| role == id)
                    || holder["RoleName"] == *id;
                if is_attached && !holder["PolicyDocument"].is_null() {
                    whole.attach(&parse(other, holder));
                }
            }
            for arn in list(&role["ManagedPolicyArns"]).iter().map(as_text) {
                match policies.get(&arn) {
                    Some(managed) => whole.attach(managed),
                    None if IRRELEVANT.iter().any(|name| arn.ends_with(name)) => {}
                    None => whole.attach(&Policy::opaque(format!("the managed policy {arn}"))),
                }
            }
            if let Some(arn) = role["PermissionsBoundary"].as_str() {
                whole.attach(&Policy::opaque(format!("the permissions boundary {arn}")));
            }
            policies.insert(id.clone(), whole);
        }
        for (_, function) in of_type(resources, "AWS::Lambda::Function") {
            let role = as_text(&function["Role"]);
            let id = role.rsplit('/').next().unwrap_or_default();
            if let Some(kind) = kind_of(function).filter(|_| policies.contains_key(id)) {
                grants.roles.insert(kind, id.to_owned());
            }
        }
        let shared = policies
            .into_iter()
            .map(|(id, policy)| (id, Arc::new(policy)));
        grants.policies = shared.collect();
        grants
    }

    pub fn named(&self, id: &str) -> Option<Grant> {
        self.policies.get(id).map(|policy| Grant {
            name: id.to_owned(),
            policy: policy.clone(),
        })
    }

    pub fn of_lambda(&self, kind: &str) -> Option<Grant> {
        self.named(self.roles.get(kind)?)
    }
}

/// A policy or a role.
#[derive(Debug, Clone)]
pub struct Grant {
    pub name: String,
    pub policy: Arc<Policy>,
}
