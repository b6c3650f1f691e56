//! What an expectation asks of a value.

use serde_json::Value;

use domain::version::Version;

/// A literal, a list of matchers, a map of some keys or indexes to matchers, or a map of `at_most`, `at_least`,
/// `contains`, `lacks`, `in_any_order`, `length` and `release`.
#[derive(Debug, Clone, Copy)]
pub struct Matcher<'a>(pub &'a Value);

impl Matcher<'_> {
    pub fn accepts(self, actual: &Value) -> bool {
        match self.0 {
            Value::Object(parts) if !parts.is_empty() => parts
                .iter()
                .all(|(word, wanted)| accepts_part(word, wanted, actual)),
            Value::Array(wanted) => actual.as_array().is_some_and(|items| {
                let mut pairs = wanted.iter().zip(items);
                items.len() == wanted.len() && pairs.all(|(one, item)| Matcher(one).accepts(item))
            }),
            Value::Number(_) => self.0.as_f64() == actual.as_f64(),
            literal => literal == actual,
        }
    }

    /// Whether `actual` misses by no more than `recorded` does, and on the same side.
    pub fn is_no_worse(self, actual: &Value, recorded: &Value) -> bool {
        match self.numbers(actual, recorded) {
            Some([aim, actual, recorded]) => {
                (aim.min(recorded)..=aim.max(recorded)).contains(&actual)
            }
            None => Matcher(recorded).accepts(actual),
        }
    }

    /// How far `actual` misses on the side of `recorded`. What is no number misses by 1 if it is as recorded.
    pub fn miss_towards(self, recorded: &Value, actual: &Value) -> f64 {
        match self.numbers(actual, recorded) {
            Some([aim, actual, recorded]) => ((actual - aim) * (recorded - aim).signum()).max(0.0),
            None => f64::from(Matcher(recorded).accepts(actual)),
        }
    }

    fn numbers(self, actual: &Value, recorded: &Value) -> Option<[f64; 3]> {
        let aims = [self.0, &self.0["at_most"], &self.0["at_least"]];
        let aim = aims.into_iter().find_map(Value::as_f64)?;
        Some([aim, actual.as_f64()?, recorded.as_f64()?])
    }
}

fn accepts_part(word: &str, wanted: &Value, actual: &Value) -> bool {
    let numbers = actual.as_f64().zip(wanted.as_f64());
    let each_wanted = wanted
        .as_array()
        .map_or(std::slice::from_ref(wanted), Vec::as_slice);
    let release = |version: &Value| Some(version.as_str()?.parse::<Version>().ok()?.release());
    match word {
        "at_most" => numbers.is_some_and(|(actual, most)| actual <= most),
        "at_least" => numbers.is_some_and(|(actual, least)| actual >= least),
        "contains" => each_wanted
            .iter()
            .all(|part| holds(actual, part) == Some(true)),
        // A map names some of an item's fields, so it would never equal a whole one.
        "lacks" => {
            each_wanted
                .iter()
                .all(|one| match actual.as_array().filter(|_| one.is_object()) {
                    Some(items) => !items.iter().any(|item| Matcher(one).accepts(item)),
                    None => holds(actual, one) == Some(false),
                })
        }
        "length" => {
            (actual.as_array()).is_some_and(|items| Matcher(wanted).accepts(&items.len().into()))
        }
        "in_any_order" => actual
            .as_array()
            .is_some_and(|items| pair_off(each_wanted, items)),
        "release" => release(actual).is_some() && release(actual) == release(wanted),
        _ if let Some((items, index)) = actual.as_array().zip(word.parse::<usize>().ok()) => items
            .get(index)
            .is_some_and(|item| Matcher(wanted).accepts(item)),
        key => actual.is_object() && Matcher(wanted).accepts(&actual[key]),
    }
}

/// Whether a list has an item, or a text a part. None for any other value.
fn holds(whole: &Value, part: &Value) -> Option<bool> {
    match whole {
        Value::Array(items) => Some(items.contains(part)),
        Value::String(text) => Some(unaligned(text).contains(&unaligned(part.as_str()?))),
        _ => None,
    }
}

/// How a command aligns its columns is its own affair.
fn unaligned(text: &str) -> String {
    let mut signs = Vec::from_iter(text.chars());
    signs.dedup_by(|sign, earlier| [*sign, *earlier] == [' '; 2]);
    String::from_iter(signs)
}

/// Each matcher takes the first item that it accepts and that is left, and none may remain.
fn pair_off(wanted: &[Value], items: &[Value]) -> bool {
    let mut left: Vec<&Value> = items.iter().collect();
    let mut take = |one| {
        let found = left.iter().position(|item| Matcher(one).accepts(item));
        found.map(|index| left.remove(index)).is_some()
    };
    wanted.len() == items.len() && wanted.iter().all(&mut take)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_kind_of_matcher_accepts_and_refuses() {
        let cases = [
            (json!(3), json!(3.0), json!(4)),
            (json!(null), json!(null), json!(0)),
            (
                json!({"contains": "a:  b"}),
                json!("a:    b"),
                json!("a:\nb"),
            ),
            (json!({"at_least": 2, "at_most": 3}), json!(3), json!(4)),
            (json!({"at_most": 3}), json!(0), json!(null)),
            (
                json!({"contains": ["a", "b"]}),
                json!(["a", "b", "c"]),
                json!(["a"]),
            ),
            (
                json!({"lacks": [{"a": 1}]}),
                json!([{"a": 2}]),
                json!([{"a": 1, "b": 2}]),
            ),
            (json!({"lacks": "a"}), json!(["b"]), json!(["a"])),
            (
                json!({"release": "0.17.0"}),
                json!("0.17.0.dev3+gabc"),
                json!("0.17.1"),
            ),
            (
                json!({"rpm": {"capacity": 5}}),
                json!({"rpm": {"capacity": 5, "soft": true}}),
                json!({"tpm": {}}),
            ),
            (json!({"rpm": null}), json!({"tpm": 1}), json!(null)),
            (json!({}), json!({}), json!({"rpm": 1})),
            (
                json!([{"a": 1}]),
                json!([{"a": 1, "b": 2}]),
                json!([{"a": 1}, 2]),
            ),
            (
                json!({"in_any_order": [1, 1, 2]}),
                json!([2, 1, 1]),
                json!([2, 2, 1]),
            ),
            (json!({"1": 5}), json!([0, 5]), json!([5])),
            (json!({"length": 2}), json!([0, 0]), json!([0])),
            (
                json!({"contains": "b", "lacks": "c"}),
                json!("ab"),
                json!("abc"),
            ),
            (json!({"lacks": "c"}), json!(""), json!(null)),
        ];
        for (matcher, good, bad) in cases {
            assert!(Matcher(&matcher).accepts(&good), "{matcher} {good}");
            assert!(!Matcher(&matcher).accepts(&bad), "{matcher} {bad}");
        }
    }

    #[test]
    fn a_miss_is_worse_beyond_the_recorded_one_or_on_the_other_side() {
        let no_worse = |actual: i32| Matcher(&json!(5)).is_no_worse(&json!(actual), &json!(2));
        assert_eq!([1, 2, 4, 6].map(no_worse), [false, true, true, false]);
    }
}
