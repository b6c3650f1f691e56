//! `list`, `explain` and `schema`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use itertools::Itertools;
use schemars::schema_for;

use super::replay::command_line;
use base::error::{Error, Result};
use base::text;
use host::output::{inert, say};
use runner::explore::batch;
use runner::report::Report;
use runner::run::select;
use scenario::claims::Catalogue;
use scenario::defects::KnownDefects;
use scenario::{Scenario, Suite, schema};

#[derive(Args)]
#[command(after_help = "Examples:\n  zae-compat list cascade\n  zae-compat list --claims")]
pub struct List {
    /// Show only what has this in its id
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,
    /// List the claims instead of the scenarios
    #[arg(long)]
    claims: bool,
    /// List the known defects instead of the scenarios
    #[arg(long, conflicts_with = "claims")]
    defects: bool,
    /// Add a folder of your own scenarios
    #[arg(long, value_name = "DIR")]
    scenarios: Vec<PathBuf>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Format {
    #[default]
    Scenario,
    Claims,
    KnownDefects,
    Report,
    Plan,
}

/// With the scenarios at these paths. The built-in claims and known defects are always in it.
pub fn suite(has_built_in_scenarios: bool, paths: &[PathBuf]) -> Result<Suite> {
    let mut suite = Suite::new(&crate::SCENARIOS)?;
    if has_built_in_scenarios {
        suite.add_built_in(&crate::SCENARIOS)?;
        batch::add_to(&mut suite)?;
    }
    paths.iter().try_for_each(|path| suite.add_path(path))?;
    Ok(suite)
}

/// An id, the words that describe it, and its scenario if it names one.
type Row<'a> = (&'a str, &'a str, Option<&'a Scenario>);

/// Of the claims, the known defects and the scenarios.
fn rows(suite: &Suite) -> [Vec<Row<'_>>; 3] {
    let claims = suite
        .claims
        .iter()
        .map(|claim| (&*claim.id, &*claim.statement, None));
    let defects = suite
        .defects
        .iter()
        .map(|defect| (&*defect.id, &*defect.title, None));
    let scenarios = suite
        .scenarios
        .iter()
        .map(|scenario| (&*scenario.id, &*scenario.header.title, Some(&**scenario)));
    [claims.collect(), defects.collect(), scenarios.collect()]
}

pub fn list(list: &List) -> Result<()> {
    let suite = suite(true, &list.scenarios)?;
    let [claims, defects, scenarios] = rows(&suite);
    let mut rows = match (list.claims, list.defects) {
        (true, _) => claims,
        (_, true) => defects,
        _ => scenarios,
    };
    let fits = |filter: &str, (id, _, scenario): &Row| match scenario {
        Some(scenario) => select::names(&suite, filter, scenario, id),
        None => id.contains(filter),
    };
    for filter in &list.filters {
        if !rows.iter().any(|row| fits(filter, row)) {
            let hint = text::suggest(filter, rows.iter().map(|row| row.0));
            let message = format!("the filter `{filter}` matches nothing");
            return Err(Error::bad_input(message).hint(hint));
        }
    }
    rows.retain(|row| {
        list.filters.is_empty() || list.filters.iter().any(|filter| fits(filter, row))
    });
    let widths = rows.iter().map(|(id, ..)| id.chars().count());
    let width = widths.max().unwrap_or(0);
    for (id, words, _) in rows {
        let words = words.trim().replace('\n', " ");
        say(inert(&format!("{id:width$}  {words}")));
    }
    Ok(())
}

pub fn explain(id: &str, folders: &[PathBuf]) -> Result<()> {
    let suite = suite(true, folders)?;
    let labelled = |label: &str, value: &Option<String>| {
        let line = value
            .iter()
            .map(|text| format!("\n{label}: {}", text.trim()));
        text::join(line, "")
    };
    let account = if let Some(claim) = suite.claims.iter().find(|claim| claim.id == id) {
        let kind = match claim.bound {
            Some(_) => "a risk accepted by",
            None => "a guarantee of",
        };
        let (record, statement) = (&claim.record, claim.statement.trim());
        format!("{id} is {kind} {record}.\n\n{statement}") + &labelled("Bound", &claim.bound)
    } else if let Some(defect) = suite.defects.iter().find(|defect| defect.id == id) {
        let (title, reason) = (&defect.title, defect.reason.trim());
        format!("{id} is a known defect: {title}.\n\n{reason}")
            + &labelled("Example", &defect.example)
            + &labelled("What to do", &defect.remedy)
    } else if let Some(scenario) = suite.scenarios.iter().find(|scenario| scenario.id == id) {
        say(inert(scenario.source.text.trim_end()));
        return Ok(());
    } else {
        let ids = rows(&suite).into_iter().flatten().map(|row| row.0);
        let message = format!("no claim, known defect or scenario has the id `{id}`");
        return Err(Error::bad_input(message).hint(text::suggest(id, ids)));
    };
    let shown = suite
        .scenarios
        .iter()
        .filter(|scenario| suite.concerns(scenario, id));
    let shown = shown
        .map(|scenario| format!("  {}  {}", scenario.id, scenario.header.title))
        .join("\n");
    let mut words = vec!["gate".to_owned(), id.to_owned()];
    words.extend(
        folders
            .iter()
            .map(|folder| format!("--scenarios={}", folder.display())),
    );
    let command = command_line(&words);
    say(inert(&format!(
        "{account}\n\nScenarios:\n{shown}\n\nRun them with: {command}"
    )));
    Ok(())
}

pub fn schema(format: Format) {
    let schema = match format {
        Format::Scenario => schema::scenario(),
        Format::Claims => schema_for!(Catalogue).to_value(),
        Format::KnownDefects => schema_for!(KnownDefects).to_value(),
        Format::Plan => schema_for!(planner::result::Plan).to_value(),
        Format::Report => schema_for!(Report).to_value(),
    };
    say(format_args!("{schema:#}"));
}
