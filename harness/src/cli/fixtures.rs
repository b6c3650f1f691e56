//! `fixtures record` and `fixtures verify`.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use clap::Subcommand;
use similar::TextDiff;

use super::{Exit, builds};
use base::embedded;
use base::error::{Error, Result};
use base::source::Source;
use base::text;
use domain::release::Release;
use domain::spec::Spec;
use domain::surface;
use domain::table::fixture::{self, FIXTURES};
use host::output::say;
use host::{files, interrupt};
use runner::run::Engine;
use runner::run::lineup::Lineup;
use runner::run::result::Status;
use scenario::{Scenario, Suite};
use simulator::store::Backend;

const RECIPE: &str = "recipe.yaml";
/// A table with a recipe of its own, on which to try `plan`.
const GATEWAY: &str = "gateway";
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Subcommand)]
pub enum Action {
    /// Have each release write its table, into a folder for each
    Record {
        /// Where the folders go
        #[arg(long, value_name = "DIR", default_value = "fixtures")]
        dir: PathBuf,
    },
    /// Check that each release still writes the same bytes
    Verify {
        /// The folders to compare with [default: ./fixtures if it has them, else the built-in ones]
        #[arg(long, value_name = "DIR")]
        dir: Option<PathBuf>,
    },
}

pub fn fixtures(action: &Action) -> Result<Exit> {
    interrupt::listen()?;
    let mut exit = Exit::Holds;
    for (name, fresh) in record()? {
        match action {
            Action::Record { dir } => {
                let path = dir.join(name);
                files::write_whole(&path, fresh)?;
                say(format_args!("Wrote {}", path.display()));
            }
            Action::Verify { dir } => {
                let here = Some(Path::new("fixtures")).filter(|here| here.join(&name).is_file());
                let stored = match dir.as_deref().or(here) {
                    Some(dir) => files::read_source(&dir.join(&name))?,
                    None => Source::new(
                        format!("the built-in {name}"),
                        embedded::text(&FIXTURES, &name).unwrap_or_default(),
                    ),
                };
                if stored.text == fresh {
                    say(format_args!("same     {}", stored.name));
                } else {
                    let diff = TextDiff::from_lines(&stored.text, &fresh);
                    let diff = diff.unified_diff().context_radius(0).to_string();
                    let diff = text::first_lines(&diff, 10);
                    say(format_args!("DIFFERS  {}\n{diff}", stored.name));
                    exit = Exit::DoesNotHold;
                }
            }
        }
    }
    Ok(exit)
}

/// Each file's path and text: the table that each recipe gives, and the newest release's inputs.
fn record() -> Result<Vec<(String, String)>> {
    let releases = Vec::from_iter(Release::locked().into_iter().map(Spec::Release));
    let lineup = Lineup::install(&mut builds::installer(PATIENCE)?, None, &releases)?;
    let suite = Suite::default();
    let engine = Engine::new(&suite, Backend::default(), PATIENCE);
    let mut tables = Vec::new();
    for folder in [None, Some(GATEWAY)] {
        let path = text::join(folder.into_iter().chain([RECIPE]), "/");
        let text = embedded::text(&FIXTURES, &path).expect("the recipe is built in");
        let source = Source::new(format!("fixtures/{path}"), text);
        let recipe = Arc::new(Scenario::parse("fixtures/recipe".to_owned(), source)?);
        for case in lineup.cases(&recipe, false)? {
            let (plan, history) = engine.play(&case, 0)?;
            let result = engine.judge(&case, &plan, &history);
            if result.status != Status::Pass {
                let message = format!("cannot record {}: {}", case.id, result.headline());
                return Err(Error::unchecked(message));
            }
            let of_release = fixture::folder(&case.cast[0].1.build.version);
            let name = folder.map_or(of_release, str::to_owned);
            tables.push((
                format!("{name}/{}", fixture::FILE),
                fixture::write(&history.table),
            ));
        }
    }
    let newest = lineup.builds.last().expect("some releases are locked");
    let path = format!(
        "{}/{}",
        fixture::folder(&newest.version),
        surface::KNOWN_FILE
    );
    tables.push((path, newest.surface()?.list_inputs()));
    Ok(tables)
}
