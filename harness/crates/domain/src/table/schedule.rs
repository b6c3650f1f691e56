//! Schedules, and the compact text in which they are stored.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use super::cron::Cron;

pub const MAX_TOKENS: i128 = 1_000_000_000_000_000;
pub const MAX_PERIOD_SECONDS: i128 = 1_000_000_000;
const MAX_SCALE_MILLI: i128 = 1_000_000_000;
const CRON_TAGS: [char; 5] = ['m', 'h', 'D', 'M', 'w'];
const MODIFIER_TAGS: [char; 4] = ['s', 'c', 'a', 'p'];

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Schedule {
    pub entries: Vec<Entry>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    pub when: Cron,
    pub scale_milli: Option<i128>,
    pub capacity: Option<i128>,
    pub refill_amount: Option<i128>,
    pub refill_period: Option<i128>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Each entry changes the limit while it matches.
    Parameters,
    /// Each entry restores the balance when it starts to match.
    Reset,
}

impl Entry {
    /// A reset changes nothing. Any other entry either scales the limit or gives it other numbers.
    pub fn suits(&self, purpose: Purpose) -> bool {
        let within =
            |number: Option<i128>, most| number.is_none_or(|number| (1..=most).contains(&number));
        let is_absolute = self
            .capacity
            .or(self.refill_amount)
            .or(self.refill_period)
            .is_some();
        let kinds_of_change = usize::from(is_absolute) + usize::from(self.scale_milli.is_some());
        kinds_of_change == usize::from(purpose == Purpose::Parameters)
            && within(self.scale_milli, MAX_SCALE_MILLI)
            && within(self.capacity, MAX_TOKENS)
            && within(self.refill_amount, MAX_TOKENS)
            && within(self.refill_period, MAX_PERIOD_SECONDS)
    }

    pub fn scale(&self) -> f64 {
        self.scale_milli.map_or(1.0, |milli| milli as f64 / 1000.0)
    }
}

/// A scale as it is stored. Python rounds a tie to the even side, and no positive scale is stored as 0.
pub fn thousandths(scale: f64) -> i128 {
    let rounded = (scale * 1000.0).round_ties_even() as i128;
    rounded.max(i128::from(scale > 0.0))
}

impl Schedule {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The capacity that each entry gives a limit, in thousandths of a token as `base` is.
    pub fn capacities_milli(&self, base: i64) -> impl Iterator<Item = i128> {
        self.entries.iter().map(move |entry| {
            let scaled = i128::from(base) * entry.scale_milli.unwrap_or(1000) / 1000;
            entry.capacity.map_or(scaled, |whole| whole * 1000)
        })
    }

    /// The first reset after `ms`.
    pub fn next_edge_ms(&self, ms: i64) -> Option<i64> {
        self.entries
            .iter()
            .filter_map(|entry| entry.when.next_start_ms(ms))
            .min()
    }

    pub fn decode(compact: &str, zone: &str, purpose: Purpose) -> Result<Self, String> {
        if compact.is_empty() {
            return Ok(Self::default());
        }
        let body = compact.trim_start_matches(|c: char| c.is_ascii_digit());
        if compact[..compact.len() - body.len()].parse() != Ok(1) || body.is_empty() {
            return Err(format!("`{compact}` is not a schedule in encoding 1"));
        }
        let entries = body
            .split(';')
            .map(|entry| decode_entry(entry, zone, purpose));
        Ok(Self {
            entries: entries
                .collect::<Result<_, _>>()
                .map_err(|why| format!("schedule `{compact}`: {why}"))?,
        })
    }
}

fn decode_entry(entry: &str, zone: &str, purpose: Purpose) -> Result<Entry, String> {
    let is_tag = |c: char| CRON_TAGS.contains(&c) || MODIFIER_TAGS.contains(&c);
    let mut values = entry.split(is_tag);
    if values.next() != Some("") {
        return Err("an entry starts without a tag".into());
    }
    let mut tagged = BTreeMap::new();
    for (tag, value) in entry.chars().filter(|c| is_tag(*c)).zip(values) {
        if value.is_empty() || tagged.insert(tag, value).is_some() {
            return Err(format!("the tag `{tag}` is empty or repeated"));
        }
    }
    let modifier = |tag: char, largest: i128| {
        let Some(value) = tagged.get(&tag) else {
            return Ok(None);
        };
        match value.parse() {
            Ok(number) if (1..=largest).contains(&number) => Ok(Some(number)),
            _ => Err(format!("`{tag}{value}` is out of range")),
        }
    };
    let fields = CRON_TAGS.map(|tag| tagged.get(&tag).copied().unwrap_or("*"));
    let decoded = Entry {
        when: Cron::parse(&fields.join(" "), zone)?,
        scale_milli: modifier('s', MAX_SCALE_MILLI)?,
        capacity: modifier('c', MAX_TOKENS)?,
        refill_amount: modifier('a', MAX_TOKENS)?,
        refill_period: modifier('p', MAX_PERIOD_SECONDS)?,
    };
    if decoded.suits(purpose) {
        Ok(decoded)
    } else {
        Err("an entry has the wrong modifiers".into())
    }
}

/// Written as each entry's cron expression.
impl Serialize for Schedule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.entries.iter().map(|entry| &entry.when.expression))
    }
}

#[cfg(test)]
mod tests {
    use super::thousandths;

    #[test]
    fn a_scale_is_rounded_as_zae_limiter_rounds_it() {
        let scales = [0.0625, 0.1875, 2.3, 0.0001, 0.0];
        assert_eq!(scales.map(thousandths), [62, 188, 2300, 1, 0]);
    }
}
