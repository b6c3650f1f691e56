//! An entity's own record, and a namespace's.

use super::Item;

#[derive(Debug, Clone, Copy, Default)]
pub struct Entity<'a> {
    pub parent: Option<&'a str>,
    pub cascade: bool,
}

impl<'a> Entity<'a> {
    /// Reads an entity's record, or the copy of it that is stamped on a bucket.
    pub fn read(item: &'a Item) -> Self {
        Self {
            parent: item.text("parent_id"),
            cascade: item.flag("cascade").unwrap_or(false),
        }
    }

    /// The entity that an acquire also debits.
    pub fn debited_parent(self) -> Option<&'a str> {
        self.parent.filter(|_| self.cascade)
    }
}

/// Whether the record proves that `set_parent` has moved this entity. That of an entity created by
/// 0.17 cannot: it has an incarnation, and its generation starts from the clock instead of from 0.
pub fn was_moved(item: &Item) -> bool {
    item.integer("pgen")
        .is_some_and(|generation| generation > 0)
        && item.text("pinc").is_none()
}

pub(super) fn namespace_id(registration: &Item) -> Option<&str> {
    registration.text("namespace_id")
}
