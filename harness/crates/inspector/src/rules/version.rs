//! What the version record says of the fleet, and of the features that are stored.

use super::Reporter;
use crate::Severity;
use domain::emulate::gate::{self, Decision, Stamp};
use domain::hazard;
use domain::release::{Capability, Release};

pub fn check_record(reporter: &mut Reporter) {
    let Some(record) = &reporter.survey.record else {
        let what = "it is missing, so the minimum, the schema and the Lambdas' version could not be checked";
        return reporter.for_all(&hazard::NO_VERSION_RECORD, Severity::Error, what);
    };
    let (stored, fleet) = (&record.versions, &reporter.fleet.versions);
    let each = || fleet.chunks(1).map(|alone| (alone, alone[0].to_string()));
    for (alone, version) in each().filter(|(_, version)| gate::is_below_minimum(stored, version)) {
        let consequence = match gate::refuses_to_open(Release::of(&alone[0]), stored, &version) {
            true => "refuses to open the table",
            false => "ignores that, and runs on config that it cannot read in full",
        };
        let minimum = stored.minimum.as_deref().unwrap_or_default();
        let what = format!("{version} is below the minimum of {minimum}, and {consequence}");
        reporter.error(&hazard::BELOW_MINIMUM, alone, &what);
    }
    let Some(schema) = &record.schema else { return };
    for (alone, version) in each().filter(|(_, version)| !gate::accepts_schema(schema, version)) {
        let what = format!("{version} does not accept the schema version {schema}");
        reporter.error(&hazard::OTHER_SCHEMA, alone, &what);
    }
}

/// A feature is covered if the gate would let it be written again, and would have no minimum to raise.
pub fn check_feature(feature: &str, since: Capability, reporter: &mut Reporter) {
    let needed = Release::introducing(since).first();
    let Some(record) = reporter
        .survey
        .record
        .as_ref()
        .map(|record| &record.versions)
    else {
        return;
    };
    let release = |minimum: &Option<String>| Stamp::of_minimum(minimum.as_deref()).release;
    let (severity, who, attribute, stored) = match gate::write(Some(record), needed, needed) {
        Decision::Refused { .. } => (Severity::Error, "Lambdas", "lambda_version", &record.stamp),
        Decision::Stored { minimum } if release(&minimum) > release(&record.minimum) => (
            Severity::Warning,
            "clients",
            "client_min_version",
            &record.minimum,
        ),
        Decision::Stored { .. } => return,
    };
    let stored = stored.as_deref().unwrap_or("not recorded");
    let what = format!("its {feature} needs {who} from {needed} on, but {attribute} is {stored}");
    reporter.for_all(&hazard::UNCOVERED_FEATURE, severity, &what);
}
