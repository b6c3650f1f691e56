//! What a report says of the candidate beside its baseline, as lines under a heading.

use std::collections::BTreeSet;

use super::{Report, coverage};
use base::text;
use judge::difference::{ChangeKind, Difference, Topic};

pub struct Section {
    pub title: String,
    /// What the lines come to, in a few words.
    pub gist: String,
    pub lines: Vec<String>,
}

impl Report {
    /// Storage, behaviour, permissions, stale entries, and then changed code. None is empty.
    pub(super) fn comparisons(&self) -> Vec<Section> {
        let mut sections = self.changes();
        sections.extend(self.unmatched_entries());
        sections.extend(self.unreached_changes());
        sections
    }

    /// Of storage, behaviour and permissions, and then the limits that are near.
    pub(super) fn changes(&self) -> Vec<Section> {
        let all: BTreeSet<&Difference> = (self.cases.iter())
            .flat_map(|case| &case.differences)
            .collect();
        let mut sections = Vec::new();
        for topic in [Topic::Storage, Topic::Behaviour, Topic::Permission] {
            let own = Vec::from_iter(all.iter().copied().filter(|own| own.topic == topic));
            for same in own.chunk_by(|a, b| a.builds == b.builds) {
                sections.push(Section {
                    title: format!("{} changes {}", topic.word(), same[0].builds),
                    gist: gist(same),
                    lines: same.iter().map(ToString::to_string).collect(),
                });
            }
        }
        let near = BTreeSet::from_iter(self.cases.iter().flat_map(|case| &case.warnings));
        sections.extend((!near.is_empty()).then(|| Section {
            title: "Within 10% of a limit of AWS".to_owned(),
            gist: text::count(near.len(), "warning"),
            lines: near.into_iter().cloned().collect(),
        }));
        sections
    }

    /// A shard cannot tell, since another may match them.
    pub(super) fn unmatched_entries(&self) -> Option<Section> {
        (self.run.shard.count == 1 && !self.unmatched.is_empty()).then(|| Section {
            title: "Your entries that matched nothing in this run".to_owned(),
            gist: format!("{}, which may be stale", self.unmatched.len()),
            lines: self.unmatched.clone(),
        })
    }

    pub(super) fn unreached_changes(&self) -> Option<Section> {
        coverage::unreached_changes(self.coverage.as_ref()?).filter(|own| !own.lines.is_empty())
    }

    pub(super) fn coverage_by_module(&self) -> Option<Section> {
        self.coverage.as_ref().map(coverage::by_module)
    }
}

/// Such as "1 removed, 14 added (1 waived)". They are sorted by kind.
fn gist(differences: &[&Difference]) -> String {
    let counts = differences.chunk_by(|a, b| a.kind == b.kind).map(|same| {
        let word = match same[0].kind {
            ChangeKind::Removed => "removed",
            ChangeKind::Changed => "changed",
            ChangeKind::Misread => "misread",
            ChangeKind::Added => "added",
            ChangeKind::Skipped => "not compared",
        };
        format!("{} {word}", same.len())
    });
    let counts = text::join(counts, ", ");
    match differences
        .iter()
        .filter(|own| own.waiver.is_some())
        .count()
    {
        0 => counts,
        waived => format!("{counts} ({waived} waived)"),
    }
}
