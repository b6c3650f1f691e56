//! Virtual time.

use schemars::JsonSchema;
use serde::Deserialize;

/// Unless it says otherwise, a case starts at 2026-01-05 12:00 UTC, a Monday.
pub const START_MS: i64 = 1_767_614_400_000;
pub const DAY_MS: i64 = 86_400_000;
pub const MAX_SPAN_DAYS: i64 = 3660;
/// When a case may start.
pub const INSTANTS_MS: std::ops::Range<i64> = 946_684_800_000..7_258_118_400_000;

/// An instant from 2000 to 2199, such as `2026-03-01T09:30:00Z`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Instant {
    pub ms: i64,
}

impl TryFrom<String> for Instant {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let parsed = text.parse::<jiff::Timestamp>().ok();
        let ms = parsed.map(jiff::Timestamp::as_millisecond);
        ms.filter(|ms| INSTANTS_MS.contains(ms))
            .map(|ms| Self { ms })
            .ok_or(format!(
                "`{text}` is not an instant from 2000 to 2199, such as 2026-03-01T09:30:00Z"
            ))
    }
}

/// A length of time, such as `90s`, `5h` or `1d 2h`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Span {
    pub ms: i64,
}

impl TryFrom<String> for Span {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (sign, length) = text
            .strip_prefix('-')
            .map_or((1, text.trim_start_matches('+')), |rest| (-1, rest));
        if length
            .split(|c: char| !c.is_alphabetic())
            .any(|unit| unit == "M")
        {
            return Err(format!("`{text}` is ambiguous: write `m` or `months`"));
        }
        let length = humantime::parse_duration(length)
            .map_err(|_| format!("`{text}` is not a time such as 90s or 5h"))?;
        let ms = i64::try_from(length.as_millis())
            .ok()
            .filter(|ms| *ms <= MAX_SPAN_DAYS * DAY_MS);
        ms.map(|ms| Self { ms: sign * ms })
            .ok_or(format!("`{text}` passes the limit of {MAX_SPAN_DAYS} days"))
    }
}
