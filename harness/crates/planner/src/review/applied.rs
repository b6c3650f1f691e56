//! What the real provisioner makes of every level that the change touches.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use serde_json::{Value, json};

use crate::action::Work;
use crate::change::{Change, Edit, UNREGISTERED};
use crate::manifest::{Declared, Manifest};
use crate::route::{Leg, Part};
use crate::{Request, rehearsal, yaml};
use base::error::Result;
use base::text;
use domain::table::{Item, Key, Level, registry};
use inspector::facts::LevelFacts;
use runner::run::{self, Engine};

/// Of the levels that one run loads and applies, so that its scenario keeps within a file's limits.
const MOST_BYTES: usize = 200_000;

#[derive(Default)]
pub struct Applied {
    /// By namespace id. Levels that are stored and written alike share one.
    pub levels: HashMap<String, BTreeMap<Level, Arc<After>>>,
    /// What the provisioner said, if it refused a part of a manifest.
    pub refusal: Option<String>,
}

pub struct After {
    /// None if the level is gone, or cannot be read.
    pub stored: Option<Declared>,
    /// None if it is gone.
    pub digest: Option<u64>,
    /// What the operator's own manifest says of it. Null if that does not name it.
    pub said: Value,
}

/// Levels that the provisioner cannot tell apart, with the first one's item.
type Alike<'a> = (Vec<&'a Level>, Option<Item>);

impl Applied {
    pub fn by_the_provisioner(request: &Request, engine: &Engine, change: &Change) -> Result<Self> {
        let mut runs: Vec<(&Edit, Vec<Alike>)> = Vec::new();
        for edit in &change.edits {
            let mut bytes = usize::MAX;
            for (levels, item) in alike(request, edit)? {
                let written = edit.there.levels.get(levels[0]).map(|level| &level.written);
                let size = json!([item, written]).to_string().len();
                if bytes.saturating_add(size) > MOST_BYTES {
                    runs.push((edit, Vec::new()));
                    bytes = 0;
                }
                bytes += size;
                runs.last_mut()
                    .expect("one was begun")
                    .1
                    .push((levels, item));
            }
        }
        let apply =
            |(edit, groups): &(&Edit, Vec<Alike>)| apply(request, engine, change, edit, groups);
        let mut applied = Self::default();
        for ((edit, groups), outcome) in
            runs.iter()
                .zip(run::in_parallel(&runs, request.jobs, apply))
        {
            let items = match outcome.unwrap_or_else(rehearsal::interrupted)? {
                Ok(items) => items,
                Err(refusal) => {
                    applied.refusal = Some(refusal);
                    continue;
                }
            };
            for ((levels, _), item) in groups.iter().zip(items) {
                let said = edit
                    .there
                    .levels
                    .get(levels[0])
                    .filter(|_| edit.there.file.is_some());
                let after = Arc::new(After {
                    stored: item.as_ref().and_then(Declared::stored),
                    digest: item.as_ref().map(|item| LevelFacts::of(item).digest),
                    said: said.map(|level| level.written.clone()).unwrap_or_default(),
                });
                let of_namespace = applied.levels.entry(edit.namespace_id.clone()).or_default();
                of_namespace.extend(
                    levels
                        .iter()
                        .map(|level| (Level::clone(level), after.clone())),
                );
            }
        }
        Ok(applied)
    }
}

fn alike<'a>(request: &Request, edit: &'a Edit) -> Result<Vec<Alike<'a>>> {
    let mut groups: BTreeMap<_, Vec<&Level>> = BTreeMap::new();
    for level in BTreeSet::from_iter(edit.leaves.keys()) {
        let stored = request
            .survey
            .level(&edit.namespace_id, level)
            .map(|facts| facts.digest);
        let written = edit
            .there
            .levels
            .get(level)
            .map(|level| level.written.to_string());
        let key = (level.kind(), stored, written, edit.managed.contains(level));
        groups.entry(key).or_default().push(level);
    }
    let with_its_item = |levels: Vec<&'a Level>| {
        let item = request
            .survey
            .original(&Key::config(&edit.namespace_id, levels[0]))?;
        Ok((levels, item))
    };
    groups.into_values().map(with_its_item).collect()
}

/// The item that each group's first level is left with, or why the command failed.
fn apply(
    request: &Request,
    engine: &Engine,
    change: &Change,
    edit: &Edit,
    groups: &[Alike],
) -> Result<Result<Vec<Option<Item>>, String>> {
    let (survey, id, name) = (request.survey, &edit.namespace_id, &edit.there.namespace);
    let firsts = BTreeSet::from_iter(groups.iter().map(|(levels, _)| levels[0].clone()));
    let mut items = vec![change.record.clone()];
    items.extend(groups.iter().filter_map(|(_, item)| item.clone()));
    for (id, name) in change
        .namespaces
        .iter()
        .filter(|(other, name)| *other == id || *name == "default")
    {
        for key in [Key::namespace_named(name), Key::namespace_with_id(id)] {
            items.extend(survey.original(&key)?.filter(|_| id != UNREGISTERED));
        }
    }
    let managed = edit.managed.intersection(&firsts).cloned().collect();
    let state = survey.original(&Key::provisioner_state(id))?;
    items.extend(state.map(|state| registry::managing(&state, &managed)));
    let named = firsts
        .iter()
        .filter_map(|level| Some((level.clone(), edit.there.levels.get(level)?.clone())));
    let manifest = Manifest {
        namespace: name.clone(),
        levels: named.collect(),
        ..Manifest::default()
    };
    let order = request
        .route
        .customary(Leg::There, &[Part::Stack, Part::Config]);
    let last = order
        .iter()
        .position(|step| step.part == Part::Config)
        .expect("it was asked for");
    let tool = Work::of(&order[..=last], request.route, change, None)
        .expect("config has commands")
        .tool;
    let steps = json!([
        {"deploy": {"by": "tool"}},
        {"load": {"items": yaml::literal(json!(items))}},
        {"set_version": {"stamp": tool.own_version}},
        {"apply": {"by": "tool", "manifest": yaml::literal(manifest.to_json())}},
    ]);
    let plan = rehearsal::of_one_actor("tool", &tool, &steps, request.seed)?;
    let history = engine.simulator.run(&plan.script)?;
    (history.require_whole()).map_err(|error| error.during("applying the manifest"))?;
    let applied = history.observed[&3].by_name();
    if applied["exit"] != 0 {
        return Ok(Err(text::last_lines(&text::inline(&applied["detail"]), 2)));
    }
    let namespace = history.table.namespace_named(name);
    Ok(Ok(groups
        .iter()
        .map(|(levels, _)| namespace.config(levels[0]).cloned())
        .collect()))
}
