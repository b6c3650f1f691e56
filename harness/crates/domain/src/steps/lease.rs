//! What an acquire does with its lease, and the other resources that it takes with it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::acquire::Acquire;
use crate::history::Outcome;

/// One call of a lease's method.
#[derive(Debug, Clone, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LeaseCall {
    pub method: LeaseMethod,
    pub amounts: BTreeMap<String, i32>,
    /// Make the call on `lease.resource(NAME)`.
    pub resource: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LeaseMethod {
    Consume,
    Adjust,
    Release,
}

impl Acquire {
    pub fn is_compound(&self) -> bool {
        !self.also.is_empty() || !self.within.is_empty()
    }

    /// A plain acquire for each of its resources, whose `adjust` is what the calls that returned came to.
    pub fn parts(&self, outcome: &Outcome) -> Vec<Self> {
        let has_returned = |index: &usize| {
            let calls = outcome.value().map(|lease| &lease["calls"]);
            calls.is_none_or(|calls| calls[*index] == "ok")
        };
        let part = |(resource, consume): (&String, &BTreeMap<String, u32>)| {
            let mut adjust = self.adjust.clone();
            adjust.retain(|_, _| *resource == self.resource);
            let calls = (0..self.within.len())
                .filter(has_returned)
                .map(|index| &self.within[index]);
            for call in
                calls.filter(|call| call.resource.as_ref().unwrap_or(&self.resource) == resource)
            {
                for (limit, amount) in &call.amounts {
                    let total = adjust.entry(limit.clone()).or_default();
                    *total = match call.method {
                        LeaseMethod::Consume => total.saturating_add(*amount.max(&0)),
                        LeaseMethod::Adjust => total.saturating_add(*amount),
                        LeaseMethod::Release => total.saturating_sub(*amount),
                    };
                }
            }
            Self {
                resource: resource.clone(),
                consume: consume.clone(),
                adjust,
                also: BTreeMap::new(),
                within: Vec::new(),
                ..self.clone()
            }
        };
        let own = [(&self.resource, &self.consume)];
        own.into_iter().chain(&self.also).map(part).collect()
    }
}
