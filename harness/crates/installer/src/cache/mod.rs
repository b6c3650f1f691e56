//! The cache of wheels, environments, builds and played cases, which runs may share.

mod entry;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;
use std::{env, fs, io, thread};

use base::error::{Context, Error, Result};
use entry::{CASES, Lock, SECTIONS};
pub use entry::{Entry, Retention};
use host::output::tell;
use host::{files, interrupt};

const LIMIT_VARIABLE: &str = "ZAE_COMPAT_CACHE_MB";
const DEFAULT_LIMIT_MB: u64 = 1000;
const WAITS_BEFORE_A_NOTE: u64 = 10;

/// A shared lock on each entry that this run uses, held until the process ends.
static IN_USE: Mutex<BTreeMap<PathBuf, Lock>> = Mutex::new(BTreeMap::new());

pub fn root() -> Result<PathBuf> {
    let chosen = env::var_os("ZAE_COMPAT_CACHE").filter(|path| !path.is_empty());
    let root = (chosen.map(PathBuf::from)).or_else(|| Some(dirs::cache_dir()?.join("zae-compat")));
    let root = root
        .ok_or_else(|| Error::unchecked("there is no cache folder").hint("set ZAE_COMPAT_CACHE"))?;
    std::path::absolute(root).or_unchecked("cannot find the cache folder")
}

/// How many bytes the candidates may take.
pub fn limit() -> Result<u64> {
    let megabytes = match env::var_os(LIMIT_VARIABLE).filter(|value| !value.is_empty()) {
        None => DEFAULT_LIMIT_MB,
        Some(value) => (value.to_string_lossy().trim().parse()).or_bad_input(format_args!(
            "{LIMIT_VARIABLE} is `{}`, not a whole number of megabytes",
            value.display()
        ))?,
    };
    Ok(megabytes.saturating_mul(1_000_000))
}

/// Returns an entry's folder, after `make` has filled it if it was missing or damaged.
pub(super) fn ensure(
    section: &str,
    name: &str,
    retention: Retention,
    make: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let (named_root, limit) = (root()?, limit()?);
    // A fingerprint covers its entry's path, so all ways to name a cache must lead to one.
    let root = fs::create_dir_all(&named_root).and_then(|()| named_root.canonicalize());
    let cannot_write = |path: &Path| format!("cannot write to the cache at {}", path.display());
    let root = root.or_unchecked(cannot_write(&named_root))?;
    let entry = Entry::new(&root, section, name);
    let in_use = || IN_USE.lock().expect("no holder panics");
    in_use().remove(&entry.folder);
    let attempt = cannot_write(&entry.folder);
    let (mut make, mut waits) = (Some(make), 0);
    let lock = loop {
        if let Some(path) = entry.foreign_path() {
            let path = path.display();
            let message = format!("{path} was not made by zae-compat, and is in its cache's way");
            return Err(Error::bad_input(message).hint("set ZAE_COMPAT_CACHE to another folder"));
        }
        match entry.share() {
            Ok(Some(lock)) if entry.is_whole() => break lock,
            Ok(_) => {}
            // Nobody can remove an entry of a read-only cache.
            Err(_) if entry.is_whole() => return Ok(entry.folder),
            Err(cause) => return Err(cause).or_unchecked(&attempt),
        }
        match entry.seize().or_unchecked(&attempt)? {
            Some(_) if entry.is_whole() => {}
            Some(lock) => {
                let make = make.take().ok_or_else(|| {
                    Error::unchecked(format!("{attempt}: it changed as soon as it was made"))
                })?;
                entry.begin(&lock, retention).or_unchecked(&attempt)?;
                make(&entry.folder).inspect_err(|_| drop(entry.remove(&lock)))?;
                entry.complete()?;
            }
            None => {
                waits += 1;
                if waits == WAITS_BEFORE_A_NOTE {
                    let folder = entry.folder.display();
                    tell(&format!("Waiting for another run, which has {folder}"));
                }
                thread::sleep(Duration::from_millis(fastrand::u64(50..150)));
            }
        }
        interrupt::check()?;
    };
    // A cache that another user owns is still good to read.
    let _ = entry.note_use(&lock, retention);
    in_use().insert(entry.folder.clone(), lock);
    if make.is_none() && retention == Retention::Candidate {
        trim(&root, limit).or_unchecked(format_args!("cannot trim {}", root.display()))?;
    }
    Ok(entry.folder)
}

/// The folder in which this very harness keeps what it has played.
pub fn played_cases() -> Result<PathBuf> {
    let harness = env::current_exe().and_then(fs::read);
    let key = files::sha256(harness.or_unchecked("cannot read the harness's own file")?);
    Ok(ensure("runs", &key[..16], Retention::Candidate, |_| Ok(()))?.join(CASES))
}

/// What zae-compat made in the cache, by name.
pub fn entries(root: &Path) -> Vec<Entry> {
    let mut entries = Vec::new();
    for section in SECTIONS {
        let files = fs::read_dir(root.join(section)).into_iter().flatten();
        let names = files.filter_map(|file| file.ok()?.file_name().into_string().ok());
        entries.extend(names.filter_map(|name| Entry::found(root, section, &name)));
    }
    entries.sort_by(|a, b| a.folder.cmp(&b.folder));
    entries.dedup_by(|a, b| a.folder == b.folder);
    entries
}

/// Removes the least recently used candidates until the rest fit in `limit` bytes.
fn trim(root: &Path, limit: u64) -> io::Result<()> {
    let mut candidates = entries(root);
    candidates.retain(|entry| entry.retention() == Retention::Candidate);
    candidates.sort_by_cached_key(|entry| Reverse(entry.last_used()));
    let mut sized: Vec<_> = candidates
        .iter()
        .map(|entry| (entry, entry.size()))
        .collect();
    let mut total: u64 = sized.iter().map(|(_, size)| size).sum();
    while total > limit
        && let Some((oldest, size)) = sized.pop()
    {
        if oldest.remove_unless_in_use()? {
            total -= size;
        }
    }
    Ok(())
}

/// Removes what zae-compat made, and returns the entries that stay because a run is using them.
pub fn clear(root: &Path) -> io::Result<Vec<Entry>> {
    let mut in_use = Vec::new();
    for entry in entries(root) {
        if entry.remove_unless_in_use()? {
            // This succeeds only once the section is empty.
            let _ = entry.folder.parent().map(fs::remove_dir);
        } else {
            in_use.push(entry);
        }
    }
    Ok(in_use)
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    /// An entry of a little over 1,000 bytes, last used `age` seconds ago.
    fn add(root: &Path, name: &str, retention: Retention, age: u64) -> Entry {
        let entry = Entry::new(root, "wheels", name);
        let lock = entry.seize().unwrap().unwrap();
        entry.begin(&lock, retention).unwrap();
        fs::write(entry.folder.join("content"), [0; 1000]).unwrap();
        entry.complete().unwrap();
        let used = SystemTime::now() - Duration::from_secs(age);
        lock.0.set_modified(used).unwrap();
        lock.0.unlock().unwrap();
        entry
    }

    fn candidates(root: &Path) -> [Entry; 4] {
        // Not in the order of their names.
        [(2, 40), (0, 30), (3, 20), (1, 10)].map(|(number, age)| {
            let name = format!("file-{number:016x}");
            add(root, &name, Retention::Candidate, age)
        })
    }

    #[test]
    fn the_least_recently_used_candidates_go_and_releases_stay() {
        let root = tempfile::tempdir().unwrap();
        let release = add(root.path(), "release-0.17.0", Retention::Kept, 99);
        let oldest_first = candidates(root.path());
        let used_again = &oldest_first[0];
        let lock = used_again.share().unwrap().unwrap();
        used_again.note_use(&lock, Retention::Candidate).unwrap();
        lock.0.unlock().unwrap();
        trim(root.path(), 2500).unwrap();
        let left = oldest_first.each_ref().map(Entry::is_whole);
        assert_eq!(left, [true, false, false, true]);
        trim(root.path(), 0).unwrap();
        assert!(release.is_whole());
        assert_eq!(entries(root.path()).len(), 1);
    }

    #[test]
    fn an_entry_in_use_is_neither_trimmed_nor_cleared() {
        let root = tempfile::tempdir().unwrap();
        let oldest_first = candidates(root.path());
        let _lock = oldest_first[0].share().unwrap().unwrap();
        trim(root.path(), 2500).unwrap();
        let left = oldest_first.each_ref().map(Entry::is_whole);
        assert_eq!(left, [true, false, false, true]);
        assert_eq!(clear(root.path()).unwrap().len(), 1);
        let left = oldest_first.each_ref().map(Entry::is_whole);
        assert_eq!(left, [true, false, false, false]);
    }

    #[test]
    fn what_a_release_has_used_never_becomes_a_candidate() {
        let root = tempfile::tempdir().unwrap();
        let [entry, ..] = candidates(root.path());
        let lock = entry.share().unwrap().unwrap();
        entry.note_use(&lock, Retention::Kept).unwrap();
        entry.note_use(&lock, Retention::Candidate).unwrap();
        assert_eq!(entry.retention(), Retention::Kept);
    }
}
