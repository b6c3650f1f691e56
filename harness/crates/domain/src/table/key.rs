//! Primary keys, and what they say an item is.

use std::fmt::{self, Display};

use serde_json::{Value, json};

/// The resource name under which an entity's config applies to every resource.
pub const ANY_RESOURCE: &str = "_default_";
pub const SHARD_SK: &str = "#STATE";
pub(super) const REGISTRY: &str = "_/SYSTEM#";

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub pk: String,
    pub sk: String,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    System,
    Resource(String),
    Entity { entity: String, resource: String },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Place<'a> {
    VersionRecord,
    Config {
        namespace: &'a str,
        level: Level,
    },
    Entity {
        namespace: &'a str,
        entity: &'a str,
    },
    Bucket {
        namespace: &'a str,
        entity: &'a str,
        resource: &'a str,
        shard: u32,
    },
    /// Registries, audit events, usage snapshots, and records of operations and of the provisioner.
    Bookkeeping,
    /// Not a key that zae-limiter writes.
    Foreign,
}

/// What the shards of one bucket share.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BucketId<'a> {
    /// Its id, and not its name.
    pub namespace: &'a str,
    pub entity: &'a str,
    pub resource: &'a str,
}

impl<'a> BucketId<'a> {
    /// With the shard's number.
    pub fn of_shard(pk: &'a str) -> Option<(Self, u32)> {
        let (namespace, rest) = pk.split_once('/')?;
        let (owner, shard) = rest.strip_prefix("BUCKET#")?.rsplit_once('#')?;
        let (entity, resource) = owner.split_once('#')?;
        let id = Self {
            namespace,
            entity,
            resource,
        };
        Some((id, shard.parse().ok()?))
    }

    pub fn levels(self) -> [Level; 4] {
        Level::walk(self.entity, self.resource)
    }
}

impl Level {
    pub fn new(entity: Option<&str>, resource: Option<&str>) -> Self {
        match (entity, resource) {
            (None, None) => Self::System,
            (None, Some(resource)) => Self::Resource(resource.to_owned()),
            (Some(entity), resource) => Self::Entity {
                entity: entity.to_owned(),
                resource: resource.unwrap_or(ANY_RESOURCE).to_owned(),
            },
        }
    }

    /// Its entity and its resource.
    pub fn owner(&self) -> (Option<&str>, Option<&str>) {
        match self {
            Self::System => (None, None),
            Self::Resource(resource) => (None, Some(resource)),
            Self::Entity { entity, resource } => (Some(entity), Some(resource)),
        }
    }

    /// The levels that can govern a bucket, the strongest first.
    pub fn walk(entity: &str, resource: &str) -> [Self; 4] {
        let (entity, resource) = (Some(entity), Some(resource));
        [
            Self::new(entity, resource),
            Self::new(entity, None),
            Self::new(None, resource),
            Self::System,
        ]
    }

    /// The repository's method for its limits, such as `set_limits`, and the arguments that name it.
    pub fn method(&self, verb: &str) -> (String, Value) {
        let (noun, arguments) = match self {
            Self::System => ("system_defaults", json!({})),
            Self::Resource(resource) => ("resource_defaults", json!({"resource": resource})),
            Self::Entity { entity, resource } => {
                ("limits", json!({"entity_id": entity, "resource": resource}))
            }
        };
        (format!("{verb}_{noun}"), arguments)
    }

    /// The name that zae-limiter gives this kind of level.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::System => "system",
            Self::Resource(_) => "resource",
            Self::Entity { resource, .. } if resource == ANY_RESOURCE => "entity_default",
            Self::Entity { .. } => "entity",
        }
    }
}

impl Display for Level {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::System => out.write_str("system config"),
            Self::Resource(resource) => write!(out, "config of resource {resource}"),
            Self::Entity { entity, resource } => write!(out, "config of {entity} for {resource}"),
        }
    }
}

impl Key {
    fn new(pk: impl Into<String>, sk: impl Into<String>) -> Self {
        Self {
            pk: pk.into(),
            sk: sk.into(),
        }
    }

    /// The key of an item, or of a bare key, in DynamoDB's JSON.
    pub fn in_json(item: &Value) -> Option<Self> {
        Some(Self::new(
            item["PK"]["S"].as_str()?,
            item["SK"]["S"].as_str()?,
        ))
    }

    pub fn version_record() -> Self {
        Self::new(REGISTRY, "#VERSION")
    }

    pub fn namespace_named(name: &str) -> Self {
        Self::new(REGISTRY, format!("#NAMESPACE#{name}"))
    }

    pub fn namespace_with_id(id: &str) -> Self {
        Self::new(REGISTRY, format!("#NSID#{id}"))
    }

    /// Of the items that list a namespace's resources, and count its entities' levels.
    pub fn listings(namespace: &str) -> [Self; 2] {
        ["#RESOURCES", "#ENTITY_CONFIG_RESOURCES"]
            .map(|sk| Self::new([namespace, "/SYSTEM#"].concat(), sk))
    }

    pub fn provisioner_state(namespace: &str) -> Self {
        Self::new([namespace, "/SYSTEM#"].concat(), "#PROVISIONER")
    }

    pub fn of_shard(pk: &str) -> Self {
        Self::new(pk, SHARD_SK)
    }

    /// A config level's namespace, entity and resource, borrowed from its key.
    pub fn config_owner(&self) -> Option<(&str, Option<&str>, Option<&str>)> {
        let Place::Config { namespace, level } = self.place() else {
            return None;
        };
        let name = self.pk.split_once('#').map(|(_, name)| name);
        Some(match level {
            Level::System => (namespace, None, None),
            Level::Resource(_) => (namespace, None, name),
            Level::Entity { .. } => (namespace, name, self.sk.strip_prefix("#CONFIG#")),
        })
    }

    /// Whether it is an audit event, a usage record or the like, which no limit depends on.
    pub fn is_only_a_record(&self) -> bool {
        self.place() == Place::Bookkeeping && !self.pk.ends_with("/SYSTEM#")
    }

    pub fn is_audit_event(&self) -> bool {
        self.pk.contains("/AUDIT#") && self.sk.starts_with("#AUDIT#")
    }

    pub fn entity(namespace: &str, entity: &str) -> Self {
        Self::new([namespace, "/ENTITY#", entity].concat(), "#META")
    }

    pub fn config(namespace: &str, level: &Level) -> Self {
        match level {
            Level::System => Self::new([namespace, "/SYSTEM#"].concat(), "#CONFIG"),
            Level::Resource(resource) => {
                Self::new([namespace, "/RESOURCE#", resource].concat(), "#CONFIG")
            }
            Level::Entity { entity, resource } => Self {
                sk: ["#CONFIG#", resource].concat(),
                ..Self::entity(namespace, entity)
            },
        }
    }

    pub fn bucket(namespace: &str, entity: &str, resource: &str, shard: u32) -> Self {
        Self::new(
            format!("{}{shard}", bucket_prefix(namespace, entity, resource)),
            SHARD_SK,
        )
    }

    /// The id of the namespace that holds it. None for the registry's own items.
    pub fn namespace(&self) -> Option<&str> {
        let (id, _) = self.pk.split_once('/')?;
        (self.pk != REGISTRY).then_some(id)
    }

    pub fn is_bucket(&self) -> bool {
        matches!(self.place(), Place::Bucket { .. })
    }

    /// Its number among the shards of a bucket.
    pub fn shard(&self) -> Option<i64> {
        match self.place() {
            Place::Bucket { shard, .. } => Some(shard.into()),
            _ => None,
        }
    }

    pub fn place(&self) -> Place<'_> {
        Place::of(&self.pk, &self.sk)
    }
}

/// Whether two shards' partition keys differ only in the shard's number.
pub fn is_same_bucket(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|pk| pk.rsplit_once('#').map(|(bucket, _)| bucket));
    one == other
}

impl<'a> Place<'a> {
    pub fn of(pk: &'a str, sk: &str) -> Self {
        let Some((namespace, (kind, name))) = pk
            .split_once('/')
            .and_then(|(namespace, rest)| Some((namespace, rest.split_once('#')?)))
        else {
            return Place::Foreign;
        };
        match (kind, sk) {
            ("SYSTEM", "#VERSION") if pk == REGISTRY => Place::VersionRecord,
            ("SYSTEM", "#CONFIG") => Place::Config {
                namespace,
                level: Level::System,
            },
            ("RESOURCE", "#CONFIG") => Place::Config {
                namespace,
                level: Level::new(None, Some(name)),
            },
            ("ENTITY", "#META") => Place::Entity {
                namespace,
                entity: name,
            },
            ("ENTITY", sk) if let Some(resource) = sk.strip_prefix("#CONFIG#") => Place::Config {
                namespace,
                level: Level::new(Some(name), Some(resource)),
            },
            ("BUCKET", SHARD_SK) => bucket_place(pk).unwrap_or(Place::Foreign),
            ("BUCKET", sk) if sk.starts_with("#OP#") => Place::Bookkeeping,
            ("SYSTEM" | "RESOURCE" | "ENTITY" | "AUDIT", _) => Place::Bookkeeping,
            _ => Place::Foreign,
        }
    }
}

impl Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place() {
            Place::VersionRecord => out.write_str("version record"),
            Place::Config { level, .. } => level.fmt(out),
            Place::Entity { entity, .. } => write!(out, "entity {entity}"),
            Place::Bucket {
                entity,
                resource,
                shard,
                ..
            } => {
                write!(out, "shard {shard} of {entity}'s {resource} bucket")
            }
            Place::Foreign if self.pk.is_empty() => out.write_str("an item"),
            Place::Bookkeeping | Place::Foreign => write!(out, "{} {}", self.pk, self.sk),
        }
    }
}

pub fn bucket_prefix(namespace: &str, entity: &str, resource: &str) -> String {
    format!("{namespace}/BUCKET#{entity}#{resource}#")
}

fn bucket_place(pk: &str) -> Option<Place<'_>> {
    let (id, shard) = BucketId::of_shard(pk)?;
    Some(Place::Bucket {
        namespace: id.namespace,
        entity: id.entity,
        resource: id.resource,
        shard,
    })
}
