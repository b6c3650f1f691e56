//! Which of the candidate's code differs from its baseline's, and which of that a case ran.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::sync::Arc;

use similar::{DiffTag, TextDiff};

use super::baseline::Baselines;
use super::result::{CaseResult, Place, Status};
use base::error::Result;
use domain::build::Build;
use domain::reach::{Body, Lines, Mark, Traced};

pub struct Tracing {
    pub candidate: Arc<Traced>,
    /// Only one that is no release, and so differs from run to run.
    baseline: Option<Arc<Traced>>,
    /// The baseline's label.
    pub compared_with: Option<String>,
    /// The candidate's lines that its baseline lacks.
    pub changed: Lines,
    /// Those, and each line after which some are gone.
    touched: Lines,
}

impl Tracing {
    /// Follows the lines of each function that has changed, or of all.
    pub fn new(baselines: &Baselines, follows_all: bool) -> Result<Self> {
        let candidate = &baselines.candidate;
        let baseline = baselines.of(candidate)?;
        let unpublished = baseline.clone().filter(|build| !build.is_published);
        let (code, traced_baseline) = std::thread::scope(|scope| {
            let trace = |build: Arc<Build>| -> Result<_> {
                let code = installer::code(&build)?;
                Ok(Arc::new(Traced::new("baseline", build, code, |_, _| false)))
            };
            let other = scope.spawn(move || unpublished.map(trace).transpose());
            (
                installer::code(candidate),
                other.join().expect("it does not panic"),
            )
        });
        let (code, mut changed, mut touched) = (code?, Lines::new(), Lines::new());
        for (path, baseline) in code
            .modules
            .keys()
            .filter_map(|path| Some((path, baseline.as_ref()?)))
        {
            let [inserted, before_gaps] = differences(baseline, candidate, path);
            touched.insert(path.clone(), &inserted | &before_gaps);
            changed.insert(path.clone(), inserted);
        }
        let follows = |path: &str, body: &Body| {
            let is_touched =
                |lines: &BTreeSet<u32>| lines.range(body.first..=body.last).next().is_some();
            follows_all || touched.get(path).is_some_and(is_touched)
        };
        Ok(Self {
            candidate: Arc::new(Traced::new("candidate", candidate.clone(), code, follows)),
            baseline: traced_baseline?,
            compared_with: baseline.map(|build| build.label.clone()),
            changed,
            touched,
        })
    }

    pub fn builds(&self) -> impl Iterator<Item = &Arc<Traced>> {
        [&self.candidate].into_iter().chain(&self.baseline)
    }

    /// The changed lines that a case ran.
    pub fn changes_in<'a>(&'a self, marks: &'a [Mark]) -> impl Iterator<Item = (&'a str, u32)> {
        let places = marks.iter().filter_map(|mark| self.candidate.place(*mark));
        places
            .filter(|(path, line)| (self.touched.get(*path)).is_some_and(|all| all.contains(line)))
    }

    /// Gives each failed case the changed line that it ran, and that the fewest passing cases did.
    pub fn name_suspects(&self, results: &mut [CaseResult]) {
        let mut passes: BTreeMap<(String, u32), usize> = BTreeMap::new();
        for result in results
            .iter()
            .filter(|result| result.status < Status::Error)
        {
            for (path, line) in self.changes_in(&result.marks) {
                *passes.entry((path.to_owned(), line)).or_default() += 1;
            }
        }
        for result in results
            .iter_mut()
            .filter(|result| result.status == Status::Fail)
        {
            let places =
                (self.changes_in(&result.marks)).map(|(path, line)| (path.to_owned(), line));
            let rarest = places.min_by_key(|place| (passes.get(place), place.clone()));
            result.suspect = rarest.map(|(module, line)| Place { module, line });
        }
    }
}

/// The lines that are new, and those after which some are gone. Every line of a new module is new.
fn differences(baseline: &Build, candidate: &Build, path: &str) -> [BTreeSet<u32>; 2] {
    let read = |build: &Build| fs::read(build.site().join(path)).unwrap_or_default();
    let [old, new] = [baseline, candidate].map(read);
    let [mut inserted, mut before_gaps] = [BTreeSet::new(), BTreeSet::new()];
    let [old, new] = [&old, &new].map(|bytes| String::from_utf8_lossy(bytes));
    for change in TextDiff::from_lines(&*old, &*new).ops() {
        let lines = change.new_range().start as u32..change.new_range().end as u32;
        match change.tag() {
            DiffTag::Equal => {}
            DiffTag::Delete => before_gaps.extend([lines.start]),
            DiffTag::Insert | DiffTag::Replace => inserted.extend(lines.map(|index| index + 1)),
        }
    }
    [inserted, before_gaps]
}
