//! An installed zae-limiter, and how a role runs it.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;

use crate::region::Region;
use crate::schemas::Schemas;
use crate::spec::Spec;
use crate::surface::Surface;
use crate::version::Version;
use base::error::{Error, Result};

/// The name of the stack and its table, as every actor knows them.
pub const TABLE: &str = "zae-compat";
/// Where a case runs unless a step says otherwise.
pub const REGION: &str = Region::Virginia.name();
pub const AGGREGATOR: &str = "aggregator";
pub const PROVISIONER: &str = "provisioner";

/// One installed zae-limiter.
#[derive(Debug, Clone)]
pub struct Build {
    pub spec: Spec,
    /// Its name in case ids: the version, and part of the hash if two builds share a version.
    pub label: String,
    /// What the wheel declares, or what the user stated.
    pub version: Version,
    /// Whether the library must be told its version, as when the user stated it.
    pub is_restated: bool,
    /// Otherwise it cannot be told another.
    pub reads_its_version_file: bool,
    /// Whether it is a release as published, however it was named.
    pub is_published: bool,
    /// What the library takes its version to be, and so what it stamps.
    pub own_version: String,
    /// Of the wheel.
    pub sha256: String,
    pub interpreter: Interpreter,
    /// The lowest versions of its dependencies, if its library is to run on those.
    pub floor: Option<Interpreter>,
    /// Those that CloudFormation holds its stack's updates to.
    pub schemas: Arc<Schemas>,
    pub folder: PathBuf,
    /// For each Lambda, why its zip could not be made, or null.
    pub package_failures: Value,
    /// Or why it could not be described.
    pub described: Arc<Result<Surface, String>>,
    /// The folder or archive that holds its docs and tests, if it came as source.
    pub sources: Option<PathBuf>,
}

impl Build {
    /// One that is not installed, for a history that is built by hand.
    pub fn named(version: &str) -> Self {
        let parsed: Version = version.parse().unwrap();
        Self {
            spec: Spec::Release(parsed.clone()),
            label: version.to_owned(),
            version: parsed,
            is_restated: false,
            reads_its_version_file: true,
            is_published: true,
            own_version: version.to_owned(),
            sha256: version.to_owned(),
            interpreter: Interpreter::default(),
            floor: None,
            schemas: Arc::default(),
            folder: PathBuf::new(),
            package_failures: Value::Null,
            described: Arc::new(Ok(Surface::default())),
            sources: None,
        }
    }

    pub fn surface(&self) -> Result<&Surface> {
        (*self.described).as_ref().map_err(|why| {
            Error::unchecked(format!(
                "{} could not describe its surface\n{why}",
                self.label
            ))
        })
    }

    pub fn site(&self) -> PathBuf {
        self.folder.join("site")
    }

    /// The unpacked zip that this build uploads for a Lambda.
    pub fn package(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    pub fn stack_template(&self) -> PathBuf {
        self.site().join("zae_limiter/infra/cfn_template.yaml")
    }

    /// Whether the two are one build of a run, even if one plays [as a later release](Self::playing_as).
    pub fn is(&self, other: &Self) -> bool {
        self.sha256 == other.sha256 && self.label == other.label
    }

    /// The same build under the same label, told that it is this release.
    pub fn playing_as(&self, release: Version) -> Self {
        let mut build = self.clone();
        build.restate(release);
        build.label.clone_from(&self.label);
        build
    }

    /// Every commit stamps another version, so no history would outlast one.
    pub fn hide_its_commit(&mut self) {
        let hidden = self.version.without_its_commit();
        let is_its_own = self.own_version.parse().as_ref() == Ok(&self.version);
        if hidden != self.version && is_its_own && self.reads_its_version_file {
            (self.own_version, self.is_restated) = (hidden.to_string(), true);
        }
    }

    pub fn restate(&mut self, version: Version) {
        self.is_published &= version == self.version;
        (self.label, self.own_version) = (version.to_string(), version.to_string());
        (self.version, self.is_restated) = (version, true);
    }
}

/// A Python with dependencies installed, and the driver beside it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Interpreter {
    pub python: PathBuf,
    /// The whole environment of any process that runs a build's code.
    pub variables: Vec<(OsString, OsString)>,
}

/// A build as one role runs it.
#[derive(Debug, Clone)]
pub struct Player {
    pub build: Arc<Build>,
    /// A version that the build is told it has, in place of its own.
    pub calls_itself: Option<Version>,
    /// Whether it uses the sync API.
    pub is_sync: bool,
}

impl Player {
    pub fn new(build: &Arc<Build>, is_sync: bool) -> Self {
        Self {
            build: build.clone(),
            calls_itself: None,
            is_sync,
        }
    }

    /// The version that it stamps and compares with the version record.
    pub fn own_version(&self) -> String {
        self.calls_itself
            .as_ref()
            .map_or_else(|| self.build.own_version.clone(), Version::to_string)
    }

    /// Such as "old (0.14.0)".
    pub fn introduce(&self, role: &str) -> String {
        format!("{role} ({})", self.build.label)
    }

    pub fn told_version(&self) -> Option<String> {
        (self.calls_itself.is_some() || self.build.is_restated).then(|| self.own_version())
    }
}

/// Two players are the same if they run the same code under the same version.
impl PartialEq for Player {
    fn eq(&self, other: &Self) -> bool {
        self.build.sha256 == other.build.sha256 && self.own_version() == other.own_version()
    }
}
