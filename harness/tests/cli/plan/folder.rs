//! Planning again into one folder.

use std::fs;

use serde_json::Value;

use super::{plan_in, tiny};
use crate::support::Desk;

const PLAN: &str =
    "plan scan.json --from 0.17.0 --to 0.17.0 --manifest limits.yaml --no-aggregator";

fn manifest(capacity: u32) -> String {
    format!(
        "namespace: partners\nresources: {{ chat: {{ limits: {{ rpm: {{ capacity: {capacity} }} }} }} }}"
    )
}

/// The file that the way back applies.
fn restore_file(plan: &Value) -> String {
    let command = plan["rollback"][0]["commands"][1].as_str().unwrap();
    command.rsplit(' ').next().unwrap().to_owned()
}

fn annotate(desk: &Desk, file: &str) -> String {
    let text = desk.read(file) + "\n# Agreed with the team\n";
    desk.write(file, &text);
    text
}

#[test]
fn no_later_run_destroys_a_plan_or_leaves_it_looking_fresh() {
    let desk = tiny("0.17.0");
    desk.write("limits.yaml", manifest(90)).run(PLAN).exits(0);
    let first = plan_in(&desk);
    let (restore, scenario) = (restore_file(&first), &first["stages"][0]["scenarios"][0]);
    let files = ["plan.md", "index.html", scenario.as_str().unwrap()];
    let edited = files.map(|file| annotate(&desk, &format!("plan/{file}")));
    let old_config = annotate(&desk, &restore);
    let is_kept = || {
        assert_eq!(
            files.map(|file| desk.read(&format!("plan/earlier/1/{file}"))),
            edited
        );
        let kept: Value = serde_json::from_str(&desk.read("plan/earlier/1/plan.json")).unwrap();
        assert_eq!((&kept, &desk.read(&restore)), (&first, &old_config));
    };

    for (mistake, cause) in [
        ("--stak app", "the last plan is now in plan/earlier/1"),
        ("--policy ful", "did you mean"),
        ("--anonymize", "plan/earlier/1 holds the true ids"),
    ] {
        desk.run(&format!("{PLAN} {mistake}")).exits(2).says(cause);
        is_kept();
        assert_eq!(plan_in(&desk)["verdict"], "error");
        let page = desk.read("plan/plan.md");
        assert!(
            page.contains("plan/earlier/1") && !page.contains("limits apply"),
            "{page}"
        );
        assert_eq!(
            fs::read_dir(desk.path("plan/rehearsals")).unwrap().count(),
            0
        );
    }
    assert_eq!(fs::read_dir(desk.path("plan/earlier")).unwrap().count(), 1);

    // The same way back, whose file was edited.
    desk.run(PLAN).exits(0);
    let second = restore_file(&plan_in(&desk));
    assert!(old_config.starts_with(&desk.read(&second)) && second != restore);

    let applied = (desk.read("scan.json"))
        .replace(r#""l_rpm_cp":{"N":"60"}"#, r#""l_rpm_cp":{"N":"90"}"#)
        .replace(r#""l_rpm_ra":{"N":"60"}"#, r#""l_rpm_ra":{"N":"90"}"#);
    desk.write("scan.json", applied)
        .run(PLAN)
        .exits(0)
        .says(&format!("{restore} belongs to an earlier plan"));
    assert!(desk.read(&restore_file(&plan_in(&desk))).contains("90"));
    assert!(desk.read("plan/earlier/2/plan.md").contains(&second));
    is_kept();
}
