//! What the older role did in one step, as the four runs show it.

use serde_json::Value;

use super::footprint::{name_of, value};
use super::{Evidence, Footprint, Harm, HarmKind, Seen, Swap, Trouble};
use base::text;
use domain::table::Table;

/// One step in each of the four runs.
pub struct Moment<'a> {
    pub step: usize,
    pub with: Swap<&'a Seen>,
    pub without: Option<Swap<&'a Seen>>,
}

/// How the buckets are split by now. A use moves the draws of shards.
#[derive(Clone, Copy, PartialEq)]
pub enum Shards {
    One,
    /// By two builds that, without the use, answer alike on the same draws.
    Alike,
    /// By two that do not, so other draws alone give other answers.
    Unlike,
}

impl Moment<'_> {
    pub fn worst(&self, footprint: &Footprint, shards: Shards) -> Option<Harm> {
        let all = [
            self.crash(),
            self.stored(footprint),
            self.left_over(),
            self.answer(footprint, shards == Shards::Alike)
                .filter(|_| shards != Shards::Unlike),
        ];
        all.into_iter().flatten().min_by_key(|harm| harm.kind)
    }

    fn is_the_older_roles(&self) -> bool {
        self.with.older.table.is_some()
    }

    fn harm(&self, kind: HarmKind, deed: String, evidence: Evidence) -> Harm {
        Harm {
            kind,
            step: self.step,
            deed,
            evidence,
        }
    }

    fn crash(&self) -> Option<Harm> {
        let (trouble, said) = self.with.older.trouble.as_ref()?;
        let of_the_candidate = self
            .with
            .candidate
            .trouble
            .as_ref()
            .map(|(trouble, _)| trouble);
        let is_usual = self
            .without
            .is_some_and(|without| without.older.trouble.is_some());
        // The candidate's getter may well refuse to read what has been erased.
        let is_a_caller = self.is_the_older_roles() || self.with.older.answer["admitted"].is_u64();
        if is_usual || of_the_candidate >= Some(trouble) || !is_a_caller {
            return None;
        }
        let title = &self.with.older.title;
        let (kind, deed) = match trouble {
            Trouble::FailedOpen => (
                HarmKind::FailsOpen,
                format!("fails open in {title}: {said}"),
            ),
            _ if self.is_the_older_roles() => {
                (HarmKind::Crashes, format!("fails in {title} with {said}"))
            }
            Trouble::Crashed => (
                HarmKind::Crashes,
                format!("makes the candidate fail in {title} with {said}"),
            ),
            _ => return None,
        };
        Some(self.harm(kind, deed, Evidence::Success))
    }

    /// With the use, and without it.
    fn tables(&self) -> Option<(Swap<&Table>, Option<Swap<&Table>>)> {
        fn tables<'a>(seen: &Swap<&'a Seen>) -> Option<Swap<&'a Table>> {
            let (candidate, older) = (seen.candidate.table.as_ref()?, seen.older.table.as_ref()?);
            Some(Swap { candidate, older })
        }
        Some((tables(&self.with)?, self.without.as_ref().and_then(tables)))
    }

    /// An item that the candidate wrote later, because of the use, is in no footprint.
    fn left_over(&self) -> Option<Harm> {
        let count = |seen: &Seen, name| seen.records.get(name).map_or(0, Vec::len);
        let mut records = self.with.older.records.iter();
        let (_, keys) = records.find(|(name, keys)| {
            let usual = self
                .without
                .map_or(0, |without| count(without.older, *name));
            keys.len() > count(self.with.candidate, *name).max(usual)
        })?;
        let key = keys.last()?;
        let evidence = Evidence::Stored(key.clone(), "SK".to_owned(), None);
        Some(self.harm(
            HarmKind::Strands,
            format!("leaves {} behind", name_of(key)),
            evidence,
        ))
    }

    fn stored(&self, footprint: &Footprint) -> Option<Harm> {
        let (with, without) = self.tables()?;
        footprint
            .marks()
            .into_iter()
            .find_map(|place @ (key, name)| {
                let values = with.map(|table| value(table, place));
                let usual = without.map(|tables| tables.map(|table| value(table, place)));
                if !values.is_the_features_doing(&usual) {
                    return None;
                }
                let (item, exists) = (name_of(key), with.map(|table| table.get(key).is_some()));
                let had_it = value(&self.with.older.buckets_before, place).is_some();
                // Traffic moves what a bucket holds, and callers see where that matters.
                let (kind, deed) = match (values.candidate, values.older) {
                    (_, None) if exists.older && had_it || !key.is_bucket() => {
                        (HarmKind::Erases, format!("erases `{name}` from {item}"))
                    }
                    (None, _) if !exists.candidate || !key.is_bucket() => (
                        HarmKind::Strands,
                        format!("leaves `{name}` behind on {item}"),
                    ),
                    (Some(due), Some(left)) if !key.is_bucket() => {
                        let [due, left] = [due, left].map(|value| brief(&value.to_plain()));
                        (
                            HarmKind::Erases,
                            format!("leaves `{name}` of {item} at {left}, not {due}"),
                        )
                    }
                    _ => return None,
                };
                let evidence =
                    Evidence::Stored(key.clone(), name.clone(), values.candidate.cloned());
                Some(self.harm(kind, deed, evidence))
            })
    }

    fn answer(&self, footprint: &Footprint, is_split: bool) -> Option<Harm> {
        let without = self.without.map(|seen| seen.map(|seen| &seen.answer));
        // An older reader cannot return what it has never heard of. It must not return something else, or another figure.
        let is_a_reading = |path: &[String]| self.is_the_older_roles() && path[0] == "value";
        let counts = |path: &[String], with: Swap<&Value>, without: Option<Swap<&Value>>| {
            let is_unmoved = without.is_some_and(|usual| usual.older == with.older);
            let has_both = [with.candidate, with.older]
                .iter()
                .all(|value| value.is_number());
            // The runs without what is unasked are the baseline's. What the candidate changes by itself is for the behaviour diff.
            let is_changed = without.is_some_and(|usual| {
                !usual.candidate.is_null() && usual.candidate != with.candidate
            });
            with.is_the_features_doing(&without)
                && !(is_a_reading(path) && is_unmoved && !has_both
                    || footprint.is_unasked && (is_unmoved || is_changed))
        };
        let (path, with) = difference(
            self.with.map(|seen| &seen.answer),
            without,
            Vec::new(),
            &counts,
        )?;
        let (title, field) = (&self.with.older.title, path.join("."));
        let (actual, expected) = (brief(with.older), brief(with.candidate));
        let contrast = format!("{title} has {field} {actual}, not {expected}");
        // The feature leaves this limit alone, and yet the older build stops holding to it.
        let has_lost_it = without.is_some_and(|usual| {
            let is_unmoved = [usual.candidate, usual.older].map(|answer| &answer["admitted"])
                == [with.candidate; 2];
            field == "admitted"
                && !is_split
                && !self
                    .with
                    .older
                    .limits
                    .iter()
                    .any(|limit| footprint.is_of_the_limit(limit))
                && is_unmoved
                && with.older.as_u64() > with.candidate.as_u64()
        });
        let (kind, deed) = match self.is_the_older_roles() {
            true if has_lost_it => (
                HarmKind::LosesLimits,
                format!("stops holding to a limit: {contrast}"),
            ),
            true if is_a_reading(&path) => (HarmKind::Misreads, format!("misreads it: {contrast}")),
            true => (HarmKind::Ignores, format!("ignores it: {contrast}")),
            false => (
                HarmKind::Miscounts,
                format!("changes what the candidate sees: {contrast}"),
            ),
        };
        let sides = [with.candidate.clone(), with.older.clone()];
        Some(self.harm(kind, deed, Evidence::Answer(path, sides)))
    }
}

/// The first part of an answer in which the builds differ in a way that `counts`.
fn difference<'a>(
    with: Swap<&'a Value>,
    without: Option<Swap<&'a Value>>,
    path: Vec<String>,
    counts: &impl Fn(&[String], Swap<&Value>, Option<Swap<&Value>>) -> bool,
) -> Option<(Vec<String>, Swap<&'a Value>)> {
    let inside = |key: String| {
        let part = |whole: &&'a Value| match key.parse::<usize>() {
            Ok(index) if whole.is_array() => &whole[index],
            _ => &whole[&key],
        };
        let with = with.map(part);
        // The use may add to a list or take from it, so an entry is known by its names.
        let twin = |whole: &&'a Value| {
            let mut entries = whole.as_array().into_iter().flatten();
            let named = entries.find(|entry| has_the_names_of(with.candidate, entry));
            named.unwrap_or_else(|| part(whole))
        };
        let without = without.as_ref().map(|swap| swap.map(twin));
        difference(with, without, [&path[..], &[key]].concat(), counts)
    };
    match (with.candidate, with.older) {
        (one, other) if one == other => None,
        (Value::Object(one), Value::Object(other)) => {
            one.keys().chain(other.keys()).cloned().find_map(inside)
        }
        (Value::Array(one), Value::Array(other)) if one.len() == other.len() => (0..one.len())
            .map(|index| index.to_string())
            .find_map(inside),
        _ => counts(&path, with, without).then_some((path, with)),
    }
}

fn has_the_names_of(one: &Value, other: &Value) -> bool {
    let fields = one.as_object().into_iter().flatten();
    let names =
        Vec::from_iter(fields.filter(|(key, value)| value.is_string() && !other[key].is_null()));
    !names.is_empty() && names.iter().all(|(key, name)| other[key] == **name)
}

fn brief(value: &Value) -> String {
    text::shorten(&text::inline(value), 60)
}
