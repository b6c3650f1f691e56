//! Text that stays text in Markdown, and that can be copied from its source or from the page.
//!
//! A word that could be markup becomes code. An escape would be copied with the source, and GitHub
//! finds mentions and issue numbers even behind one.

use crate::text;

/// One line. What stands between single backticks stays code.
pub fn plain(text: &str) -> String {
    line(text, |_| false)
}

/// The same for zae-limiter's own tracker, where `#721` still names an issue.
pub fn prose(text: &str) -> String {
    line(text, |word| {
        let bare = word.trim_start_matches('(').trim_end_matches(')');
        (bare.strip_prefix('#')).is_some_and(|number| number.parse::<u32>().is_ok())
    })
}

/// For a table, where a bar ends the cell even inside code. The page shows no backslash.
pub fn cell(text: &str) -> String {
    plain(text).replace('|', "\\|")
}

fn line(text: &str, is_meant: fn(&str) -> bool) -> String {
    let text = text.replace(char::is_control, " ");
    let has_spans = text.matches('`').count().is_multiple_of(2) && !text.contains("``");
    let mut is_in_span = false;
    let words = text.split(|c: char| {
        is_in_span ^= has_spans && c == '`';
        c == ' ' && !is_in_span
    });
    let words = words.filter(|word| !word.is_empty()).enumerate();
    let words = words.map(|(index, word)| {
        let bare = word.trim_end_matches(['.', ',', ';', ':']);
        let is_text = match has_spans {
            true => word.split('`').step_by(2).all(is_inert),
            false => is_inert(word),
        };
        if index == 0 && starts_a_block(word) {
            code(word)
        } else if is_text || is_meant(bare) {
            word.to_owned()
        } else if bare.is_empty() {
            code(word)
        } else {
            code(bare) + &word[bare.len()..]
        }
    });
    text::join(words, " ")
}

fn is_inert(word: &str) -> bool {
    // Between two letters an underscore starts no emphasis.
    let is_inside_a_name = |(at, _)| {
        word[..at].ends_with(char::is_alphanumeric)
            && word[at + 1..].starts_with(char::is_alphanumeric)
    };
    let may_be_an_emoji = word.matches(':').count() > 1;
    let is_a_link = word.contains("://") || word.contains("www.");
    !word.contains(['\\', '`', '*', '[', ']', '<', '&', '~', '$', '@', '#', '|'])
        && word.match_indices('_').all(is_inside_a_name)
        && !may_be_an_emoji
        && !is_a_link
}

/// A quotation, a list or a rule.
fn starts_a_block(word: &str) -> bool {
    let number = word.strip_suffix(['.', ')']);
    word.starts_with('>')
        || word.chars().all(|c| "-+=".contains(c))
        || number.is_some_and(|number| number.parse::<u32>().is_ok())
}

fn code(text: &str) -> String {
    let fence = fence_for(text, 1);
    let margin = if text.contains('`') { " " } else { "" };
    format!("{fence}{margin}{text}{margin}{fence}")
}

fn fence_for(text: &str, shortest: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(shortest.max(longest + 1))
}

/// A block that no text inside it can close.
pub fn fenced(language: &str, text: &str) -> String {
    let fence = fence_for(text, 3);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_no_markup_is_left_as_it_is() {
        let text = "2 cases: team/my_limits/old=0.14.0 needs dynamodb:GetItem! Run `a  *b*` (now).";
        assert_eq!(plain(text), text);
    }

    #[test]
    fn a_word_that_could_be_markup_becomes_code() {
        let words = r"*a* _a_ <i> &lt;a [a](b) ~a~ $a$ @team #7 a\b a|b :x:a http://a www.a.b";
        for word in words.split(' ') {
            assert_eq!(plain(&format!("a {word}, b")), format!("a `{word}`, b"));
        }
        for start in [">", "-", "+", "---", "1.", "2)", "#"] {
            assert_eq!(plain(&format!("\n    {start} a")), format!("`{start}` a"));
        }
    }

    #[test]
    fn no_backtick_or_bar_leads_out_of_code() {
        assert_eq!(plain("`<i> a"), "`` `<i> `` a");
        assert_eq!(plain("`a``<i>`"), "``` `a``<i>` ```");
        assert_eq!(plain("`a b`<i>"), "`` `a b`<i> ``");
        assert_eq!(cell("`a|<i>`"), "`a\\|<i>`");
        assert_eq!(fenced("", "```\n"), "````\n```\n````");
    }

    #[test]
    fn only_prose_names_issues() {
        assert_eq!(prose("See (#721), not a#1."), "See (#721), not `a#1`.");
    }
}
