//! The stages of the safe order and of the way back, with the risks that they meet.

use super::Summary;
use crate::advice::Adviser;
use crate::change::Edit;
use crate::folder;
use crate::result::{Finding, Plan, Stage};
use crate::route::Move;

impl Summary<'_> {
    pub(super) fn add_stages(
        &mut self,
        there: &[Move],
        hazards: &[(&[Move], String)],
        plan: &mut Plan,
    ) {
        let (search, route) = (self.search, self.rehearser.route);
        let mut files = Vec::new();
        for Edit { there, back, .. } in &self.rehearser.change.edits {
            files.push([self.file(there, "apply"), self.file(back, "restore")]);
        }
        let adviser = Adviser {
            rehearser: self.rehearser,
            search,
            files: &files,
            hazards,
        };
        let mut orders = vec![there.to_vec()];
        for (index, way_back) in search.ways_back.iter().enumerate() {
            plan.stages.push(Stage {
                reversible: Some(way_back.is_some()),
                way_back: route.ids(way_back.as_deref().unwrap_or_default()),
                irreversible: adviser.irreversible(there[index]),
                scenarios: self.attach_all(there),
                ..adviser.stage(there, index)
            });
            orders.extend((way_back.iter()).map(|back| [&there[..=index], back].concat()));
        }
        plan.stages.push(adviser.verify(there));
        // The way back from an earlier stage may do harm after the last.
        if let [_, .., order] = orders.as_slice()
            && order.len() == 2 * there.len()
        {
            for index in order.len() / 2..order.len() {
                plan.rollback.push(Stage {
                    scenarios: self.attach_all(order),
                    ..adviser.stage(order, index)
                });
            }
            plan.rollback.push(adviser.verify(order));
        }
        self.add_risks(&orders, plan);
        self.drop_unnamed_scenarios(plan);
    }

    fn add_risks(&mut self, orders: &[Vec<Move>], plan: &mut Plan) {
        let (search, route) = (self.search, self.rehearser.route);
        for attempt in orders.iter().filter_map(|order| search.attempt(order)) {
            let ids = route.ids(&attempt.rehearsal.trial.order);
            for (id, stage) in ids.into_iter().zip(1..) {
                let harms = attempt
                    .risks
                    .iter()
                    .filter(|harm| harm.stage.max(1) == stage);
                for risk in self.findings(&Vec::from_iter(harms.cloned()), &attempt.rehearsal) {
                    if plan.risks.iter().all(|known| known.id != risk.id) {
                        let message = format!("From `{id}` on: {}", risk.message);
                        plan.risks.push(Finding { message, ..risk });
                    }
                }
            }
        }
    }

    fn drop_unnamed_scenarios(&mut self, plan: &Plan) {
        let risks = plan.risks.iter().chain(&plan.already_wrong);
        let stages = plan.stages.iter().chain(&plan.rollback);
        let named: Vec<&String> = (risks.flat_map(|risk| &risk.scenario))
            .chain(stages.flat_map(|stage| &stage.scenarios))
            .chain(plan.hazards.iter().map(|hazard| &hazard.scenario))
            .collect();
        (self.attachments).retain(|path, _| !folder::is_scenario(path) || named.contains(&path));
    }
}
