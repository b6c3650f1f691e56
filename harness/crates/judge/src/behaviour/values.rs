//! Where two values differ, leaving out wording, random ids and the fields that one has gained.

use serde_json::Value;

use crate::names::Names;
use domain::message::{Label, Labels};

pub struct Mismatch {
    /// Such as `raised.violations[].available`.
    pub path: String,
    pub expected: Value,
    pub actual: Value,
}

pub struct Comparer<'a> {
    /// The baseline's random ids, and the candidate's.
    pub drawn: [Names; 2],
    /// The entities, resources and limits of the script.
    pub chosen: &'a Names,
    /// What each build's driver said of the texts in its answers. None for what is stored.
    pub answers: Option<[&'a Labels; 2]>,
}

impl Comparer<'_> {
    pub fn mismatches(&self, expected: &Value, actual: &Value) -> Vec<Mismatch> {
        self.at("", expected, actual)
    }

    pub fn at(&self, path: &str, expected: &Value, actual: &Value) -> Vec<Mismatch> {
        match (expected, actual) {
            _ if expected == actual => Vec::new(),
            (Value::Object(before), Value::Object(after)) => {
                let gained = after.keys().filter(|key| !before.contains_key(*key));
                let keys = before
                    .keys()
                    .chain(gained.filter(|key| self.chosen.is_an_entry(path, key)));
                let dot = if path.is_empty() { "" } else { "." };
                keys.flat_map(|key| {
                    self.at(&format!("{path}{dot}{key}"), &expected[key], &actual[key])
                })
                .collect()
            }
            (Value::Array(before), Value::Array(after)) if before.len() == after.len() => {
                let (path, pairs) = (format!("{path}[]"), self.pair_up(before, after));
                pairs.flat_map(|(a, b)| self.at(&path, a, b)).collect()
            }
            (Value::String(before), Value::String(after)) if self.say_the_same(before, after) => {
                Vec::new()
            }
            // Only a fraction may be written in two ways. Large counts would be rounded.
            (Value::Number(before), Value::Number(after))
                if (before.is_f64() || after.is_f64()) && before.as_f64() == after.as_f64() =>
            {
                Vec::new()
            }
            _ => vec![Mismatch {
                path: path.to_owned(),
                expected: expected.clone(),
                actual: actual.clone(),
            }],
        }
    }

    /// The paths of the fields that only the candidate's value has.
    pub fn gains(&self, path: &str, expected: &Value, actual: &Value) -> Vec<String> {
        match (expected, actual) {
            _ if expected == actual => Vec::new(),
            (Value::Object(before), Value::Object(after)) => {
                let dot = if path.is_empty() { "" } else { "." };
                let of_field = |(key, new): (&String, &Value)| match (
                    before.get(key),
                    format!("{path}{dot}{key}"),
                ) {
                    (Some(old), inner) => self.gains(&inner, old, new),
                    (None, inner) => {
                        Vec::from_iter((!self.chosen.is_an_entry(path, key)).then_some(inner))
                    }
                };
                after.iter().flat_map(of_field).collect()
            }
            (Value::Array(before), Value::Array(after)) if before.len() == after.len() => {
                let (path, pairs) = (format!("{path}[]"), self.pair_up(before, after));
                pairs.flat_map(|(a, b)| self.gains(&path, a, b)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// In order, but for audit events of one instant, which are listed by their random ids.
    fn pair_up<'v>(
        &self,
        expected: &'v [Value],
        actual: &'v [Value],
    ) -> impl Iterator<Item = (&'v Value, &'v Value)> {
        let mut left = Vec::from_iter(actual);
        expected.iter().map(move |expected| {
            let is_tied = |actual: &&&Value| {
                expected["event_id"].is_string() && expected["timestamp"] == actual["timestamp"]
            };
            let mut tied = left.iter().take_while(is_tied);
            let twin = tied.position(|actual| self.mismatches(expected, actual).is_empty());
            (expected, left.remove(twin.unwrap_or(0)))
        })
    }

    fn say_the_same(&self, expected: &str, actual: &str) -> bool {
        let labels = (self.answers)
            .map(|[baseline, candidate]| (baseline.get(expected), candidate.get(actual)));
        matches!(labels, Some((Some(one), Some(other))) if one == other && *one != Label::Id)
            || self.drawn[0].generalise(expected) == self.drawn[1].generalise(actual)
    }
}
