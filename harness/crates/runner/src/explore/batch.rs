//! The generated histories that every gate plays. They are the same in every run.

use fastrand::Rng;

use super::fleet::Fleet;
use super::generate::Outline;
use super::mix::Mix;
use base::error::Result;
use base::source::Source;
use scenario::{Scenario, Suite};

const ALONE: u64 = 96;
/// Each is played with every older build.
const MIXED: u64 = 12;

pub fn add_to(suite: &mut Suite) -> Result<()> {
    let alone = (1..=ALONE).map(|number| scenario(number, false));
    let mixed = (1..=MIXED).map(|number| scenario(number, true));
    alone
        .chain(mixed)
        .try_for_each(|scenario| suite.add(scenario?))
}

fn scenario(number: u64, is_mixed: bool) -> Result<Scenario> {
    let random = &mut Rng::with_seed(2 * number + u64::from(is_mixed));
    let fleet = Fleet::around_a_candidate(random, is_mixed);
    let mix = Mix::draw(random, fleet);
    let (name, company) = match is_mixed {
        true => ("mixed", "beside an older build"),
        false => ("alone", "alone"),
    };
    let id = format!("generated/{name}-{number:02}");
    let title = format!("A generated history breaks nothing new, with the candidate {company}");
    let about = format!("`zae-compat explain {id}` prints its text.");
    let text = Outline::draw(random, mix).finish().to_yaml(&title, &about);
    Scenario::built_in(id.clone(), Source::new(format!("{id}.yaml"), &text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_that_the_gate_plays_has_a_mistake() {
        let mut suite = Suite::new(&crate::SCENARIOS).unwrap();
        suite.add_built_in(&crate::SCENARIOS).unwrap();
        add_to(&mut suite).unwrap();
        for scenario in &suite.scenarios {
            if let Err(mistake) = Scenario::parse(scenario.id.clone(), scenario.source.clone()) {
                panic!("{mistake}");
            }
        }
    }
}
