//! What an export to S3 says of itself.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::paging::Tally;
use super::unusable;
use base::error::{Context, Error, Result};
use base::text;
use host::files;

pub const SUMMARY: &str = "manifest-summary.json";
pub const LISTING: &str = "manifest-files.json";
pub const INCREMENTAL: &str = "it is of an incremental export, which holds only changed items";
pub const ION: &str = "it is of an export in Amazon Ion";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    #[serde(skip)]
    path: PathBuf,
    item_count: usize,
    export_type: Option<String>,
    output_format: Option<String>,
}

fn unpacked(path: &Path) -> PathBuf {
    match path.extension() {
        Some(extension) if extension == "gz" => path.with_extension(""),
        _ => path.to_owned(),
    }
}

impl Summary {
    pub fn read(path: PathBuf) -> Result<Self> {
        let summary: Self = serde_json::from_str(&files::read_source(&path)?.text)
            .or_bad_input(format_args!("cannot read {}", path.display()))?;
        let kind = [&summary.export_type, &summary.output_format].map(Option::as_deref);
        match kind {
            [Some("INCREMENTAL_EXPORT"), _] => Err(unusable(&path, INCREMENTAL)),
            [_, Some("ION")] => Err(unusable(&path, ION)),
            _ => Ok(Self { path, ..summary }),
        }
    }

    pub fn covers(&self, file: &Path) -> bool {
        (self.path.parent()).is_some_and(|folder| file.starts_with(folder))
    }

    pub fn check(&self, read: &[Tally<'_>]) -> Result<()> {
        // A file that is here both packed and unpacked must not make up for one that is missing.
        let counts: BTreeMap<_, _> = (read.iter().filter(|file| self.covers(file.path)))
            .map(|file| (unpacked(file.path), file.count))
            .collect();
        let present: usize = counts.values().sum();
        if present < self.item_count {
            let message = format!(
                "the export is incomplete: {} counts {}, and its files hold {present}",
                self.path.display(),
                text::count(self.item_count, "item")
            );
            return Err(Error::bad_input(message).hint("download its whole data folder"));
        }
        Ok(())
    }
}
