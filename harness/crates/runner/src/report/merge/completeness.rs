//! Whether the parts hold all of a run: each set of older builds, each shard and each case.

use std::collections::{BTreeMap, BTreeSet};

use super::Part;
use crate::report::{Report, Scope};
use crate::run::result::{CaseResult, Status};
use crate::run::select::Shard;
use base::error::{Error, Result};
use base::text;
use domain::version::Version;

/// The shards of one run with one choice of builds, in order.
pub type Set<'a> = Vec<&'a Part<'a>>;

/// Fails unless a part holds what its own verdict says.
pub fn require_intact(part: &Part) -> Result<()> {
    let report = &part.report;
    let shard = report.run.shard;
    if !(1..=shard.count).contains(&shard.index) {
        return Err(not_whole(part, &format!("there is no shard {shard}")));
    }
    let mut again = report.clone();
    again.conclude();
    if again.verdict != report.verdict {
        let (said, found) = (report.verdict.word(), again.verdict.word());
        let flaw = format!("its verdict is `{said}`, but what it holds gives `{found}`");
        return Err(not_whole(part, &flaw));
    }
    Ok(())
}

fn not_whole(part: &Part, flaw: &str) -> Error {
    let message = format!("{} is not a whole report: {flaw}", part.path.display());
    Error::bad_input(message).hint("run that part again")
}

/// Groups parts that are sorted by shard, and fails on one that was given twice.
pub fn sets<'a>(parts: &[&'a Part<'a>]) -> Result<Vec<Set<'a>>> {
    let mut sets: BTreeMap<_, Set> = BTreeMap::new();
    for part in parts {
        let Report { scope, run, .. } = &part.report;
        let ids = scope.as_ref().map(|scope| &scope.ids);
        let set = sets.entry((part.report.wheels(), ids)).or_default();
        if let Some(twin) = set.last().filter(|last| last.report.run.shard == run.shard) {
            let (twin, path) = (twin.path.display(), part.path.display());
            let message = format!("shard {} is repeated: {twin} and {path}", run.shard);
            return Err(Error::bad_input(message));
        }
        set.push(part);
    }
    Ok(sets.into_values().collect())
}

/// The cases that it was dealt.
fn planned<'a>(part: &'a Part) -> impl Iterator<Item = &'a CaseResult> {
    part.report.cases.iter().filter(|case| !case.is_extra)
}

pub fn require_whole(set: &[&Part]) -> Result<()> {
    let first = &set[0].report;
    let builds = text::join(first.builds.iter().map(|build| &build.label), ", ");
    let count = first.run.shard.count;
    let mut shards = (1..=count).map(|index| Shard { index, count });
    if let Some(missing) = shards.find(|one| set.iter().all(|part| part.report.run.shard != *one)) {
        let message = format!("shard {missing} is missing for the builds {builds}");
        return Err(Error::bad_input(message).hint("give the output folder of every shard"));
    }
    for part in set {
        let (report, held) = (&part.report, planned(part).count());
        let share = (report.scope.as_ref()).map(|scope| report.run.shard.share_of(scope.cases));
        if let Some(share) = share.filter(|share| *share != held) {
            let flaw = format!(
                "it holds {}, and should hold {share}",
                text::count(held, "case")
            );
            return Err(not_whole(part, &flaw));
        }
    }
    let cases = || set.iter().flat_map(|part| planned(part));
    let paths = text::join(set.iter().map(|part| part.path.display()), ", ");
    let ids = Scope::hash(cases().map(|case| &case.id));
    if first.scope.as_ref().is_some_and(|scope| scope.ids != ids) {
        let message = format!("the cases in {paths} are not those that their run set out to check");
        return Err(Error::bad_input(message).hint("run these parts again"));
    }
    let has_looked =
        |part: &&Part| !part.report.errors.is_empty() || part.report.exploration.is_some();
    if cases().all(|case| case.status == Status::Skip) && !set.iter().any(has_looked) {
        let message = format!("no case ran in {paths}, for the builds {builds}");
        return Err(Error::unchecked(message));
    }
    Ok(())
}

/// Fails unless some set was run against each of `wanted`. With none given, the sets must
/// cover what each part says that the whole run needs.
pub fn require_sets(sets: &[Set], wanted: &[String]) -> Result<()> {
    let scopes = || sets.iter().flatten().flat_map(|part| &part.report.scope);
    let covered: BTreeSet<&String> = scopes().flat_map(|scope| &scope.against).collect();
    let mut wanted = BTreeSet::from_iter(wanted);
    let mut hint = "give the output folder of every part";
    if wanted.is_empty() {
        wanted.extend(scopes().flat_map(|scope| &scope.usual));
        hint = "give its folders too, or list the builds that you mean in `merge --against`";
    }
    let is_same = |a: &String, b: &String| match (a.parse::<Version>(), b.parse::<Version>()) {
        (Ok(a), Ok(b)) => a == b,
        _ => a == b,
    };
    wanted.retain(|name| !covered.iter().any(|other| is_same(other, name)));
    if wanted.is_empty() {
        return Ok(());
    }
    let (missing, covered) = (text::join(wanted, "`, `"), text::join(covered, ", "));
    let message =
        format!("the run against `{missing}` is missing: these parts were run against {covered}");
    Err(Error::bad_input(message).hint(hint))
}
