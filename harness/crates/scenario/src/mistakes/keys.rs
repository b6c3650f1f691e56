//! Steps whose keys make no sense together, do nothing, or are sure to be refused by the build.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::{Doubts, Mistake, Written};
use base::yaml::{Entry, Shape};
use domain::action::{Action, Address, Forget, ItemKind, Load, Performer, Reader};
use domain::limits::Limits;
use domain::table::{Item, fixture};
use domain::time::Span;
use domain::version::Version;

const KEYS_OF_AN_OPEN: [&str; 4] = [
    "namespace",
    "auto_update",
    "config_cache_ttl",
    "rejection_cache_ttl",
];

/// Why a step cannot be played at all, beyond the types of its keys.
pub fn flaw(action: &Action) -> Option<Mistake> {
    use Action::*;
    let is_negative = |span: Option<Span>| span.is_some_and(|span| span.ms < 0);
    let names_no_item = |address: Address| match address.item {
        ItemKind::Bucket => address.entity.is_none() || address.resource.is_none(),
        ItemKind::Entity => address.entity.is_none(),
        ItemKind::Other => address.key.is_none(),
        ItemKind::Config | ItemKind::Version => false,
    };
    let (backwards, name_it) = ("time cannot run backwards", "add `entity` or `resource`");
    let no_setting = "the system level has no such setting";
    let fleet_hint = "list versions, such as [\"0.14.0\", $new]";
    let (message, hint) = match action {
        Acquire(keys) | Drain(keys) if is_negative(keys.held_for) => {
            (backwards, "give `held_for` no sign")
        }
        Aggregate(keys) if is_negative(keys.pause) => (backwards, "give `pause` no sign"),
        Wait(keys) if keys.span.ms < 0 => (backwards, "`skew` sets one actor's clock back"),
        SetCascade(keys) if keys.entity.is_none() && keys.resource.is_none() => {
            (no_setting, name_it)
        }
        Disable(keys) | Enable(keys) | Bypass(keys) | ClearDisabled(keys)
            if keys.entity.is_none() && keys.resource.is_none() =>
        {
            (no_setting, name_it)
        }
        Seed(keys) if names_no_item(keys.address()) => ("this names no item", name_it),
        Show(keys) if names_no_item(keys.address()) => ("this names no item", name_it),
        Read(keys)
            if keys.reader != Reader::Level
                && (keys.entity.is_none() || keys.resource.is_none()) =>
        {
            ("this reader needs an entity and a resource", "add both")
        }
        CustomResource(keys) if keys.manifest.is_some() && keys.properties.is_some() => (
            "this describes the resource twice",
            "give `manifest` or `properties`",
        ),
        Open(keys) if keys.connect && keys.builder.is_some() => (
            "a repository is either connected or built",
            "remove `connect` or `builder`",
        ),
        Open(keys) => {
            let builder = keys.builder.as_ref()?;
            let key = KEYS_OF_AN_OPEN
                .iter()
                .find(|key| builder.contains_key(**key))?;
            (
                &*format!("`{key}` is a key of the step"),
                "move it out of `builder`",
            )
        }
        Inspect(keys) if keys.fleet.is_empty() => ("the fleet is empty", fleet_hint),
        Inspect(keys) => {
            let why = (keys.fleet.iter()).find_map(|version| version.parse::<Version>().err())?;
            return Some(Mistake::new(why, fleet_hint));
        }
        LoadFixture(keys) => {
            let error = fixture::items(&keys.from).err()?;
            return Some(Mistake::new(error.message, error.hint.unwrap_or_default()));
        }
        Load(keys) => (
            &*flaw_of_items(keys)?,
            "write each item once, as in { PK: { S: ... }, SK: { S: ... } }",
        ),
        _ => return None,
    };
    Some(Mistake::new(message, hint))
}

fn flaw_of_items(load: &Load) -> Option<String> {
    let mut keys = BTreeSet::new();
    for (item, number) in load.items.iter().zip(1..) {
        let flaw = match Item::deserialize(item).map(|item| item.key()) {
            Err(cause) => format!("is not in DynamoDB's JSON: {cause}"),
            Ok(None) => "has no PK and SK strings".to_owned(),
            Ok(Some(key)) if keys.insert(key.clone()) => continue,
            Ok(Some(_)) => "has the key of an earlier one".to_owned(),
        };
        return Some(format!("item {number} {flaw}"));
    }
    keys.is_empty().then(|| "this loads no item".to_owned())
}

/// A step that may fail is exempt.
pub fn examine(written @ Written { step, note, keys }: &Written, doubts: &mut Doubts) {
    let must_succeed = !note.may_fail();
    let doubt = idle_step(&step.action).filter(|_| must_succeed);
    doubts.note("step", note.at, doubt);
    for entry in keys.entries() {
        let idle = why_idle(written, entry).map(|reason| {
            let message = format!("`{}` has no effect: {reason}", entry.key);
            Mistake::new(message, "correct it, or remove it")
        });
        let doubt = idle.or_else(|| match (&step.action, entry.key.as_str()) {
            (Action::Acquire(keys) | Action::Drain(keys), "limits") => {
                refused(keys.limits.as_ref()?)
            }
            (Action::SetLimits(keys), "limits") => refused(&keys.limits),
            _ => None,
        });
        doubts.note("key", entry.at, doubt.filter(|_| must_succeed));
    }
}

/// The first limit that zae-limiter would refuse to make.
fn refused(limits: &Limits) -> Option<Mistake> {
    limits.iter().find_map(|(name, limit)| {
        let message = format!("the limit `{name}` is not valid: {}", limit.flaw()?);
        Some(Mistake::new(message, "correct it, or `expect` the error"))
    })
}

fn idle_step(action: &Action) -> Option<Mistake> {
    use Action::*;
    let is_of_shards = |name: &String| name == "shards" || name == "tokens";
    let (message, hint) = match action {
        Wait(keys) if keys.span.ms == 0 => ("no time passes in this wait", "give 1ms or more"),
        SetVersion(keys)
            if keys.stamp.is_none() && keys.minimum.is_none() && keys.forget.is_none() =>
        {
            (
                "this step changes nothing",
                "add `stamp`, `minimum` or `forget`",
            )
        }
        Seed(keys) if keys.remove.is_empty() && keys.set.is_empty() => {
            ("this step edits no attribute", "add `set` or `remove`")
        }
        Show(keys) if keys.attributes.is_empty() => (
            "this step looks at no attribute",
            "add `expect` or `attributes`",
        ),
        Show(keys)
            if keys.attributes.iter().any(is_of_shards)
                && (keys.entity.is_none() || keys.resource.is_none()) =>
        {
            (
                "only a bucket has `shards` and `tokens`",
                "add `entity` and `resource`",
            )
        }
        _ => return None,
    };
    Some(Mistake::new(message, hint))
}

/// Why a key that the step has does nothing, if it does nothing.
fn why_idle(Written { step, note, keys }: &Written, entry: &Entry) -> Option<&'static str> {
    use Action::*;
    let (action, key) = (&step.action, entry.key.as_str());
    let has = |key| keys.get(key).is_some();
    let (is_empty, is_zero) = match &entry.value.shape {
        Shape::Map(entries) => (entries.is_empty(), false),
        Shape::List(items) => (items.is_empty(), false),
        Shape::Scalar(value) => (false, *value == 0),
    };
    let is_silent =
        note.verb.performer() == Performer::Harness || matches!(action, Skew(_) | Stop(_));
    let names_a_level = has("entity") || has("resource");
    let is_outside_the_key = |item| match key {
        "entity" => item == ItemKind::Version,
        "resource" => matches!(item, ItemKind::Entity | ItemKind::Version),
        "key" => item != ItemKind::Other,
        _ => key == "shard" && item != ItemKind::Bucket,
    };
    Some(match (action, key) {
        (_, "faults" | "hold") if is_silent => "this step sends no request",
        (_, "hold") if note.lane.is_none() => {
            "it has no other lane of a `concurrently` to wait for"
        }
        (_, "namespace") if !note.verb.takes_a_namespace() => "this step acts in no one namespace",
        (_, "namespace") if action.manifest().is_some_and(|all| all.contains_key(key)) => {
            "its manifest names one"
        }
        (Cli(cli), "namespace") if cli.namespace().is_some() => "its arguments name one",
        // An empty one can stand in the way of one that the step uses.
        (_, "expect" | "faults" | "keep") if is_empty && !has("use") => "it is empty",
        (SetLimits(_), "limits") => return None,
        (_, "consume" | "limits" | "also" | "within" | "amounts" | "read" | "arguments")
            if is_empty =>
        {
            "it is empty"
        }
        (_, "times" | "batches" | "refusals") if is_zero => "at 0 the step does nothing",
        (Acquire(_), "refusals") => "only a `drain` waits for refusals",
        (SetLimits(_), "cascade") if !names_a_level => "the system level has no cascade policy",
        (SetLimits(_), "on_unavailable") if names_a_level => "only the system level has it",
        (Open(open), "auto_update") if open.connect && open.auto_update => {
            "`connect` never changes the stack"
        }
        (Aggregate(keys), "unfiltered") if keys.unfiltered && keys.redeliver => {
            "`redeliver` takes no new record"
        }
        (SetVersion(_), "stamp") if has("forget") => "`forget` removes it",
        (SetVersion(keys), "minimum") if keys.forget == Some(Forget::Record) => {
            "`forget` removes it"
        }
        (Seed(seed), _) if is_outside_the_key(seed.item) => "it is no part of this item's key",
        (Show(show), _) if is_outside_the_key(show.item) => "it is no part of this item's key",
        _ => return None,
    })
}
