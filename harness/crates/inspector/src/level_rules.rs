//! What each version of the fleet makes of one config level.

use crate::facts::{LevelFacts, Seen};
use crate::{Reporter, Severity, Survey, listed, version_rules};
use base::text;
use domain::hazard;
use domain::release::{Capability, Release};
use domain::table::key::ANY_RESOURCE;
use domain::table::{Level, Place};

const FAILURE: &str = "acquires on it are unavailable under `block`, and unlimited under `allow`";

pub fn check(survey: &Survey, level: &LevelFacts, reporter: &mut Reporter) {
    let stored = match level.view(Release::NEWEST) {
        Ok(limits) => limits,
        Err(why) => {
            let failing = reporter
                .fleet
                .versions
                .iter()
                .filter(|version| level.view(Release::of(version)).is_err());
            return reporter.report(
                &hazard::CORRUPT_CONFIG,
                Severity::Error,
                &failing.cloned().collect::<Vec<_>>(),
                &format!("{why}; {FAILURE}"),
            );
        }
    };
    for (release, versions) in reporter.fleet.releases() {
        let who = || listed(versions);
        let Ok(seen) = level.view(release).inspect_err(|why| {
            reporter.report(
                &hazard::UNREADABLE_LEVEL,
                Severity::Error,
                versions,
                &format!("{} fails on {why}; {FAILURE}", who()),
            );
        }) else {
            continue;
        };
        if seen.len() < stored.len() {
            let unseen = stored
                .iter()
                .filter(|limit| seen.iter().all(|own| own.name != limit.name));
            let names = text::join(unseen.map(|limit| format!("`{}`", limit.name)), ", ");
            let instead = if seen.is_empty() {
                ", and falls through to the next level"
            } else {
                ""
            };
            reporter.report(
                &hazard::UNSEEN_LIMIT,
                Severity::Error,
                versions,
                &format!("{} does not enforce {names}{instead}", who()),
            );
            if seen.is_empty() && has_no_next_level(survey, release, reporter) {
                let what = format!(
                    "{} finds no limit here or below, so its acquires raise ValidationError, even under `allow`",
                    who()
                );
                reporter.report(&hazard::UNREADABLE_LEVEL, Severity::Error, versions, &what);
            }
        }
    }
    check_features(survey, level, stored, reporter);
}

fn has_no_next_level(survey: &Survey, release: Release, reporter: &Reporter) -> bool {
    let Place::Config { namespace, level } = reporter.key.place() else {
        return false;
    };
    let (entity, resource) = match &level {
        // Which level is next depends on the resource that is asked for.
        Level::Entity { resource, .. } if resource == ANY_RESOURCE => return false,
        Level::Entity { entity, resource } => (entity.as_str(), resource.as_str()),
        Level::Resource(resource) => ("", resource.as_str()),
        Level::System => ("", ""),
    };
    survey
        .walk(namespace, entity, resource)
        .limits(release)
        .is_some_and(<[Seen]>::is_empty)
}

fn check_features(survey: &Survey, level: &LevelFacts, stored: &[Seen], reporter: &mut Reporter) {
    let any = |has: fn(&Seen) -> bool| stored.iter().any(has);
    let features = [
        (
            any(|limit| limit.is_scheduled),
            "schedule",
            Capability::Schedules,
            Some("applies the base limit at all times"),
        ),
        (
            any(|limit| limit.has_window),
            "reset_after limit",
            Capability::SessionQuotas,
            None,
        ),
        (
            level.cascade.is_some(),
            "cascade policy",
            Capability::CascadePolicy,
            Some("decides from the entity's own flag"),
        ),
        (
            any(|limit| limit.is_soft),
            "soft limit",
            Capability::SoftLimits,
            Some("enforces the limit as a hard one"),
        ),
        (
            level.is_bypassed,
            "bypass",
            Capability::SoftLimits,
            Some("enforces the limits"),
        ),
    ];
    for (_, feature, since, consequence) in
        features.into_iter().filter(|(is_stored, ..)| *is_stored)
    {
        let older = reporter.fleet.lacking(since);
        if let Some(consequence) = consequence.filter(|_| !older.is_empty()) {
            let what = format!(
                "{} does not read its {feature}, and {consequence}",
                listed(older)
            );
            reporter.report(&hazard::UNSEEN_FEATURE, Severity::Error, older, &what);
        }
        if Release::introducing(since).has(Capability::VersionGate) {
            version_rules::check_feature(survey, feature, since, reporter);
        }
    }
}
