//! `[tool.zae-compat]` in the working folder's `pyproject.toml`, as the options that it stands for.

use std::path::Path;

use serde::Deserialize;

use super::replay::Given;
use base::error::{Error, Result};
use base::source::Mark;
use host::files;

pub const FILE: &str = "pyproject.toml";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Project {
    project: Name,
    tool: Tools,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Name {
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Tools {
    zae_compat: Option<Settings>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Settings {
    scenarios: Vec<String>,
    waivers: Option<String>,
    known_defects: Vec<String>,
    releases: Vec<String>,
}

/// Those that the command takes, and that its command line does not give.
pub fn options(given: &Given) -> Result<Vec<String>> {
    let takes: &[&str] = match &*given.command {
        "gate" => &["candidate", "scenarios", "known-defects", "against"],
        "merge" => &["against"],
        "accept" => &["waivers"],
        _ => return Ok(Vec::new()),
    };
    let Project { project, tool } = read()?;
    let Some(settings) = tool.zae_compat else {
        return Ok(Vec::new());
    };
    let is_zae_limiter = project.name.replace('_', "-") == "zae-limiter";
    // The first `accept` makes the file.
    let waivers = (settings.waivers.iter()).filter(|file| Path::new(file).exists());
    let all = [
        (
            "candidate",
            Vec::from_iter(is_zae_limiter.then(|| ".".to_owned())),
        ),
        ("scenarios", settings.scenarios),
        (
            "known-defects",
            settings
                .known_defects
                .iter()
                .chain(waivers)
                .cloned()
                .collect(),
        ),
        ("waivers", Vec::from_iter(settings.waivers.clone())),
        ("against", settings.releases),
    ];
    let wanted = (all.into_iter()).filter(|(name, _)| takes.contains(name) && !given.has(name));
    let words = wanted.flat_map(|(name, values)| {
        values
            .into_iter()
            .map(move |value| format!("--{name}={value}"))
    });
    Ok(words.collect())
}

/// Another project's file is no concern of ours, whatever is wrong with it.
fn read() -> Result<Project> {
    let source = files::read_source(Path::new(FILE)).ok();
    let Some(source) = source.filter(|source| source.text.contains("zae-compat")) else {
        return Ok(Project::default());
    };
    toml::from_str(&source.text).map_err(|error| match error.span() {
        Some(span) => {
            let before = &source.text[..span.start];
            let column = before
                .chars()
                .rev()
                .take_while(|sign| *sign != '\n')
                .count()
                + 1;
            let line = before.matches('\n').count() + 1;
            source.error(Mark { line, column }, error.message())
        }
        None => Error::bad_input(format!("{FILE}: {}", error.message())),
    })
}
