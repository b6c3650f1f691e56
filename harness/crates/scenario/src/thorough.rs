//! The cases that a plain `gate` leaves to `--thorough`.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;

use crate::cast::Versions;
use crate::{Case, Variant};
use base::error::Result;
use base::source::Source;
use base::text;
use base::yaml::{Entry, Node, Shape};
use domain::build::Build;

/// A case is left to `--thorough` if it meets every demand of some condition.
#[derive(Debug, Default)]
pub struct Thorough(Vec<Vec<Demand>>);

#[derive(Debug)]
enum Demand {
    /// The cell has one of these, each such as `api=sync`.
    Cell(Vec<String>),
    Role(String, Builds),
}

#[derive(Debug)]
enum Builds {
    Other,
    Middle,
    Within(Versions),
}

impl Thorough {
    pub fn read(node: Option<&Node>, variants: &[Variant], source: &Arc<Source>) -> Result<Self> {
        let Some(node) = node else {
            return Ok(Self::default());
        };
        if node.to_json() == true {
            return Ok(Self(vec![Vec::new()]));
        }
        let conditions = one_or_more(node).iter().map(|condition| {
            if condition.entries().is_empty() {
                let hint = "write `true`, or maps such as `{ old: middle }` and `{ path: slow }`";
                let error = source.error(condition.at, "this leaves no case to `--thorough`");
                return Err(error.hint(hint));
            }
            let demands = condition.entries().iter();
            demands
                .map(|entry| demand(entry, variants, source))
                .collect()
        });
        conditions.collect::<Result<_>>().map(Self)
    }

    /// `cases` are those that a gate has for the scenario.
    pub fn takes(&self, case: &Case, cases: &[Case], candidate: &Arc<Build>) -> bool {
        let is_other = |build: &Arc<Build>| !build.is(candidate);
        let holds = |demand: &Demand| match demand {
            Demand::Cell(values) => {
                cell_of(case.variant()).any(|cell| values.iter().any(|v| v == cell))
            }
            Demand::Role(role, builds) => build_of(case, role).is_some_and(|build| match builds {
                Builds::Other => is_other(build),
                Builds::Within(versions) => versions.admits(&build.version),
                Builds::Middle => {
                    let peers = cases.iter().filter(|peer| peer.variant == case.variant);
                    let peers = peers.filter_map(|peer| build_of(peer, role));
                    let mut versions = peers.filter(|b| is_other(b)).map(|b| &b.version);
                    is_other(build)
                        && versions.clone().any(|version| *version < build.version)
                        && versions.any(|version| *version > build.version)
                }
            }),
        };
        self.0.iter().any(|demands| demands.iter().all(holds))
    }
}

fn demand(
    Entry { key, at, value }: &Entry,
    all: &[Variant],
    source: &Arc<Source>,
) -> Result<Demand> {
    let roles = || all[0].roles.iter().map(|role| role.name.as_str());
    if roles().any(|role| role == key) {
        let builds = match value.text() {
            Some("other") => Builds::Other,
            Some("middle") => Builds::Middle,
            _ => Builds::Within(
                value
                    .typed(source)
                    .map_err(|error| error.hint("write `other`, `middle` or a range in quotes"))?,
            ),
        };
        return Ok(Demand::Role(key.clone(), builds));
    }
    let cells = all.iter().flat_map(cell_of);
    let cells: BTreeSet<_> = cells.filter_map(|cell| cell.split_once('=')).collect();
    let choices = || (cells.iter()).filter_map(|(axis, value)| (axis == key).then_some(*value));
    if choices().next().is_none() {
        let names = roles().chain(cells.iter().map(|(axis, _)| *axis));
        let error = source.error(*at, format!("`{key}` is neither an actor nor an axis"));
        return Err(error.hint(text::suggest(key, names)));
    }
    let choice = |node: &Node| {
        let name = text::inline(&node.typed::<Value>(source)?);
        if choices().any(|choice| choice == name) {
            return Ok(format!("{key}={name}"));
        }
        let error = source.error(node.at, format!("the axis `{key}` has no value `{name}`"));
        Err(error.hint(text::suggest(&name, choices())))
    };
    let values = one_or_more(value).iter().map(choice);
    values.collect::<Result<_>>().map(Demand::Cell)
}

/// An empty list stands for itself, so that it is refused like any other wrong value.
fn one_or_more(node: &Node) -> &[Node] {
    match &node.shape {
        Shape::List(items) if !items.is_empty() => items,
        _ => std::slice::from_ref(node),
    }
}

fn cell_of(variant: &Variant) -> impl Iterator<Item = &str> {
    variant.label.split(',')
}

fn build_of<'a>(case: &'a Case, role: &str) -> Option<&'a Arc<Build>> {
    let (_, player) = case.cast.iter().find(|(name, _)| name == role)?;
    Some(&player.build)
}
