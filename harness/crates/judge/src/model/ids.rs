//! The names of buckets and of their limits.

use std::fmt::{self, Display};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct BucketId {
    pub entity: String,
    pub resource: String,
}

/// One limit of one entity on one resource.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct AccountId {
    pub entity: String,
    pub resource: String,
    pub limit: String,
}

impl BucketId {
    pub fn new(entity: &str, resource: &str) -> Self {
        let (entity, resource) = (entity.to_owned(), resource.to_owned());
        Self { entity, resource }
    }

    pub fn account(&self, limit: &str) -> AccountId {
        AccountId {
            entity: self.entity.clone(),
            resource: self.resource.clone(),
            limit: limit.to_owned(),
        }
    }
}

impl AccountId {
    pub fn bucket(&self) -> BucketId {
        BucketId::new(&self.entity, &self.resource)
    }
}

impl Display for AccountId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (entity, resource) = (&self.entity, &self.resource);
        write!(out, "`{}` of {entity} on {resource}", self.limit)
    }
}
