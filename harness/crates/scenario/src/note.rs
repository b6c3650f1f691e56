//! What a step says about itself, for checks and reports.

use serde_json::Value;

use base::source::Mark;
use domain::action::Verb;

#[derive(Debug, Clone)]
pub struct Note {
    pub verb: Verb,
    pub by: Option<String>,
    pub name: Option<String>,
    pub at: Mark,
    pub arguments: Value,
    pub expect: Vec<Expectation>,
    pub is_tolerant: bool,
    pub is_in_snapshot: bool,
    /// Its lane, if it runs concurrently.
    pub lane: Option<usize>,
}

impl Note {
    pub fn may_fail(&self) -> bool {
        self.is_tolerant || self.expects_to_fail()
    }

    pub fn expects_to_fail(&self) -> bool {
        let is_of_a_failure = |Expectation { key, matcher, .. }: &Expectation| {
            let success = self.verb.fields().get(key).map(|field| &field.success);
            match (key.as_str(), success) {
                ("error", Some(_)) => !matcher.is_null(),
                ("status", Some(_)) => (matcher.as_str())
                    .is_some_and(|word| word.contains("FAILED") || word.contains("ROLLBACK")),
                (_, Some(Some(success))) => matcher != success,
                _ => false,
            }
        };
        self.expect.iter().any(is_of_a_failure)
    }
}

#[derive(Debug, Clone)]
pub struct Expectation {
    pub key: String,
    pub matcher: Value,
    /// With `$role` in place of versions, so that it reads the same for every build.
    pub written: Value,
    pub at: Mark,
}
