//! A call that meets no fault fails only as zae-limiter documents.

use std::rc::Rc;

use super::acquire::Request;
use super::admin::{Call, has_succeeded};
use super::bucket::BucketId;
use super::command::{Command, Credit};
use super::config::{Config, Settings};
use super::{Model, readers, release_of, spelling};
use base::text;
use domain::action::Mode;
use domain::history::{Intent, Operation, Outcome, OutcomeKind};
use domain::limits;
use domain::message::Ending;
use domain::release::{Capability, Release};
use domain::script::Injection;
use domain::table::config::Switch;
use domain::table::{Level, Table};
use domain::version::Version;
use scenario::invariants::Invariant;

/// The most resources in one acquire (ADR-148).
const MAX_RESOURCES: usize = 16;

impl Model<'_> {
    /// The version gate may refuse a build that is later than the Lambdas, or below the minimum (ADR-141).
    pub(super) fn note_version_record(&mut self, id: usize, table: &Table) {
        let parse = |text: Option<String>| text?.parse::<Version>().ok();
        let own = self
            .operation(id)
            .player
            .as_ref()
            .map(|player| player.own_version());
        let record = table.version_record().unwrap_or_default();
        let is_in_step = parse(own)
            .zip(parse(record.stamp))
            .is_some_and(|(own, stamp)| {
                own <= stamp
                    && record
                        .minimum
                        .is_none_or(|text| parse(Some(text)).is_some_and(|least| least <= own))
            });
        let is_renamed = self
            .operation(id)
            .player
            .as_ref()
            .is_some_and(|own| own.calls_itself.is_some());
        if !is_in_step || is_renamed || self.is_version_seeded {
            self.out_of_step.insert(id);
        }
    }

    /// For an acquire that was neither admitted nor limited.
    pub(super) fn judge_failed_acquire(&mut self, request: &Request) {
        let (operation, acquire) = (request.operation, request.acquire);
        let release = release_of(operation);
        let in_any_view = |holds: &dyn Fn(&Config, &str) -> bool| {
            let holds_in =
                |config: &Rc<Config>| request.owners(config).any(|owner| holds(config, owner));
            request.views.all.iter().any(holds_in)
        };
        let overrides = acquire
            .limits
            .as_ref()
            .map(|own| spelling::limits(&limits::arguments(own)));
        let is_invalid = !spelling::is_entity(&acquire.entity)
            || !spelling::is_resource(&acquire.resource)
            || overrides.as_ref().is_some_and(Option::is_none)
            || operation.acquire().is_some_and(|whole| {
                !whole.also.is_empty() && whole.limits.is_some()
                    || whole.also.contains_key(&whole.resource)
                    || whole.also.len() >= MAX_RESOURCES
            });
        let is_beyond_the_build = overrides.flatten().is_some_and(|limits| {
            !Settings {
                limits,
                ..Settings::default()
            }
            .is_understood_by(release)
        });
        let is_hand_edited = |owner: &str| {
            self.buckets
                .get(&BucketId::new(owner, &acquire.resource))
                .is_some_and(|own| own.is_hand_edited)
        };
        let may_be_unavailable = request.disturbance == Some(super::Allowance::Fault)
            || in_any_view(&|config, owner| {
                config.is_unreadable(release, owner, &acquire.resource) || is_hand_edited(owner)
            });
        let fails_open = |config: &Rc<Config>| config.level(&Level::System).fails_open;
        let is_justified = match (operation.outcome.kind(), operation.outcome.raised()) {
            (OutcomeKind::Killed, _) => true,
            (OutcomeKind::Degraded, _) => {
                let may_fail_open = acquire.on_unavailable.map(|mode| mode == Mode::Allow);
                may_be_unavailable
                    && may_fail_open.unwrap_or_else(|| request.views.all.iter().any(fails_open))
            }
            (OutcomeKind::Unavailable, _) => may_be_unavailable,
            (OutcomeKind::Unsupported, _) => {
                is_beyond_the_build
                    || request.is_one_of_several() && !release.has(Capability::SeveralResources)
            }
            (_, Some(raised)) if raised.is("ResourceDisabled") => {
                if !request
                    .views
                    .uncached
                    .iter()
                    .any(|config| request.is_disabled_in(config))
                {
                    let what = format!(
                        "was refused as disabled for {} on {}, which is not",
                        acquire.entity, acquire.resource
                    );
                    self.report(request.id, Invariant::Disabled, &what);
                }
                return;
            }
            (_, Some(raised)) if raised.is("CancelledError") => {
                (self.history.exchanges(request.id))
                    .any(|own| own.injected == Some(Injection::Cancel))
            }
            (_, Some(raised)) if raised.is("VersionMismatchError") => {
                self.out_of_step.contains(&request.id)
            }
            (_, Some(raised)) if raised.is("ValidationError") => {
                is_invalid
                    || may_be_unavailable
                    || in_any_view(&|config, owner| request.limits(config, owner).is_empty())
            }
            _ => is_invalid || is_beyond_the_build,
        };
        let is_probe = operation.step.is_none();
        if !is_justified && (!is_probe || self.history.is_last_probe(request.id)) {
            let invariant = if is_probe {
                Invariant::Recovery
            } else {
                Invariant::Error
            };
            let what = format!(
                "acquired for {} on {} and {}",
                acquire.entity,
                acquire.resource,
                ending(operation)
            );
            self.report(request.id, invariant, &what);
        }
    }

    /// For any call that has ended. An acquire that gets here was admitted.
    pub(super) fn judge_failure(&mut self, id: usize) {
        let operation = self.operation(id);
        if has_succeeded(operation)
            || self.history.is_disturbed(id)
            || matches!(operation.outcome, Outcome::Killed)
        {
            return;
        }
        let is_out_of_step = self.out_of_step.contains(&id);
        let call = self.admin_calls.get(&id);
        let (is_justified, what) = match &operation.intent {
            Intent::Acquire(_) => (!self.history.was_admitted(id), "ended its lease".to_owned()),
            Intent::Aggregate => {
                let has_no_code = operation.outcome.kind() == OutcomeKind::Unsupported;
                (
                    has_no_code || self.buckets.values().any(|own| own.is_hand_edited),
                    "handled a batch".to_owned(),
                )
            }
            Intent::Open(open) => {
                let is_documented = match operation.outcome.raised() {
                    Some(raised) if raised.is("NamespaceNotFoundError") => {
                        (operation.tenant.is_none() && (open.connect || open.builder.is_some()))
                            || is_out_of_step
                    }
                    // The model does not know the builder's options.
                    _ if open.builder.as_ref().is_some_and(|own| !own.is_empty()) => true,
                    Some(raised) => is_out_of_step && raised.is("ZAELimiterError"),
                    None => {
                        open.rejection_cache_ttl.is_some()
                            && operation.lacks(Capability::RejectionCache)
                    }
                };
                (
                    is_documented || self.is_among_others(id),
                    "opened its repository".to_owned(),
                )
            }
            // Nothing can stand in the way of a case's first `deploy`.
            Intent::Cli { arguments, .. } if id == 0 && *arguments == ["deploy"] => {
                (self.is_among_others(id), "ran `deploy`".to_owned())
            }
            Intent::Cli { arguments, .. } if operation.outcome.raised().is_some() => (
                self.is_among_others(id),
                format!("ran `{}`", arguments.join(" ")),
            ),
            Intent::Cli { .. } | Intent::Provision(_) => {
                let is_possible = |call: &Call| {
                    let has_lambda =
                        self.has_provisioner || matches!(operation.intent, Intent::Provision(_));
                    let is_refused = is_out_of_step
                        && (call.is_gated() || matches!(operation.intent, Intent::Cli { .. }));
                    call.command.is_some()
                        && call.is_alone
                        && call.is_understood
                        && has_lambda
                        && !is_refused
                };
                (
                    !call.is_some_and(is_possible) || self.is_among_others(id),
                    "applied a manifest".to_owned(),
                )
            }
            Intent::Call(method, _) => (
                call.is_none_or(|call| self.may_fail(id, call)),
                format!("called `{method}`"),
            ),
            Intent::CreateTable | Intent::Sweep | Intent::Heat | Intent::Seed => return,
        };
        if !is_justified {
            self.report(
                id,
                Invariant::Error,
                &format!("{what} and {}", ending(operation)),
            );
        }
    }

    /// Whether a deploy or an upgrade overlaps it, so that the stack may be anywhere between two states.
    fn is_among_others(&self, id: usize) -> bool {
        let rivals = self.rivals(id, self.operation(id).span.start);
        rivals
            .iter()
            .any(|rival| matches!(rival.intent, Intent::Cli { .. } | Intent::Open(_)))
    }

    fn may_fail(&self, id: usize, call: &Call) -> bool {
        let operation = self.operation(id);
        let (Some(command), true) = (&call.command, call.is_understood) else {
            return true;
        };
        let release = release_of(operation);
        let Some(raised) = operation.outcome.raised() else {
            let clears_a_policy = matches!(command, Command::Edit(_, edit) if edit.cascade.is_some() && edit.limits.as_ref().is_none_or(|own| !own.is_empty()));
            return clears_a_policy && !release.has(Capability::CascadePolicy);
        };
        if raised.is("VersionMismatchError") {
            return self.out_of_step.contains(&id) || self.is_among_others(id);
        }
        let is_documented = |config: &Rc<Config>| match command {
            Command::CreateEntity(name, _) => {
                raised.is("EntityExistsError") && config.entities.contains_key(name)
            }
            Command::SetParent(name, parent) if raised.is("EntityNotFoundError") => !parent
                .iter()
                .chain([name])
                .all(|own| config.entities.contains_key(own)),
            Command::SetParent(name, parent) => {
                raised.is("ValidationError")
                    && parent
                        .as_ref()
                        .is_some_and(|own| config.is_at_or_above(name, own))
            }
            Command::Credit {
                entity, resource, ..
            } if raised.is("ResourceDisabled") => {
                config.switch(entity, resource) == Switch::Disabled
            }
            Command::Credit { .. } if raised.is("RateLimiterUnavailable") => {
                self.history.overlapping(id).next().is_some()
            }
            Command::Credit {
                entity,
                resource,
                credit,
            } => {
                config.is_unreadable(release, entity, resource)
                    || raised.is("ValidationError")
                        && self.lacks_a_limit(config, &BucketId::new(entity, resource), credit)
            }
            Command::Read(query) => readers::is_unreadable(config, query, release),
            Command::Edit(..) | Command::Apply(_) => false,
        };
        self.configs
            .readable_by(self.history, id)
            .iter()
            .any(is_documented)
    }

    /// Whether a reset or top-up names a limit that config lacks, or a top-up one that the bucket may lack.
    fn lacks_a_limit(&self, config: &Config, id: &BucketId, credit: &Credit) -> bool {
        let limits = config.limits(Release::NEWEST, &id.entity, &id.resource);
        let accounts = self.buckets.get(id).map(|bucket| &bucket.accounts);
        let is_usable = |name: &String| {
            let is_on_bucket = accounts
                .and_then(|all| all.get(name))
                .is_some_and(|own| own.is_on_bucket && own.is_settled());
            limits.iter().any(|limit| limit.name == *name)
                && (is_on_bucket || matches!(credit, Credit::Reset(_)))
        };
        limits.is_empty() || !credit.names().into_iter().all(is_usable)
    }
}

/// Such as "got KeyError: 'rpm'".
fn ending(operation: &Operation) -> String {
    let said = match &operation.outcome {
        Outcome::Ended(Ending::Error(raised)) => {
            format!(
                "got {}: {}",
                raised
                    .classes
                    .first()
                    .map_or("an exception", String::as_str),
                raised.message
            )
        }
        Outcome::Ended(Ending::Unsupported(what)) => format!("found that the build has no {what}"),
        Outcome::Ended(Ending::Value(value)) => match operation.outcome.handler_errors().first() {
            _ if operation.acquire().is_some() => "was let through unlimited".to_owned(),
            Some(error) => format!("returned the error {}", text::inline(error)),
            None => format!(
                "exited with {}: {}",
                value["exit"],
                text::last_lines(value["output"].as_str().unwrap_or_default(), 1)
            ),
        },
        Outcome::Killed => "was killed".to_owned(),
    };
    text::shorten(
        said.lines()
            .next()
            .unwrap_or_default()
            .trim_end_matches('.'),
        200,
    )
}
