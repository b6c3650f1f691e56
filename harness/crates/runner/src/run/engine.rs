//! Plays one case and judges it.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::time::Duration;

use itertools::Itertools;

use super::baseline::Baselines;
use super::comparison::Comparison;
use super::contrast::Replay;
use super::cut_off::CutOff;
use super::evidence::Evidence;
use super::result::{CaseResult, Problem, Status};
use super::reuse::Archive;
use super::timeline::Timeline;
use super::tracing::Tracing;
use super::{Debugging, trace};
use crate::audit::Audit;
use crate::feature::Features;
use base::error::Result;
use base::text;
use domain::history::History;
use domain::script::Script;
use domain::transcript::Scrutiny;
use host::interrupt;
use host::output::{self, inert, say};
use judge::breach::Subject;
use judge::model::Violation;
use judge::model::curve::{self, Curve};
use judge::triage::{Finding, LEFT_OPEN, Triage, Triaged};
use judge::{Failure, Judgement, Standing, known, snapshot};
use scenario::{Case, Plan, Suite};
use simulator::Simulator;
use simulator::driver::Servers;
use simulator::store::Backend;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Snapshots {
    Required,
    ComparedIfPresent,
    Ignored,
}

/// Which failures fail their case.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Strictness {
    New,
    /// Those that are inherited too.
    Unlisted,
    Any,
}

pub struct Engine<'a> {
    pub suite: &'a Suite,
    pub snapshots: Snapshots,
    pub strictness: Strictness,
    /// With none, every failure that is not listed for its case is new.
    pub baselines: Option<Baselines>,
    /// What the candidate has that its baseline lacks, if the run has cases for it.
    pub features: Option<Features>,
    pub archive: Option<Archive>,
    /// Whether a case that does not pass gets its evidence only when [asked](Self::evidence).
    pub defers_evidence: bool,
    pub(super) tracing: Option<Tracing>,
    pub(super) debugging: Debugging,
    pub simulator: Simulator,
    cut_off: CutOff,
}

impl<'a> Engine<'a> {
    pub fn new(suite: &'a Suite, backend: Backend, patience: Duration) -> Self {
        Self {
            suite,
            snapshots: Snapshots::Ignored,
            strictness: Strictness::New,
            baselines: None,
            features: None,
            archive: None,
            defers_evidence: false,
            tracing: None,
            debugging: Debugging::default(),
            simulator: Simulator {
                servers: Servers::new(patience),
                backend,
            },
            cut_off: CutOff::default(),
        }
    }

    /// Whether actors do without the driver's short path past the AWS SDK.
    pub fn with_whole_sdk(mut self, whole_sdk: bool) -> Self {
        if whole_sdk {
            self.simulator.servers.take_no_shortcuts();
        }
        self
    }

    pub fn trace(&mut self, tracing: Tracing) {
        self.simulator.servers.traced = tracing.builds().cloned().collect();
        self.tracing = Some(tracing);
    }

    pub fn tracing(&self) -> Option<&Tracing> {
        self.tracing.as_ref()
    }

    pub fn debug(&mut self, debugging: Debugging) {
        self.simulator.servers.has_debugger = debugging.stops.is_some();
        self.debugging = debugging;
    }

    /// Looks for a use of each new input, which the cases of the features then need.
    pub fn find_uses(&mut self, wanted: &dyn Fn(&str) -> bool, jobs: usize) -> Result<()> {
        let features = self.features.as_mut();
        features.map_or(Ok(()), |features| {
            features.search(&self.simulator, wanted, jobs)
        })
    }

    pub(super) fn servers(&self) -> &Servers {
        &self.simulator.servers
    }

    /// Only this play is debugged. Those that it is compared with go by the plan's own script.
    pub fn play(&self, case: &Case, seed: u64) -> Result<(Plan, History)> {
        let plan = case.plan(seed)?;
        let history = match self.debugging.scrutiny(&plan) {
            Scrutiny::None => self.simulator.run(&plan.script),
            scrutiny => self.play_watched(&plan.script, scrutiny),
        }?;
        Ok((plan, history))
    }

    pub(super) fn play_watched(&self, script: &Script, scrutiny: Scrutiny) -> Result<History> {
        self.simulator.run(&Script {
            scrutiny,
            ..script.clone()
        })
    }

    pub fn run(&self, case: &Case, seed: u64) -> CaseResult {
        if case.cast.is_empty() {
            return CaseResult::not_run(
                case,
                Status::Skip,
                &format!(
                    "no builds of this run fit its actors ({})",
                    case.scenario.describe_roles()
                ),
            );
        }
        if let Some(judged) = self.judge_without_a_script(case, seed) {
            return match judged {
                Ok(result) => self.concluded(case, result),
                Err(error) => CaseResult::not_run(case, Status::Error, &error.to_string()),
            };
        }
        if self.simulator.servers.has_debugger {
            say(inert(&format!("Debugging {}", case.id)));
        }
        match self.play(case, seed) {
            Ok((plan, _)) if plan.notes.is_empty() => {
                CaseResult::not_run(case, Status::Skip, "`when` leaves it no step")
            }
            Ok((plan, history)) => {
                let mut result = self.judge(case, &plan, &history);
                let is_left_open = result.failures.iter().any(|failure| failure.is_left_open);
                if result.status == Status::Error && is_left_open {
                    return CaseResult::not_run(case, Status::Skip, LEFT_OPEN);
                }
                if result.status == Status::Fail && !result.only_differs() {
                    self.cut_off.count_a_broken_case();
                }
                result.curves = curves(&history, &result);
                if result.status >= Status::Error && self.debugging.is_on() {
                    result.evidence = Evidence::of(&history, &result.failures);
                } else if result.status >= Status::Error && !self.defers_evidence {
                    result.evidence = self.evidence(case, seed, &result);
                }
                if self.debugging.prints_trace {
                    say(inert(&trace::render(
                        &plan,
                        &history,
                        &result,
                        output::is_verbose(),
                    )));
                }
                result
            }
            Err(error) => CaseResult::not_run(case, Status::Error, &error.to_string()),
        }
    }

    /// None unless the case is an audit, or is of a new feature.
    fn judge_without_a_script(&self, case: &Case, seed: u64) -> Option<Result<CaseResult>> {
        let baselines = self.baselines.as_ref()?;
        let triage = Triage {
            suite: self.suite,
            case,
            builds: Some(baselines.builds_for(case)),
        };
        if let Some(audit) = Audit::of(case) {
            return Some(audit.judge(&self.simulator, baselines, &triage, seed));
        }
        let features = self.features.as_ref()?;
        features
            .word_of(case)
            .map(|_| features.judge(&self.simulator, &triage))
    }

    /// Plays a case that did not pass once more, watched.
    pub fn evidence(&self, case: &Case, seed: u64, result: &CaseResult) -> Evidence {
        // A build that hangs would be waited for all over again.
        let may_hang = result.problem.is_some() && self.servers().has_met_a_hang();
        if interrupt::requested() || may_hang || result.trace_hash.is_empty() {
            return Evidence::default();
        }
        let watch = |plan: Plan| self.play_watched(&plan.script, Scrutiny::Transcript);
        let evidence = case.plan(seed).and_then(watch).map(|watched| Evidence {
            has_diverged: watched.trace_hash != result.trace_hash,
            ..Evidence::of(&watched, &result.failures)
        });
        evidence.unwrap_or_default()
    }

    /// Checks a history, and says of each failure whether it is known or inherited.
    pub fn examine(&self, case: &Case, plan: &Plan, history: &History) -> Judgement {
        let mut judgement = judge::judge(&case.scenario, plan, history);
        let findings = judgement.failures.drain(..).map(Finding::from).collect();
        let comparison = self.comparison(case, plan, history);
        judgement.failures = self.triage(case, comparison.as_ref(), findings).failures;
        judgement
    }

    /// None if it compares nothing.
    fn comparison<'c>(
        &'c self,
        case: &'c Case,
        plan: &'c Plan,
        history: &'c History,
    ) -> Option<Comparison<'c>> {
        let baselines = self.baselines.as_ref()?;
        Some(Comparison::new(
            &self.simulator,
            baselines,
            case,
            plan,
            history,
        ))
    }

    fn triage(
        &self,
        case: &Case,
        comparison: Option<&Comparison>,
        findings: Vec<Finding>,
    ) -> Triaged {
        let triage = Triage {
            suite: self.suite,
            case,
            builds: comparison.map(|comparison| comparison.builds),
        };
        let replay = LazyCell::new(|| Replay::new(comparison.expect("it has builds")));
        // A run that reuses nothing is asked for every case in full.
        let is_hurried = self.archive.as_ref().is_some_and(|archive| archive.is_read);
        triage.sort(findings, &|_, measures, is_listed| {
            let ask = |gives_up: &dyn Fn() -> bool| match &*replay {
                Ok(replay) => replay.contrast(measures, is_listed, gives_up),
                Err(contrast) => contrast.clone(),
            };
            match is_hurried {
                true => self.cut_off.contrast(is_listed, ask),
                false => ask(&|| false),
            }
        })
    }

    pub fn judge(&self, case: &Case, plan: &Plan, history: &History) -> CaseResult {
        let judgement = judge::judge(&case.scenario, plan, history);
        let mut findings = Vec::from_iter(judgement.failures.into_iter().map(Finding::from));
        let mut problem = problem(case, plan, history);
        let comparison = self.comparison(case, plan, history);
        let comparison = comparison.as_ref();
        match (comparison.filter(|_| problem.is_none())).map_or(Ok(Vec::new()), Comparison::diffs) {
            Ok(changes) => findings.extend(changes),
            Err(error) => {
                let (line, message) = (None, error.to_string());
                problem = Some(Problem { line, message });
            }
        }
        let Triaged {
            mut failures,
            mut differences,
        } = self.triage(case, comparison, findings);
        let observed = snapshot::render(&plan.notes, history);
        let listed = known::listed_for(self.suite, case);
        // A case that is listed as a defect has no snapshot. Any other keeps its own, whatever is known of it.
        let keeps_snapshot =
            failures.is_empty() || listed.is_empty() && !failures.iter().any(Failure::is_fatal);
        if keeps_snapshot
            && problem.is_none()
            && case.scenario.header.snapshot
            && self.snapshots != Snapshots::Ignored
        {
            let is_required = self.snapshots == Snapshots::Required;
            let mismatch = snapshot::compare(case, &observed, is_required).map(Finding::from);
            let triaged = self.triage(case, comparison, Vec::from_iter(mismatch));
            failures.splice(..0, triaged.failures);
            differences.extend(triaged.differences);
        }
        let result = CaseResult {
            trace_hash: history.trace_hash.clone(),
            timeline: Timeline::of(plan, history, &failures),
            failures,
            problem,
            accepted: judgement.accepted,
            tallies: judgement.tallies,
            observed,
            keeps_snapshot,
            differences,
            warnings: warnings(case, history),
            change_set: match case.scenario.header.shows_change_set {
                true => history.change_set.clone(),
                false => Vec::new(),
            },
            ..CaseResult::new(case, Status::Pass).with_parts(history)
        };
        self.concluded(case, result)
    }

    /// Gives a result the status that its failures and its problem come to.
    fn concluded(&self, case: &Case, mut result: CaseResult) -> CaseResult {
        let failures = &result.failures;
        result.problem = result
            .problem
            .or_else(|| failures.iter().find_map(undecided));
        let fails = |failure: &Failure| match self.strictness {
            Strictness::New => failure.is_fatal(),
            Strictness::Unlisted => failure.known_as.is_none(),
            Strictness::Any => true,
        };
        result.status = match &result.problem {
            _ if failures.iter().any(fails) => Status::Fail,
            Some(_) => Status::Error,
            None if failures.is_empty() => Status::Pass,
            None => Status::Known,
        };
        result.known = failures
            .iter()
            .flat_map(|failure| &failure.excuses)
            .unique()
            .cloned()
            .collect();
        if result.status == Status::Pass {
            result.fixed = known::listed_for(self.suite, case);
        }
        result
    }
}

/// Each names the builds of the case, one of which the template is from.
fn warnings(case: &Case, history: &History) -> Vec<String> {
    if !case.scenario.header.warns_of_limits {
        return Vec::new();
    }
    let labels = BTreeSet::from_iter(case.cast.iter().map(|(_, player)| &player.build.label));
    let builds = text::join(labels, " or ");
    let warning = |usage| format!("in {builds}, {usage}");
    history.near_limits.iter().map(warning).collect()
}

/// For the breaches of its failures, in their order, and then for those that it shows on purpose.
fn curves(history: &History, result: &CaseResult) -> Vec<Curve> {
    let breaches = Vec::from_iter(result.failures.iter().flat_map(|failure| &failure.breaches));
    let is_declared = !result.accepted.is_empty();
    if breaches.is_empty() && !is_declared {
        return Vec::new();
    }
    curve::curves(history, |violation: &Violation| {
        let subject = Subject::Account(violation.account.clone()?);
        let rank = breaches.iter().position(|breach| {
            breach.subject == subject && breach.signature.invariant == violation.invariant
        });
        rank.or(is_declared.then_some(usize::MAX))
    })
}

fn undecided(failure: &Failure) -> Option<Problem> {
    let Failure {
        check,
        message,
        line,
        ..
    } = failure;
    (failure.standing == Some(Standing::Undecided)).then(|| Problem {
        line: Some(*line),
        message: format!(
            "Whether `{check}` is worse than on the baseline is undecided\n{message}\n{}",
            text::join(&failure.detail, "")
        ),
    })
}

/// Why the case shows less than its scenario meant it to.
fn problem(case: &Case, plan: &Plan, history: &History) -> Option<Problem> {
    let header = &case.scenario.header;
    let must_fire = !header.optional_faults && !header.generated;
    let unmet = history.unmet.first().filter(|_| must_fire).map(|(step, pattern)| {
        let cause = format!(
            "it never sent the request that its fault or hold waits for ({pattern}), so the case shows nothing"
        );
        (Some(*step), cause)
    });
    let (step, cause) = history
        .stopped
        .as_ref()
        .map(|(step, error)| (*step, error.to_string()))
        .or(unmet)?;
    let note = step.map(|step| &plan.notes[step]);
    let during = note.map_or_else(|| "after the last step".to_owned(), judge::title);
    Some(Problem {
        line: note.map(|note| note.at.line),
        message: format!("{during}: {cause}"),
    })
}
