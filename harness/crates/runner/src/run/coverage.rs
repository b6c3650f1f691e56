//! Which of the candidate's functions and lines a run reached.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{env, fs};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use similar::{ChangeTag, TextDiff};

use super::result::CaseResult;
use base::error::{Context, Result};
use domain::build::Build;
use domain::reach::Reach;
use host::files;
use installer::Definition;

/// How the paths of the modules that no case can run begin, and what they are for.
const LEFT_OUT: [(&str, &str); 4] = [
    ("zae_limiter/loadtest/", "load testing"),
    ("zae_limiter/locust.py", "load testing"),
    ("zae_limiter/visualization/", "plots"),
    ("zae_limiter/local.py", "local development"),
];

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct CodeCoverage {
    /// The build from which `changed` lines differ.
    pub baseline: Option<String>,
    /// By path, such as `zae_limiter/bucket.py`.
    pub modules: BTreeMap<String, Module>,
    /// The modules that are not counted, each with what it is for.
    pub left_out: BTreeMap<String, String>,
}

/// Only lines inside functions count. The others run at import.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Module {
    pub functions: Vec<Definition>,
    pub reached: BTreeSet<u32>,
    pub changed: BTreeSet<u32>,
}

impl CodeCoverage {
    pub fn measure(
        candidate: &Build,
        baseline: Option<&Build>,
        results: &mut [CaseResult],
    ) -> Result<Self> {
        note_by_case(results)?;
        let mut reach = Reach::default();
        for result in results {
            reach.absorb(std::mem::take(&mut result.reach));
        }
        let mut coverage = Self {
            baseline: baseline.map(|build| build.label.clone()),
            modules: BTreeMap::new(),
            left_out: BTreeMap::new(),
        };
        for (path, functions) in installer::functions(candidate)? {
            if let Some((_, purpose)) = LEFT_OUT.iter().find(|(start, _)| path.starts_with(start)) {
                coverage.left_out.insert(path, (*purpose).to_owned());
            } else if !functions.is_empty() {
                let lines = lines_of(&functions);
                let changed = baseline.map(|baseline| changed_lines(baseline, candidate, &path));
                let module = Module {
                    reached: &reach.0.remove(&path).unwrap_or_default() & &lines,
                    changed: &changed.transpose()?.unwrap_or_default() & &lines,
                    functions,
                };
                coverage.modules.insert(path, module);
            }
        }
        Ok(coverage)
    }

    /// Adds what another part of the run reached.
    pub fn absorb(&mut self, other: Self) {
        for (path, module) in other.modules {
            let reached = module.reached.clone();
            let module = self.modules.entry(path).or_insert(module);
            module.reached.extend(reached);
        }
    }
}

impl Module {
    pub fn has_entered(&self, function: &Definition) -> bool {
        !function.lines.is_disjoint(&self.reached)
    }

    pub fn lines(&self) -> BTreeSet<u32> {
        lines_of(&self.functions)
    }

    /// How many of its functions were entered, and how many it has.
    pub fn function_share(&self) -> (usize, usize) {
        let entered = self.functions.iter().filter(|one| self.has_entered(one));
        (entered.count(), self.functions.len())
    }

    pub fn line_share(&self) -> (usize, usize) {
        (self.reached.len(), self.lines().len())
    }
}

fn lines_of(functions: &[Definition]) -> BTreeSet<u32> {
    let lines = functions.iter().flat_map(|function| &function.lines);
    lines.copied().collect()
}

fn changed_lines(baseline: &Build, candidate: &Build, path: &str) -> Result<BTreeSet<u32>> {
    let read = |build: &Build| fs::read_to_string(build.site().join(path));
    let new = read(candidate).or_unchecked(format_args!("cannot read the candidate's {path}"))?;
    // Every line of a new module is a change.
    let old = read(baseline).unwrap_or_default();
    let diff = TextDiff::from_lines(&old, &new);
    let inserted = (diff.iter_all_changes()).filter(|change| change.tag() == ChangeTag::Insert);
    let numbers = inserted.filter_map(|change| u32::try_from(change.new_index()? + 1).ok());
    Ok(numbers.collect())
}

/// With `ZAE_COMPAT_REACH` set, writes each case's lines to that file, for the mutants' benchmark.
fn note_by_case(results: &[CaseResult]) -> Result<()> {
    let Some(path) = env::var_os("ZAE_COMPAT_REACH") else {
        return Ok(());
    };
    let by_case: BTreeMap<_, _> = results.iter().map(|case| (&case.id, &case.reach)).collect();
    let json = serde_json::to_string(&by_case).expect("its keys are strings");
    files::write_whole(Path::new(&path), json)
}
