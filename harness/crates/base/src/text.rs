//! Small pieces of wording.

use std::borrow::Borrow;
use std::fmt::Display;

use itertools::Itertools;
use serde_json::Value;

/// "1 case", "2 cases".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn join<T: Display>(parts: impl IntoIterator<Item = T>, separator: &str) -> String {
    parts.into_iter().join(separator)
}

/// A hint for a name that is not among the `known` ones.
pub fn suggest<T: Borrow<str>>(wrong: &str, known: impl IntoIterator<Item = T>) -> String {
    let known: Vec<T> = known.into_iter().collect();
    let scored = known
        .iter()
        .map(|name| (strsim::jaro_winkler(wrong, name.borrow()), name.borrow()));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, name)) if likeness > 0.8 || known.len() > 40 => {
            format!("did you mean `{name}`?")
        }
        Some(_) => format!("choose from: {}", known.join(", ")),
        None => "none is defined".to_owned(),
    }
}

pub fn first_lines(text: &str, wanted: usize) -> String {
    of_lines(text.lines().take(wanted))
}

pub fn last_lines(text: &str, wanted: usize) -> String {
    of_lines(text.trim_end().lines().tail(wanted))
}

fn of_lines<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.map(|line| shorten(line, 400)).join("\n")
}

pub fn shorten(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// A value on one line, as it would be written in a scenario.
pub fn inline(value: &Value) -> String {
    match value {
        Value::String(text) if !text.is_empty() && !text.contains(char::is_control) => text.clone(),
        Value::Array(items) => format!("[{}]", join(items.iter().map(inline), ", ")),
        Value::Object(fields) => {
            let field = |(key, value)| format!("{key}: {}", inline(value));
            format!("{{{}}}", join(fields.iter().map(field), ", "))
        }
        other => other.to_string(),
    }
}

/// "5h 7m", or "0s".
pub fn duration(milliseconds: i64) -> String {
    let seconds = milliseconds.unsigned_abs() / 1000;
    let parts = [
        (seconds / 86_400, "d"),
        (seconds / 3600 % 24, "h"),
        (seconds / 60 % 60, "m"),
        (seconds % 60, "s"),
    ];
    let parts = parts.iter().filter(|(n, _)| *n > 0);
    let written = parts.map(|(n, unit)| format!("{n}{unit}")).join(" ");
    match (written.is_empty(), milliseconds < 0) {
        (true, _) => "0s".to_owned(),
        (false, true) => format!("-{written}"),
        (false, false) => written,
    }
}

/// Whether `name` fits a pattern in which `*` stands for any text.
pub fn fits_glob(pattern: &str, name: &str) -> bool {
    let pieces: Vec<&str> = pattern.split('*').collect();
    let [first, middle @ .., last] = pieces.as_slice() else {
        return pattern == name;
    };
    let between = (name.strip_prefix(first)).and_then(|rest| rest.strip_suffix(last));
    let after = |rest: Option<_>, piece| Some(str::split_once(rest?, piece)?.1);
    middle.iter().fold(between, after).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glob_matches_the_whole_name() {
        assert!(fits_glob("w_*", "w_session_cp"));
        assert!(fits_glob("*_session_*", "w_session_cp"));
        assert!(!fits_glob("w_*", "l_w_cp"));
        assert!(!fits_glob("ab*ba", "aba"));
        assert!(!fits_glob("ttl", "ttl2"));
    }

    #[test]
    fn durations_read_in_the_largest_units() {
        assert_eq!(duration(18_420_000), "5h 7m");
        assert_eq!(duration(-600_000), "-10m");
        assert_eq!(duration(10), "0s");
    }
}
