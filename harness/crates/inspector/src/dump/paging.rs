//! Whether the pages of a scan, given in any order, are all there and as they were saved.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::Value;

use base::error::{Error, Result};
use base::text;

const ALL_PAGES: &str = "give every page unchanged, or scan without --max-items and --no-paginate";

/// What one file held.
pub struct Tally<'a> {
    pub path: &'a Path,
    pub count: usize,
    /// An export has none.
    pub pages: Vec<Page>,
    /// Whether it has neither gzip's frame nor any JSON.
    pub is_blank: bool,
}

/// What one page says of itself.
#[derive(Default)]
pub struct Page {
    pub last_line: usize,
    pub items: usize,
    pub count: Option<usize>,
    pub scanned_count: Option<usize>,
    /// Whether more follow.
    pub is_open: bool,
    pub next_token: Option<NextToken>,
}

/// Where `--max-items` stopped. The AWS CLI cuts the service's pages, and keeps their `Count`.
#[derive(Deserialize, PartialEq, Eq, Hash)]
pub struct NextToken {
    #[serde(rename = "ExclusiveStartKey")]
    service_page: Value,
    /// How many items of that page have been given.
    #[serde(rename = "boto_truncate_amount", default)]
    offset: usize,
}

impl NextToken {
    pub fn decode(token: &str) -> Option<Self> {
        serde_json::from_slice(&BASE64_STANDARD.decode(token).ok()?).ok()
    }

    /// The token that a page began with, if the page lies within a service page and is not the first.
    fn before(&self, items: usize) -> Option<Self> {
        let offset = self.offset.checked_sub(items)?;
        (offset > 0 || !self.service_page.is_null()).then(|| Self {
            service_page: self.service_page.clone(),
            offset,
        })
    }
}

pub fn check(read: &[Tally<'_>]) -> Result<()> {
    let pages = read.iter().flat_map(|file| {
        let pages = file.pages.iter();
        pages.map(|page| (file.path, page))
    });
    let pages: Vec<(&Path, &Page)> = pages.collect();
    if let Some((path, _)) = pages.last()
        && pages.iter().all(|(_, page)| page.is_open)
    {
        let message = format!(
            "{} is an unfinished scan: its last page still has LastEvaluatedKey or NextToken",
            path.display()
        );
        return Err(Error::bad_input(message).hint(ALL_PAGES));
    }
    let is_filtered = |page: &Page| page.scanned_count > page.count.or(Some(page.items));
    if let Some((path, _)) = pages.iter().find(|(_, page)| is_filtered(page)) {
        let message = format!(
            "{} is a filtered scan: its ScannedCount is above its Count",
            path.display()
        );
        return Err(Error::bad_input(message).hint("scan without --filter-expression"));
    }
    check_counts(&pages)
}

fn check_counts(pages: &[(&Path, &Page)]) -> Result<()> {
    let tokens = (pages.iter()).filter_map(|(_, page)| page.next_token.as_ref());
    let tokens: HashSet<&NextToken> = tokens.collect();
    let offsets: HashSet<usize> = tokens.iter().map(|token| token.offset).collect();
    let count = |page: &Page| page.count.unwrap_or(page.items);
    let counted = (pages.iter().map(|(_, page)| count(page))).fold(0, usize::saturating_add);
    let present: usize = pages.iter().map(|(_, page)| page.items).sum();
    // An older CLI leaves the service page that it resumes out of `Count`, so each is counted once,
    // or never if it is resumed at its start.
    let is_counted_once =
        !tokens.is_empty() && (counted == present || counted < present && offsets.contains(&0));
    for (path, page) in pages {
        let is_sound = match &page.next_token {
            Some(token) if token.offset > 0 => {
                (token.before(page.items)).is_none_or(|before| tokens.contains(&before))
            }
            _ => match count(page).checked_sub(page.items) {
                Some(given_before) => given_before == 0 || offsets.contains(&given_before),
                None => is_counted_once,
            },
        };
        if !is_sound {
            let message = format!(
                "{} lacks items, or a page before it is missing: the page that ends at line {} has a Count of {}, and holds {}",
                path.display(),
                page.last_line,
                count(page),
                text::count(page.items, "item")
            );
            return Err(Error::bad_input(message).hint(ALL_PAGES));
        }
    }
    Ok(())
}

/// A page of the service does not name the one before it, so only the files' numbers show a gap.
/// Returns whether they vouch for every page that has a successor.
pub fn check_numbers(read: &[Tally<'_>]) -> Result<bool> {
    #[derive(Default)]
    struct Series {
        numbers: BTreeSet<usize>,
        width: usize,
        open_files: usize,
    }
    let is_open = |file: &Tally| file.pages.iter().any(|page| page.is_open);
    let mut all: BTreeMap<_, Series> = BTreeMap::new();
    for file in read.iter().filter(|file| !file.pages.is_empty()) {
        let Some((stem, digits, ending)) = split_at_number(file.path) else {
            continue;
        };
        let series = all.entry((file.path.parent(), stem, ending)).or_default();
        series.numbers.extend(digits.parse::<usize>());
        series.open_files += usize::from(is_open(file));
        if digits.starts_with('0') {
            series.width = digits.len();
        }
    }
    let mut vouched = 0;
    for ((folder, stem, ending), series) in all {
        let (numbers, width) = (&series.numbers, series.width);
        // Other numbers are times or offsets.
        let counts_pages = width > 1
            || numbers
                .iter()
                .any(|n| *n == 1 || numbers.contains(&(n + 1)));
        let is_of_dynamodump =
            stem.is_empty() && width == 4 && folder.is_some_and(|folder| folder.ends_with("data"));
        if !(counts_pages && series.open_files > 0 || is_of_dynamodump) {
            continue;
        }
        let last = numbers.last().copied().unwrap_or(0);
        if let Some(missing) = (1..last).find(|number| !numbers.contains(number)) {
            let name = format!("{stem}{missing:0width$}{ending}");
            let path = folder.unwrap_or(Path::new("")).join(name);
            let message = format!("a page of the scan is missing: {}", path.display());
            return Err(Error::bad_input(message)
                .hint("add it, or pass --whole if the files' numbers do not count pages"));
        }
        vouched += series.open_files;
    }
    Ok(vouched == read.iter().filter(|file| is_open(file)).count())
}

/// A file's name around its last number, unless that is too long to count pages.
fn split_at_number(path: &Path) -> Option<(&str, &str, &str)> {
    let name = path.file_name()?.to_str()?;
    let is_digit = |letter: char| letter.is_ascii_digit();
    let (numbered, ending) = name.split_at(name.rfind(is_digit)? + 1);
    let (stem, digits) = numbered.split_at(numbered.trim_end_matches(is_digit).len());
    let ending = ending.strip_suffix(".gz").unwrap_or(ending);
    (digits.len() <= 5).then_some((stem, digits, ending))
}
