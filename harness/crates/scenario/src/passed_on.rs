//! What a step hands to a build unread: keywords, fields of a limit, manifest keys and flags.

use std::sync::Arc;

use crate::Case;
use crate::mistakes::vocabulary::near_miss;
use base::error::Result;
use base::text;
use base::yaml::{Entry, Node, Shape};
use domain::action::Verb;
use domain::build::Build;
use domain::surface::{Mention, SYNC, Surface, known_inputs};
use domain::table::limit::FIELDS;

const WITH: &str = "with";

/// Moves each key that is not ours, of the step and of its limits, under `with`.
pub fn gather(verb: &str, keys: &mut Node, common: &[&str]) {
    let verb = Verb::ALL.iter().find(|known| known.word() == verb);
    let known = verb
        .filter(|verb| **verb != Verb::Call)
        .map(|verb| verb.keys());
    let Some(known) = known.filter(|known| known.contains_key(WITH)) else {
        return;
    };
    gather_beside(
        keys,
        &Vec::from_iter(
            known
                .keys()
                .map(String::as_str)
                .chain(common.iter().copied()),
        ),
    );
    let fields = Vec::from_iter(FIELDS.iter().map(|field| field.key).chain([WITH]));
    for limits in entries_of(keys).filter(|entry| entry.key == "limits") {
        entries_of(&mut limits.value).for_each(|limit| gather_beside(&mut limit.value, &fields));
    }
}

fn entries_of(node: &mut Node) -> impl Iterator<Item = &mut Entry> {
    match &mut node.shape {
        Shape::Map(entries) => entries.iter_mut(),
        _ => Default::default(),
    }
}

fn gather_beside(node: &mut Node, known: &[&str]) {
    let is_foreign = |entry: &mut Entry| {
        !known.contains(&&*entry.key) && near_miss(&entry.key, known.iter().copied()).is_none()
    };
    let (is_spelt_out, blank) = (
        node.get(WITH).is_some(),
        node.with_shape(Shape::Map(Vec::new())),
    );
    let (Shape::Map(entries), false) = (&mut node.shape, is_spelt_out) else {
        return;
    };
    let foreign = Vec::from_iter(entries.extract_if(.., is_foreign));
    if let Some(at) = foreign.first().map(|entry| entry.at) {
        let (key, value) = (WITH.to_owned(), blank.with_shape(Shape::Map(foreign)));
        entries.push(Entry { key, at, value });
    }
}

impl Case {
    /// Fails if a step passes on a word that none of these builds has.
    pub fn check_spelling(&self, builds: &[&Arc<Build>]) -> Result<()> {
        let is_hand_written = self.scenario.path.is_some() && !self.scenario.header.generated;
        if !is_hand_written || self.cast.is_empty() {
            return Ok(());
        }
        let plan = self.plan(0)?;
        let surfaces = Vec::from_iter(builds.iter().flat_map(|build| build.surface()));
        let steps = plan.script.groups.iter().flat_map(|group| &group.lanes);
        for step in steps
            .flatten()
            .filter(|step| !plan.notes[step.id].expects_to_fail())
        {
            let mut mentions = step.action.mentions().into_iter();
            if let Some((mention, hint)) = mentions.find_map(|one| misspelling(one, &surfaces)) {
                let message = format!("no build of this run has `{}`", mention.name());
                let error = self.scenario.source.error(plan.notes[step.id].at, message);
                return Err(error.hint(hint));
            }
        }
        Ok(())
    }
}

fn misspelling(mention: Mention, surfaces: &[&Surface]) -> Option<(Mention, String)> {
    let name = mention.name();
    let owner = mention.before.trim_end_matches(['.', '(', ' ']);
    let takes_anything = |surface: &&Surface| {
        mention.before.ends_with('(') && surface.get(owner).is_some_and(|entry| entry.is_open_ended)
    };
    // A mention names the async class, whose twin may have more.
    let has_it = |surface: &Surface| surface.has(&name) || surface.has(&format!("{SYNC}{name}"));
    if mention.may_be_free
        || mention.word.starts_with('_')
        // A method that is called on its class is given its object.
        || mention.word == "self"
        || known_inputs().contains(name.as_str())
        || (surfaces.iter()).any(|surface| has_it(surface) || takes_anything(surface))
    {
        return None;
    }
    let entries = surfaces.iter().flat_map(|surface| surface.entries());
    let mut words = mention.alternatives(entries.map(|entry| entry.name.as_str()));
    words.sort_unstable();
    words.dedup();
    // With none, it is inside something that no surface describes.
    let hint = (!words.is_empty()).then(|| text::suggest(&mention.word, words))?;
    Some((mention, hint))
}
