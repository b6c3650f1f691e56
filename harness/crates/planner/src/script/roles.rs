//! The scenario's actors: a client for each build and namespace, and the operator's tools.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Value, json};

use super::Writer;
use crate::yaml::{self, without_nulls};
use crate::{folder, route};
use domain::build::Build;

impl Writer<'_> {
    pub(super) fn start(&mut self, builds: &[Arc<Build>]) {
        let is_running = |build: &&Arc<Build>| {
            self.clients
                .iter()
                .any(|client| route::is_same(client, build))
        };
        let new = Vec::from_iter(builds.iter().filter(|build| !is_running(build)).cloned());
        let keys = without_nulls(json!({
            "auto_update": self.route.deployment.auto_updates.then_some(true),
            "expect": {"outcome": "ok"},
        }));
        self.each_client(&new, "open", &keys);
        self.clients.extend(new);
    }

    pub(super) fn stop_all_but(&mut self, builds: &[Arc<Build>]) {
        let stays = |client: &Arc<Build>| builds.iter().any(|build| route::is_same(build, client));
        let gone: Vec<_>;
        (self.clients, gone) = self.clients.iter().cloned().partition(stays);
        self.each_client(&gone, "stop", &json!({}));
    }

    /// A client that runs on is not enough: any of them may be restarted at any time.
    pub(super) fn restart(&mut self) {
        let keys = json!({"expect": {"outcome": "ok"}});
        self.each_client(&self.clients.clone(), "restart", &keys);
    }

    fn each_client(&mut self, builds: &[Arc<Build>], verb: &str, keys: &Value) {
        let targets = self.batch.targets.iter();
        for namespace in targets
            .map(|target| &target.namespace)
            .collect::<BTreeSet<_>>()
        {
            for build in builds {
                let mut keys = keys.clone();
                keys["by"] = self.client(build, namespace).into();
                if verb == "open" && namespace != "default" {
                    keys["namespace"] = yaml::literal(namespace.as_str().into());
                }
                self.step(json!({verb: keys}));
            }
        }
    }

    pub(super) fn client(&mut self, build: &Build, namespace: &str) -> String {
        let role = match namespace == "default" {
            true => self.name_of(build),
            false => format!("{}-in-{namespace}", self.name_of(build)),
        };
        let deployment = &self.route.deployment;
        let mut actor = folder::actor(build);
        actor["api"] = json!(deployment.is_sync.then_some("sync"));
        if let Some(policy) = &deployment.policy {
            actor["policy"] = yaml::literal(policy.attachment.clone());
            actor["namespace_tag"] = yaml::literal(json!(policy.reads_a_tag.then_some(namespace)));
        }
        self.document
            .actors
            .insert(role.clone(), without_nulls(actor));
        role
    }

    /// The printed commands use the sync API.
    pub(super) fn tool(&mut self, build: &Build) -> String {
        let role = format!("operator-{}", self.name_of(build));
        let mut actor = folder::actor(build);
        actor["api"] = "sync".into();
        self.document.actors.insert(role.clone(), actor);
        role
    }

    fn name_of(&self, build: &Build) -> String {
        let place = (self.route.from.iter()).position(|other| route::is_same(other, build));
        match place {
            _ if route::is_same(build, &self.route.to) => "to".to_owned(),
            Some(0) => "from".to_owned(),
            Some(index) => format!("from{}", index + 1),
            None => "lambdas".to_owned(),
        }
    }
}
