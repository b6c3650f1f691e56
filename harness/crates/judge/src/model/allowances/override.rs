//! An acquire's own `limits` and the stored ones share a bucket, which has either.
//!
//! Source: `guide/basic-usage.md`, which gives each precedence.
//! Bound: the bucket keeps the other terms for as long as it would keep a changed default.

use domain::action::Acquire;
use domain::table::config::Limit;

/// The limits that take the place of config's, for the entity and for its parent.
pub fn limits(acquire: &Acquire) -> Option<Vec<Limit>> {
    let given = acquire.limits.as_ref()?.iter();
    Some(given.map(|(name, limit)| limit.as_stored(name)).collect())
}

#[cfg(test)]
mod tests {
    use crate::model::tests::story::*;

    test_bound!(Rate, |past| {
        let story = ten().admit(1).with(json!({"limits": rate(2)}));
        story.admit(9 + past)
    });
}
