//! Roles, and the builds that can play them.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::path::Path;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::mistakes::{Doubts, Mistake};
use crate::range;
pub use crate::range::Versions;
use base::error::{Error, Result};
use base::source::{Mark, Source};
use base::text;
use base::yaml::{Entry, Node, Shape};
use domain::build::{Build, Player};
use domain::iam::{Attachment, Identity};
use domain::release::Release;
use domain::spec::Spec;
use domain::version::Version;

const MAX_ROLES: usize = 16;
const MAX_CASES: usize = 10_000;

/// A version combination: the build in each role.
pub type Cast = Vec<(String, Player)>;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Demands {
    /// Any build by default. A single release is installed if the run lacks it.
    version: Option<Versions>,
    /// A build as `--candidate` names one. A path starts from the scenario's folder.
    build: Option<String>,
    /// An earlier role whose build this one shares.
    same_as: Option<String>,
    /// An earlier role whose minor release must be later than this one's.
    older_than: Option<String>,
    /// An earlier role; this one is the latest minor release before it.
    just_before: Option<String>,
    /// A version that the build is told it has.
    #[schemars(with = "Option<String>")]
    calls_itself: Option<Version>,
    api: Option<Api>,
    /// One of the stack's policies or roles, or an IAM policy document. Unrestricted by default.
    policy: Option<Attachment>,
    /// The namespace whose id is its `zael_namespace_id` tag: `default` by default.
    namespace_tag: Option<String>,
}

impl Demands {
    /// The role whose minor release must be later.
    fn later(&self) -> Option<&String> {
        self.older_than.as_ref().or(self.just_before.as_ref())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Api {
    Async,
    Sync,
}

#[derive(Debug)]
pub struct Role {
    pub name: String,
    at: Mark,
    demands: Demands,
    /// What `build` names.
    pub build: Option<Spec>,
}

pub fn read_roles(actors: &Node, source: &Arc<Source>) -> Result<Vec<Role>> {
    if !(1..=MAX_ROLES).contains(&actors.entries().len()) {
        let message = format!("a scenario needs from 1 to {MAX_ROLES} actors");
        return Err(source.error(actors.at, message));
    }
    let mut roles: Vec<Role> = Vec::new();
    for Entry { key, at, value } in actors.entries() {
        let long_form = match value.shape {
            Shape::Map(_) => value.clone(),
            _ => value.with_shape(Shape::Map(vec![Entry {
                key: "version".into(),
                at: *at,
                value: value.clone(),
            }])),
        };
        let demands: Demands = long_form.typed(source)?;
        for other in ["same_as", "older_than", "just_before"].map(|key| value.get(key)) {
            if let Some((other, name)) = other.zip(other.and_then(Node::text)) {
                find_role(&roles, name, other, source)?;
            }
        }
        if matches!(&demands.version, Some(Versions::Release(release)) if !Release::OLDEST.is_reached_by(release))
        {
            return Err(source.error(value.at, "releases before 0.13.0 are not supported"));
        }
        if demands.older_than.is_some() && demands.just_before.is_some() {
            let message = "a role is either `older_than` another or `just_before` it";
            let error = source.error(value.at, message);
            return Err(error.hint("remove one of the two"));
        }
        let reads_tags = demands.policy.iter().any(Attachment::may_read_tags);
        if demands.namespace_tag.is_some() && !reads_tags {
            let message = "`namespace_tag` has no effect: only a namespace's policy reads it";
            let error = source.error(value.key_at("namespace_tag"), message);
            return Err(error.hint("add such as `policy: ns-acq`, or remove it"));
        }
        let build = value.get("build").filter(|named| !named.is_null());
        roles.push(Role {
            build: (build.map(|named| read_build(named, &demands, source))).transpose()?,
            name: key.clone(),
            at: *at,
            demands,
        });
    }
    Ok(roles)
}

fn read_build(named: &Node, demands: &Demands, source: &Arc<Source>) -> Result<Spec> {
    if demands.version.is_some() || demands.same_as.is_some() || demands.later().is_some() {
        let error = source.error(named.at, "`build` leaves no choice of build");
        return Err(error.hint("remove the role's `version`, or what ties it to another role"));
    }
    let text = demands.build.as_deref().unwrap_or_default();
    let spec = match text.parse() {
        Ok(spec @ (Spec::Release(_) | Spec::Git { .. })) => Ok(spec),
        _ => (Path::new(&source.name).with_file_name("").join(text))
            .to_string_lossy()
            .parse(),
    };
    spec.map_err(|why: String| source.error(named.at, format!("`{text}`: {why}")))
}

fn find_role(roles: &[Role], name: &str, node: &Node, source: &Arc<Source>) -> Result<usize> {
    let names = || roles.iter().map(|role| role.name.as_str());
    names().position(|role| role == name).ok_or_else(|| {
        let error = source.error(node.at, format!("unknown actor `{name}`"));
        error.hint(text::suggest(name, names()))
    })
}

impl Role {
    pub fn identity(&self) -> Option<(String, Identity)> {
        let tag = self.demands.namespace_tag.as_deref();
        let identity = Identity {
            policy: self.demands.policy.clone()?,
            namespace: tag.unwrap_or("default").to_owned(),
        };
        Some((self.name.clone(), identity))
    }

    pub fn versions(&self) -> Option<&Versions> {
        self.demands.version.as_ref()
    }

    pub fn pinned(&self) -> Option<&Version> {
        match &self.demands.version {
            Some(Versions::Release(release)) => Some(release),
            _ => None,
        }
    }

    /// Whether it is tied neither to a release nor to another role's build.
    pub fn is_open(&self) -> bool {
        self.pinned().is_none() && self.demands.same_as.is_none()
    }

    /// The builds that fit, given those of the earlier roles.
    fn candidates<'a>(
        &self,
        earlier: &'a Cast,
        builds: &'a [Arc<Build>],
        pinned: &'a [Arc<Build>],
    ) -> Vec<&'a Arc<Build>> {
        let of = |role: &Option<String>| {
            let found = earlier.iter().find(|(name, _)| Some(name) == role.as_ref());
            found.map(|(_, player)| &player.build)
        };
        let minor = |build: &Build| build.version.minor();
        let mut fit: Vec<_> = match (of(&self.demands.same_as), self.pinned()) {
            (Some(shared), _) => vec![shared],
            (_, Some(_)) => {
                let releases = pinned.iter().filter(|build| build.spec.is_release());
                builds.iter().chain(releases).collect()
            }
            _ if let Some(spec) = &self.build => Vec::from_iter(
                builds
                    .iter()
                    .chain(pinned)
                    .find(|build| build.spec == *spec),
            ),
            _ => builds.iter().collect(),
        };
        if let Some(later) = of(&self.demands.older_than).or(of(&self.demands.just_before)) {
            fit.retain(|build| minor(build) < minor(later));
        }
        if self.demands.just_before.is_some() {
            let latest = fit.iter().map(|build| minor(build)).max();
            fit.retain(|build| Some(minor(build)) == latest);
        }
        if let Some(versions) = self.versions() {
            fit.retain(|build| versions.admits(&build.version));
        }
        fit
    }
}

impl Display for Role {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.name)?;
        if let Some(versions) = &self.demands.version {
            write!(out, " {versions}")?;
        }
        let relations = [
            ("as", &self.demands.same_as),
            ("older than", &self.demands.older_than),
            ("just before", &self.demands.just_before),
        ];
        for (word, other) in relations {
            (other.iter()).try_for_each(|other| write!(out, " {word} {other}"))?;
        }
        Ok(())
    }
}

/// Every way to fill the roles. `taken` cases already count towards the scenario's limit.
pub fn assignments(
    roles: &[Role],
    builds: &[Arc<Build>],
    pinned: &[Arc<Build>],
    taken: usize,
) -> Result<Vec<Cast>> {
    let mut casts = vec![Cast::new()];
    for role in roles {
        for cast in std::mem::take(&mut casts) {
            for build in role.candidates(&cast, builds, pinned) {
                let player = Player {
                    build: build.clone(),
                    calls_itself: role.demands.calls_itself.clone(),
                    is_sync: role.demands.api == Some(Api::Sync),
                };
                casts.push([&cast[..], &[(role.name.clone(), player)]].concat());
            }
        }
        if taken + casts.len() > MAX_CASES {
            let message = format!("its actors and matrix pass the limit of {MAX_CASES} cases");
            let hint = "narrow the version ranges, or tie roles together with `same_as`";
            return Err(Error::bad_input(message).hint(hint));
        }
    }
    Ok(casts)
}

/// Evaluates what depends on the version combination.
pub struct Condition<'a> {
    pub roles: &'a [Role],
    pub cast: &'a Cast,
    pub source: &'a Arc<Source>,
}

impl Condition<'_> {
    pub fn role(&self, node: &Node) -> Result<String> {
        let name: String = node.typed(self.source)?;
        find_role(self.roles, &name, node, self.source).map(|_| name)
    }

    /// While no role has a build, any version stands in.
    pub fn version_of(&self, name: &str) -> Option<String> {
        let index = self.roles.iter().position(|role| role.name == name)?;
        let version = self.cast.get(index).map(|(_, player)| player.own_version());
        Some(version.unwrap_or_else(|| Release::NEWEST.name().to_owned()))
    }

    /// Doubts each role that no builds can fill, and if `must_act`, each that is never used.
    pub fn examine_roles(&self, must_act: bool, doubts: &mut Doubts) {
        let possible = self.possible_releases(None);
        for (index, (role, releases)) in self.roles.iter().zip(&possible).enumerate() {
            let (name, at, demands) = (&role.name, &role.at, &role.demands);
            // A role that follows an empty one is not to blame.
            let is_empty = releases.is_empty() && !possible[..index].iter().any(Vec::is_empty);
            let doubt = is_empty.then(|| {
                let hint = "its version is at odds with that of the role that it follows";
                Mistake::new(format!("no build can ever take the role `{name}`"), hint)
            });
            doubts.note("role", *at, doubt);
            let doubt = must_act.then(|| {
                let message = format!("the actor `{name}` takes no step");
                Mistake::new(message, format!("give a step `by: {name}`, or remove it"))
            });
            doubts.note("actor", *at, doubt);
            for other in demands.same_as.iter().chain(demands.later()) {
                self.note_use_of(other, doubts);
            }
        }
    }

    pub fn note_use_of(&self, name: &str, doubts: &mut Doubts) {
        if let Some(role) = self.roles.iter().find(|role| role.name == name) {
            doubts.note("actor", role.at, None);
        }
    }

    /// False if a role needs a build that is later than every known release.
    pub fn builds_are_known(&self) -> bool {
        let newest = Release::NEWEST.version().release();
        let possible = self.possible_releases(None);
        let is_later = |releases: &Vec<_>| releases.first().is_some_and(|first| *first > newest);
        !possible.iter().any(is_later)
    }

    /// Why a `when` can hold for no version combination.
    pub fn doubt_on(&self, when: &Node) -> Result<Option<Mistake>> {
        for (name, versions) in when.typed::<BTreeMap<String, Versions>>(self.source)? {
            let index = find_role(self.roles, &name, when, self.source)?;
            let possible = self.possible_releases(Some(&versions));
            if !(possible[index].iter()).any(|release| versions.admits_release(release)) {
                let message = format!("this step never runs: no build of `{name}` is {versions}");
                let hint = format!("the actor is `{}`", self.roles[index]);
                return Ok(Some(Mistake::new(message, hint)));
            }
        }
        Ok(None)
    }

    /// For each role, the releases that might play it, of enough to tell the ranges apart.
    fn possible_releases(&self, also: Option<&Versions>) -> Vec<Vec<semver::Version>> {
        let ranges = self.roles.iter().flat_map(|role| &role.demands.version);
        let samples = range::samples(ranges.chain(also));
        let mut possible: Vec<Vec<semver::Version>> = Vec::new();
        for Role { demands, .. } in self.roles {
            let of = |name: &String| {
                let index = self.roles.iter().position(|role| role.name == *name);
                &possible[index.expect("it follows an earlier role")]
            };
            let mut fit = demands.same_as.as_ref().map_or(&samples, of).clone();
            fit.retain(|release| demands.version.iter().all(|v| v.admits_release(release)));
            if let Some(later) = demands.later() {
                let latest = of(later).last().map(|last| (last.major, last.minor));
                let is_itself = demands.same_as.as_ref() == Some(later);
                fit.retain(|release| !is_itself && Some((release.major, release.minor)) < latest);
            }
            possible.push(fit);
        }
        possible
    }

    /// A `when`: true, false, or a version range for each of some roles.
    pub fn holds(&self, when: &Node) -> Result<bool> {
        if let Shape::Scalar(Value::Bool(flag)) = when.shape {
            return Ok(flag);
        }
        let mut holds = true;
        for (name, versions) in when.typed::<BTreeMap<String, Versions>>(self.source)? {
            let index = find_role(self.roles, &name, when, self.source)?;
            let player = self.cast.get(index);
            holds &= player.is_none_or(|(_, player)| versions.admits(&player.build.version));
        }
        Ok(holds)
    }
}
