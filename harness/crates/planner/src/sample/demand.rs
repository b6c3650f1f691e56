//! The limits that the callers of a sampled bucket meet.

use super::drawer::Drawer;
use crate::change::Edit;
use crate::manifest::Declared;
use crate::shape::Address;
use crate::traffic::Demand;
use base::error::Result;
use domain::table::bucket::Bucket;
use domain::table::config::{Limit, Switch};
use domain::table::{Key, Level};

impl Drawer<'_> {
    /// A bucket that has a TTL, plain rates and none of config's limits was made with `acquire(limits=)`.
    pub fn overrides(&self, address: &Address, configured: &[Limit]) -> Result<Option<Vec<Limit>>> {
        let shards =
            (self.survey).bucket(&address.namespace_id, &address.entity, &address.resource);
        let Some((pk, facts)) = shards.first() else {
            return Ok(None);
        };
        let holds_config = configured.iter().any(|own| facts.held(&own.name).is_some());
        if holds_config || !(facts.has_ttl || configured.is_empty()) {
            return Ok(None);
        }
        let item = self
            .survey
            .original(&Key::of_shard(pk))?
            .unwrap_or_default();
        let shard = Bucket(&item);
        let rate = |name: &str| {
            let terms = shard.balance(name)?.terms;
            let limit = Limit {
                name: name.to_owned(),
                capacity: i128::from(terms.capacity / 1000),
                refill_amount: i128::from(terms.refill_amount / 1000),
                refill_period: i128::from(terms.refill_period_ms / 1000),
                ..Limit::default()
            };
            let least = limit
                .capacity
                .min(limit.refill_amount)
                .min(limit.refill_period);
            (least > 0 && shard.schedules(name) == [None, None]).then_some(limit)
        };
        let limits: Option<Vec<Limit>> = shard.limits().map(rate).collect();
        Ok(limits.filter(|limits| !limits.is_empty()))
    }

    /// What callers of a bucket meet, once `edit` is applied if there is one.
    pub fn demand(
        &self,
        address: &Address,
        parent: Option<&str>,
        edit: Option<&Edit>,
    ) -> Result<Demand> {
        let id = &address.namespace_id;
        let declared = |level: Level| match edit.filter(|edit| edit.touches(&level)) {
            Some(edit) => Ok(edit.there.levels.get(&level).cloned()),
            None => (self.survey.original(&Key::config(id, &level)))
                .map(|item| item.as_ref().and_then(Declared::stored)),
        };
        let walk = |entity: &str| -> Result<Vec<Declared>> {
            let levels = Level::walk(entity, &address.resource).into_iter();
            levels.map(declared).filter_map(Result::transpose).collect()
        };
        let limits = |levels: &[Declared]| {
            let found = levels.iter().find(|own| !own.limits.is_empty());
            found.map(|own| own.limits.clone()).unwrap_or_default()
        };
        let is_disabled = |levels: &[Declared]| {
            levels.iter().find_map(|own| own.switch) == Some(Switch::Disabled)
        };
        let own = walk(&address.entity)?;
        let by_record = (self.survey.entity(id, &address.entity)).is_some_and(|own| own.cascade);
        let cascades = own.iter().find_map(|own| own.cascade).unwrap_or(by_record);
        let debited = parent.filter(|_| cascades).map(walk).transpose()?;
        let debited = debited.unwrap_or_default();
        let [on_resource, on_any, ..] = Level::walk(&address.entity, &address.resource);
        Ok(Demand {
            has_own_config: declared(on_resource)?.or(declared(on_any)?).is_some(),
            limits: limits(&own),
            parent_limits: limits(&debited),
            is_disabled: is_disabled(&own) || is_disabled(&debited),
        })
    }
}
