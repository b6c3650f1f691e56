//! The candidate's coverage, in words and as an lcov tracefile.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt::Write;

use super::sections::Section;
use crate::run::coverage::{CodeCoverage, Module};
use base::text;

pub const LCOV_MARK: &str = "TN:zae_compat\n";

/// How many were reached, and how many there are.
#[derive(Clone, Copy, Default)]
struct Share(usize, usize);

impl Share {
    fn of_functions(module: &Module) -> Self {
        let entered = module
            .functions
            .iter()
            .filter(|own| module.has_entered(own));
        Self(entered.count(), module.functions.len())
    }

    fn of_lines(module: &Module) -> Self {
        Self(module.reached.len(), module.lines().len())
    }

    fn describe<'a>(modules: impl Iterator<Item = &'a Module> + Clone) -> String {
        let measures = [
            ("functions", Self::of_functions as fn(_) -> _),
            ("lines", Self::of_lines),
        ];
        let words = measures.map(|(noun, measure)| {
            let shares = modules.clone().map(measure);
            let Self(part, whole) = shares.fold(Self::default(), |a, b| Self(a.0 + b.0, a.1 + b.1));
            format!("{part} of {whole} {noun} ({}%)", 100 * part / whole.max(1))
        });
        words.join(", ")
    }
}

/// Such as "812 of 900 functions (90%), 11000 of 15000 lines (73%)".
pub fn total(coverage: &CodeCoverage) -> String {
    Share::describe(coverage.modules.values())
}

/// The modules with the most lines unreached come first.
pub fn by_module(coverage: &CodeCoverage) -> Section {
    let mut modules = Vec::from_iter(&coverage.modules);
    modules.sort_by_cached_key(|(_, module)| {
        let Share(reached, lines) = Share::of_lines(module);
        Reverse(lines.saturating_sub(reached))
    });
    let line = |(path, module)| format!("{path}: {}", Share::describe([module].into_iter()));
    let purposes = text::join(BTreeSet::from_iter(coverage.left_out.values()), ", ");
    let left_out = format!("Not counted: {purposes}");
    Section {
        title: "Coverage of the candidate".to_owned(),
        gist: total(coverage),
        lines: modules.into_iter().map(line).chain([left_out]).collect(),
    }
}

/// One line for each function that has such lines.
pub fn unreached_changes(coverage: &CodeCoverage) -> Option<Section> {
    let mut lines = Vec::new();
    for (path, module) in &coverage.modules {
        let missed = &module.changed - &module.reached;
        for function in &module.functions {
            let own = Vec::from_iter(&function.lines & &missed);
            let spans = own.chunk_by(|a, b| a + 1 == *b).map(|span| match span {
                [first, .., last] => format!("{first}-{last}"),
                _ => span[0].to_string(),
            });
            let spans = text::join(spans, ",");
            lines.extend((!own.is_empty()).then(|| format!("{path}:{spans} in {}", function.name)));
        }
    }
    let baseline = coverage.baseline.as_ref()?;
    let title = format!("Code that differs from {baseline}, and that no case reached");
    let gist = format!("in {}", text::count(lines.len(), "function"));
    Some(Section { title, gist, lines })
}

/// Its paths are those of zae-limiter's repository. A count is 0 or 1.
pub fn lcov(coverage: &CodeCoverage) -> String {
    let mut file = String::new();
    for (path, module) in &coverage.modules {
        let _ = writeln!(file, "{LCOV_MARK}SF:src/{path}");
        for function in &module.functions {
            let _ = writeln!(file, "FN:{},{}", function.line, function.name);
        }
        for function in &module.functions {
            let count = u8::from(module.has_entered(function));
            let _ = writeln!(file, "FNDA:{count},{}", function.name);
        }
        let Share(entered, functions) = Share::of_functions(module);
        let _ = writeln!(file, "FNF:{functions}\nFNH:{entered}");
        for line in module.lines() {
            let _ = writeln!(
                file,
                "DA:{line},{}",
                u8::from(module.reached.contains(&line))
            );
        }
        let Share(reached, lines) = Share::of_lines(module);
        let _ = writeln!(file, "LF:{lines}\nLH:{reached}\nend_of_record");
    }
    file
}
