mod damage;

use std::collections::BTreeSet;

use super::vocabulary;
use crate::{Cast, Doubts, Scenario};
use base::error::{ErrorKind, Result};
use base::source::Source;
use domain::table::fixture::FIXTURES;
use domain::table::{Place, fixture};

/// One mistake a line: what the error says, ` <= `, and the text. The error is on the text's last
/// line, unless that ends in `# THE STEP`.
const MISTAKES: &str = include_str!("mistakes.txt");
/// One text a line, each close to a mistake.
const SOUND: &str = include_str!("sound.txt");
const LAST_STEP: usize = 7;

/// A scenario whose last step, on line 7, is the text. `¶` starts a further line of the file.
fn parse(text: &str) -> Result<Scenario> {
    let text = text.replace(" ¶ ", "\n").replace(
        "ALICE",
        "by: app, entity: alice, resource: gpt-4, consume: { rpm: 1 }",
    );
    let actors = if text.contains("\nactors:") {
        ""
    } else {
        "actors: { app: '>=0.15' }"
    };
    let file = format!(
        "title: A test
{actors}
steps:
  - deploy: {{ by: app }}
  - set_limits: {{ by: app, resource: gpt-4, limits: {{ rpm: {{ capacity: 5 }} }} }}
  - acquire: {{ by: app, entity: alice, resource: gpt-4, consume: {{ rpm: 1 }} }}
  - {text}
"
    );
    Scenario::parse("test".to_owned(), Source::new("test", &file))
}

fn rows(table: &str) -> impl Iterator<Item = &str> {
    (table.lines()).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

#[test]
fn each_mistake_is_refused_with_its_line_and_cause() {
    let objections: Vec<String> = rows(MISTAKES)
        .filter_map(|row| {
            let (cause, text) = row.split_once(" <= ").unwrap();
            let line = if text.ends_with("# THE STEP") {
                LAST_STEP
            } else {
                LAST_STEP + text.matches('¶').count()
            };
            match parse(text) {
                Ok(_) => Some(format!("{text}\n  is accepted")),
                Err(error) => {
                    let said = format!("{} {}", error.message, error.hint.as_deref().unwrap_or(""));
                    let at = error.place.as_ref().map(|(_, at)| at.line);
                    let is_right = error.kind == ErrorKind::BadInput && at == Some(line);
                    (!is_right || !said.contains(cause)).then(|| format!("{text}\n  {error}"))
                }
            }
        })
        .collect();
    assert!(objections.is_empty(), "{}", objections.join("\n"));
}

#[test]
fn what_only_looks_like_a_mistake_is_accepted() {
    let errors: Vec<String> = rows(SOUND)
        .filter_map(|text| Some(parse(text).err()?.to_string()))
        .collect();
    assert!(errors.is_empty(), "{}", errors.join("\n"));
}

#[test]
fn a_variable_that_holds_an_anchor_is_in_use() {
    let file = "title: A test
actors: { app: '*' }
let: { shared: [&who { by: app }] }
steps: [deploy: *who]";
    Scenario::parse("test".to_owned(), Source::new("test", file)).unwrap();
}

#[test]
fn a_scenario_of_the_harness_alone_may_leave_its_actor_idle() {
    let file = "{ title: A test, actors: { app: '*' }, steps: [load_fixture: { from: v0_14 }] }";
    Scenario::parse("test".to_owned(), Source::new("test", file)).unwrap();
}

#[test]
fn a_no_break_space_after_a_colon_is_named() {
    let error = parse("sweep: ¶ seed:\u{a0}1 ¶ snapshot: false")
        .unwrap_err()
        .to_string();
    assert!(error.starts_with("test:8:1: a no-break space"), "{error}");
}

#[test]
fn a_used_map_may_use_another() {
    let scenario =
        parse("acquire: { use: { use: [{ ALICE, times: 2, path: slow }], times: 3 } }").unwrap();
    let doubts = &mut Doubts::default();
    let (variant, cast) = (&scenario.variants[0], Cast::new());
    let read = variant.read(
        &variant.condition(&cast, &scenario.source),
        &scenario.header,
        doubts,
    );
    let arguments = &read.unwrap().notes[3].arguments;
    assert_eq!(arguments["times"], 3);
    assert_eq!(arguments["path"], "slow");
}

#[test]
fn the_vocabulary_has_every_attribute_that_a_release_recorded() {
    let mut unknown = BTreeSet::new();
    for folder in FIXTURES.dirs() {
        for item in fixture::items(folder.path().to_str().unwrap()).unwrap() {
            if !matches!(
                item.key().unwrap().place(),
                Place::Bookkeeping | Place::Foreign
            ) {
                unknown.extend(item.0.into_keys());
            }
        }
    }
    assert!(unknown.contains("b_rpm_tk"));
    unknown.retain(|name| !vocabulary::is_known_attribute(name));
    assert_eq!(unknown, BTreeSet::new());
}
