//! A generated scenario, and the text of its file.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use serde::Serialize;
use serde_saphyr::FlowMap;

use super::step::Step;
use base::error::{Context, Error, Result};
use host::files;

/// How every generated file begins.
const MARK: &str = "# Written by zae-compat";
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
            let is_copied = |other: &Actor| other.build == BuildChoice::SameAs((*role).clone());
            defines_others
                || self.actors.values().any(is_copied)
                || self.plain_steps().any(|step| step.is_by(role))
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

    /// `command` is the one that writes it.
    pub fn to_yaml(&self, command: &str, title: &str, about: &str) -> String {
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
        format!("{MARK} {command}. {}\n{body}", hash(&body))
    }
}

/// The hash tells a file that its user has edited since.
fn hash(body: &str) -> String {
    files::sha256(body)[..8].to_owned()
}

/// The first release wrote no hash.
fn is_generated(text: &str) -> bool {
    text.split_once('\n').is_some_and(|(first, body)| {
        first.starts_with(MARK) && (first.ends_with('.') || first.ends_with(&hash(body)))
    })
}

/// Removes a file, or each in a folder, if it is as zae-compat wrote it.
pub fn remove_generated(path: &Path) -> Result<()> {
    let mut paths = if path.is_dir() {
        files::under(path)?
    } else {
        vec![path.to_owned()]
    };
    paths.retain(|path| fs::read_to_string(path).is_ok_and(|text| is_generated(&text)));
    paths.iter().try_for_each(|stale| {
        fs::remove_file(stale).or_unchecked(format_args!("cannot remove {}", stale.display()))
    })
}

pub fn save(path: &Path, scenario: &str) -> Result<()> {
    match path.exists() {
        true => Err(in_the_way(path)),
        false => files::write_whole(path, scenario),
    }
}

pub fn in_the_way(path: &Path) -> Error {
    let path = path.display();
    let message =
        format!("{path} is not a finding as zae-compat wrote it, and will not be overwritten");
    Error::bad_input(message).hint("choose another --out")
}
