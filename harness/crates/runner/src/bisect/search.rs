//! The binary search, over a line of builds or a repository's history. It plays nothing itself.

use base::error::Result;
use installer::git::{Commit, Repository};

/// How a build compares with the older end of the search.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Before,
    After,
    /// It could not be built, or not be checked.
    Unknown,
}

/// Two builds that were both played, and whose verdicts differ.
#[derive(Debug, PartialEq, Eq)]
pub struct Boundary<T> {
    pub before: T,
    /// The builds between the two. The change may lie in any of them.
    pub unknown: Vec<T>,
    pub after: T,
}

impl<T> Boundary<T> {
    pub fn map<U>(self, convert: impl Fn(T) -> U) -> Boundary<U> {
        Boundary {
            before: convert(self.before),
            after: convert(self.after),
            unknown: self.unknown.into_iter().map(convert).collect(),
        }
    }
}

/// The first of `line` is before the change, and the last is after it.
pub fn along<T: Clone>(
    line: &[T],
    side_of: &mut impl FnMut(&T) -> Result<Side>,
) -> Result<Boundary<T>> {
    let (mut before, mut after) = (0, line.len() - 1);
    let mut is_unknown = vec![false; line.len()];
    loop {
        let open = Vec::from_iter((before + 1..after).filter(|index| !is_unknown[*index]));
        // A broken commit's neighbours are often broken too, so the longest stretch without one is halved.
        let stretches = open.chunk_by(|one, next| one + 1 == *next);
        let Some(stretch) = stretches.max_by_key(|stretch| stretch.len()) else {
            return Ok(Boundary {
                before: line[before].clone(),
                unknown: line[before + 1..after].to_vec(),
                after: line[after].clone(),
            });
        };
        let middle = stretch[(stretch.len() - 1) / 2];
        match side_of(&line[middle])? {
            Side::Before => before = middle,
            Side::After => after = middle,
            Side::Unknown => is_unknown[middle] = true,
        }
    }
}

/// The same for a path of commits. A change that came with a merge is followed into its branch.
pub fn in_history(
    repository: &Repository,
    path: &[Commit],
    side_of: &mut impl FnMut(&Commit) -> Result<Side>,
) -> Result<Boundary<Commit>> {
    let mut found = along(path, side_of)?;
    if !found.unknown.is_empty() {
        return Ok(found);
    }
    let mut tips = repository.parents(&found.after)?;
    tips.retain(|parent| *parent != found.before);
    for tip in &tips {
        let Some(mut fork) = repository.common_ancestor(&found.before, tip) else {
            continue;
        };
        match side_of(tip)? {
            Side::Before => continue,
            Side::Unknown => {
                found.unknown.push(tip.clone());
                continue;
            }
            Side::After => {}
        }
        while side_of(&fork)? == Side::Unknown
            && let Some(earlier) = repository.parents(&fork)?.into_iter().next()
        {
            fork = earlier;
        }
        if side_of(&fork)? == Side::Before
            && let Some(branch) = repository.path(&fork, tip)?
        {
            return in_history(repository, &branch, side_of);
        }
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use duct::cmd;

    use super::*;

    #[test]
    fn every_change_is_found_among_any_broken_builds() {
        let line = Vec::from_iter(0..8_usize);
        for (change, broken) in (1..8).flat_map(|at| (0..64).map(move |bits| (at, bits << 1))) {
            let is_sound = |build: &usize| broken >> build & 1 == 0;
            let mut side_of = |build: &usize| match is_sound(build) {
                false => Ok(Side::Unknown),
                true if *build < change => Ok(Side::Before),
                true => Ok(Side::After),
            };
            let before = (0..change).rfind(is_sound).unwrap();
            let after = (change..8).find(is_sound).unwrap();
            let expected = Boundary {
                before,
                unknown: (before + 1..after).collect(),
                after,
            };
            assert_eq!(along(&line, &mut side_of).unwrap(), expected);
        }
    }

    #[test]
    fn a_hundred_broken_builds_in_the_middle_are_not_all_tried() {
        let mut tried = 0;
        let found = along(&Vec::from_iter(0..1000), &mut |build| {
            tried += 1;
            Ok(match build {
                0..200 => Side::Before,
                450..550 => Side::Unknown,
                _ => Side::After,
            })
        });
        assert_eq!(found.unwrap().after, 200);
        assert!(tried <= 12, "{tried}");
    }

    #[test]
    fn a_merge_is_blamed_only_if_its_branch_is_not() {
        let folder = tempfile::tempdir().unwrap();
        let script = "c() { git commit -qm $1 --allow-empty && git tag $1; }
            git init -qb main; git config user.name a; git config user.email a@example.com
            c root; c fork; git checkout -qb side; c side1; c side2; c side3
            git checkout -q main; c main1; git merge -qm merge side; git tag merge; c main2";
        let shell = cmd!("sh", "-ec", script).dir(folder.path());
        let home = [("HOME", folder.path().into())];
        let path = [("PATH", std::env::var_os("PATH").unwrap())];
        shell.full_env([home, path].concat()).run().unwrap();
        let repository = Repository::open(folder.path()).unwrap();
        let commit = |name| repository.resolve(name).unwrap();
        let search = |older, changed: &[&'static str]| {
            let changed = Vec::from_iter(changed.iter().copied().map(commit));
            let path = repository.path(&commit(older), &commit("main2")).unwrap();
            let mut side_of = |tried: &Commit| match changed.contains(tried) {
                true => Ok(Side::After),
                false => Ok(Side::Before),
            };
            let found = in_history(&repository, &path.unwrap(), &mut side_of).unwrap();
            [found.before, found.after]
        };
        let in_the_branch = ["side2", "side3", "merge", "main2"];
        for older in ["root", "main1", "side1"] {
            let expected = ["side1", "side2"].map(commit);
            assert_eq!(search(older, &in_the_branch), expected);
        }
        let by_merging = search("root", &["merge", "main2"]);
        assert_eq!(by_merging, ["main1", "merge"].map(commit));

        let with_broken = |broken| {
            let path = repository.path(&commit("main1"), &commit("main2")).unwrap();
            let mut side_of = |tried: &Commit| match in_the_branch.map(commit).contains(tried) {
                _ if *tried == commit(broken) => Ok(Side::Unknown),
                true => Ok(Side::After),
                false => Ok(Side::Before),
            };
            in_history(&repository, &path.unwrap(), &mut side_of).unwrap()
        };
        assert_eq!(with_broken("fork").after, commit("side2"));
        assert_eq!(with_broken("side3").unknown, [commit("side3")]);
        let sideways = repository.path(&commit("side1"), &commit("main1"));
        assert_eq!(sideways.unwrap(), None);
    }
}
