//! What `status` is to hold the table to.

use super::Summary;
use crate::expected::{Expected, FORMAT, debts_in, managed_in, name_of};
use crate::rehearsal::Rehearser;
use domain::table::Key;
use domain::table::version_record::VersionRecord;

impl Summary<'_> {
    pub(super) fn expected(&self) -> Expected {
        let Rehearser {
            request,
            route,
            change,
            sample,
            ..
        } = self.rehearser;
        let survey = request.survey;
        let applied = (self.review.applied.levels.iter()).flat_map(|(namespace, levels)| {
            let levels = levels.iter();
            levels.map(|(level, after)| (name_of(&Key::config(namespace, level)), after.digest))
        });
        let deep = debts_in(survey).filter(|(.., debt)| debt.is_deep);
        let edited = change.edits.iter().map(|edit| &edit.namespace_id);
        let levels = survey.levels.iter();
        Expected {
            plan_expects: FORMAT,
            namespaces: change.namespaces.clone(),
            clock_ms: sample.start_ms,
            stamps: [
                VersionRecord::read(&change.record).stamp,
                Some(route.to.own_version.clone()),
            ],
            clients: vec![route.from[0].version.clone(), route.to.version.clone()],
            minimum: change.minimum.clone(),
            hardened: self.review.hardened_on.clone(),
            debts: deep
                .map(|(name, _, _, is_soft, _)| (name, is_soft))
                .collect(),
            managed: edited
                .map(|id| (id.clone(), managed_in(survey, id)))
                .collect(),
            applied: applied.collect(),
            levels: levels
                .map(|(key, facts)| (name_of(key), facts.digest))
                .collect(),
        }
    }
}
