//! Which of the candidate's functions and lines a run reached.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::result::CaseResult;
use super::tracing::Tracing;
use base::error::Result;
use domain::reach::Definition;
use host::files;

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
    /// Only the lines that `tracing` has followed can be among those reached.
    pub fn measure(tracing: &Tracing) -> Self {
        let mut reached = tracing.candidate.reached();
        let mut coverage = Self {
            baseline: tracing.compared_with.clone(),
            modules: BTreeMap::new(),
            left_out: BTreeMap::new(),
        };
        for (path, module) in &tracing.candidate.code.modules {
            if let Some((_, purpose)) = LEFT_OUT.iter().find(|(start, _)| path.starts_with(start)) {
                coverage
                    .left_out
                    .insert(path.clone(), (*purpose).to_owned());
            } else if !module.functions.is_empty() {
                let lines = lines_of(&module.functions);
                let module = Module {
                    reached: &reached.remove(path).unwrap_or_default() & &lines,
                    changed: (tracing.changed.get(path))
                        .map_or_else(BTreeSet::new, |all| all & &lines),
                    functions: module.functions.clone(),
                };
                coverage.modules.insert(path.clone(), module);
            }
        }
        coverage
    }

    /// Without the functions that have not changed.
    pub fn of_the_changes(mut self) -> Self {
        self.modules.retain(|_, module| {
            (module.functions).retain(|function| !function.lines.is_disjoint(&module.changed));
            module.reached = &module.reached & &module.lines();
            !module.functions.is_empty()
        });
        self
    }

    /// Each function's changed lines that no case reached, with its module.
    pub fn unreached_changes(&self) -> Vec<(&str, &Definition, Vec<u32>)> {
        let mut found = Vec::new();
        for (path, module) in &self.modules {
            let missed = &module.changed - &module.reached;
            for function in &module.functions {
                found.push((&**path, function, Vec::from_iter(&function.lines & &missed)));
            }
        }
        found.retain(|(.., lines)| !lines.is_empty());
        found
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
        let entered = self
            .functions
            .iter()
            .filter(|function| self.has_entered(function));
        (entered.count(), self.functions.len())
    }

    pub fn line_share(&self) -> (usize, usize) {
        (self.reached.len(), self.lines().len())
    }
}

/// Where zae-limiter keeps a module.
pub fn in_the_repository(module: &str) -> String {
    format!("src/{module}")
}

fn lines_of(functions: &[Definition]) -> BTreeSet<u32> {
    let lines = functions.iter().flat_map(|function| &function.lines);
    lines.copied().collect()
}

/// With `ZAE_COMPAT_REACH` set, writes each case's lines to that file, for the mutants' benchmark.
pub fn note_by_case(tracing: &Tracing, results: &[CaseResult]) -> Result<()> {
    let Some(path) = env::var_os("ZAE_COMPAT_REACH") else {
        return Ok(());
    };
    let lines = |case: &CaseResult| tracing.candidate.lines(&case.marks);
    let by_case = BTreeMap::from_iter(results.iter().map(|case| (&case.id, lines(case))));
    let json = serde_json::to_string(&by_case).expect("its keys are strings");
    files::write_whole(Path::new(&path), json)
}
