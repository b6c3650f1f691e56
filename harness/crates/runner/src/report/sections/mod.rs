//! What a report says of the candidate beside its baseline, as lines under a heading.
//! Every format for people shows each section of `comparisons`.

mod coverage;

use std::collections::BTreeSet;

use super::Report;
use base::text;
use judge::difference::{ChangeKind, Difference, Topic};

pub struct Section {
    pub title: String,
    /// What the lines come to, in a few words.
    pub gist: String,
    pub lines: Vec<String>,
    /// How many of the lines the terminal shows without `--verbose`.
    pub lines_in_brief: usize,
}

impl Section {
    pub fn heading(&self) -> String {
        format!("{}: {}", self.title, self.gist)
    }
}

impl Report {
    /// None is empty.
    pub(super) fn comparisons(&self) -> Vec<Section> {
        let mut sections = self.changes();
        sections.extend([self.warnings(), self.unmatched_entries()]);
        sections.extend(self.coverage.iter().flat_map(coverage::unreached_changes));
        sections.retain(|section| !section.lines.is_empty());
        sections
    }

    pub(super) fn coverage_by_module(&self) -> Option<Section> {
        self.coverage.as_ref().map(coverage::by_module)
    }

    fn changes(&self) -> Vec<Section> {
        let all = BTreeSet::from_iter(self.cases.iter().flat_map(|case| &case.differences));
        let mut sections = Vec::new();
        for topic in Topic::ALL {
            let of_topic = Vec::from_iter(all.iter().copied().filter(|one| one.topic == topic));
            for same in of_topic.chunk_by(|a, b| a.builds == b.builds) {
                sections.push(Section {
                    title: format!("{} changes {}", topic.word(), same[0].builds),
                    gist: gist(same),
                    lines: same.iter().map(ToString::to_string).collect(),
                    lines_in_brief: 0,
                });
            }
        }
        sections
    }

    fn warnings(&self) -> Section {
        let near = BTreeSet::from_iter(self.cases.iter().flat_map(|case| &case.warnings));
        Section {
            title: "Within 10% of a limit of AWS".to_owned(),
            gist: text::count(near.len(), "warning"),
            lines: near.into_iter().cloned().collect(),
            lines_in_brief: 0,
        }
    }

    /// A shard cannot tell, since another may match them.
    fn unmatched_entries(&self) -> Section {
        let entries = self.unmatched.iter().filter(|_| self.run.shard.count == 1);
        Section {
            title: "Your entries that matched nothing in this run".to_owned(),
            gist: format!("{}, which may be stale", self.unmatched.len()),
            lines: entries.cloned().collect(),
            lines_in_brief: 20,
        }
    }
}

/// Such as "1 removed, 14 added (1 waived)". They are sorted by kind.
fn gist(differences: &[&Difference]) -> String {
    let counts = differences.chunk_by(|a, b| a.kind == b.kind).map(|same| {
        let word = match same[0].kind {
            ChangeKind::Removed => "removed",
            ChangeKind::Changed => "changed",
            ChangeKind::Misread => "misread",
            ChangeKind::Unexamined => "unexamined",
            ChangeKind::Added => "added",
            ChangeKind::Skipped => "not compared",
        };
        format!("{} {word}", same.len())
    });
    let counts = text::join(counts, ", ");
    match differences.iter().flat_map(|one| &one.waiver).count() {
        0 => counts,
        waived => format!("{counts} ({waived} waived)"),
    }
}
