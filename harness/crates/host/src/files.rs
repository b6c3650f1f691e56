//! Writing and finding files.

use std::fs;
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs_io::DecodeReaderBytesBuilder;
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use base::error::{Context, Error, Result};
use base::source::Source;

pub fn read_source(path: &Path) -> Result<Arc<Source>> {
    let name = path.display().to_string();
    let mut text = String::new();
    let read = |file| {
        as_utf8(file)
            .take(Source::MAX_BYTES as u64 + 4)
            .read_to_string(&mut text)
    };
    fs::File::open(path)
        .and_then(read)
        .or_bad_input(format_args!("cannot read {name}"))?;
    if text.len() > Source::MAX_BYTES {
        return Err(Error::bad_input(format!(
            "{name} is larger than the limit of 1 MiB"
        )));
    }
    Ok(Source::new(name, &text))
}

/// Drops a byte order mark, and converts the UTF-16 that one announces.
pub fn as_utf8(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bytes)
}

/// Replaces `path` in one step, so that a killed run leaves no half-written file there.
pub fn write_whole(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let write = || {
        let folder = path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let readable = fs::Permissions::from_mode(0o666);
        let mut draft = tempfile::Builder::new()
            .permissions(readable)
            .tempfile_in(folder)?;
        draft.write_all(content.as_ref())?;
        draft.persist(path)?;
        io::Result::Ok(())
    };
    write().or_unchecked(format_args!("cannot write {}", path.display()))
}

/// The files under a folder that a user named, sorted, without hidden ones.
pub fn under(folder: &Path) -> Result<Vec<PathBuf>> {
    let walk = WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    let mut found = Vec::new();
    for entry in
        walk.filter_entry(|e| e.depth() == 0 || !e.file_name().to_string_lossy().starts_with('.'))
    {
        let entry = entry.or_bad_input(format_args!("cannot read {}", folder.display()))?;
        if !entry.file_type().is_dir() {
            found.push(entry.into_path());
        }
    }
    Ok(found)
}

/// The first few lines of a file, which tell who wrote it. Empty if it cannot be read.
pub fn opening(path: &Path) -> String {
    let mut start = Vec::new();
    let _ = fs::File::open(path).and_then(|file| file.take(400).read_to_end(&mut start));
    String::from_utf8_lossy(&start).into_owned()
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}
