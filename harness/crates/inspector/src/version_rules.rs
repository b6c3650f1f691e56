//! What the version record says of the fleet, and of the features that are stored.

use crate::{Reporter, Severity, Survey};
use domain::emulate::gate::{self, Decision, Stamp};
use domain::hazard;
use domain::release::{Capability, Release};
use domain::table::version_record::VersionRecord;

pub fn check_record(survey: &Survey, reporter: &mut Reporter) {
    let Some(record) = &survey.record else {
        let what = "it is missing, so the minimum, the schema and the Lambdas' version could not be checked";
        return reporter.for_all(&hazard::NO_VERSION_RECORD, Severity::Error, what);
    };
    check_minimum(&record.versions, reporter);
    if let Some(schema) = &record.schema {
        check_schema(schema, reporter);
    }
}

fn check_minimum(record: &VersionRecord, reporter: &mut Reporter) {
    for version in reporter
        .fleet
        .versions
        .iter()
        .filter(|version| gate::is_below_minimum(record, &version.to_string()))
    {
        let refuses = gate::refuses_to_open(Release::of(version), record, &version.to_string());
        let consequence = if refuses {
            "refuses to open the table"
        } else {
            "ignores that, and runs on config that it cannot read in full"
        };
        let what = format!(
            "{version} is below the minimum of {}, and {consequence}",
            record.minimum.as_deref().unwrap_or_default()
        );
        reporter.report(
            &hazard::BELOW_MINIMUM,
            Severity::Error,
            std::slice::from_ref(version),
            &what,
        );
    }
}

fn check_schema(schema: &str, reporter: &mut Reporter) {
    for version in reporter
        .fleet
        .versions
        .iter()
        .filter(|version| !gate::accepts_schema(schema, &version.to_string()))
    {
        let what = format!("{version} does not accept the schema version {schema}");
        reporter.report(
            &hazard::OTHER_SCHEMA,
            Severity::Error,
            std::slice::from_ref(version),
            &what,
        );
    }
}

/// A feature is covered if the gate would let it be written again, and would have no minimum to raise.
pub fn check_feature(survey: &Survey, feature: &str, since: Capability, reporter: &mut Reporter) {
    let needed = Release::introducing(since).first();
    let Some(record) = survey.record.as_ref().map(|record| &record.versions) else {
        return;
    };
    let release = |minimum: &Option<String>| Stamp::of_minimum(minimum.as_deref()).release;
    let (severity, what) = match gate::write(Some(record), needed, needed) {
        Decision::Refused { .. } => (
            Severity::Error,
            format!(
                "Lambdas from {needed} on, but lambda_version is {}",
                record.stamp.as_deref().unwrap_or("not recorded")
            ),
        ),
        Decision::Stored { minimum } if release(&minimum) > release(&record.minimum) => (
            Severity::Warning,
            format!(
                "clients from {needed} on, but client_min_version is {}",
                record.minimum.as_deref().unwrap_or("not recorded")
            ),
        ),
        Decision::Stored { .. } => return,
    };
    reporter.for_all(
        &hazard::UNCOVERED_FEATURE,
        severity,
        &format!("its {feature} needs {what}"),
    );
}
