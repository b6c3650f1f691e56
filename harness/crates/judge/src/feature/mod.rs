//! What an older build does with a feature that we do not know, judged by ADR-141, 142 and 146.
//!
//! One history is run four ways: with and without a use of the feature, and with one role on the
//! candidate and on an older release. What the swap changes only with the use is the feature's doing.

mod footprint;
#[cfg(test)]
mod tests;
mod view;

use serde_json::Value;

use base::error::{Error, Result};
use base::text;
use domain::history::Part;
use domain::table::{Attribute, Key, Table};
pub use footprint::{Footprint, is_a_setting};
use footprint::{name_of, value};
pub use view::{Seen, Trouble, View, trouble_of};

/// One thing, with the role on the candidate and on the older release.
#[derive(Debug, Clone, Copy)]
pub struct Swap<T> {
    pub candidate: T,
    pub older: T,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Harm {
    pub kind: HarmKind,
    /// Its place among the steps that follow the use.
    pub step: usize,
    /// What the older role does, such as "erases `locked` from the config of resource chat".
    pub deed: String,
    pub evidence: Evidence,
}

/// From the worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum HarmKind {
    FailsOpen,
    Crashes,
    LosesLimits,
    Ignores,
    Erases,
    Strands,
    Miscounts,
}

/// What the step shows with every role on the candidate.
#[derive(Debug, Clone, PartialEq)]
pub enum Evidence {
    Success,
    /// The keys that lead to the part of its answer, and that part on each side.
    Answer(Vec<String>, [Value; 2]),
    Stored(Key, String, Option<Attribute>),
}

impl HarmKind {
    pub fn word(self) -> &'static str {
        let words = [
            "fails-open",
            "crashes",
            "loses-limits",
            "ignores",
            "erases",
            "strands",
            "miscounts",
        ];
        words[self as usize]
    }

    fn breaks_the_level(self) -> bool {
        self <= Self::LosesLimits
    }

    /// The gate keeps older Lambdas from a feature (ADR-141), but not a client that is already running (ADR-142).
    pub fn is_accepted_if_gated(self, part: Part) -> bool {
        !self.breaks_the_level() || matches!(part, Part::Aggregator | Part::Provisioner)
    }

    /// The record whose remedy fits, and that remedy.
    pub fn remedy(self, part: Part) -> (&'static str, &'static str) {
        let gate =
            "Gate the write: refuse it while the Lambdas are older, and raise client_min_version.";
        match self {
            _ if !self.is_accepted_if_gated(part) => (
                "ADR-142",
                "Store it under names that older readers pass over. A gate does not stop a client that is running.",
            ),
            Self::Erases | Self::Strands | Self::Miscounts => ("ADR-146", gate),
            _ => ("ADR-141", gate),
        }
    }
}

impl<T> Swap<T> {
    pub fn map<'a, U>(&'a self, convert: impl Fn(&'a T) -> U) -> Swap<U> {
        Swap {
            candidate: convert(&self.candidate),
            older: convert(&self.older),
        }
    }
}

impl<T: PartialEq> Swap<T> {
    /// Where the two builds differ without the use too, it counts only if the use moves just one of them.
    fn is_the_features_doing(&self, without: &Option<Self>) -> bool {
        self.candidate != self.older
            && without.as_ref().is_none_or(|without| {
                without.candidate == without.older
                    || (without.candidate == self.candidate) != (without.older == self.older)
            })
    }
}

/// The worst that the older role does, and of equals the first. With no `without`, every difference counts.
pub fn harm(
    with: Swap<&View>,
    without: Option<Swap<&View>>,
    footprint: &Footprint,
) -> Option<Harm> {
    let (mut found, mut is_barred) = (Vec::new(), false);
    for step in 0..with.candidate.0.len().min(with.older.0.len()) {
        let at = Moment {
            step,
            with: with.map(|view| &view.0[step]),
            without: without.map(|views| views.map(|view| &view.0[step])),
        };
        match at
            .with
            .map(|seen| seen.trouble.as_ref().map(|(trouble, _)| *trouble))
        {
            Swap {
                older: Some(Trouble::Unsupported),
                ..
            } => break,
            // That is the gate at work. What the role then leaves undone is no harm.
            Swap {
                older: Some(Trouble::Barred),
                candidate,
            } if candidate != Some(Trouble::Barred) => {
                is_barred = true;
            }
            _ if is_barred => {}
            _ => {
                let is_first = found.is_empty();
                found.extend(at.crash().or_else(|| {
                    at.stored(footprint)
                        .into_iter()
                        .chain(at.answer(is_first))
                        .min_by_key(|harm| harm.kind)
                }));
            }
        }
    }
    (found.into_iter()).min_by_key(|harm| harm.kind.min(HarmKind::Ignores))
}

/// One step in each of the four runs.
struct Moment<'a> {
    step: usize,
    with: Swap<&'a Seen>,
    without: Option<Swap<&'a Seen>>,
}

impl Moment<'_> {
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

    fn stored(&self, footprint: &Footprint) -> Option<Harm> {
        fn tables<'a>(seen: &Swap<&'a Seen>) -> Option<Swap<&'a Table>> {
            let (candidate, older) = (seen.candidate.table.as_ref()?, seen.older.table.as_ref()?);
            Some(Swap { candidate, older })
        }
        let (with, without) = (tables(&self.with)?, self.without.as_ref().and_then(tables));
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
                // Traffic moves what a bucket holds, and callers see where that matters.
                let (kind, deed) = match (values.candidate, values.older) {
                    (_, None) if exists.older || !key.is_bucket() => {
                        (HarmKind::Erases, format!("erases `{name}` from {item}"))
                    }
                    (None, _) if !exists.candidate || !key.is_bucket() => (
                        HarmKind::Strands,
                        format!("leaves `{name}` behind on {item}"),
                    ),
                    (Some(due), Some(left)) if !key.is_bucket() => {
                        let [due, left] = [due, left].map(|one| brief(&one.to_plain()));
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

    fn answer(&self, is_first: bool) -> Option<Harm> {
        let without = self.without.map(|seen| seen.map(|seen| &seen.answer));
        let (path, with) = difference(self.with.map(|seen| &seen.answer), without, Vec::new())?;
        let (title, field) = (&self.with.older.title, path.join("."));
        let (actual, expected) = (brief(with.older), brief(with.candidate));
        let contrast = format!("{title} has {field} {actual}, not {expected}");
        // The feature leaves this limit alone, and yet the older build stops holding to it.
        let has_lost_it = without.is_some_and(|usual| {
            let is_unmoved = [usual.candidate, usual.older].map(|answer| &answer["admitted"])
                == [with.candidate; 2];
            field == "admitted"
                && is_first
                && is_unmoved
                && with.older.as_u64() > with.candidate.as_u64()
        });
        let (kind, deed) = match self.is_the_older_roles() {
            true if has_lost_it => (
                HarmKind::LosesLimits,
                format!("loses another limit: {contrast}"),
            ),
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

/// The first part of an answer in which the builds differ through the feature.
fn difference<'a>(
    with: Swap<&'a Value>,
    without: Option<Swap<&'a Value>>,
    path: Vec<String>,
) -> Option<(Vec<String>, Swap<&'a Value>)> {
    let inside = |key: String| {
        let part = |whole: &&'a Value| match key.parse::<usize>() {
            Ok(index) if whole.is_array() => &whole[index],
            _ => &whole[&key],
        };
        let (with, without) = (with.map(part), without.as_ref().map(|swap| swap.map(part)));
        difference(with, without, [&path[..], &[key]].concat())
    };
    match (with.candidate, with.older) {
        (one, other) if one == other => None,
        (Value::Object(one), Value::Object(other)) => {
            one.keys().chain(other.keys()).cloned().find_map(inside)
        }
        (Value::Array(one), Value::Array(other)) if one.len() == other.len() => (0..one.len())
            .map(|index| index.to_string())
            .find_map(inside),
        _ => with.is_the_features_doing(&without).then_some((path, with)),
    }
}

fn brief(value: &Value) -> String {
    text::shorten(&text::inline(value), 60)
}

/// Fails if the older role is in trouble without any use, which would hide what it does with one.
pub fn require_a_witness(without: Swap<&View>) -> Result<()> {
    let pairs = without.candidate.0.iter().zip(&without.older.0);
    let mut alone = pairs.filter(|(candidate, _)| candidate.trouble.is_none());
    match alone.find_map(|(_, older)| Some((&older.title, older.trouble.as_ref()?))) {
        None | Some((_, (Trouble::Unsupported | Trouble::Barred, _))) => Ok(()),
        Some((title, (_, said))) => Err(Error::unchecked(format!(
            "{title} fails even without the feature: {said}"
        ))),
    }
}
