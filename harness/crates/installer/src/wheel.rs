//! Gets the wheel that a spec names: downloaded, copied or built.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, io};

use flate2::read::MultiGzDecoder;
use walkdir::{DirEntry, WalkDir};

use crate::cache::{self, Retention};
use crate::environment::Lock;
use crate::git;
use crate::tools::{self, Python};
use base::error::{Context, Error, Result};
use domain::build::Interpreter;
use domain::version::Version;
use host::{files, process};

/// How the name of a release's entry in the cache begins.
const RELEASE: &str = "release-";
/// What a wheel was built from stays beside it, under one of these names, for its examples.
const SOURCES: [&str; 3] = ["source", "source.zip", "source.tar.gz"];

/// A wheel in the cache.
pub struct Wheel {
    pub path: PathBuf,
    pub version: Version,
    pub sha256: String,
    /// How long the cache keeps it, and what is made from it.
    pub retention: Retention,
}

impl Wheel {
    pub fn download(version: &Version, with: &Interpreter) -> Result<Self> {
        Self::cached(&format!("{RELEASE}{version}"), Retention::Kept, |folder| {
            let list = folder.join("requirement.txt");
            let unpinned = format!("zae-limiter=={version}");
            files::write_whole(&list, Lock::of(version).pin.unwrap_or(&unpinned))?;
            let words = "-B -P -m pip download --no-input --no-deps --only-binary=:all:";
            let pip = tools::command(&with.python, words, &[("-d", folder), ("-r", &list)]);
            process::run(pip, "download it from the package index").map(drop)
        })
    }

    /// The copy gets the name that its metadata gives it, whatever the user called the file.
    pub fn copy(path: &Path) -> Result<Self> {
        let content =
            fs::read(path).or_bad_input(format_args!("cannot read {}", path.display()))?;
        let name = format!("zae_limiter-{}-py3-none-any.whl", declared_version(path)?);
        let entry = format!("file-{}", &files::sha256(&content)[..16]);
        Self::cached(&entry, Retention::Candidate, |folder| {
            files::write_whole(&folder.join(name), &content)
        })
    }

    /// Builds a source distribution.
    pub fn from_archive(path: &Path, python: &Python) -> Result<Self> {
        let content =
            fs::read(path).or_bad_input(format_args!("cannot read {}", path.display()))?;
        let name = format!("source-{}", &files::sha256(&content)[..16]);
        Self::cached(&name, Retention::Candidate, |folder| {
            let attempt = format!("{} is not a readable source archive", path.display());
            let copy = if content.starts_with(b"PK") {
                zip::ZipArchive::new(io::Cursor::new(&content)).or_bad_input(attempt)?;
                folder.join("source.zip")
            } else {
                io::copy(&mut MultiGzDecoder::new(&content[..]), &mut io::sink())
                    .or_bad_input(attempt)?;
                folder.join("source.tar.gz")
            };
            files::write_whole(&copy, &content)?;
            build(&copy, folder, python)
        })
    }

    /// Builds from a copy, since the build writes into its source folder.
    pub fn from_source(source: &Path, python: &Python) -> Result<Self> {
        let attempt = format!("cannot read {}", source.display());
        let source = source.canonicalize().or_bad_input(&attempt)?;
        let walk = WalkDir::new(&source).min_depth(1).sort_by_file_name();
        let walk = walk.into_iter().filter_entry(is_source);
        let entries: Vec<DirEntry> = walk.collect::<Result<_, _>>().or_bad_input(&attempt)?;
        let key = content_key(&source, &entries).or_bad_input(&attempt)?;
        let name = format!("source-{}", &key[..16]);
        Self::cached(&name, Retention::Candidate, |folder| {
            let (copy, attempt) = (
                folder.join("source"),
                "cannot copy the source into the cache",
            );
            copy_tree(&source, entries.iter(), &copy).or_unchecked(attempt)?;
            build(&copy, folder, python)?;
            fs::remove_dir_all(&copy).or_unchecked("cannot clean the cache")?;
            copy_tree(&source, entries.iter().filter(may_hold_examples), &copy)
                .or_unchecked(attempt)
        })
    }

    pub fn from_git(url: &str, reference: Option<&str>, python: &Python) -> Result<Self> {
        let checkout = tempfile::tempdir_in(process::Scope::get()?.temporary_folder)
            .or_unchecked("cannot make a temporary folder")?;
        // git runs in the checkout, from where a relative path leads elsewhere.
        let local = Path::new(url).canonicalize().ok();
        let url = local.as_deref().and_then(Path::to_str).unwrap_or(url);
        let git = |arguments: &[&str], purpose| git::run(checkout.path(), arguments, purpose);
        let clone = ["clone", "--quiet", "--no-checkout", "--", url, "."];
        git(&clone, "clone it")?;
        let reference = reference.unwrap_or("HEAD");
        // A branch, a tag or a pull request's ref can be fetched. A shortened hash is in the clone.
        let fetched = git(&["fetch", "--quiet", "--", "origin", reference], "fetch")
            .map_or(reference, |_| "FETCH_HEAD");
        let commit = git::commit(checkout.path(), fetched, "find that ref")?;
        let detach = ["checkout", "--quiet", "--detach", &commit];
        git(&detach, "check out that ref")?;
        Self::from_source(checkout.path(), python)
    }

    pub fn sources(&self) -> Option<PathBuf> {
        let mut beside = SOURCES.iter().map(|name| self.path.with_file_name(name));
        beside.find(|path| path.exists())
    }

    fn cached(
        name: &str,
        retention: Retention,
        make: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<Self> {
        let folder = cache::ensure("wheels", name, retention, make)?;
        let path = files::under(&folder)?
            .into_iter()
            .find(|path| path.extension().is_some_and(|e| e == "whl"));
        let path = path.ok_or_else(|| Error::unchecked("no wheel was produced"))?;
        let content =
            fs::read(&path).or_unchecked(format_args!("cannot read {}", path.display()))?;
        Ok(Self {
            version: declared_version(&path)?,
            sha256: files::sha256(content),
            path,
            retention,
        })
    }
}

pub fn cached_releases() -> Result<Vec<Version>> {
    let version = |entry: cache::Entry| {
        let name = entry.folder.file_name()?.to_str()?;
        name.strip_prefix(RELEASE)?.parse().ok()
    };
    let entries = cache::entries(&cache::root()?).into_iter();
    Ok(entries.filter_map(version).collect())
}

fn build(source: &Path, into: &Path, python: &Python) -> Result<()> {
    let paths = [
        ("--python", &*python.path),
        ("--out-dir", into),
        ("--", source),
    ];
    let uv = python.uv("build --wheel", &paths)?;
    process::run(uv.env("GIT_OPTIONAL_LOCKS", "0"), "build a wheel from it").map(drop)
}

fn declared_version(wheel: &Path) -> Result<Version> {
    let read = || -> zip::result::ZipResult<String> {
        let mut archive = zip::ZipArchive::new(File::open(wheel)?)?;
        let mut metadata = String::new();
        for index in 0..archive.len() {
            let mut member = archive.by_index(index)?;
            if member.name_raw().ends_with(b".dist-info/METADATA") {
                member.read_to_string(&mut metadata)?;
            }
        }
        Ok(metadata)
    };
    let metadata =
        read().or_bad_input(format_args!("{} is not a readable wheel", wheel.display()))?;
    let field = |name: &str| {
        let value = metadata.lines().find_map(|line| line.strip_prefix(name));
        value.unwrap_or_default().trim()
    };
    let name = field("Name:");
    if name.replace('_', "-") != "zae-limiter" {
        let message = format!("this is a build of `{name}`, not of zae-limiter");
        return Err(Error::bad_input(message));
    }
    field("Version:").parse().map_err(Error::bad_input)
}

/// Leaves out history, caches and virtual environments.
fn is_source(entry: &DirEntry) -> bool {
    let is_marked = |marker| entry.file_type().is_dir() && entry.path().join(marker).exists();
    ![".git", "__pycache__", "node_modules"]
        .iter()
        .any(|name| entry.file_name() == *name)
        && !["pyvenv.cfg", "CACHEDIR.TAG"].into_iter().any(is_marked)
}

/// Covers what decides the wheel: the files, and the tags that give it its version.
fn content_key(source: &Path, entries: &[DirEntry]) -> io::Result<String> {
    let describe = ["describe", "--tags", "--long", "--always"];
    let describe = || git::run(source, &describe, "describe").unwrap_or_default();
    let position = source.join(".git").exists().then(describe);
    let pretended = env::var_os("SETUPTOOLS_SCM_PRETEND_VERSION");
    let mut listing = format!("{position:?} {pretended:?}");
    for entry in entries.iter().filter(|entry| entry.path().is_file()) {
        let name = entry.path().strip_prefix(source).unwrap_or(entry.path());
        let hash = files::sha256(fs::read(entry.path())?);
        listing += &format!("\n{hash} {}", name.display());
    }
    Ok(files::sha256(listing))
}

fn may_hold_examples(entry: &&DirEntry) -> bool {
    let ending = entry.path().extension().unwrap_or_default();
    entry.file_type().is_dir() || ["md", "py", "yaml"].iter().any(|known| ending == *known)
}

fn copy_tree<'a>(
    source: &Path,
    entries: impl Iterator<Item = &'a DirEntry>,
    copy: &Path,
) -> io::Result<()> {
    fs::create_dir(copy)?;
    for entry in entries {
        let target = copy.join(entry.path().strip_prefix(source).unwrap_or(entry.path()));
        match entry.file_type() {
            kind if kind.is_dir() => fs::create_dir(target)?,
            kind if kind.is_symlink() => symlink(fs::read_link(entry.path())?, target)?,
            kind if kind.is_file() => drop(fs::copy(entry.path(), target)?),
            _ => {}
        }
    }
    if takes_its_version_from_git(source) {
        symlink(source.join(".git"), copy.join(".git"))?;
    }
    Ok(())
}

/// A source distribution that was put under git, with no tag, keeps the version in its PKG-INFO.
fn takes_its_version_from_git(source: &Path) -> bool {
    let has_tag = || git::run(source, &["describe", "--tags"], "describe").is_ok();
    source.join(".git").exists() && (!source.join("PKG-INFO").is_file() || has_tag())
}
