//! One entry of the cache: a folder, and a lock file beside it.
//!
//! The lock file marks the folder as ours and says how long to keep it. Its time is that of the
//! last use. A run that reads the folder shares the lock, and one that changes it holds it alone.

use std::fmt::Write;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::WalkDir;

use base::error::{Context, Result};
use domain::version::Version;
use host::files;

pub(super) const SECTIONS: [&str; 6] = [
    "builds",
    "driver",
    "environments",
    "runs",
    "tools",
    "wheels",
];
/// The one folder of an entry that runs go on writing to.
pub(super) const CASES: &str = "cases";
/// Written last, and holds the fingerprint of everything else in the folder.
const COMPLETE: &str = ".complete";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Retention {
    /// A release, or something that releases need. Only `cache clear` removes it.
    Kept,
    /// It may go when the cache is full.
    Candidate,
}

impl Retention {
    /// What a lock file starts with.
    fn mark(self) -> &'static str {
        match self {
            Self::Kept => "zae-compat: kept\n",
            Self::Candidate => "zae-compat: candidate\n",
        }
    }
}

pub(super) struct Lock(pub(super) File);

pub struct Entry {
    pub folder: PathBuf,
    lock_file: PathBuf,
}

impl Entry {
    pub(super) fn new(root: &Path, section: &str, name: &str) -> Self {
        Self {
            folder: root.join(section).join(name),
            lock_file: root.join(section).join(format!("{name}.lock")),
        }
    }

    /// The entry that a file in a section belongs to. None if zae-compat did not make it.
    pub(super) fn found(root: &Path, section: &str, file: &str) -> Option<Self> {
        let name = file.strip_suffix(".lock").unwrap_or(file);
        let entry = Self::new(root, section, name);
        (is_entry_name(section, name) && entry.foreign_path().is_none()).then_some(entry)
    }

    /// The lock file or the folder, if it is there and zae-compat did not make it.
    pub(super) fn foreign_path(&self) -> Option<&Path> {
        // Asked again at the end, since another run may remove the entry meanwhile.
        let is_there = |path| fs::symlink_metadata(path).is_ok();
        // The folder is looked at first, since another run makes it after its lock file.
        let folder = fs::symlink_metadata(&self.folder).ok();
        let lock = fs::symlink_metadata(&self.lock_file).ok();
        let is_marked = self.marked().is_some();
        // zae-compat 0.1.0 left its lock files empty.
        let is_blank = (lock.as_ref()).is_some_and(|lock| lock.is_file() && lock.len() == 0);
        if lock.is_some() && !is_marked && !is_blank && is_there(&self.lock_file) {
            return Some(&self.lock_file);
        }
        let has = |name| self.folder.join(name).is_file();
        // Every other name holds a hash or a version, but a user may well have a `tools/uv`.
        let is_half_made = is_blank && (!self.folder.ends_with("uv") || has("pyvenv.cfg"));
        let is_complete = is_hash(&files::opening(&self.folder.join(COMPLETE)), 64);
        let is_ours = folder?.is_dir() && (is_marked || is_complete || is_half_made);
        (!is_ours && is_there(&self.folder)).then_some(&self.folder)
    }

    fn marked(&self) -> Option<Retention> {
        let text = files::opening(&self.lock_file);
        let all = [Retention::Kept, Retention::Candidate];
        all.into_iter().find(|kind| text.starts_with(kind.mark()))
    }

    pub fn retention(&self) -> Retention {
        self.marked().unwrap_or_else(|| {
            // An unmarked wheel tells by its name, and an unmarked build by where its wheel lay.
            let site = fs::read_dir(self.folder.join("site")).into_iter().flatten();
            let origins = site.flatten().filter_map(|package| {
                fs::read_to_string(package.path().join("direct_url.json")).ok()
            });
            let mut places = origins.chain([self.folder.display().to_string()]);
            if places.any(|at| at.contains("/wheels/file-") || at.contains("/wheels/source-")) {
                Retention::Candidate
            } else {
                Retention::Kept
            }
        })
    }

    pub(super) fn last_used(&self) -> Option<SystemTime> {
        fs::metadata(&self.lock_file).ok()?.modified().ok()
    }

    pub fn size(&self) -> u64 {
        let files = WalkDir::new(&self.folder).into_iter();
        let facts = files.filter_map(|file| file.ok()?.metadata().ok());
        facts.filter(|f| f.is_file()).map(|f| f.len()).sum()
    }

    /// A lock for reading. None while another run changes the entry.
    pub(super) fn share(&self) -> io::Result<Option<Lock>> {
        let file = self.open().or_else(|cause| {
            // Reading is enough for a lock, in a cache that another user owns.
            File::open(&self.lock_file).map_err(|_| cause)
        })?;
        held(file.try_lock_shared(), file)
    }

    /// A lock for changing it. None while any other run has it.
    pub(super) fn seize(&self) -> io::Result<Option<Lock>> {
        let file = self.open()?;
        held(file.try_lock(), file)
    }

    fn open(&self) -> io::Result<File> {
        fs::create_dir_all(self.folder.parent().expect("it lies in a section"))?;
        let mut options = File::options();
        options.read(true).write(true).create(true).truncate(false);
        options.open(&self.lock_file)
    }

    /// What a release has once used stays kept, since a candidate may be the very same wheel.
    pub(super) fn note_use(&self, lock: &Lock, retention: Retention) -> io::Result<()> {
        if retention == Retention::Kept || self.retention() == Retention::Kept {
            lock.0.write_all_at(Retention::Kept.mark().as_bytes(), 0)
        } else {
            lock.0.write_all_at(retention.mark().as_bytes(), 0)
        }
    }

    /// Marks the entry, and leaves its folder empty.
    pub(super) fn begin(&self, lock: &Lock, retention: Retention) -> io::Result<()> {
        lock.0.write_all_at(retention.mark().as_bytes(), 0)?;
        self.remove_folder()?;
        fs::create_dir(&self.folder)
    }

    pub(super) fn complete(&self) -> Result<()> {
        let attempt = format!("cannot read {}", self.folder.display());
        let fingerprint = self.fingerprint().or_unchecked(attempt)?;
        files::write_whole(&self.folder.join(COMPLETE), fingerprint)
    }

    pub(super) fn remove_unless_in_use(&self) -> io::Result<bool> {
        match self.seize()? {
            Some(lock) => self.remove(&lock).map(|()| true),
            None => Ok(false),
        }
    }

    /// The mark goes last, so that a half-removed folder is still known for ours.
    pub(super) fn remove(&self, lock: &Lock) -> io::Result<()> {
        if self.marked().is_none() {
            // A full disk must not keep the cache from being cleared.
            let _ = self.note_use(lock, Retention::Candidate);
        }
        self.remove_folder()?;
        fs::remove_file(&self.lock_file)
    }

    fn remove_folder(&self) -> io::Result<()> {
        match fs::remove_dir_all(&self.folder) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(()),
            outcome => outcome,
        }
    }

    pub(super) fn is_whole(&self) -> bool {
        fs::read_to_string(self.folder.join(COMPLETE))
            .is_ok_and(|recorded| self.fingerprint().is_ok_and(|now| now == recorded))
    }

    /// Covers the folder's own path too, since an environment cannot be moved.
    fn fingerprint(&self) -> Result<String, walkdir::Error> {
        let mut listing = String::new();
        let walk = WalkDir::new(&self.folder).sort_by_file_name().into_iter();
        for found in walk.filter_entry(|found| found.depth() != 1 || found.file_name() != CASES) {
            let found = found?;
            let (path, name) = (found.path().display(), found.file_name());
            if found.file_type().is_symlink() {
                let _ = writeln!(listing, "{path} {}", found.path().exists());
            } else if found.file_type().is_file() && name != COMPLETE && name != ".lock" {
                let facts = found.metadata()?;
                let _ = writeln!(listing, "{path} {} {}", facts.len(), facts.mtime());
            }
        }
        Ok(files::sha256(listing))
    }
}

/// A lock on a file that another run has just removed guards nothing.
fn held(attempt: Result<(), TryLockError>, file: File) -> io::Result<Option<Lock>> {
    match attempt {
        Ok(()) => Ok((file.metadata()?.nlink() > 0).then_some(Lock(file))),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(cause)) => Err(cause),
    }
}

fn is_entry_name(section: &str, name: &str) -> bool {
    let is_version = |text: &str| text.parse::<Version>().is_ok();
    match (section, name.rsplit_once('-')) {
        ("tools", _) => name == "uv",
        ("driver" | "environments" | "runs", _) => is_hash(name, 16),
        ("builds", Some((version, key))) => is_version(version) && is_hash(key, 16),
        ("wheels", Some(("release", version))) => is_version(version),
        ("wheels", Some(("file" | "source", key))) => is_hash(key, 16),
        _ => false,
    }
}

fn is_hash(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|digit| digit.is_ascii_hexdigit())
}
