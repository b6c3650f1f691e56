//! Reads a table from files: `aws dynamodb scan` output, or an export to S3.

mod export;
mod json_stream;
mod pages;
mod paging;

use std::fmt::Display;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;

use rayon::ThreadPoolBuilder;
use rayon::iter::{ParallelBridge, ParallelIterator};

use crate::{Collector, Keeping, Survey};
use base::error::{Context, Error, Result};
use export::Summary;
use host::files;
use pages::Batch;
use paging::Tally;

const FORMS: &str =
    "give the JSON output of `aws dynamodb scan`, or a full export to S3 in DynamoDB JSON";
/// More would wait for the one thread that cuts.
const MAX_PARSERS: usize = 4;

/// One thread cuts the files into items while others parse them.
pub fn read(paths: &[PathBuf], is_whole: bool, keeping: Keeping) -> Result<Survey> {
    let (found, summaries) = find(paths)?;
    let summaries: Vec<_> = (summaries.into_iter().map(Summary::read)).collect::<Result<_>>()?;
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let parsers = ThreadPoolBuilder::new().num_threads(cores.min(MAX_PARSERS));
    let parsers = parsers.build().or_unchecked("cannot start reading")?;
    let (sender, receiver) = mpsc::sync_channel::<Batch>(16);
    let mut collectors = Vec::new();
    let read: Result<Vec<_>> = parsers.in_place_scope(|scope| {
        let batches = receiver.into_iter().par_bridge();
        let collected = batches.fold(|| Collector::new(keeping), pages::collect);
        scope.spawn(|_| collectors = collected.collect());
        // The parsers end when this drops the sender.
        let cut = move |path| pages::read_file(path, &sender);
        found.iter().map(PathBuf::as_path).map(cut).collect()
    });
    let read = read?;
    let is_counted = |file: &Tally| summaries.iter().any(|export| export.covers(file.path));
    // An export has an empty file for each partition without items.
    if let Some(file) = read.iter().find(|file| file.is_blank && !is_counted(file)) {
        return Err(Error::bad_input(format!("{} is empty", file.path.display())).hint(FORMS));
    }
    let are_pages_numbered = is_whole || paging::check_numbers(&read)?;
    paging::check(&read)?;
    (summaries.iter()).try_for_each(|export| export.check(&read))?;
    let is_loose = |file: &Tally| file.count > 0 && file.pages.is_empty() && !is_counted(file);
    Ok(Survey {
        is_whole,
        may_lack_a_file: !is_whole && (!are_pages_numbered || read.iter().any(is_loose)),
        ..Collector::finish(collectors)
    })
}

/// The files with items, and the summaries of the exports among them.
fn find(paths: &[PathBuf]) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let is_data = |file: &PathBuf| {
        let ending = file.extension().unwrap_or_default();
        (["json", "jsonl", "gz", "ion"].iter()).any(|known| ending.eq_ignore_ascii_case(known))
    };
    let mut found = Vec::new();
    for path in paths {
        let here = match path.is_dir() {
            true => files::under(path)?.into_iter().filter(is_data).collect(),
            false => vec![path.clone()],
        };
        if here.is_empty() {
            let message = format!("{} holds no .json or .json.gz file", path.display());
            return Err(Error::bad_input(message).hint(FORMS));
        }
        found.extend(here);
    }
    found.retain(|file| !file.ends_with(export::LISTING));
    let (data, mut summaries): (Vec<_>, Vec<_>) = found
        .into_iter()
        .partition(|file| !file.ends_with(export::SUMMARY));
    // An export's count also binds when only its data files are named.
    let folders = data
        .iter()
        .filter_map(|file| file.parent().filter(|folder| folder.ends_with("data")));
    summaries.extend(
        folders
            .map(|folder| folder.with_file_name(export::SUMMARY))
            .filter(|summary| summary.is_file()),
    );
    summaries.dedup();
    Ok((data, summaries))
}

fn unusable(path: &Path, why: impl Display) -> Error {
    let name = path.display();
    Error::bad_input(format!("{name} is not a recognised table dump: {why}")).hint(FORMS)
}
