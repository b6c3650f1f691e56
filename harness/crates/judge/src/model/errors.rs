//! A call that meets no fault fails only as zae-limiter documents.

use std::rc::Rc;

use super::admin::Call;
use super::allowances::fault;
use super::calls::{has_succeeded, release_of};
use super::command::{Command, Credit};
use super::config::{Config, Settings};
use super::ids::BucketId;
use super::request::Request;
use super::{Model, readers, spelling};
use base::text;
use domain::action::{Acquire, Open};
use domain::history::{Intent, Operation, Outcome, OutcomeKind};
use domain::limits;
use domain::message::Ending;
use domain::release::Capability;
use domain::script::Injection;
use domain::table::Table;
use domain::table::config::Switch;
use domain::version::Version;
use scenario::invariants::Invariant;

/// The most resources in one acquire (ADR-148).
const MAX_RESOURCES: usize = 16;

/// The invariant that a call broke, and what it did.
pub type Wrong = (Invariant, String);

/// The version gate may refuse a build that is later than the Lambdas, or below the minimum (ADR-141).
pub fn is_in_step(operation: &Operation, table: &Table) -> bool {
    let parse = |text: String| text.parse::<Version>().ok();
    let record = table.version_record().unwrap_or_default();
    let is_in_step = || {
        let player = operation.player.as_ref()?;
        let version = parse(player.own_version()).filter(|_| player.calls_itself.is_none())?;
        let least = record.minimum.map_or(Some(version.clone()), parse)?;
        Some((least..=parse(record.stamp?)?).contains(&version))
    };
    is_in_step() == Some(true)
}

/// For an acquire that was neither admitted nor limited.
pub fn of_acquire(model: &Model, request: &Request) -> Option<Wrong> {
    let (
        operation,
        Acquire {
            entity, resource, ..
        },
    ) = (request.operation, request.acquire);
    if (operation.outcome.raised()).is_some_and(|raised| raised.is("ResourceDisabled")) {
        let what = format!("was refused as disabled for {entity} on {resource}, which is not");
        return (request.is_disabled() == Some(false)).then_some((Invariant::Disabled, what));
    }
    let invariant = match operation.step {
        _ if may_acquire_fail(model, request) => return None,
        Some(_) => Invariant::Error,
        None if model.history.is_last_probe(request.id) => Invariant::Recovery,
        None => return None,
    };
    let ending = ending(operation);
    Some((
        invariant,
        format!("acquired for {entity} on {resource} and {ending}"),
    ))
}

fn may_acquire_fail(model: &Model, request: &Request) -> bool {
    let (operation, acquire, whole) = (request.operation, request.acquire, request.whole());
    let (release, configs) = (release_of(operation), &request.views.all);
    let in_any_view = |holds: &dyn Fn(&Config, &str) -> bool| {
        (configs.iter()).any(|config| request.owners(config).any(|owner| holds(config, owner)))
    };
    let overrides = acquire.limits.as_ref();
    let overrides = overrides.map(|given| spelling::limits(&limits::arguments(given)));
    let is_invalid = !spelling::is_entity(&acquire.entity)
        || !spelling::is_resource(&acquire.resource)
        || overrides == Some(None)
        || !whole.also.is_empty() && whole.limits.is_some()
        || whole.also.contains_key(&whole.resource)
        || whole.also.len() >= MAX_RESOURCES;
    let overrides = overrides.flatten().map(Settings::of);
    let is_beyond_the_build = overrides.is_some_and(|given| !given.is_understood_by(release));
    let is_unreadable = in_any_view(&|config, owner| {
        let bucket = model
            .buckets
            .all
            .get(&BucketId::new(owner, &acquire.resource));
        config.is_unreadable(release, owner, &acquire.resource)
            || bucket.is_some_and(|bucket| bucket.is_hand_edited)
    });
    let may_be_an_outage = is_unreadable || fault::is_an_outage(model.history, request.id);
    let may_block = request.modes.may_block || is_unreadable && acquire.on_unavailable.is_none();
    let has_raised = |class| (operation.outcome.raised()).is_some_and(|raised| raised.is(class));
    match operation.outcome.kind() {
        OutcomeKind::Killed => true,
        OutcomeKind::Degraded => may_be_an_outage && request.modes.may_allow,
        OutcomeKind::Unavailable => {
            may_be_an_outage && may_block || fault::is_denied(model.history, request.id)
        }
        OutcomeKind::Unsupported => {
            is_beyond_the_build
                || !whole.also.is_empty() && !release.has(Capability::SeveralResources)
        }
        _ if has_raised("CancelledError") => {
            fault::injected(model.history, request.id).any(|fault| fault == Injection::Cancel)
        }
        _ if has_raised("VersionMismatchError") => model.running.out_of_step.contains(&request.id),
        _ if has_raised("ValidationError") => {
            is_invalid
                || is_unreadable
                || in_any_view(&|config, owner| request.limits(config, owner).is_empty())
        }
        _ => is_invalid || is_beyond_the_build,
    }
}

/// For any call that has ended. An acquire that gets here was admitted.
pub fn of_call(model: &Model, id: usize) -> Option<Wrong> {
    let operation = model.operation(id);
    let (outcome, call) = (&operation.outcome, model.running.admin_calls.get(&id));
    let is_killed = matches!(outcome, Outcome::Killed);
    if has_succeeded(operation) || model.history.is_disturbed(id) || is_killed {
        return None;
    }
    let is_stack_changing = is_stack_changing(model, id);
    let what = match &operation.intent {
        Intent::Acquire(_) if model.history.was_admitted(id) => "ended its lease",
        Intent::Aggregate if outcome.kind() == OutcomeKind::Unsupported => return None,
        Intent::Aggregate
            if model
                .buckets
                .all
                .values()
                .any(|bucket| bucket.is_hand_edited) =>
        {
            return None;
        }
        Intent::Aggregate => "handled a batch",
        Intent::Call(method, _) if call.is_some_and(|call| !may_call_fail(model, id, call)) => {
            &format!("called `{method}`")
        }
        _ if is_stack_changing => return None,
        Intent::Open(open) if !may_open_fail(model, id, open) => "opened its repository",
        // Nothing can stand in the way of a case's first `deploy`.
        Intent::Cli { arguments, .. }
            if id == 0 && *arguments == ["deploy"] || outcome.raised().is_some() =>
        {
            &format!("ran `{}`", arguments.join(" "))
        }
        Intent::Cli { .. } | Intent::Provision(_) => {
            let is_cli = matches!(operation.intent, Intent::Cli { .. });
            let is_out_of_step = model.running.out_of_step.contains(&id);
            let may_be_refused = |call: &Call| is_out_of_step && (is_cli || call.is_gated());
            let is_possible = call.is_some_and(|call| call.is_judged() && !may_be_refused(call));
            if !is_possible || is_cli && !model.stack.has_provisioner {
                return None;
            }
            "applied a manifest"
        }
        _ => return None,
    };
    Some((
        Invariant::Error,
        format!("{what} and {}", ending(operation)),
    ))
}

/// Whether a deploy or an upgrade overlaps it, so that the stack may be anywhere between two states.
fn is_stack_changing(model: &Model, id: usize) -> bool {
    let overlap = model.overlap(id, model.operation(id).span.start);
    (overlap.calls()).any(|other| matches!(other.intent, Intent::Cli { .. } | Intent::Open(_)))
}

fn may_open_fail(model: &Model, id: usize, open: &Open) -> bool {
    let operation = model.operation(id);
    let is_out_of_step = model.running.out_of_step.contains(&id);
    match operation.outcome.raised() {
        Some(raised) if raised.is("NamespaceNotFoundError") => {
            is_out_of_step || operation.tenant.is_none() && (open.connect || open.builder.is_some())
        }
        // The model does not know further options.
        _ if open.has_further_options() => true,
        Some(raised) => is_out_of_step && raised.is("ZAELimiterError"),
        None => open.rejection_cache_ttl.is_some() && operation.lacks(Capability::RejectionCache),
    }
}

fn may_call_fail(model: &Model, id: usize, call: &Call) -> bool {
    let (operation, release) = (model.operation(id), release_of(model.operation(id)));
    let (Some(command), true) = (&call.command, call.is_understood) else {
        return true;
    };
    let Some(raised) = operation.outcome.raised() else {
        let names_a_policy = matches!(command, Command::Edit(_, edit) if edit.names_a_policy());
        return names_a_policy && !release.has(Capability::CascadePolicy);
    };
    if raised.is("VersionMismatchError") {
        return model.running.out_of_step.contains(&id) || is_stack_changing(model, id);
    }
    let is_documented = |config: &Rc<Config>| match command {
        Command::CreateEntity(name, _) => {
            raised.is("EntityExistsError") && config.entities.contains_key(name)
        }
        Command::SetParent(name, parent) if raised.is("EntityNotFoundError") => {
            (parent.iter().chain([name])).any(|entity| !config.entities.contains_key(entity))
        }
        Command::SetParent(name, parent) => {
            let is_a_cycle = |parent: &String| config.is_at_or_above(name, parent);
            raised.is("ValidationError") && parent.iter().any(is_a_cycle)
        }
        Command::Credit(bucket, _) if raised.is("ResourceDisabled") => {
            config.switch(&bucket.entity, &bucket.resource) == Switch::Disabled
        }
        Command::Credit(..) if raised.is("RateLimiterUnavailable") => model.is_overlapped(id),
        Command::Credit(bucket, credit) => {
            config.is_unreadable(release, &bucket.entity, &bucket.resource)
                || raised.is("ValidationError") && lacks_a_limit(model, config, bucket, credit)
        }
        Command::Read(query) => readers::is_unreadable(config, query, release),
        Command::Edit(..) | Command::Apply(_) => false,
    };
    let configs = model.configs.readable_by(model.history, id);
    configs.iter().any(is_documented)
}

/// Whether a reset or top-up names a limit that config lacks, or a top-up one that the bucket may lack.
fn lacks_a_limit(model: &Model, config: &Config, id: &BucketId, credit: &Credit) -> bool {
    let limits = config.stored_limits(id);
    let is_configured = |name: &String| limits.iter().any(|limit| limit.name == *name);
    let is_on_bucket = |name: &String| {
        let account = (model.buckets.all.get(id)).and_then(|bucket| bucket.accounts.get(name));
        account.is_some_and(|account| account.is_on_bucket && account.is_settled())
    };
    let has_all = match credit {
        Credit::Reset(names) => names.iter().flatten().all(is_configured),
        Credit::TopUp(amounts) => (amounts.keys()).all(|n| is_configured(n) && is_on_bucket(n)),
    };
    limits.is_empty() || !has_all
}

/// Such as "got KeyError: 'rpm'".
fn ending(operation: &Operation) -> String {
    let said = match &operation.outcome {
        Outcome::Ended(Ending::Error(raised)) => {
            let class = raised
                .classes
                .first()
                .map_or("an exception", String::as_str);
            format!("got {class}: {}", raised.message)
        }
        Outcome::Ended(Ending::Unsupported(what)) => format!("found that the build has no {what}"),
        Outcome::Ended(Ending::Value(value)) => match operation.outcome.handler_errors().first() {
            _ if operation.acquire().is_some() => "was let through unlimited".to_owned(),
            Some(error) => format!("returned the error {}", text::inline(error)),
            None => {
                let output = text::last_lines(value["output"].as_str().unwrap_or_default(), 1);
                format!("exited with {}: {output}", value["exit"])
            }
        },
        Outcome::Killed => "was killed".to_owned(),
    };
    let first_line = said.lines().next().unwrap_or_default();
    text::shorten(first_line.trim_end_matches('.'), 200)
}
