//! Makes the plan from what the search found.

mod attachments;
mod callers;
mod coverage;
mod expected;
mod preparations;
mod risks;
mod stages;
mod verdict;

use crate::harm::{Harm, HarmKind};
use crate::rehearsal::{Rehearsal, Rehearser};
use crate::result::{Finding, Hazard, Plan};
use crate::review::Review;
use crate::route::StageId;
use crate::sample::Aliases;
use crate::search::{Attempt, Search};
use crate::shape::Census;
use crate::{Attachments, wording};
use base::error::Result;
use base::text;

struct Summary<'a> {
    rehearser: &'a Rehearser<'a>,
    census: &'a Census<'a>,
    review: &'a Review<'a>,
    search: &'a Search,
    aliases: Aliases,
    /// The first stage that does harm only when a bucket is split or raced for.
    split_hazard: Option<StageId>,
    attachments: Attachments,
    notes: Vec<String>,
}

pub fn conclude<'a>(
    rehearser: &'a Rehearser,
    census: &'a Census,
    review: &'a Review<'a>,
    search: &'a Search,
) -> Result<(Plan, Attachments)> {
    let (request, route, change) = (rehearser.request, rehearser.route, rehearser.change);
    let mut summary = Summary {
        rehearser,
        census,
        review,
        search,
        aliases: rehearser.sample.aliases.clone(),
        split_hazard: None,
        attachments: Attachments::new(),
        notes: [&change.notes[..], &census.notes].concat(),
    };
    let mut plan = Plan {
        from: route.from.iter().map(|build| build.label.clone()).collect(),
        to: route.to.label.clone(),
        anonymized: request.is_anonymous,
        assumptions: summary.assumptions(),
        expected: summary.expected(),
        sample: summary.coverage(),
        already_wrong: summary.already_wrong(),
        ..Plan::unfinished("")
    };
    let failed = || {
        search
            .attempts
            .iter()
            .filter(|attempt| !attempt.hazards.is_empty())
    };
    plan.hazards = failed().map(|attempt| summary.hazard(attempt)).collect();
    summary.add_what_callers_meet(&mut plan)?;
    (plan.verdict, plan.reason) = match summary.harmless_order(&plan) {
        Ok(there) => {
            let orders = failed().map(|attempt| &attempt.rehearsal.trial.order[..]);
            let messages = plan.hazards.iter().map(|hazard| hazard.message.clone());
            summary.add_stages(there, &orders.zip(messages).collect::<Vec<_>>(), &mut plan)?;
            summary.verdict(&plan)
        }
        Err(verdict) => verdict,
    };
    summary.note_settings(&plan);
    plan.notes = summary.notes;
    Ok((plan, summary.attachments))
}

impl Summary<'_> {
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
        let mut harms = today.harms.clone();
        for rule in self.census.errors.keys() {
            harms.retain(|harm| harm.kind != HarmKind::Inspect(rule.id.to_owned()));
        }
        findings.extend(self.findings(&harms, today));
        findings
    }

    fn findings(&mut self, harms: &[Harm], rehearsal: &Rehearsal) -> Vec<Finding> {
        let suite = self.rehearser.engine.suite;
        let accounts = wording::accounts(harms, &rehearsal.tallies, self.census);
        let finding = |account: wording::Account| {
            let id = account.harms.iter().find_map(|harm| harm.listed_as.clone());
            let defect = (suite.defects.iter()).find(|defect| Some(&defect.id) == id.as_ref());
            let example = defect.and_then(|defect| defect.example.as_ref());
            Finding {
                remedy: defect.and_then(|defect| defect.remedy.clone()),
                scenario: Some(self.attach(rehearsal, account.harms[0].batch)),
                message: account.sentence
                    + &text::join(example.map(|text| format!(" On record: {text}")), ""),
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

    fn assumptions(&self) -> Vec<String> {
        let Rehearser { route, request, .. } = self.rehearser;
        let deployment = &route.deployment;
        let clients = format!(
            "The clients use the {} API, open with `auto_update={}`, and run under {}. The stack has {} aggregator.",
            if deployment.is_sync { "sync" } else { "async" },
            if deployment.auto_updates {
                "True"
            } else {
                "False"
            },
            (deployment.policy.as_ref())
                .map_or("no IAM policy (see --policy)", |policy| &policy.description),
            if deployment.lacks_aggregator {
                "no"
            } else {
                "an"
            },
        );
        let code = match request.app {
            Some(_) => "Your `request` is all of your code that uses zae-limiter.",
            None => {
                "Your code copes with what the library now does otherwise. It was not run (see --app)."
            }
        };
        let traffic = match request.survey.usage.is_empty() {
            true => {
                "The table has no usage records, so its buckets' own counters stand for recent traffic."
            }
            false => {
                "The last week's usage records, and the buckets' own counters, stand for the traffic to come."
            }
        };
        let usual = [&clients, code, traffic].map(str::to_owned);
        [&usual[..], &route.assumptions].concat()
    }

    fn note_settings(&mut self, plan: &Plan) {
        let deployment = &self.rehearser.route.deployment;
        if self.census.abandoned > 0 {
            let buckets = text::count(self.census.abandoned, "bucket");
            self.notes.push(format!("No client can open a namespace that is deleted or not registered, so {buckets} of such were left out."));
        }
        if deployment.stack_name.is_none() && !plan.stages.is_empty() {
            self.notes.push(
                "Set `STACK` to the stack's name before you run a command, or plan with --stack."
                    .to_owned(),
            );
        }
        let unnamed = match (&deployment.origin.profile, &deployment.origin.region) {
            (Some(_), _) => None,
            (None, Some(_)) => Some("account"),
            (None, None) => Some("account or region"),
        };
        if let Some(what) = unnamed.filter(|_| !plan.stages.is_empty()) {
            self.notes.push(format!(
                "The commands name no AWS {what}. Run them with the AWS settings that read the table."
            ));
        }
        self.notes.push(match self.rehearser.request.is_anonymous {
            true => "The ids of entities were replaced. The names of namespaces, resources and limits were not.",
            false => "This plan and its files hold the ids of your entities. Before you share them, plan again with --anonymize and another --out.",
        }.to_owned());
    }
}
