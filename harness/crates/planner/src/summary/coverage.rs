//! What the rehearsal stands for.

use super::Summary;
use crate::result::{Coverage, Shape};
use crate::shape::Group;

impl Summary<'_> {
    pub(super) fn coverage(&self) -> Coverage {
        let (search, sample) = (self.search, self.rehearser.sample);
        let safe = search
            .there
            .as_ref()
            .and_then(|order| search.attempt(order));
        let rehearsal = safe.map_or(&search.today, |own| &own.rehearsal);
        let last_stage = rehearsal.trial.order.len();
        // Traffic that is never admitted shows nothing, unless config means to refuse it.
        let is_exercised = |shape: usize| {
            let mut tallies = rehearsal.tallies.iter();
            let mut targets = sample.targets().filter(|own| own.shape == shape);
            tallies.any(|(&(stage, own, _), tally)| {
                (stage, own) == (last_stage, shape) && tally.is_ever_admitted
            }) || targets.all(|own| {
                let demand = if safe.is_some() {
                    &own.after
                } else {
                    &own.before
                };
                demand.is_disabled || demand.limits.is_empty()
            })
        };
        let shape = |(index, group): (usize, &Group)| {
            let unexercised = || (!is_exercised(index)).then_some("no request for it was admitted");
            let why = sample.left_out.get(&index).copied().or_else(unexercised);
            Shape {
                description: group.description.clone(),
                buckets: group.buckets,
                example: sample.examples[index].clone(),
                not_rehearsed: why.map(str::to_owned),
            }
        };
        let mut shapes: Vec<Shape> = self.census.groups.iter().enumerate().map(shape).collect();
        shapes.extend((self.census.damaged > 0).then(|| Shape {
            description: "damaged shards".to_owned(),
            buckets: self.census.damaged,
            example: "see `zae-compat inspect`".to_owned(),
            not_rehearsed: Some("its numbers cannot be read".to_owned()),
        }));
        let rehearsed = shapes.iter().filter(|own| own.not_rehearsed.is_none());
        let attempts = search.attempts.iter().map(|own| &own.rehearsal);
        let clock = jiff::Timestamp::from_second(sample.start_ms / 1000).expect("it is in range");
        Coverage {
            items: self.rehearser.request.survey.items,
            buckets: shapes.iter().map(|own| own.buckets).sum(),
            buckets_represented: rehearsed.map(|own| own.buckets).sum(),
            buckets_rehearsed: sample.targets().count(),
            orders: search.attempts.len(),
            requests: attempts
                .chain([&search.today])
                .map(|own| own.requests)
                .sum(),
            clock: clock.to_string(),
            shapes,
        }
    }
}
