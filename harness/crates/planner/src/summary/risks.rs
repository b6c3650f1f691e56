//! The known defects that each stage meets, with splits and races where the table has busy buckets.

use std::collections::BTreeSet;

use super::Summary;
use crate::blame::{self, Blamed};
use crate::harm::Harm;
use crate::rehearsal::Rehearsal;
use crate::result::{Finding, Hazard, Plan, Stage};
use crate::route::{Move, Part};
use crate::script::{Traffic, Trial};
use crate::traffic::Target;
use crate::wording;
use base::error::Result;

impl Summary<'_> {
    /// `orders` are the safe one, whose stages `plan` has by now, and then each with a way back.
    pub(super) fn add_risks(&mut self, orders: &[Vec<Move>], plan: &mut Plan) -> Result<()> {
        self.add_splits(&orders[0], plan)?;
        let (search, route) = (self.search, self.rehearser.route);
        for attempt in orders.iter().filter_map(|order| search.attempt(order)) {
            let (rehearsal, order) = (&attempt.rehearsal, &attempt.rehearsal.trial.order);
            for (id, stage) in route.ids(order).into_iter().zip(1..) {
                let of_the_stage = |harms: &[Harm]| {
                    Vec::from_iter(
                        harms
                            .iter()
                            .filter(|harm| harm.stage.max(1) == stage)
                            .cloned(),
                    )
                };
                for risk in self.findings(&of_the_stage(&attempt.risks), rehearsal) {
                    add_risk(plan, &format!("From `{id}` on"), risk);
                }
                let printed = match *order == orders[0] {
                    true => plan.stages.get_mut(stage - 1),
                    false => stage
                        .checked_sub(orders[0].len() + 1)
                        .and_then(|index| plan.rollback.get_mut(index)),
                };
                printed.into_iter().for_each(|printed| {
                    self.name_defects(&of_the_stage(&rehearsal.harms), printed)
                });
            }
        }
        Ok(())
    }

    /// Each stage by itself, beside the table as it is.
    fn add_splits(&mut self, there: &[Move], plan: &mut Plan) -> Result<()> {
        let (rehearser, route) = (self.rehearser, self.rehearser.route);
        if !rehearser.sample.targets().any(Target::is_stressed) {
            return Ok(());
        }
        let trials = Vec::from_iter(
            (0..=there.len()).map(|count| Trial::after(&there[..count], Traffic::Stress)),
        );
        let rehearsals = rehearser.play_all(&trials)?;
        let (today, stages) = rehearsals.split_first().expect("there is a trial of today");
        let shows = |rehearsal: &Rehearsal, id: &Option<String>| {
            rehearsal.harms.iter().any(|harm| harm.listed_as == *id)
        };
        for (index, rehearsal) in stages.iter().enumerate() {
            self.name_defects(&rehearsal.harms, &mut plan.stages[index]);
            let is_a_risk = |harm: &Harm| harm.listed_as.is_some() && !rehearser.request.is_strict;
            let Blamed { hazards, risks } =
                blame::triage(&rehearsal.harms, &today.harms, is_a_risk);
            let ids = BTreeSet::from_iter(risks.iter().map(|harm| &harm.listed_as));
            for id in ids {
                let own =
                    Vec::from_iter(risks.iter().filter(|harm| harm.listed_as == *id).cloned());
                let last = stages
                    .iter()
                    .rposition(|later| shows(later, id))
                    .unwrap_or(index);
                let is_of_the_old = own.iter().all(|harm| harm.build != route.to.label);
                let end = if there[last].part == Part::Clients && is_of_the_old {
                    last
                } else {
                    last + 1
                };
                let until = there.get(end).map_or("on".to_owned(), |step| {
                    format!("until `{}` is done", route.id(*step))
                });
                let when = format!(
                    "From `{}` {until}, when a busy bucket is split",
                    route.id(there[index])
                );
                self.findings(&own, rehearsal)
                    .into_iter()
                    .for_each(|risk| add_risk(plan, &when, risk));
            }
            let accounts = wording::accounts(&hazards, &rehearsal.tallies, self.census);
            if let Some(first) = accounts.first().map(|account| account.harms[0]) {
                self.split_hazard.get_or_insert(route.id(there[index]));
                plan.hazards.push(Hazard {
                    order: route.ids(&there[..=index]),
                    message: format!(
                        "When a busy bucket is split or raced for: {}",
                        wording::summary(&accounts)
                    ),
                    example: first.example.clone(),
                    scenario: self.attach(rehearsal, first.batch),
                });
            }
        }
        Ok(())
    }

    fn name_defects(&self, harms: &[Harm], stage: &mut Stage) {
        let suite = self.rehearser.engine.suite;
        for id in BTreeSet::from_iter(harms.iter().flat_map(|harm| &harm.listed_as)) {
            let defect = suite
                .defects
                .iter()
                .find(|defect| defect.id == *id)
                .map(|defect| &defect.title);
            let risk = suite
                .claims
                .iter()
                .find(|claim| claim.id == *id)
                .map(|claim| &claim.statement);
            let line = format!(
                "`{id}`: {}.",
                defect
                    .or(risk)
                    .map_or("", |title| title.trim_end_matches('.'))
            );
            stage
                .defects
                .extend((!stage.defects.contains(&line)).then_some(line));
        }
    }
}

/// Each is told once, where it first shows.
fn add_risk(plan: &mut Plan, when: &str, risk: Finding) {
    if plan.risks.iter().all(|known| known.id != risk.id) {
        let message = format!("{when}: {}", risk.message);
        plan.risks.push(Finding { message, ..risk });
    }
}
