//! Makes the plan from what the search found.

mod attachments;
mod coverage;
mod stages;

use std::collections::BTreeMap;

use super::harm::{Harm, Kind};
use super::rehearsal::{Rehearsal, Rehearser};
use super::result::{Coverage, Finding, Hazard, Plan, Verdict};
use super::sample::BEYOND_THE_LIMIT;
use super::search::{Attempt, Search};
use super::shape::Census;
use super::{Attachment, wording};
use crate::base::text;

struct Summary<'a> {
    rehearser: &'a Rehearser<'a>,
    census: &'a Census,
    search: &'a Search,
    /// By path.
    attachments: BTreeMap<String, String>,
    notes: Vec<String>,
}

pub fn conclude(
    rehearser: &Rehearser,
    census: &Census,
    search: &Search,
) -> (Plan, Vec<Attachment>) {
    let Rehearser {
        route,
        change,
        request,
        ..
    } = rehearser;
    let mut summary = Summary {
        rehearser,
        census,
        search,
        attachments: BTreeMap::new(),
        notes: [&route.assumptions[..], &change.notes, &census.notes].concat(),
    };
    let mut plan = Plan {
        from: route.from.iter().map(|build| build.label.clone()).collect(),
        to: route.to.label.clone(),
        anonymized: request.is_anonymous,
        sample: summary.coverage(),
        already_wrong: summary.already_wrong(),
        ..Plan::unfinished("")
    };
    let failed = || search.attempts.iter().filter(|own| !own.hazards.is_empty());
    plan.hazards = failed().map(|attempt| summary.hazard(attempt)).collect();
    (plan.verdict, plan.reason) = summary.verdict(&plan.sample);
    if let Some(there) = search
        .there
        .as_ref()
        .filter(|_| plan.verdict == Verdict::Pass)
    {
        let orders = failed().map(|own| &own.rehearsal.trial.order[..]);
        let messages = plan.hazards.iter().map(|own| own.message.clone());
        summary.add_stages(there, &orders.zip(messages).collect::<Vec<_>>(), &mut plan);
        let stranded = summary.stranded();
        plan.reason += stranded.as_deref().unwrap_or_default();
        plan.reason += &caveats(&plan);
        if request.is_strict && (stranded.is_some() || search.ways_back.contains(&None)) {
            plan.verdict = Verdict::Fail;
            plan.reason += " That is not enough for --strict.";
        }
    }
    if search.there.is_none() && !plan.already_wrong.is_empty() {
        plan.reason += " What is wrong already may be behind them: mend that, and plan again.";
    }
    summary.note_settings();
    plan.notes = summary.notes;
    let attachments = summary.attachments.into_iter();
    (
        plan,
        attachments
            .map(|(path, text)| Attachment { path, text })
            .collect(),
    )
}

/// What a reader of the first line alone must not miss.
fn caveats(plan: &Plan) -> String {
    let stuck = plan
        .stages
        .iter()
        .find(|stage| stage.reversible == Some(false));
    let unrehearsed = plan
        .sample
        .shapes
        .iter()
        .filter(|own| own.not_rehearsed.is_some());
    let caveats = [
        stuck.map(|stage| format!("No way back from `{}` is safe.", stage.id)),
        some(unrehearsed.count(), "shape")
            .map(|count| format!("{count} of bucket could not be rehearsed.")),
        some(plan.risks.len(), "known risk")
            .map(|count| format!("It meets {count} that no order avoids.")),
        some(plan.already_wrong.len(), "fault")
            .map(|count| format!("The table has {count} already.")),
    ];
    (caveats.into_iter().flatten().map(|own| format!(" {own}"))).collect()
}

fn some(count: usize, noun: &str) -> Option<String> {
    (count > 0).then(|| text::count(count, noun))
}

impl Summary<'_> {
    fn verdict(&self, sample: &Coverage) -> (Verdict, String) {
        let Some(there) = &self.search.there else {
            let reason = "No order of the stages is safe. The hazards say what stops each.";
            return (Verdict::Fail, reason.to_owned());
        };
        let reasons = self.rehearser.sample.left_out.values();
        let beyond = reasons.filter(|why| **why == BEYOND_THE_LIMIT).count();
        let (represented, all) = (sample.buckets_represented, sample.buckets);
        let doubt = if beyond > 0 {
            format!(
                "{} passed --max-shapes. Raise it",
                text::count(beyond, "shape")
            )
        } else if represented == 0 || represented * 2 < all {
            format!("the rehearsal stands for only {represented} of the table's {all} buckets")
        } else {
            let order = text::join(self.rehearser.route.ids(there), ", then ");
            return (Verdict::Pass, format!("The safe order is {order}."));
        };
        (
            Verdict::Error,
            format!("No order can be called safe: {doubt}."),
        )
    }

    fn already_wrong(&mut self) -> Vec<Finding> {
        let errors = self.census.errors.iter().map(|(rule, count)| Finding {
            id: Some(rule.id.to_owned()),
            message: format!(
                "{}: `inspect` finds {}.",
                rule.title,
                text::count(*count, "case")
            ),
            remedy: Some(text::join(rule.remedies.0, " Or: ")),
            scenario: None,
        });
        let mut findings: Vec<Finding> = errors.collect();
        let today = &self.search.today;
        let is_told = |harm: &&Harm| matches!(&harm.kind, Kind::Inspect(id) if self.census.errors.keys().any(|rule| rule.id == id));
        let harms: Vec<Harm> = today
            .harms
            .iter()
            .filter(|own| !is_told(own))
            .cloned()
            .collect();
        findings.extend(self.findings(&harms, today));
        findings
    }

    fn findings(&mut self, harms: &[Harm], rehearsal: &Rehearsal) -> Vec<Finding> {
        let suite = self.rehearser.engine.suite;
        let accounts = wording::accounts(harms, &rehearsal.tallies, self.census);
        let finding = |account: wording::Account| {
            let id = account.harms.iter().find_map(|own| own.listed_as.clone());
            let defect = suite
                .defects
                .iter()
                .find(|own| Some(&own.id) == id.as_ref());
            Finding {
                remedy: defect.and_then(|own| own.remedy.clone()),
                scenario: Some(self.attach(rehearsal, account.harms[0].batch)),
                message: account.sentence,
                id,
            }
        };
        accounts.into_iter().map(finding).collect()
    }

    fn hazard(&mut self, attempt: &Attempt) -> Hazard {
        let rehearsal = &attempt.rehearsal;
        let accounts = wording::accounts(&attempt.hazards, &rehearsal.tallies, self.census);
        let first = accounts[0].harms[0];
        Hazard {
            order: self.rehearser.route.ids(&rehearsal.trial.order),
            message: wording::summary(&accounts),
            example: first.example.clone(),
            scenario: self.attach(rehearsal, first.batch),
        }
    }

    fn note_settings(&mut self) {
        let deployment = &self.rehearser.route.deployment;
        if self.census.abandoned > 0 {
            let buckets = text::count(self.census.abandoned, "bucket");
            self.notes.push(format!("No client can open a namespace that is deleted or not registered, so {buckets} of such were left out."));
        }
        if deployment.stack_name.is_none() && self.search.there.is_some() {
            self.notes.push(
                "Set `STACK` to the stack's name before you run a command, or plan with --stack."
                    .to_owned(),
            );
        }
        self.notes.push(format!(
            "Rehearsed {} an aggregator. The clients use the {} API, open with `auto_update={}`, and run under {}.",
            if deployment.lacks_aggregator { "without" } else { "with" },
            if deployment.is_sync { "sync" } else { "async" },
            if deployment.auto_updates { "True" } else { "False" },
            (deployment.policy.as_ref()).map_or("no IAM policy (see --policy)", |own| &own.description)
        ));
        self.notes.push(match self.rehearser.request.is_anonymous {
            true => "The ids of entities were replaced. The names of namespaces, resources and limits were not.",
            false => "This plan and its files hold the ids of your entities. Before you share them, plan again with --anonymize and another --out.",
        }.to_owned());
    }
}
