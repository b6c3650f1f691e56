//! `list`, `explain` and `schema`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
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

pub fn suite(folders: &[PathBuf]) -> Result<Suite> {
    let mut suite = Suite::new(&crate::SCENARIOS)?;
    suite.add_built_in(&crate::SCENARIOS)?;
    batch::add_to(&mut suite)?;
    folders
        .iter()
        .try_for_each(|folder| suite.add_path(folder))?;
    Ok(suite)
}

pub fn list(list: &List) -> Result<()> {
    let suite = suite(&list.scenarios)?;
    let mut rows: Vec<(&String, &String, Option<&Scenario>)> = match list {
        List { claims: true, .. } => suite
            .claims
            .iter()
            .map(|claim| (&claim.id, &claim.statement, None))
            .collect(),
        List { defects: true, .. } => suite
            .defects
            .iter()
            .map(|defect| (&defect.id, &defect.title, None))
            .collect(),
        _ => suite
            .scenarios
            .iter()
            .map(|scenario| (&scenario.id, &scenario.header.title, Some(&**scenario)))
            .collect(),
    };
    let fits = |filter: &String, (id, _, scenario): &(&String, _, Option<&Scenario>)| {
        scenario.map_or_else(
            || id.contains(filter),
            |scenario| select::names(&suite, filter, scenario, id),
        )
    };
    if let Some(filter) = list
        .filters
        .iter()
        .find(|filter| !rows.iter().any(|row| fits(filter, row)))
    {
        return Err(
            Error::bad_input(format!("the filter `{filter}` matches nothing"))
                .hint(text::suggest(filter, rows.iter().map(|row| row.0.as_str()))),
        );
    }
    rows.retain(|row| {
        list.filters.is_empty() || list.filters.iter().any(|filter| fits(filter, row))
    });
    let width = rows
        .iter()
        .map(|(id, ..)| id.chars().count())
        .max()
        .unwrap_or(0);
    rows.iter().for_each(|(id, words, _)| {
        say(inert(&format!(
            "{id:width$}  {}",
            words.trim().replace('\n', " ")
        )))
    });
    Ok(())
}

pub fn explain(id: &str, folders: &[PathBuf]) -> Result<()> {
    let suite = suite(folders)?;
    let labelled = |label: &str, value: &Option<String>| {
        value
            .as_ref()
            .map(|value| format!("\n{label}: {}", value.trim()))
            .unwrap_or_default()
    };
    let claim = suite
        .claims
        .iter()
        .find(|claim| claim.id == id)
        .map(|claim| {
            let kind = if claim.bound.is_some() {
                "a risk accepted by"
            } else {
                "a guarantee of"
            };
            format!(
                "{id} is {kind} {}.\n\n{}{}",
                claim.record,
                claim.statement.trim(),
                labelled("Bound", &claim.bound)
            )
        });
    let defect = suite
        .defects
        .iter()
        .find(|defect| defect.id == id)
        .map(|defect| {
            format!(
                "{id} is a known defect: {}.\n\n{}{}{}",
                defect.title,
                defect.reason.trim(),
                labelled("Example", &defect.example),
                labelled("What to do", &defect.remedy)
            )
        });
    let scenario = suite.scenarios.iter().find(|scenario| scenario.id == id);
    let Some(account) = claim.or(defect) else {
        let ids = suite
            .claims
            .iter()
            .map(|c| &*c.id)
            .chain(suite.defects.iter().map(|d| &*d.id))
            .chain(suite.scenarios.iter().map(|s| &*s.id));
        let unknown = || {
            Error::bad_input(format!(
                "no claim, known defect or scenario has the id `{id}`"
            ))
            .hint(text::suggest(id, ids))
        };
        return scenario
            .map(|scenario| say(inert(scenario.source.text.trim_end())))
            .ok_or_else(unknown);
    };
    let shown = suite
        .scenarios
        .iter()
        .filter(|scenario| suite.concerns(scenario, id));
    let shown = text::join(
        shown.map(|scenario| format!("  {}  {}", scenario.id, scenario.header.title)),
        "\n",
    );
    let mut words = vec!["gate".to_owned(), id.to_owned()];
    words.extend(
        folders
            .iter()
            .map(|folder| format!("--scenarios={}", folder.display())),
    );
    say(inert(&format!(
        "{account}\n\nScenarios:\n{shown}\n\nRun them with: {}",
        command_line(&words)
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
