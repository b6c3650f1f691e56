//! The items as they were read. A table does not fit in memory, so they wait in a temporary file.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::FileExt;

use base::error::{Context, Error, Result};
use domain::table::{Item, Key};

const BUFFER_BYTES: usize = 1 << 18;

/// What a survey keeps of each item.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Keeping {
    Facts,
    /// The item too, for `Survey::original`.
    Items,
}

struct Entry {
    key_hash: u64,
    offset: u64,
    length: usize,
}

pub struct Originals {
    /// A failure is reported when an item is asked for.
    file: io::Result<BufWriter<File>>,
    /// Once it is finished, in the order of their hashes.
    entries: Vec<Entry>,
    written: u64,
}

impl Originals {
    /// The file has no name, so it goes when the process ends, however that happens.
    pub fn new() -> Self {
        Self {
            file: tempfile::tempfile().map(|file| BufWriter::with_capacity(BUFFER_BYTES, file)),
            entries: Vec::new(),
            written: 0,
        }
    }

    pub fn add(&mut self, key: &Key, json: &str) {
        if key.is_only_a_record() {
            return;
        }
        if let Ok(file) = &mut self.file
            && let Err(cause) = file.write_all(json.as_bytes())
        {
            self.file = Err(cause);
        }
        self.entries.push(Entry {
            key_hash: hash(key),
            offset: self.written,
            length: json.len(),
        });
        self.written += json.len() as u64;
    }

    pub fn finish(mut self) -> Self {
        self.entries.sort_unstable_by_key(|entry| entry.key_hash);
        self.file = (self.file).and_then(|mut file| file.flush().map(|()| file));
        self
    }

    pub fn get(&self, key: &Key) -> Result<Option<Item>> {
        let file = self.file.as_ref().map_err(|cause| {
            Error::unchecked(format!(
                "cannot keep the items in a temporary file: {cause}"
            ))
            .hint("set TMPDIR to a folder with room for the whole table")
        })?;
        let wanted = hash(key);
        let first = self
            .entries
            .partition_point(|entry| entry.key_hash < wanted);
        let entries = self.entries[first..].iter();
        for entry in entries.take_while(|entry| entry.key_hash == wanted) {
            let mut json = vec![0; entry.length];
            file.get_ref()
                .read_exact_at(&mut json, entry.offset)
                .or_unchecked("cannot read the items' temporary file")?;
            let item: Item = serde_json::from_slice(&json)
                .or_bad_input(format_args!("the {key} is not in DynamoDB's JSON"))?;
            if item.key().as_ref() == Some(key) {
                return Ok(Some(item));
            }
        }
        Ok(None)
    }
}

fn hash(key: &Key) -> u64 {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    hasher.finish()
}
