//! Seeing why a case fails: `--trace`, logs and tracebacks, and pdb.

use std::fs::File;

use crate::SMALL;
use crate::builds::checkout;
use crate::support::{Desk, Ran, column};

const MODULE: &str = "checkout/zae_limiter/repository.py";
/// What it does depends on the entity, so that the tests share one build.
const EDIT: &str = r#"
_consume = Repository.speculative_consume
async def _edited(self, entity_id, *given, **named):
    if entity_id == "stops":
        breakpoint()
    if entity_id == "fails":
        logger.debug("looking up %s", entity_id)
        try:
            {}["inner"]
        except KeyError as error:
            raise RuntimeError("outer") from error
    return await _consume(self, entity_id, *given, **named)
Repository.speculative_consume = _edited
"#;
const RUN: &str = "run small.yaml --candidate checkout --against checkout";

fn with_edited_checkout(entity: &str) -> Desk {
    let desk = Desk::new();
    checkout(&desk, "0.17.0");
    desk.write(MODULE, desk.read(MODULE) + EDIT);
    desk.write("small.yaml", SMALL.replace("alice", entity));
    desk
}

fn debug(desk: &Desk, options: &str, typed: &str) -> Ran {
    desk.write("typed", typed);
    let mut command = desk.command(&format!("{RUN} {options}"));
    Ran::of(command.stdin(File::open(desk.path("typed")).unwrap()))
}

#[test]
fn a_trace_shows_each_request_and_the_line_that_sent_it_and_changes_nothing() {
    let desk = with_edited_checkout("alice");
    desk.run(RUN).exits(0);
    let unwatched = column(&desk.report(), "trace_hash");
    let trace = desk.run(&format!("{RUN} --trace")).exits(0).stdout;
    assert_eq!(column(&desk.report(), "trace_hash"), unwatched);
    let (_, mut rest) = trace.split_once("Step 3 (line 7)").expect(&trace);
    for words in [
        "→ UpdateItem on shard 0 of alice's gpt-4 bucket",
        "← 400 ConditionalCheckFailedException",
        "created shard 0 of alice's gpt-4 bucket",
        "rpm tokens 4 → 3",
        "b_rpm_tk 4000 → 3000",
        "= limited",
    ] {
        rest = rest.split_once(words).expect(words).1;
    }
    let (_, sender) = trace.split_once("→ UpdateItem on shard 0").unwrap();
    let (_, line) = sender.split_once(&format!("{MODULE}:")).expect(sender);
    let line: usize = line.split(' ').next().unwrap().parse().unwrap();
    let source = desk.read(MODULE);
    let sending = source.lines().nth(line - 1).unwrap();
    assert!(sending.contains("update_item("), "{sending}");
}

#[test]
fn a_failing_case_keeps_its_logs_and_its_whole_traceback() {
    let desk = with_edited_checkout("fails");
    let ran = desk.run(RUN).exits(1).says("KeyError: 'inner'");
    assert_eq!(ran.said.matches("Traceback").count(), 1, "{}", ran.said);
    for name in ["report.json", "index.html", "junit.xml"] {
        let text = desk.read(&format!("reports/latest/{name}"));
        for words in [
            "looking up fails",
            "KeyError",
            "RuntimeError: outer",
            MODULE,
        ] {
            assert!(text.contains(words), "{name} lacks {words}");
        }
    }
    let evidence = &desk.report()["cases"][0]["evidence"];
    assert_eq!(evidence["has_diverged"], false);
    assert_eq!(evidence["records"][0]["step"], 3);
}

#[test]
fn pdb_stops_in_the_checkout_at_a_step_while_time_stands_still() {
    let desk = with_edited_checkout("alice");
    let typed = "p entity_id
        !import select, time; before = time.time(); select.select([], [], [], 6)
        p 'passed', time.time() - before
        break Repository.speculative_consume
        continue
        where
        clear
        yes
        continue";
    let ran = debug(&desk, "--break-at 3 --actor-timeout 5s", typed).exits(0);
    assert!(!ran.said.contains("zae_driver"), "{}", ran.said);
    ran.says(")_try_speculative_acquire()")
        .says(")_edited()")
        .says("checkout/zae_limiter/limiter.py(")
        .says("'alice'")
        .says("('passed', 0.0)");
    debug(&desk, "--break-at 4", "")
        .exits(2)
        .says("choose from: 1 (deploy");
}

#[test]
fn a_breakpoint_stops_only_with_pdb_and_quitting_is_no_pass() {
    let desk = with_edited_checkout("stops");
    desk.run(RUN).exits(3).says("add --pdb to stop there");
    debug(&desk, "--pdb", "p entity_id * 2\nquit\n")
        .exits(3)
        .says(&format!("{MODULE}("))
        .says("'stopsstops'")
        .says("the debugger was quit");
}
