//! What an older build does with a feature that we do not know, judged by ADR-141, 142 and 146.
//!
//! One history is run four ways: with and without a use of the feature, and with one role on the
//! candidate and on an older release. What the swap changes only with the use is the feature's doing.

mod footprint;
mod moment;
#[cfg(test)]
mod tests;
mod view;

use serde_json::Value;

use base::error::{Error, Result};
use domain::history::Part;
use domain::table::{Attribute, Key};
pub use footprint::Footprint;
use moment::{Moment, Shards};
pub use view::{Seen, Trouble, View, trouble_of};

pub const GATE: &str =
    "Gate the write: refuse it while the Lambdas are older, and raise client_min_version.";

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
    Misreads,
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
            "misreads",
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
    pub fn remedy(self, part: Part, footprint: &Footprint) -> (&'static str, &'static str) {
        match self {
            Self::Misreads if footprint.is_unasked => (
                "ADR-142",
                "Store it under names that older readers pass over.",
            ),
            _ if !self.is_accepted_if_gated(part) => (
                "ADR-142",
                "Store it under names that older readers pass over. A gate does not stop a client that is running.",
            ),
            Self::Erases | Self::Strands | Self::Misreads | Self::Miscounts => ("ADR-146", GATE),
            _ => ("ADR-141", GATE),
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

impl Swap<&View> {
    /// Whether the two builds admit otherwise once a bucket is split.
    fn split_otherwise(&self) -> bool {
        let pairs = self.candidate.0.iter().zip(&self.older.0);
        let mut after = pairs.skip(self.older.first_split().unwrap_or(usize::MAX));
        after.any(|(candidate, older)| {
            !candidate.limits.is_empty() && candidate.answer != older.answer
        })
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
    let split = with.older.first_split();
    let is_left_to_chance = without.is_some_and(|without| {
        // Without what is unasked, the candidate's part is taken by the baseline.
        let both = Swap {
            older: without.candidate,
            ..with
        };
        without.split_otherwise() || footprint.is_unasked && both.split_otherwise()
    });
    for step in 0..with.candidate.0.len().min(with.older.0.len()) {
        let at = Moment {
            step,
            with: with.map(|view| &view.0[step]),
            without: without.map(|views| views.map(|view| &view.0[step])),
        };
        let shards = match (split.is_some_and(|split| step > split), is_left_to_chance) {
            (false, _) => Shards::One,
            (true, false) => Shards::Alike,
            (true, true) => Shards::Unlike,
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
            _ => found.extend(at.worst(footprint, shards)),
        }
    }
    (found.into_iter()).min_by_key(|harm| harm.kind.min(HarmKind::Ignores))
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
