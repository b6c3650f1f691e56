//! Names that zae-limiter's releases use, and how to tell a misspelling of one.

use domain::table::limit::FIELDS;

/// Of config, bucket, entity and version items, and what `show` works out from them.
pub const ATTRIBUTES: &str = "GSI1PK GSI1SK GSI2PK GSI2SK GSI3PK GSI3SK GSI4PK GSI4SK PK SK bypass \
    cascade client_min_version config_version created_at disabled entity_id exists lambda_version \
    metadata name on_unavailable parent_id pgen pinc resource rf rsched sched sched_tz \
    schema_version shard_count shards tokens ttl ttl_seconds updated_at updated_by vu";

/// Of AWS.
pub const OPERATIONS: &str = "BatchGetItem BatchWriteItem CreateChangeSet CreateStack CreateTable \
    DeleteChangeSet DeleteItem DeleteStack DeleteTable DescribeChangeSet DescribeStackEvents \
    DescribeStacks DescribeTable DescribeTimeToLive ExecuteChangeSet GetCallerIdentity GetFunction \
    GetFunctionConfiguration GetItem GetResources Invoke ListEventSourceMappings ListStacks \
    PublishVersion PutItem PutObject Query Scan TagResource TransactGetItems TransactWriteItems \
    UpdateFunctionCode UpdateFunctionConfiguration UpdateItem UpdateStack UpdateTimeToLive";

/// What a bucket stores of a limit, beside the limit's own fields.
const BALANCE_FIELDS: [&str; 8] = ["gc", "rn", "tc", "tk", "tu", "wa", "ws", "wtc"];

/// The prefix and the suffix of each attribute that a limit can have.
fn limit_affixes() -> impl Iterator<Item = (&'static str, &'static str)> {
    let fields = FIELDS
        .iter()
        .flat_map(|field| ["l_", "w_", "b_"].map(|prefix| (prefix, field.suffix)));
    fields.chain(BALANCE_FIELDS.map(|suffix| ("b_", suffix)))
}

/// Every attribute that can belong to a limit.
pub fn attributes_of(limit: &str) -> impl Iterator<Item = String> {
    limit_affixes().map(move |(prefix, suffix)| format!("{prefix}{limit}_{suffix}"))
}

/// `rpm` for `l_rpm_cp`.
pub fn limit_in(attribute: &str) -> Option<&str> {
    limit_affixes().find_map(|(prefix, suffix)| {
        attribute
            .strip_prefix(prefix)?
            .strip_suffix(suffix)?
            .strip_suffix('_')
    })
}

/// Whether a release stores it on config, bucket, entity or version items.
pub fn is_known_attribute(name: &str) -> bool {
    limit_in(name).is_some() || ATTRIBUTES.split(' ').any(|known| known == name)
}

/// The known name that `name` is one slip away from, or two if it is long. None if it is known.
pub fn near_miss<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let slips = if name.len() > 12 { 2 } else { 1 };
    let close = known.into_iter();
    let close = close.filter(|known| known.len().abs_diff(name.len()) <= slips);
    let distance = |known: &str| match known != name && known.eq_ignore_ascii_case(name) {
        true => 1,
        false => strsim::osa_distance(known, name),
    };
    let (distance, nearest) = close.map(|known| (distance(known), known)).min()?;
    (1..=slips).contains(&distance).then_some(nearest)
}

/// Whether one name of the writer's own choosing looks like a slip for another.
///
/// Names that differ on purpose mostly do so in a digit, a letter or an ending, as `gpt-4` and
/// `gpt-4o` do. So this is true only of swapped letters, a letter dropped from the middle, and
/// other punctuation.
pub fn is_slip(one: &str, other: &str) -> bool {
    let [mut short, mut long] = [one, other].map(|name| name.chars().collect::<Vec<_>>());
    if short.len() > long.len() {
        std::mem::swap(&mut short, &mut long);
    }
    let Some(at) = short.iter().zip(&long).position(|(a, b)| a != b) else {
        return false;
    };
    match (&short[at..], &long[at..]) {
        _ if long.len() < 5 => false,
        (rest, [dropped, others @ ..]) if rest == others => at > 0 && !dropped.is_numeric(),
        ([a, rest @ ..], [b, others @ ..]) if rest == others => {
            !a.is_alphanumeric() && !b.is_alphanumeric()
        }
        ([a, b, rest @ ..], [c, d, others @ ..]) => {
            (a, b, rest) == (d, c, others) && !(a.is_numeric() && b.is_numeric())
        }
        _ => false,
    }
}
