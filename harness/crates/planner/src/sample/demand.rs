//! The limits that the callers of a sampled bucket meet.

use super::drawer::Drawer;
use crate::change::Edit;
use crate::manifest::Declared;
use crate::traffic::Demand;
use base::error::Result;
use domain::table::bucket::Bucket;
use domain::table::config::{Limit, Switch};
use domain::table::{BucketId, Key, Level};

impl Drawer<'_> {
    /// A bucket that has a TTL, plain rates and none of config's limits was made with `acquire(limits=)`.
    pub fn overrides(&self, id: BucketId, configured: &[Limit]) -> Result<Option<Vec<Limit>>> {
        let Some((pk, facts)) = self.survey.bucket(id).first() else {
            return Ok(None);
        };
        let holds_config = configured
            .iter()
            .any(|limit| facts.held(&limit.name).is_some());
        if holds_config || !(facts.has_ttl || configured.is_empty()) {
            return Ok(None);
        }
        let item = self.survey.original(&Key::of_shard(pk))?;
        let shard = Bucket(&item.unwrap_or_default());
        let rate = |name: &str| {
            let terms = shard.balance(name)?.terms;
            let limit = Limit {
                capacity: i128::from(terms.capacity / 1000),
                refill_amount: i128::from(terms.refill_amount / 1000),
                refill_period: i128::from(terms.refill_period_ms / 1000),
                ..Limit::named(name)
            };
            let least = (limit.capacity.min(limit.refill_amount)).min(limit.refill_period);
            (least > 0 && shard.schedules(name) == [None, None]).then_some(limit)
        };
        let limits: Option<Vec<Limit>> = shard.limits().map(rate).collect();
        Ok(limits.filter(|limits| !limits.is_empty()))
    }

    /// What callers of a bucket meet, once `edit` is applied if there is one.
    pub fn demand(
        &self,
        id: BucketId,
        parent: Option<&str>,
        edit: Option<&Edit>,
    ) -> Result<Demand> {
        let declared = |level: Level| match edit.filter(|edit| edit.leaves.contains_key(&level)) {
            Some(edit) => Ok(edit.there.levels.get(&level).cloned()),
            None => (self.survey.original(&Key::config(id.namespace, &level)))
                .map(|item| item.as_ref().and_then(Declared::stored)),
        };
        let walk = |entity: &str| -> Result<Vec<Declared>> {
            let levels = Level::walk(entity, id.resource).into_iter();
            levels.map(declared).filter_map(Result::transpose).collect()
        };
        let limits_of = |levels: &[Declared]| {
            let found = levels.iter().find(|level| !level.limits.is_empty());
            found.map(|level| level.limits.clone()).unwrap_or_default()
        };
        let is_disabled = |levels: &[Declared]| {
            levels.iter().find_map(|level| level.switch) == Some(Switch::Disabled)
        };
        let levels = walk(id.entity)?;
        let by_record =
            (self.survey.entity(id.namespace, id.entity)).is_some_and(|entity| entity.cascade);
        let cascades = levels
            .iter()
            .find_map(|level| level.cascade)
            .unwrap_or(by_record);
        let debited = parent.filter(|_| cascades).map(walk).transpose()?;
        let debited = debited.unwrap_or_default();
        let [on_resource, on_any, ..] = id.levels();
        Ok(Demand {
            has_own_config: declared(on_resource)?.or(declared(on_any)?).is_some(),
            limits: limits_of(&levels),
            parent_limits: limits_of(&debited),
            is_disabled: is_disabled(&levels) || is_disabled(&debited),
        })
    }
}
