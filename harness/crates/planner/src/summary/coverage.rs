//! What the rehearsal stands for.

use super::Summary;
use crate::result::{Coverage, Shape};
use crate::shape::Group;
use crate::traffic::Demand;

impl Summary<'_> {
    pub(super) fn coverage(&self) -> Coverage {
        let (search, sample) = (self.search, self.rehearser.sample);
        let safe = (search.there.as_ref()).and_then(|order| search.attempt(order));
        let rehearsal = safe.map_or(&search.today, |attempt| &attempt.rehearsal);
        let last_stage = rehearsal.trial.order.len();
        // Traffic that is never admitted shows nothing, unless config means to refuse it.
        let is_exercised = |shape: usize| {
            let mut tallies = rehearsal.tallies.iter();
            let mut targets = sample.targets().filter(|target| target.shape == shape);
            let is_meant = |demand: &Demand| demand.is_disabled || demand.limits.is_empty();
            tallies.any(|((stage, asked, _), tally)| {
                (*stage, *asked) == (last_stage, shape) && tally.is_ever_admitted
            }) || targets.all(|target| is_meant(safe.map_or(&target.before, |_| &target.after)))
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
        let rehearsed = shapes.iter().filter(|shape| shape.not_rehearsed.is_none());
        let attempts = search.attempts.iter().map(|attempt| &attempt.rehearsal);
        let rehearsals = attempts.chain([&search.today]);
        let clock = jiff::Timestamp::from_second(sample.start_ms / 1000).expect("it is in range");
        Coverage {
            items: self.rehearser.request.survey.items,
            buckets: shapes.iter().map(|shape| shape.buckets).sum(),
            buckets_represented: rehearsed.map(|shape| shape.buckets).sum(),
            buckets_rehearsed: sample.targets().count(),
            orders: search.attempts.len(),
            requests: rehearsals.map(|rehearsal| rehearsal.requests).sum(),
            clock: clock.to_string(),
            shapes,
        }
    }
}
