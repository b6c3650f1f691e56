//! What each version of the fleet makes of one config level.

use super::{Reporter, listed, version};
use crate::facts::{Features, LevelFacts, Seen};
use base::text;
use domain::hazard;
use domain::release::{Capability, Release};
use domain::table::Level;
use domain::table::config::Switch;
use domain::table::key::ANY_RESOURCE;
use domain::version::Version;

const FAILURE: &str = "acquires on it are unavailable under `block`, and unlimited under `allow`";

pub fn check(level: &LevelFacts, reporter: &mut Reporter) {
    let stored = match level.view(Release::NEWEST) {
        Ok(limits) => limits,
        Err(why) => {
            let mut failing = reporter.fleet.versions.clone();
            failing.retain(|version| level.view(Release::of(version)).is_err());
            let what = format!("{why}; {FAILURE}");
            return reporter.error(&hazard::CORRUPT_CONFIG, &failing, &what);
        }
    };
    for (release, versions) in reporter.fleet.releases() {
        match level.view(release) {
            Ok(seen) if seen.len() >= stored.len() => {}
            Ok(seen) => report_unseen(stored, seen, versions, reporter),
            Err(why) => {
                let what = format!("{} fails on {why}; {FAILURE}", listed(versions));
                reporter.error(&hazard::UNREADABLE_LEVEL, versions, &what);
            }
        }
    }
    check_features(level, stored, reporter);
}

/// `versions` are of one release, which reads only `seen`.
fn report_unseen(stored: &[Seen], seen: &[Seen], versions: &[Version], reporter: &mut Reporter) {
    let is_unseen = |limit: &&Seen| seen.iter().all(|other| other.name != limit.name);
    let unseen = stored.iter().filter(is_unseen);
    let names = text::join(unseen.map(|limit| format!("`{}`", limit.name)), ", ");
    let who = listed(versions);
    let mut what = format!("{who} does not enforce {names}");
    if seen.is_empty() {
        what += ", and falls through to the next level";
    }
    reporter.error(&hazard::UNSEEN_LIMIT, versions, &what);
    if seen.is_empty() && has_no_next_level(Release::of(&versions[0]), reporter) {
        let what = format!(
            "{who} finds no limit here or below, so its acquires raise ValidationError, even under `allow`"
        );
        reporter.error(&hazard::UNREADABLE_LEVEL, versions, &what);
    }
}

fn has_no_next_level(release: Release, reporter: &Reporter) -> bool {
    let Some((namespace, entity, resource)) = reporter.key.config_owner() else {
        return false;
    };
    let levels = Level::walk(entity.unwrap_or(""), resource.unwrap_or(""));
    // After an entity's default, which level is next depends on the resource that is asked for.
    !(entity.is_some() && resource == Some(ANY_RESOURCE))
        && (reporter.survey.walk(namespace, &levels).end(release)).is_none()
}

fn check_features(level: &LevelFacts, stored: &[Seen], reporter: &mut Reporter) {
    use Capability::{CascadePolicy, Schedules, SessionQuotas, SoftLimits, VersionGate};
    let mut check = |feature: &str, since, consequence: Option<&str>| {
        let older = reporter.fleet.lacking(since);
        if let Some(consequence) = consequence.filter(|_| !older.is_empty()) {
            let who = listed(older);
            let what = format!("{who} does not read its {feature}, and {consequence}");
            reporter.error(&hazard::UNSEEN_FEATURE, older, &what);
        }
        if Release::introducing(since).has(VersionGate) {
            version::check_feature(feature, since, reporter);
        }
    };
    let any = |has: fn(Features) -> bool| stored.iter().any(|limit| has(limit.features));
    if any(|limit| limit.is_scheduled) {
        check(
            "schedule",
            Schedules,
            Some("applies the base limit at all times"),
        );
    }
    if any(|limit| limit.has_window) {
        check("reset_after limit", SessionQuotas, None);
    }
    if level.cascade.is_some() {
        check(
            "cascade policy",
            CascadePolicy,
            Some("decides from the entity's own flag"),
        );
    }
    if any(|limit| limit.is_soft) {
        check(
            "soft limit",
            SoftLimits,
            Some("enforces the limit as a hard one"),
        );
    }
    if level.switch == Some(Switch::Bypassed) {
        check("bypass", SoftLimits, Some("enforces the limits"));
    }
}
