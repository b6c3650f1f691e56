//! The items that each release recorded, in the form that `aws dynamodb scan` prints.

use serde::Deserialize;

use super::{Item, Table};
use crate::version::Version;
use base::embedded;
use base::error::{Context, Error, Result};
use base::text;
use include_dir::{Dir, include_dir};

pub static FIXTURES: Dir = include_dir!("$CARGO_MANIFEST_DIR/fixtures");
pub const FILE: &str = "items.json";

#[derive(Deserialize)]
struct Page {
    #[serde(rename = "Items")]
    items: Vec<Item>,
}

/// That of a locked release, such as `v0_15` for 0.15.1.
pub fn folder(version: &Version) -> String {
    format!("v{}_{}", version.release().major, version.release().minor)
}

fn recorded(name: &str) -> Option<&'static str> {
    embedded::text(&FIXTURES, &format!("{name}/{FILE}"))
}

pub fn items(name: &str) -> Result<Vec<Item>> {
    let known = || FIXTURES.dirs().filter_map(|folder| folder.path().to_str());
    let text = recorded(name).ok_or_else(|| {
        Error::bad_input(format!("no fixture is named `{name}`")).hint(text::suggest(name, known()))
    })?;
    serde_json::from_str(text)
        .map(|page: Page| page.items)
        .or_unchecked(format_args!("the fixture {name} is damaged"))
}

/// One item a line, sorted by key, so that a change reads well as a diff.
pub fn write(table: &Table) -> String {
    let lines = table
        .iter()
        .map(|(_, item)| serde_json::to_string(item).expect("an item is JSON"));
    format!("{{\"Items\": [\n{}\n]}}\n", text::join(lines, ",\n"))
}
