//! What a use stores: how the table differs from the one that the same steps leave without it.

use std::collections::{BTreeMap, BTreeSet};

use base::text;
use domain::table::version_record::MINIMUM;
use domain::table::{Attribute, Key, Place, Table};

#[derive(Debug, Clone, Default)]
pub struct Footprint {
    /// By item and attribute, with the value that the use leaves.
    written: BTreeMap<(Key, String), Option<Attribute>>,
    /// The attributes that no item of their kind has without the use.
    novel: BTreeSet<(Key, String)>,
    /// Whether the candidate stores it in calls that its baseline has too.
    pub is_unasked: bool,
}

pub(super) fn value<'a>(table: &'a Table, (key, name): &(Key, String)) -> Option<&'a Attribute> {
    table.get(key)?.0.get(name)
}

/// Whether an item holds settings, which no traffic moves.
fn is_a_setting(key: &Key) -> bool {
    use Place::{Config, Entity, VersionRecord};
    matches!(key.place(), Config { .. } | Entity { .. } | VersionRecord)
}

/// Items of one kind differ only in the names that users choose.
fn kind_of(key: &Key) -> String {
    match key.place() {
        Place::Config { .. } => "config".to_owned(),
        Place::Bucket { .. } => "bucket".to_owned(),
        _ => {
            let partition = key.pk.split(['/', '#']).nth(1);
            let sort = key.sk.split('#').find(|part| !part.is_empty());
            text::join(partition.into_iter().chain(sort), " ")
        }
    }
}

impl Footprint {
    pub fn between(without: &Table, with: &Table) -> Self {
        let attributes = |table: &Table| {
            let items = table.iter().filter(|(key, _)| !key.is_audit_event());
            let named =
                items.flat_map(|(key, item)| item.0.keys().map(|name| (key.clone(), name.clone())));
            Vec::from_iter(named)
        };
        let (before, after) = (attributes(without), attributes(with));
        let usual = BTreeSet::from_iter(before.iter().map(|(key, name)| (kind_of(key), name)));
        let mut footprint = Self::default();
        for place in before.iter().chain(&after) {
            if value(without, place) != value(with, place) {
                (footprint.written).insert(place.clone(), value(with, place).cloned());
                let is_novel = !usual.contains(&(kind_of(&place.0), &place.1));
                footprint.novel.extend(is_novel.then(|| place.clone()));
            }
        }
        footprint
    }

    /// What is new in a table that the candidate wrote, beside the baseline's of the same steps.
    pub fn unasked(baseline: &Table, candidate: &Table) -> Self {
        let mut all = Self::between(baseline, candidate);
        all.written.retain(|place, _| all.novel.contains(place));
        all.is_unasked = true;
        all
    }

    /// Itself, unless it is empty.
    pub fn or(self, other: Self) -> Self {
        if self.is_empty() { other } else { self }
    }

    fn without_the_gate(&self) -> impl Iterator<Item = &(Key, String)> {
        (self.written.keys()).filter(|(key, _)| key.place() != Place::VersionRecord)
    }

    pub fn is_empty(&self) -> bool {
        self.without_the_gate().next().is_none()
    }

    pub fn moves_the_minimum(&self) -> bool {
        self.written
            .contains_key(&(Key::version_record(), MINIMUM.to_owned()))
    }

    /// Whether it has only attributes that the table has without it.
    pub fn is_familiar(&self) -> bool {
        self.novel.is_empty()
    }

    /// What an older build must leave as the candidate does. What is new comes first.
    /// What nobody asked for may go, unless a caller can tell.
    pub fn marks(&self) -> Vec<&(Key, String)> {
        let written = self.written.keys().filter(|_| !self.is_unasked);
        let mut marks =
            Vec::from_iter(written.filter(|at| is_a_setting(&at.0) || self.novel.contains(at)));
        marks.sort_by_key(|at| (!self.novel.contains(at), is_a_key(&at.1), at.0.is_bucket()));
        marks
    }

    pub fn items(&self) -> impl Iterator<Item = &Key> {
        self.written.keys().map(|(key, _)| key)
    }

    /// Whether it was written between two states of a table. What is new in it tells that best.
    pub fn shows_between(&self, before: &Table, after: &Table) -> bool {
        let telling = self
            .without_the_gate()
            .filter(|at| self.is_familiar() || self.novel.contains(at));
        let mut changed = telling.filter(|place| value(before, place) != value(after, place));
        changed.any(|place| {
            self.novel.contains(place) || value(after, place) == self.written[place].as_ref()
        })
    }

    /// Whether it changes an attribute of the limit with this name.
    pub fn is_of_the_limit(&self, limit: &str) -> bool {
        (self.marks().iter()).any(|(_, name)| name.split('_').any(|part| part == limit))
    }

    /// Something new that it stores on an item of settings, and that a table lacks.
    pub fn missing_from(&self, table: &Table) -> Option<String> {
        let mut settings = self.novel.iter().filter(|(key, _)| is_a_setting(key));
        let (key, name) = settings.find(|place| value(table, place).is_none())?;
        Some(format!("`{name}` from {}", name_of(key)))
    }

    /// The same for two uses that store one thing, whatever the level and the numbers.
    pub fn shape(&self) -> BTreeSet<String> {
        let shape = |place: &(Key, String)| {
            let word = match &self.written[place] {
                Some(Attribute::N(_)) => None,
                other => other
                    .as_ref()
                    .filter(|_| !is_a_key(&place.1) && is_a_setting(&place.0)),
            };
            format!("{} {} {word:?}", kind_of(&place.0), place.1)
        };
        self.marks().into_iter().map(shape).collect()
    }

    /// Such as "`locked` on the config of resource chat".
    pub fn describe(&self) -> String {
        const MOST: usize = 3;
        // An item that is only a marker has nothing but keys.
        let is_telling =
            |at: &&(Key, String)| !is_a_key(&at.1) || at.1 == "SK" && self.novel.contains(at);
        let mut shown = Vec::from_iter(self.without_the_gate().filter(is_telling));
        shown.dedup_by(|next, one| {
            next.0 == one.0 && one.1 == "SK" && {
                *one = *next;
                true
            }
        });
        if shown.iter().any(|place| self.novel.contains(place)) {
            shown.retain(|place| self.novel.contains(place));
        }
        shown.sort_by_key(|(key, _)| key.is_bucket());
        let items = shown
            .chunk_by(|one, next| one.0 == next.0)
            .take(MOST)
            .map(|same| {
                let names =
                    text::join(same.iter().take(MOST).map(|at| format!("`{}`", at.1)), ", ");
                let more = if same.len() > MOST { " and more" } else { "" };
                format!("{names}{more} on {}", name_of(&same[0].0))
            });
        text::join(items, "; ")
    }
}

fn is_a_key(attribute: &str) -> bool {
    attribute.ends_with("PK") || attribute.ends_with("SK")
}

/// Without the namespace's id, which is drawn.
pub(super) fn name_of(key: &Key) -> String {
    match (key.place(), key.pk.split_once('/')) {
        (Place::Bookkeeping | Place::Foreign, Some((_, pk))) => {
            format!("the item {pk} / {}", key.sk)
        }
        (Place::Bucket { .. } | Place::Entity { .. }, _) => key.to_string(),
        _ => format!("the {key}"),
    }
}
