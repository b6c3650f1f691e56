//! What the cases of new features add to a candidate's gate.

use crate::Bench;
use crate::meter::SELDOM;
use crate::support::wheels;

const INPUTS: usize = 10;

/// Each input is a gated method that stores an attribute of its own, so each is run with every release.
pub fn features(bench: &Bench) {
    let measure = |inputs: usize, filter: &str| {
        let lines = format!(
            "for number in range({inputs}):\n    _add_flag(f'flag_{{number}}', f'flag_{{number}}', _gate)"
        );
        wheels::with_features(&bench.desk.path("candidate.whl"), &lines);
        bench
            .desk
            .run("gate --candidate candidate.whl new/public-surface")
            .exits(0);
        let cost = bench.measure(
            &format!("gate --candidate candidate.whl --jobs 2 {filter}"),
            SELDOM,
        );
        assert_eq!(bench.desk.report()["verdict"], "pass");
        cost
    };
    let whole = measure(0, bench.size("", "over-admission"));
    println!("  the gate, with no new input: {whole}");
    for inputs in [0, bench.size(INPUTS, 1)] {
        let cost = measure(inputs, "new/");
        let share = 100.0 * cost.seconds / whole.seconds;
        println!("  new/ with {inputs} new inputs, start-up included: {cost}; {share:.1}% of that");
    }
}
