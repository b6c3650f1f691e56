//! Candidates with a feature that no scenario knows.

mod backtest;

use serde_json::Value;

use crate::support::{Desk, Ran, cases, column, wheels};

const GATE: &str = "gate --candidate candidate.whl --against 0.17.0";

fn with_features(lines: &str) -> Desk {
    let desk = Desk::new();
    wheels::with_features(&desk.path("candidate.whl"), lines);
    desk
}

fn gate(desk: &Desk, more: &str) -> Ran {
    desk.run(&format!("{GATE} {more}"))
}

fn rows(report: &Value) -> Vec<&Value> {
    let rows = cases(report).filter_map(|case| case["examined"].as_array());
    rows.flatten().collect()
}

#[test]
fn what_an_older_admin_erases_fails_until_it_is_gated() {
    let erasure = "A 0.17.0 admin who reads a level's limits and writes them back erases `pinned` from the config of resource chat.";
    let desk = with_features("_add_flag('pin', 'pinned')");
    let failed = gate(&desk, "new/").exits(1).says(erasure);
    failed
        .says("ADR-146: Gate the write")
        .says("A new feature harms a mixed fleet");
    let kept = desk.read("reports/latest/new/pin-with-0-17-0.yaml");
    assert!(
        kept.lines().filter(|line| line.starts_with("  - ")).count() <= 7,
        "{kept}"
    );
    let replay = "run kept.yaml --candidate candidate.whl --against 0.17.0";
    desk.write("kept.yaml", &kept)
        .run(replay)
        .exits(1)
        .says("expected pinned true, got null");

    wheels::with_features(
        &desk.path("candidate.whl"),
        "_add_flag('pin', 'pinned', _gate)",
    );
    desk.run(replay).exits(0);
    gate(&desk, "new/").exits(0);
    assert!(
        !desk
            .path("reports/latest/new/pin-with-0-17-0.yaml")
            .exists()
    );
    assert_eq!(rows(&desk.report())[0]["is_gated"], true);
    assert!(
        desk.read("reports/latest/summary.md")
            .contains("| Input | Use | Stores | Gated |")
    );
    assert!(
        desk.read("reports/latest/index.html")
            .contains("erases `pinned`")
    );
}

/// The test above shows the remedy: a name that older readers pass over.
#[test]
fn a_gate_does_not_excuse_an_attribute_that_breaks_a_running_client() {
    let desk = with_features(
        "_add_flag('pin', 'l_pinned_cp', _gate)
_read = Repository._deserialize_composite_limits
Repository._deserialize_composite_limits = lambda self, item: _read(
    self, {name: value for name, value in item.items() if name != 'l_pinned_cp'}
)",
    );
    let failed = gate(&desk, "new/").exits(1);
    failed
        .says("client that is already running fails open")
        .says("ADR-142");
}

#[test]
fn what_an_older_aggregator_copies_to_a_new_shard_is_miscounted() {
    let strips = "_propagate = propagate_shard_count
def propagate_shard_count(table, record, *more, **given):
    record.get('dynamodb', {}).get('NewImage', {}).pop('tally', None)
    return _propagate(table, record, *more, **given)";
    let desk = Desk::new();
    wheels::with_features_in_both(&desk.path("candidate.whl"), "_add_tally()", strips);
    gate(&desk, "new/tally/").exits(1).says(
        "A 0.17.0 aggregator changes what the candidate sees: `get_tally` has value 2, not 1",
    );
}

#[test]
fn what_is_stored_unasked_fails_until_older_readers_pass_over_it() {
    let reads = "_read = Repository._deserialize_usage_snapshot
Repository._deserialize_usage_snapshot = lambda self, item: _read(
    self, {name: value for name, value in item.items() if name != 'seen'}
)";
    let writes = |value| {
        format!("_update = update_snapshot
def update_snapshot(table, delta, window, *more, **given):
    _update(table, delta, window, *more, **given)
    usage = sk_usage(delta.resource, get_window_key(delta.timestamp_ms, window))
    key = {{'PK': pk_entity(delta.namespace_id, delta.entity_id), 'SK': usage}}
    table.update_item(Key=key, UpdateExpression='SET seen = :at', ExpressionAttributeValues={{':at': {value}}})")
    };
    let desk = Desk::new();
    wheels::with_features_in_both(&desk.path("candidate.whl"), reads, &writes("7"));
    let failed = gate(&desk, "new/").exits(1).says("ADR-142");
    failed.says("What the candidate stores unasked: A 0.17.0 admin who reads misreads it");
    wheels::with_features_in_both(&desk.path("candidate.whl"), reads, &writes("'7'"));
    gate(&desk, "new/").exits(0);
    assert!(
        rows(&desk.report())[0]["stores"]
            .to_string()
            .contains("`seen`")
    );
}

#[test]
fn an_input_without_a_use_is_unchecked_until_its_maintainer_gives_one() {
    let half = "lambda repository: _gate(repository, ratchet=False)";
    let desk = with_features(&format!(
        "_add_flag('pin', 'pinned', {half}, passphrase='7f' * 4)"
    ));
    let whole = gate(&desk, "new/")
        .exits(3)
        .says("found no use of Repository.pin");
    whole
        .says("zae-compat-uses.yaml")
        .says("- call: {method: pin, with: {resource: chat}}");
    let statuses = column(&desk.report(), "status");
    for shard in [1, 2] {
        gate(&desk, &format!("new/ --shard {shard}/2 --out {shard}"));
    }
    desk.run("merge 1 2 --against 0.17.0 --out reports/latest")
        .exits(3);
    assert_eq!(column(&desk.report(), "status"), statuses);

    let uses = "uses:\r\n  pin:\r\n    - call: { method: pin, with: { resource: chat, token: 7f7f7f7f } }\r\n";
    gate(
        desk.write("uses.yaml", uses.replace("method", "methd")),
        "new/ --uses uses.yaml",
    )
    .exits(2)
    .says("uses.yaml:3:");
    gate(
        desk.write("uses.yaml", uses),
        "new/ --uses uses.yaml --verbose",
    )
    .exits(1)
    .says("does not raise the minimum");
}

#[test]
fn a_gate_at_the_baselines_version_fails_and_a_new_variable_is_unexamined() {
    let desk = with_features(
        "_add_flag('pin', 'pinned', lambda repository: repository._require_non_enforcing_readers())
import os
_IS_EAGER = os.environ.get('ZAEL_EAGER')",
    );
    gate(&desk, "new/pin/ --verbose")
        .exits(1)
        .says("behind a minimum that still admits 0.17.0");
    gate(&desk, "new/zael_eager/")
        .exits(3)
        .says("found no use of $ZAEL_EAGER");
}

#[test]
fn a_break_of_callers_fails_until_it_is_waived() {
    let desk = with_features(
        "__all__.remove('FanoutIncomplete')
Limit.per_minute.__func__.__defaults__ = (7, *Limit.per_minute.__func__.__defaults__[1:])
SyncRepository.get_bucket = lambda self, resource, entity_id, limit_name, shard_id=0: None",
    );
    let failed = gate(&desk, "new/")
        .exits(1)
        .says("The public surface breaks its callers");
    let failed = failed
        .says("removed FanoutIncomplete")
        .says("changed the default of Limit.per_minute(burst=) from None to 7");
    failed.says("moved SyncRepository.get_bucket(entity_id=) from place 1 to 2");
    desk.run("accept reports/latest --reason Meant.").exits(0);
    gate(&desk, "new/ --waivers waivers.yaml").exits(0);
}

const OF_A_NEW_FEATURE: &str = "title: A heavy request takes twice as much
actors: { new: '>=0.18' }
steps:
  - deploy: { by: new }
  - set_limits: { by: new, limits: { rpm: { capacity: 6 } } }
  - acquire: { by: new, entity: alice, resource: chat, consume: { rpm: 1 }, heavy: true, times: 9, expect: { admitted: 3 } }
  - acquire: { by: new, entity: bob, resource: chat, consume: { rpm: 1 }, times: 9 }
";

#[test]
fn a_scenario_passes_a_new_keyword_on_and_the_model_judges_only_the_other_buckets() {
    let run = "run heavy.yaml --candidate candidate.whl --against 0.17.0";
    let desk = with_features("_add_keyword('heavy', 2)");
    desk.write("heavy.yaml", OF_A_NEW_FEATURE).run(run).exits(0);
    for (right, wrong, name) in [
        ("heavy:", "haevy:", "`RateLimiter.acquire(haevy=)`"),
        (
            "capacity: 6",
            "capacity: 6, warm_up: 2",
            "`Limit(warm_up=)`",
        ),
        (
            "deploy: { by: new",
            "deploy: { by: new, flags: [--turbo]",
            "`zae-limiter deploy --turbo`",
        ),
    ] {
        desk.write("heavy.yaml", OF_A_NEW_FEATURE.replacen(right, wrong, 1));
        desk.run(run)
            .exits(2)
            .says("no build of this run has")
            .says(name);
    }
    let on_by_default = "_add_keyword('heavy', 2)
_plain = RateLimiter.acquire
RateLimiter.acquire = functools.wraps(_plain)(lambda self, **given: _plain(self, **{'heavy': True, **given}))";
    wheels::with_features(&desk.path("candidate.whl"), on_by_default);
    let failed = desk
        .write("heavy.yaml", OF_A_NEW_FEATURE)
        .run(run)
        .exits(1)
        .says("bob");
    assert!(!failed.said.contains("alice"), "{}", failed.said);
}

#[test]
fn a_search_mixes_the_uses_into_its_histories() {
    let desk = with_features("_add_flag('pin', 'pinned', _gate)");
    desk.run("explore --build candidate.whl --runs 8");
    let steps = &desk.report()["exploration"]["coverage"]["steps"];
    assert!(steps["Repository.pin"].as_u64() > Some(0), "{steps}");
}
