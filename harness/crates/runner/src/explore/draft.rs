//! A generated scenario, and the text of its file.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_saphyr::FlowMap;

use super::step::Step;
use host::files;

/// How every generated file begins.
const MARK: &str = "# Written by zae-compat explore.";
const SETTINGS: &str = "format: 2\ngenerated: true\ntolerant: true\nsnapshot: false\n";

#[derive(Debug, Clone, PartialEq)]
pub struct Draft {
    pub actors: BTreeMap<String, Actor>,
    pub steps: Vec<Step>,
    pub seed: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Actor {
    #[serde(flatten)]
    pub build: BuildChoice,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api: Option<&'static str>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum BuildChoice {
    /// `*` stands for any.
    Version(String),
    SameAs(String),
    OlderThan(String),
}

impl Actor {
    pub fn new(build: BuildChoice, is_sync: bool) -> Self {
        let api = is_sync.then_some("sync");
        Self { build, api }
    }

    /// None unless it is pinned to one.
    pub fn version(&self) -> Option<&str> {
        match &self.build {
            BuildChoice::Version(version) if version != "*" => Some(version),
            _ => None,
        }
    }
}

impl Draft {
    /// Its steps, with those of each race in its place.
    pub fn plain_steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().flat_map(Step::parts)
    }

    /// Those that take a step, and those by which others may be defined.
    pub fn needed_actors(&self) -> impl Iterator<Item = (&String, &Actor)> {
        self.actors.iter().filter(|(role, actor)| {
            let defines_others = role.starts_with("app") && actor.version().is_none();
            defines_others || self.plain_steps().any(|step| step.is_by(role))
        })
    }

    pub fn versions(&self) -> BTreeSet<&str> {
        let actors = self.needed_actors();
        actors.filter_map(|(_, actor)| actor.version()).collect()
    }

    pub fn with_every_role_on(&self, version: &str) -> Self {
        let mut uniform = self.clone();
        for actor in uniform.actors.values_mut() {
            actor.build = BuildChoice::Version(version.to_owned());
        }
        uniform
    }

    pub fn to_yaml(&self, title: &str, about: &str) -> String {
        #[derive(Serialize)]
        struct File<'a> {
            title: &'a str,
            about: &'a str,
            seed: u64,
            actors: BTreeMap<&'a String, FlowMap<&'a Actor>>,
            steps: &'a [Step],
        }
        let actors = self.needed_actors();
        let file = File {
            title,
            about,
            seed: self.seed,
            actors: actors.map(|(role, actor)| (role, FlowMap(actor))).collect(),
            steps: &self.steps,
        };
        let options =
            serde_saphyr::ser_options! { compact_list_indent: false, prefer_block_scalars: false };
        let yaml = serde_saphyr::to_string_with_options(&file, options);
        let body = SETTINGS.to_owned() + &yaml.expect("its keys are strings");
        format!("{}\n{body}", first_line(&body))
    }
}

/// The hash tells a file that its user has edited since.
fn first_line(body: &str) -> String {
    format!("{MARK} {}", &files::sha256(body)[..8])
}

/// Whether a search wrote this text. The first release wrote no hash.
pub fn is_generated(text: &str) -> bool {
    text.split_once('\n')
        .is_some_and(|(first, body)| first == MARK || first == first_line(body))
}
