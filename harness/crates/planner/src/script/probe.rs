//! The same requests before the change and after it, to see how callers are treated.

use std::collections::BTreeSet;
use std::fmt::{self, Display};
use std::sync::Arc;

use serde_json::{Value, json};

use super::{Purpose, Writer};
use crate::shape::NEWCOMER;
use crate::traffic::{Declaring, Target};
use crate::yaml::{self, without_nulls};
use domain::build::Build;

/// How the names of the roles begin that meet the situations, and so run the operator's own code.
pub const APPLICATION: &str = "app";
const CALLER: &str = "caller";
/// How many resources the situations are played on: by the library alone, and by the operator's code.
const MOST_MODELS: [usize; 2] = [3, 20];
/// A bucket is asked for most of its allowance in this many requests, each of this share.
const BURST: (u32, f64) = (3, 0.3);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Situation {
    Usual,
    Burst,
    First,
    Admission,
    Refusal,
    Disabled,
    Contention,
    Outage,
    Denial,
}

/// Who meets the situations.
#[derive(Debug, Clone)]
pub struct Asker {
    pub build: Arc<Build>,
    pub is_sync: bool,
    pub is_the_app: bool,
}

/// One request, which both runs make.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Probe {
    pub situation: Situation,
    /// Its bucket's place in the batch.
    pub target: usize,
    /// Whether a key that the table has never seen asks in that bucket's place.
    pub is_of_a_new_key: bool,
}

impl Display for Situation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Usual => "a usual request",
            Self::Burst => "a burst of 90% of today's allowance",
            Self::First => "a bucket's first request",
            Self::Admission => "an admission",
            Self::Refusal => "a refusal",
            Self::Disabled => "a disabled key",
            Self::Contention => "contention",
            Self::Outage => "an outage",
            Self::Denial => "a denied permission",
        })
    }
}

impl<'a> Writer<'a> {
    pub(super) fn probe(&mut self, asker: &Asker) {
        let build = &asker.build;
        let targets = self.batch.targets.iter().enumerate();
        let targets = Vec::from_iter(
            targets.filter(|(_, target)| target.declared(Declaring::Shared).next().is_some()),
        );
        let mut roles = BTreeSet::new();
        for namespace in BTreeSet::from_iter(targets.iter().map(|(_, target)| &target.namespace)) {
            let role = self.client_as(CALLER, build, namespace);
            self.open(&role, namespace, json!({}));
            roles.insert(role);
        }
        let mut seen = BTreeSet::new();
        let of_defaults = targets.iter().filter(|(_, target)| {
            target.takes_defaults() && seen.insert((&target.namespace, &target.resource))
        });
        let askers = Vec::from_iter(
            targets
                .iter()
                .map(|situation| (situation, false))
                .chain(of_defaults.map(|situation| (situation, true))),
        );
        for situation in [Situation::Usual, Situation::Burst] {
            for &(&(index, target), is_of_a_new_key) in &askers {
                let is_whole = is_of_a_new_key || target.shards.max(target.parent_shards) == 1;
                let role = self.client_as(CALLER, build, &target.namespace);
                let mut keys = match situation {
                    Situation::Burst if !is_whole => continue,
                    Situation::Burst => target.burst(&role, BURST),
                    _ => target.usual(&role),
                };
                if is_of_a_new_key {
                    keys["entity"] = format!("{NEWCOMER}-{}", situation as u8).into();
                }
                self.ask(
                    keys,
                    Probe {
                        situation,
                        target: index,
                        is_of_a_new_key,
                    },
                );
            }
        }
        let mut seen = BTreeSet::new();
        let (disabled, mut models): (Vec<_>, Vec<_>) = targets
            .into_iter()
            .partition(|(_, target)| target.before.is_disabled);
        models.retain(|(_, target)| !target.passes_limits && seen.insert(&target.resource));
        for (index, target) in disabled.into_iter().take(1).chain(
            models
                .into_iter()
                .take(MOST_MODELS[usize::from(asker.is_the_app)]),
        ) {
            let role = self.client_as(APPLICATION, build, &target.namespace);
            self.document
                .actors
                .get_mut(&role)
                .expect("it was just added")["api"] =
                json!(if asker.is_sync { "sync" } else { "async" });
            let rival = self.client_as(CALLER, build, &target.namespace);
            self.situations(index, target, [&role, &rival]);
            roles.insert(role);
        }
        roles
            .iter()
            .for_each(|role| self.step(json!({"stop": {"by": role}})));
    }

    fn situations(&mut self, index: usize, target: &Target, [role, rival]: [&str; 2]) {
        let meet = |writer: &mut Self, situation, fault: Option<(&str, &str)>| {
            let mut keys = target.usual(role);
            keys["faults"] = Value::from_iter(
                fault.map(|(request, inject)| json!({"request": request, "inject": inject})),
            );
            writer.ask(
                keys,
                Probe {
                    situation,
                    target: index,
                    is_of_a_new_key: false,
                },
            );
        };
        self.begin_anew(target, role);
        if target.before.is_disabled {
            return meet(self, Situation::Disabled, None);
        }
        meet(self, Situation::First, None);
        meet(self, Situation::Admission, None);
        meet(self, Situation::Outage, Some(("any", "server_error")));
        meet(self, Situation::Denial, Some(("any", "deny")));
        self.open(rival, &target.namespace, json!({}));
        self.step(json!({"acquire": target.overdraft(rival)}));
        meet(self, Situation::Refusal, None);
        self.begin_anew(target, role);
        meet(self, Situation::Contention, Some(("write", "conflict")));
    }

    /// Without the bucket or its parent's, and in a process that remembers neither.
    fn begin_anew(&mut self, target: &Target, role: &str) {
        for entity in [&target.entity].into_iter().chain(&target.parent) {
            let keys = json!({"namespace": target.namespace, "entity": entity, "resource": target.resource, "if_any": true});
            self.step(json!({"delete_bucket": yaml::literal(keys)}));
        }
        self.open(role, &target.namespace, json!({}));
    }

    fn ask(&mut self, keys: Value, probe: Probe) {
        (self.document).step(
            &json!({"acquire": without_nulls(keys)}),
            Purpose::Probe(probe),
        );
    }
}
