//! Which files of a folder are played. None that holds a scenario is passed over in silence.

use std::os::unix::fs::symlink;

use crate::SMALL;
use crate::support::Desk;

fn team() -> Desk {
    let desk = Desk::new();
    desk.write("team/a.yaml", SMALL);
    desk
}

#[test]
fn every_spelling_of_the_extension_and_every_link_is_read() {
    let desk = team();
    for name in ["team/b.YAML", "team/c.Yml", "far/d.yml", "farther/e.yaml"] {
        desk.write(name, SMALL);
    }
    symlink("../far/d.yml", desk.path("team/d.yml")).unwrap();
    symlink("../farther", desk.path("team/more")).unwrap();
    let mut ran = desk.run("list --scenarios team").exits(0);
    for id in ["team/a", "team/b", "team/c", "far/d", "farther/e"] {
        ran = ran.says(id);
    }
}

#[test]
fn a_scenario_under_another_name_is_refused_until_it_is_renamed() {
    for name in ["b.yaml.txt", "b.yam", "b"] {
        let desk = team();
        let path = format!("team/{name}");
        desk.write(&path, SMALL)
            .run("run team")
            .exits(2)
            .says(&format!("{path} holds a scenario"));
        for (from, to, is_played) in [(name, ".b", false), (".b", "b.yaml", true)] {
            let [from, to] = [from, to].map(|name| desk.path("team").join(name));
            std::fs::rename(from, to).unwrap();
            let listed = desk.run("list --scenarios team").exits(0).stdout;
            assert_eq!(listed.contains("team/b"), is_played);
        }
    }
}

#[test]
fn backups_and_notes_are_no_scenarios() {
    let notes = format!("# Ours\n\nLike this:\n\n```yaml\n{SMALL}```\n");
    team()
        .write("team/a.yaml~", SMALL)
        .write("team/README.md", notes)
        .write("team/steps.png", b"steps\xff")
        .run("list --scenarios team")
        .exits(0);
}

#[test]
fn a_broken_link_is_refused() {
    for link in [
        "team/snapshots/a.snap",
        "team/claims.yaml",
        "team/known-defects.yaml",
    ] {
        let desk = team();
        desk.write("team/snapshots/.keep", "");
        symlink("gone", desk.path(link)).unwrap();
        desk.run("run team/a.yaml").exits(2).says(link);
    }
}
