//! Cuts one file of a dump into items, and notes what its pages say of themselves.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::Path;
use std::sync::mpsc::SyncSender;

use flate2::bufread::MultiGzDecoder;
use serde::de::IgnoredAny;

use super::json_stream::JsonStream;
use super::paging::{NextToken, Page, Tally};
use super::{export, unusable};
use crate::Collector;
use base::error::{Context, Error, Result};
use base::text;
use host::files::as_utf8;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const BATCH_BYTES: usize = 1 << 16;

/// Items as they were written, end to end.
pub struct Batch<'a> {
    path: &'a Path,
    /// How many items came before them in the file.
    before: usize,
    text: String,
    ends: Vec<usize>,
}

impl<'a> Batch<'a> {
    fn new(path: &'a Path, before: usize) -> Self {
        Self {
            path,
            before,
            text: String::with_capacity(BATCH_BYTES + BATCH_BYTES / 8),
            ends: Vec::new(),
        }
    }
}

pub fn collect(mut collector: Collector, batch: Batch) -> Collector {
    let mut start = 0;
    for (&end, number) in batch.ends.iter().zip(batch.before + 1..) {
        let place = || format!("item {number} of {}", batch.path.display());
        collector.add_json(&batch.text[start..end], place);
        start = end;
    }
    collector
}

pub fn read_file<'a>(path: &'a Path, sender: &SyncSender<Batch<'a>>) -> Result<Tally<'a>> {
    let name = path.display();
    let cannot_read = format!("cannot read {name}");
    let mut file = BufReader::new(File::open(path).or_bad_input(&cannot_read)?);
    // A download may unpack a file, and keep its name.
    let is_compressed = (file.fill_buf().or_bad_input(&cannot_read)?).starts_with(&GZIP_MAGIC);
    let bytes: Box<dyn Read> = if is_compressed {
        Box::new(MultiGzDecoder::new(file))
    } else {
        Box::new(file)
    };
    let mut cutter = Cutter {
        sender,
        batch: Batch::new(path, 0),
        tally: Tally {
            path,
            count: 0,
            pages: Vec::new(),
            is_blank: !is_compressed,
        },
    };
    let cut = cutter.documents(&mut JsonStream::new(as_utf8(bytes)));
    cut.map_err(|cause| match cause.kind() {
        ErrorKind::UnexpectedEof => {
            let items = text::count(cutter.tally.count, "item");
            Error::bad_input(format!("{name} is truncated: it breaks off after {items}"))
                .hint("save or download it again")
        }
        _ => unusable(path, cause),
    })?;
    cutter.flush();
    Ok(cutter.tally)
}

fn count(json: &mut JsonStream<impl Read>) -> io::Result<Option<usize>> {
    let count = serde_json::from_str(json.raw()?);
    count.map_err(|_| json.invalid("a count of items is not a whole number"))
}

struct Cutter<'s, 'a> {
    sender: &'s SyncSender<Batch<'a>>,
    batch: Batch<'a>,
    tally: Tally<'a>,
}

impl Cutter<'_, '_> {
    /// Pages of a scan, lists of pages, or lines of an export.
    fn documents(&mut self, json: &mut JsonStream<impl Read>) -> io::Result<()> {
        loop {
            match json.peek()? {
                None => return Ok(()),
                Some(b'[') => json.each_between(*b"[]", |json| self.page(json))?,
                // As in `$ion_1_0`.
                Some(b'$') => return Err(io::Error::other(export::ION)),
                Some(_) => self.page(json)?,
            }
        }
    }

    fn page(&mut self, json: &mut JsonStream<impl Read>) -> io::Result<()> {
        let (before, mut page) = (self.tally.count, Page::default());
        let (mut is_page, mut is_schema) = (false, false);
        json.each_between(*b"{}", |json| {
            let key: String = json.parse()?;
            json.expect(b':')?;
            match key.as_str() {
                "Item" => self.item(json)?,
                "Items" => {
                    is_page = true;
                    json.each_between(*b"[]", |json| self.item(json))?;
                }
                "LastEvaluatedKey" => page.is_open |= json.parse::<Option<IgnoredAny>>()?.is_some(),
                "NextToken" => {
                    let token: Option<String> = json.parse()?;
                    page.is_open |= token.is_some();
                    page.next_token = token.as_deref().and_then(NextToken::decode);
                }
                "Count" => page.count = count(json)?,
                "ScannedCount" => page.scanned_count = count(json)?,
                "Keys" | "NewImage" | "OldImage" => {
                    return Err(io::Error::other(export::INCREMENTAL));
                }
                other => {
                    // dynamodump saves the output of `describe-table` beside its pages.
                    is_schema |= other == "Table";
                    json.parse::<IgnoredAny>()?;
                }
            }
            Ok(())
        })?;
        page.items = self.tally.count - before;
        self.tally.is_blank = false;
        if is_page {
            page.last_line = json.line();
            self.tally.pages.push(page);
        } else if page.items == 0 && !is_schema {
            return Err(json.invalid("an object has neither `Items` nor `Item`"));
        }
        Ok(())
    }

    fn item(&mut self, json: &mut JsonStream<impl Read>) -> io::Result<()> {
        self.batch.text.push_str(json.raw()?);
        self.batch.ends.push(self.batch.text.len());
        self.tally.count += 1;
        if self.batch.text.len() >= BATCH_BYTES {
            self.flush();
        }
        Ok(())
    }

    fn flush(&mut self) {
        let next = Batch::new(self.tally.path, self.tally.count);
        let full = std::mem::replace(&mut self.batch, next);
        self.sender
            .send(full)
            .expect("the parsers outlive the files");
    }
}
