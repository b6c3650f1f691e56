//! Reads a git repository, and never writes to it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use duct::cmd;

use base::error::{Context, Error, Result};
use domain::spec::Spec;
use host::process;

/// Set inside a hook or `git rebase --exec`. They would point every command at the user's work tree.
const LOCATING_VARIABLES: [&str; 4] = [
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
];

/// Runs git in a folder, and returns what it printed.
pub(super) fn run(folder: &Path, arguments: &[&str], purpose: &str) -> Result<String> {
    let git = cmd("git", arguments)
        .dir(folder)
        .env("GIT_TERMINAL_PROMPT", "0");
    let git = (LOCATING_VARIABLES.iter()).fold(git, |git, name| git.env_remove(name));
    process::run(git, purpose).map(|printed| printed.trim().to_owned())
}

/// A commit's whole hash.
pub type Commit = String;

pub(super) fn commit(folder: &Path, reference: &str, purpose: &str) -> Result<Commit> {
    let commit = format!("{reference}^{{commit}}");
    let arguments = ["rev-parse", "--verify", "--end-of-options", &commit];
    run(folder, &arguments, purpose)
}

pub struct Repository {
    /// What `git clone` takes.
    root: PathBuf,
}

impl Repository {
    /// The repository that holds a folder.
    pub fn open(folder: &Path) -> Result<Self> {
        let attempt = format!("cannot read {}", folder.display());
        let real = folder.canonicalize().or_bad_input(&attempt)?;
        let purpose = format!("read {} as a git repository", folder.display());
        let up = run(&real, &["rev-parse", "--show-cdup"], &purpose)
            .map_err(|error| Error::bad_input(error.message))?;
        let root = real.join(up).canonicalize().or_bad_input(attempt)?;
        Ok(Self { root })
    }

    fn git(&self, arguments: &[&str]) -> Result<String> {
        run(&self.root, arguments, "read the repository's history")
    }

    /// A branch, a tag or a hash. A release's version stands for its tag.
    pub fn resolve(&self, reference: &str) -> Result<Commit> {
        let find = |name: &str| commit(&self.root, name, "find a commit");
        let found = find(reference).or_else(|_| find(&format!("v{reference}")));
        found.map_err(|_| {
            let message = format!("{} has no commit `{reference}`", self.root.display());
            Error::bad_input(message).hint("with --repo, name a tag, a branch or a hash")
        })
    }

    pub fn spec(&self, commit: &Commit) -> Spec {
        Spec::Git {
            url: self.root.display().to_string(),
            reference: Some(commit.clone()),
        }
    }

    /// Its short hash and its subject.
    pub fn describe(&self, commit: &Commit) -> Result<String> {
        let format = "--format=%h %s";
        self.git(&["log", "-1", "--no-show-signature", format, commit, "--"])
    }

    pub fn parents(&self, commit: &Commit) -> Result<Vec<Commit>> {
        let listed = self.git(&["rev-parse", &format!("{commit}^@")])?;
        Ok(listed.lines().map(str::to_owned).collect())
    }

    pub fn common_ancestor(&self, one: &Commit, other: &Commit) -> Option<Commit> {
        self.git(&["merge-base", one, other]).ok()
    }

    /// The commits from `older` to `newer`, each a parent of the next, by first parents where
    /// those lead there. None if `older` is no ancestor of `newer`.
    pub fn path(&self, older: &Commit, newer: &Commit) -> Result<Option<Vec<Commit>>> {
        let range = format!("{older}..{newer}");
        let listed = self.git(&["rev-list", "--parents", "--ancestry-path", &range, "--"])?;
        let lines = listed.lines().filter_map(|line| line.split_once(' '));
        let parents: HashMap<&str, &str> = lines.collect();
        let (mut path, mut reached) = (vec![newer.clone()], newer.as_str());
        while reached != older {
            let mut earlier = parents.get(reached).into_iter().flat_map(|l| l.split(' '));
            match earlier.find(|parent| parent == older || parents.contains_key(parent)) {
                Some(parent) => reached = parent,
                None => return Ok(None),
            }
            path.push(reached.to_owned());
        }
        path.reverse();
        Ok(Some(path))
    }
}
