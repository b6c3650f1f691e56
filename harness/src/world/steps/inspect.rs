//! `inspect`: the rules of `zae-compat inspect`, on the case's table.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Mistake, Performer, StepKind, StepRun};
use crate::base::error::{Error, Result};
use crate::base::version::Version;
use crate::inspect::{Callers, Fleet, RULES, Severity, Survey};

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Inspect {
    /// Versions, usually written as `$role`.
    pub fleet: Vec<String>,
    /// As `--callers`. Left out, it is `use-config`, as an `acquire` without `limits` does.
    pub callers: Option<Callers>,
}

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Findings {
    /// The ids of the rules that fired.
    #[schemars(extend("items" = one_of(RULES.iter().map(|rule| rule.id))))]
    findings: BTreeSet<&'static str>,
    /// The ids of those that found an error.
    #[schemars(extend("incidental" = true, "items" = one_of(RULES.iter().map(|rule| rule.id))))]
    errors: BTreeSet<&'static str>,
    /// The headings that the findings are printed under.
    #[schemars(extend("incidental" = true, "items" = one_of(RULES.iter().map(|rule| rule.title))))]
    titles: BTreeSet<&'static str>,
    /// Each remedy that is printed.
    #[schemars(extend("incidental" = true, "items" = one_of(RULES.iter().flat_map(|rule| rule.remedies.0).copied())))]
    remedies: BTreeSet<&'static str>,
    #[schemars(skip)]
    detail: String,
}

fn one_of(texts: impl Iterator<Item = &'static str>) -> Value {
    json!({"type": "string", "enum": texts.collect::<BTreeSet<_>>()})
}

impl StepKind for Inspect {
    type Observation = Findings;

    const PERFORMER: Performer = Performer::Harness;

    fn validate(&self) -> Result<(), Mistake> {
        let hint = "list versions, such as [\"0.14.0\", $new]";
        let mut versions = self.fleet.iter().map(|version| version.parse::<Version>());
        match versions.find_map(Result::err) {
            Some(why) => Err(Mistake::new(why, hint)),
            None => Mistake::new("the fleet is empty", hint).when(self.fleet.is_empty()),
        }
    }

    async fn run(&self, run: &StepRun<'_>) -> Result<Findings> {
        let versions = self
            .fleet
            .iter()
            .map(|version| version.parse().map_err(Error::bad_input))
            .collect::<Result<_>>()?;
        let survey = Survey::of_whole_table(&run.state().database.table);
        let (mut seen, mut messages) = (Findings::default(), Vec::new());
        let fleet = Fleet::new(versions).with_callers(self.callers.unwrap_or(Callers::UseConfig));
        survey.examine(&fleet, &mut |finding| {
            seen.findings.insert(finding.rule.id);
            if finding.severity == Severity::Error {
                seen.errors.insert(finding.rule.id);
            }
            seen.titles.insert(finding.rule.title);
            seen.remedies.extend(finding.remedy.0);
            messages.push(finding.message);
        });
        seen.detail = messages.join("\n");
        Ok(seen)
    }
}
