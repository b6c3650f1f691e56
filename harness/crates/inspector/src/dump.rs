//! Reads a table from files: `aws dynamodb scan` output, or an export to S3.

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::{Mutex, mpsc};
use std::thread;

use crate::export::{self, Summary};
use crate::pages::{self, Batch, FORMS, Tally};
use crate::{Collector, Keeping, Survey, paging};
use base::error::{Error, Result};
use host::files;

/// More would wait for the one thread that cuts.
const MAX_PARSERS: usize = 4;

/// One thread cuts the files into items while others parse them.
pub fn read(paths: &[PathBuf], is_whole: bool, keeping: Keeping) -> Result<Survey> {
    let (found, summaries) = find(paths)?;
    let summaries: Vec<_> = (summaries.into_iter().map(Summary::read)).collect::<Result<_>>()?;
    let (sender, receiver) = mpsc::sync_channel::<Batch>(16);
    let receiver = Mutex::new(receiver);
    let next_batch = || receiver.lock().expect("no holder panics").recv().ok();
    let parse = || {
        let mut collector = Collector::new(keeping);
        std::iter::from_fn(next_batch).for_each(|batch| batch.add_to(&mut collector));
        collector
    };
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let (read, collectors) = thread::scope(|scope| {
        let parsers: Vec<_> = (0..cores.min(MAX_PARSERS))
            .map(|_| scope.spawn(parse))
            .collect();
        let read: Result<Vec<_>> = (found.iter())
            .map(|path| pages::read_file(path, &sender))
            .collect();
        drop(sender);
        let joined = parsers.into_iter().map(|parser| parser.join());
        let collectors: Vec<_> = joined.map(|end| end.expect("no parser panics")).collect();
        (read, collectors)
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
    let mut found = Vec::new();
    for path in paths {
        let is_data = |file: &PathBuf| {
            file.extension().is_some_and(|e| {
                ["json", "jsonl", "gz", "ion"]
                    .iter()
                    .any(|known| e.eq_ignore_ascii_case(known))
            })
        };
        let here = if path.is_dir() {
            files::under(path)?.into_iter().filter(is_data).collect()
        } else {
            vec![path.clone()]
        };
        if here.is_empty() {
            return Err(Error::bad_input(format!(
                "{} holds no .json or .json.gz file",
                path.display()
            ))
            .hint(FORMS));
        }
        found.extend(
            here.into_iter()
                .filter(|file| !file.ends_with(export::LISTING)),
        );
    }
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
