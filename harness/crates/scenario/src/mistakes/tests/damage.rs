//! A seeded property test. `ZAE_COMPAT_DAMAGES` sets how many times each scenario is damaged.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

use crate::{Scenario, Suite};
use base::error::ErrorKind;
use base::source::Source;

const STRAYS: &str = "null ~ [] {} [2,[]] [[]] {a} 0 -1 1.5 1,000 4294967295 99999999999999999999 \
    .inf true '' $ $$ $nothing $a.b.c *a &a !a << é ? - : , # \" ] }";

/// Words, and signs one by one.
fn tokens(text: &str) -> Vec<Range<usize>> {
    let is_in_a_word = |c: char| c.is_alphanumeric() || "_.$*".contains(c);
    let mut tokens: Vec<Range<usize>> = Vec::new();
    let mut follows_a_word = false;
    for (at, c) in text.char_indices() {
        match tokens.last_mut() {
            Some(word) if follows_a_word && is_in_a_word(c) => word.end += c.len_utf8(),
            _ if c.is_whitespace() => {}
            _ => tokens.push(at..at + c.len_utf8()),
        }
        follows_a_word = is_in_a_word(c);
    }
    tokens
}

/// An opening bracket stands for all that it encloses.
fn with_contents(text: &str, token: Range<usize>) -> Range<usize> {
    let mut depth = 0;
    let close = text[token.start..].find(|c| {
        depth += i32::from("[{".contains(c)) - i32::from("]}".contains(c));
        depth <= 0
    });
    match close {
        Some(close) if close > 0 => token.start..token.start + close + 1,
        _ => token,
    }
}

fn damage(text: &str, random: &mut Rng) -> String {
    let tokens = tokens(text);
    let first = text.find("\nactors:").unwrap();
    let after_the_prose = tokens.iter().filter(|token| token.start > first);
    let tokens: Vec<_> = after_the_prose.cloned().collect();
    let [mut token, other] = [(); 2].map(|()| tokens[random.usize(..tokens.len())].clone());
    if random.bool() {
        token = with_contents(text, token);
    }
    let old = &text[token.clone()];
    let mut letters: Vec<char> = old.chars().collect();
    let at = random.usize(..letters.len());
    let strays: Vec<&str> = STRAYS.split(' ').collect();
    let new = match random.u8(..8) {
        0 => String::new(),
        1 => old.repeat(2),
        2 => format!("[{old}]"),
        3 => text[with_contents(text, other)].to_owned(),
        4 => {
            letters.remove(at);
            letters.into_iter().collect()
        }
        5 => {
            letters.swap(at, at.saturating_sub(1));
            letters.into_iter().collect()
        }
        _ => strays[random.usize(..strays.len())].to_owned(),
    };
    let rest = &text[token.end..];
    let rest = if random.u8(..8) == 0 {
        rest.trim_start()
    } else {
        rest
    };
    format!("{}{new}{rest}", &text[..token.start])
}

#[test]
fn a_damaged_scenario_is_read_or_refused_with_its_line_and_never_panics() {
    let count = std::env::var("ZAE_COMPAT_DAMAGES").map_or(12, |count| count.parse().unwrap());
    let mut suite = Suite::new(&crate::SCENARIOS).unwrap();
    suite.add_built_in(&crate::SCENARIOS).unwrap();
    // Each of these expands to thousands of steps.
    (suite.scenarios).retain(|scenario| !scenario.id.starts_with("behaviour/"));
    let mut refused = 0;
    for (scenario, number) in suite.scenarios.iter().zip(0..) {
        for seed in (0..count).map(|round| 1000 * round + number) {
            let text = damage(&scenario.source.text, &mut Rng::with_seed(seed));
            let source = Source::new(&scenario.id, &text);
            let parse = || Scenario::parse(scenario.id.clone(), source).map(drop);
            match catch_unwind(AssertUnwindSafe(parse)) {
                Ok(Ok(())) => {}
                Ok(Err(error)) => {
                    let line = error.place.as_ref().map_or(0, |(_, at)| at.line);
                    let is_in_the_file = (1..=text.lines().count() + 1).contains(&line);
                    assert!(
                        error.kind == ErrorKind::BadInput && is_in_the_file,
                        "{error}"
                    );
                    refused += 1;
                }
                Err(_) => panic!("{} with seed {seed}:\n{text}", scenario.id),
            }
        }
    }
    // Most damage must be real, or the test would show nothing.
    assert!(2 * refused > count * suite.scenarios.len() as u64);
}
