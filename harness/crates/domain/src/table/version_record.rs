//! The record that says which Lambdas are deployed and which clients may run.

use super::{Attribute, Item, Key};

const SCHEMA: &str = "schema_version";
const STAMP: &str = "lambda_version";
pub const MINIMUM: &str = "client_min_version";

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct VersionRecord {
    /// The version of the Lambdas, if the record claims one.
    pub stamp: Option<String>,
    pub minimum: Option<String>,
}

/// The version of the table's layout.
pub fn schema(record: &Item) -> Option<&str> {
    record.text(SCHEMA)
}

impl VersionRecord {
    pub fn read(item: &Item) -> Self {
        Self {
            stamp: item.text(STAMP).map(str::to_owned),
            minimum: item.text(MINIMUM).map(str::to_owned),
        }
    }

    /// `stored` with these two values, or a new record if there is none.
    pub fn written_over(&self, stored: Option<&Item>) -> Item {
        let mut item = stored.cloned().unwrap_or_else(|| {
            let mut fresh = Item::with_key(&Key::version_record());
            fresh.set(SCHEMA, Attribute::S("0.10.0".into()));
            fresh
        });
        let minimum = self.minimum.as_deref().unwrap_or("0.0.0");
        item.set(STAMP, Attribute::from_plain(&self.stamp.clone().into()));
        item.set(MINIMUM, Attribute::S(minimum.into()));
        item
    }
}
