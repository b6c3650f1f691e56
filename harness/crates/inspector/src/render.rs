//! Prints findings: grouped by rule for people, or every one as JSON.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufWriter, Write};

use console::style;
use serde_json::json;

use crate::{Fleet, Severity, Survey};
use base::text;
use domain::hazard::Rule;
use domain::release::Release;
use domain::version::Version;
use host::output::{inert, say};

const EXAMPLES: usize = 3;
/// The version of the JSON form.
const FORMAT: u32 = 1;

#[derive(Default)]
struct Group {
    count: usize,
    uncertain: usize,
    versions: BTreeSet<Version>,
    examples: Vec<String>,
}

/// Returns whether any finding is an error.
pub fn as_text(survey: &Survey, fleet: &Fleet) -> bool {
    let mut groups: BTreeMap<(Severity, &Rule), Group> = BTreeMap::new();
    let (mut errors, mut warnings) = (0, 0);
    survey.examine(fleet, &mut |finding| {
        match finding.severity {
            Severity::Error => errors += 1,
            Severity::Warning => warnings += 1,
        }
        let group = groups.entry((finding.severity, finding.rule)).or_default();
        group.count += 1;
        group.uncertain += usize::from(finding.uncertain);
        group.versions.extend(finding.versions.iter().cloned());
        if group.count <= EXAMPLES {
            let mut example = format!("  - {}", finding.message);
            if !finding.pk.is_empty() {
                example += &format!("\n    PK {}  SK {}", finding.pk, finding.sk);
            }
            group.examples.push(inert(&example));
        }
    });
    for ((severity, rule), group) in &groups {
        let label = match severity {
            Severity::Error => style("error").red().bold(),
            Severity::Warning => style("warning").yellow().bold(),
        };
        let (id, count) = (style(rule.id).bold(), text::count(group.count, "finding"));
        say(format_args!("{label} {id}: {} ({count})", rule.title));
        group.examples.iter().for_each(say);
        if let more @ 1.. = group.count.saturating_sub(EXAMPLES) {
            say(format!("  - and {more} more; --format json lists them all"));
        }
        if group.uncertain > 0 {
            say(format_args!(
                "  uncertain: {} may come of a change while the items were being read. One that a second reading shows too is real",
                text::count(group.uncertain, "finding")
            ));
        }
        let affected = if group.versions.is_empty() {
            "no version of this fleet".to_owned()
        } else {
            text::join(&group.versions, ", ")
        };
        let remedies = rule.remedies.0.join("\n          ");
        say(format_args!(
            "  affects: {affected}\n  remedy: {remedies}\n"
        ));
    }
    assumptions(survey, fleet).iter().for_each(say);
    let found = match groups.is_empty() {
        true => "No findings".to_owned(),
        false => text::count(errors, "error") + ", " + &text::count(warnings, "warning"),
    };
    let items = text::count(survey.items, "item");
    let versions = text::join(&fleet.versions, ", ");
    say(format!("{found} in {items} for the fleet {versions}."));
    errors > 0
}

/// Returns whether any finding is an error. Findings are written as they come, since there may be millions.
pub fn as_json(survey: &Survey, fleet: &Fleet) -> io::Result<bool> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let (versions, assumed) = (json!(fleet.versions), json!(assumptions(survey, fleet)));
    let mut written = write!(
        out,
        r#"{{"format":{FORMAT},"fleet":{versions},"items":{},"assumptions":{assumed},"findings":["#,
        survey.items
    );
    let (mut separator, mut has_error) = ("\n", false);
    survey.examine(fleet, &mut |finding| {
        has_error |= finding.severity == Severity::Error;
        if written.is_ok() {
            written = out
                .write_all(separator.as_bytes())
                .and_then(|()| Ok(serde_json::to_writer(&mut out, &finding)?));
        }
        separator = ",\n";
    });
    match written
        .and_then(|()| writeln!(out, "\n]}}"))
        .and_then(|()| out.flush())
    {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(cause),
        _ => Ok(has_error),
    }
}

fn assumptions(survey: &Survey, fleet: &Fleet) -> Vec<String> {
    let unknown = (fleet.versions.iter()).filter(|version| Release::is_newer_than_all(version));
    let newest = Release::NEWEST.name();
    let mut assumed: Vec<_> = unknown
        .map(|version| {
            format!("{version} is newer than this zae-compat knows, and is taken to read the table as {newest} does.")
        })
        .collect();
    let stamp = (survey.record.as_ref()).and_then(|record| record.versions.stamp.as_ref());
    if let Some(Ok(lambdas)) = stamp.map(|stamp| stamp.parse::<Version>())
        && let Some(latest) = fleet.versions.last()
        && lambdas.release() < latest.release()
    {
        assumed.push(format!(
            "The Lambdas are at {lambdas}, and are taken to be upgraded first. Until then {latest} opens the table only with auto_update, which upgrades them."
        ));
    }
    if survey.may_lack_a_file {
        assumed.push("No manifest counts these files and no numbers order them, so they are taken to be all.".into());
    }
    if survey.levels.is_empty() && !survey.shards.is_empty() {
        assumed
            .push("No config is stored, so every caller is taken to pass its own limits.".into());
    }
    assumed
}
