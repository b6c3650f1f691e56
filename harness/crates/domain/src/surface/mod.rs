//! All that a build's users can name: its APIs, commands, manifest keys and template.

mod mentions;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value;

use crate::release::Release;
use crate::table::fixture::{self, FIXTURES};
use base::embedded;
pub use mentions::Mention;

pub const REPOSITORY: &str = "Repository";
pub const LIMITER: &str = "RateLimiter";
pub const BUILDER: &str = "RepositoryBuilder";
pub const LEASE: &str = "Lease";
pub const LIMIT: &str = "Limit";
pub const SCHEDULE_ENTRY: &str = "ScheduleEntry";
pub const PROGRAM: &str = "zae-limiter";
/// How the name of a class's sync twin begins.
pub const SYNC: &str = "Sync";
/// Beside the newest release's fixture.
pub const KNOWN_FILE: &str = "inputs.txt";

/// The entries by name, such as `Limit(capacity=)` or `zae-limiter deploy --name`.
#[derive(Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct Surface(BTreeMap<String, Entry>);

#[derive(Debug, Clone, Deserialize)]
pub struct Entry {
    pub name: String,
    pub kind: EntryKind,
    /// The last part of its name, as a user writes it.
    pub word: String,
    /// The name of the entry that it is a part of.
    pub owner: Option<String>,
    /// What it takes, or for a class or a class's own factory, what it makes.
    pub holds: Type,
    pub default: Option<String>,
    pub is_required: bool,
    /// None if it cannot be passed by position.
    pub position: Option<usize>,
    /// It takes `*args` or `**kwargs`.
    pub is_open_ended: bool,
    pub callers: Callers,
}

/// Whom a method of the repository, and its parameters, are for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Callers {
    /// A command or the limiter offers it, or nothing in the library calls it.
    Users,
    /// The repository's other methods call it.
    Repository,
    /// The limiter or a lease calls it, and neither offers it.
    Limiter,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EntryKind {
    Class,
    /// A class by which an exception can be caught.
    Base,
    Attribute,
    Function,
    Coroutine,
    Parameter,
    /// One of the values that a type lists.
    Choice,
    Command,
    Argument,
    Option,
    /// An option that takes no value.
    Switch,
    /// The short form of an option.
    Alias,
    ManifestKey,
    /// Of the custom resource.
    Property,
    TemplateParameter,
    TemplateOutput,
    /// Of the environment.
    Variable,
    /// An entry point, a package, a data file, an extra or a version of Python.
    Packaging,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Type {
    Any,
    Nothing,
    Flag,
    Whole,
    Fraction,
    Text,
    File,
    Duration,
    Time,
    Callback,
    /// Each value as a scenario writes it, by its word.
    OneOf(BTreeMap<String, Value>),
    Either(Vec<Type>),
    List(Box<Type>),
    Tuple(Box<Type>),
    Set(Box<Type>),
    /// By text.
    Map(Box<Type>),
    Class(String),
}

impl Surface {
    pub fn get(&self, name: &str) -> Option<&Entry> {
        self.0.get(name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.0.values()
    }

    pub fn owner_of(&self, entry: &Entry) -> Option<&Entry> {
        self.get(entry.owner.as_ref()?)
    }

    pub fn parts_of<'a>(&'a self, owner: &'a Entry) -> impl Iterator<Item = &'a Entry> {
        let later = self.0.range(owner.name.clone()..).map(|(_, entry)| entry);
        let near = later.take_while(|entry| entry.name.starts_with(&owner.name));
        near.filter(|entry| entry.owner.as_ref() == Some(&owner.name))
    }

    /// The text of [`KNOWN_FILE`]: the names that a step can mention.
    pub fn list_inputs(&self) -> String {
        let is_reached = |entry: &&Entry| {
            let root = entry.name.split(['.', '(', ' ']).next().unwrap_or_default();
            let classes = [REPOSITORY, LIMITER, BUILDER, LEASE, LIMIT, SCHEDULE_ENTRY];
            classes.contains(&root) || [PROGRAM, "manifest", "custom"].contains(&root)
        };
        let entries = self.entries().filter(is_reached);
        entries.map(|entry| format!("{}\n", entry.name)).collect()
    }
}

impl Entry {
    /// The name of its counterpart in the async or the sync API, if there were one.
    pub fn twin(&self) -> String {
        let name = &self.name;
        (name.strip_prefix(SYNC)).map_or_else(|| format!("{SYNC}{name}"), str::to_owned)
    }
}

impl Type {
    /// Whether it is this class, or may hold one.
    pub fn takes(&self, class: &str) -> bool {
        match self {
            Self::Class(name) => name == class,
            Self::Either(parts) => parts.iter().any(|part| part.takes(class)),
            Self::List(item) | Self::Tuple(item) | Self::Set(item) | Self::Map(item) => {
                item.takes(class)
            }
            _ => false,
        }
    }
}

/// The inputs of the newest release that the harness knows. The model knows no others.
pub fn known_inputs() -> &'static BTreeSet<&'static str> {
    static KNOWN: LazyLock<BTreeSet<&str>> = LazyLock::new(|| {
        let folder = fixture::folder(&Release::NEWEST.version());
        let text = embedded::text(&FIXTURES, &format!("{folder}/{KNOWN_FILE}"));
        text.unwrap_or_default().lines().collect()
    });
    &KNOWN
}
