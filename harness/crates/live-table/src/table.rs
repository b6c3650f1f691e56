//! Reads a live table, at a pace that leaves its capacity to its clients. It never writes.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use aws_sdk_dynamodb::Client;
use aws_sdk_dynamodb::config::interceptors::InterceptorContext;
use aws_sdk_dynamodb::config::retry::{ClassifyRetry, RetryAction};
use aws_sdk_dynamodb::error::{ProvideErrorMetadata, SdkError};
use aws_sdk_dynamodb::operation::get_item::GetItemError;
use aws_sdk_dynamodb::operation::scan::ScanError;
use aws_sdk_dynamodb::types::{AttributeValue, ConsumedCapacity, ReturnConsumedCapacity};
use base64::prelude::{BASE64_STANDARD, Engine};
use tokio::task::JoinSet;

use crate::aws;
use crate::pace::{PATIENCE, Pace};
use base::error::{Context, Error, Result};
use base::text;
use domain::table::{Attribute, Item, Key};
use host::output::tell;
use inspector::{Collector, Keeping, Survey};

const SEGMENTS: i32 = 4;
const PROGRESS_INTERVAL: Duration = Duration::from_secs(30);
const THROTTLING: [&str; 3] = [
    "ProvisionedThroughputExceededException",
    "RequestLimitExceeded",
    "ThrottlingException",
];

pub struct LiveTable {
    pub client: Client,
    pub name: String,
    pub pace: Mutex<Pace>,
    pub items_read: AtomicUsize,
}

impl LiveTable {
    pub async fn scan(self: &Arc<Self>, keeping: Keeping) -> Result<Survey> {
        let mut segments = JoinSet::new();
        for segment in 0..SEGMENTS {
            let (table, mut collector) = (self.clone(), Collector::new(keeping));
            // One after another, since the SDK tells only its first caller why it has no credentials.
            let mut start = table.page(segment, None, &mut collector).await?;
            segments.spawn(async move {
                while start.is_some() {
                    start = table.page(segment, start, &mut collector).await?;
                }
                Ok::<_, Error>(collector)
            });
        }
        let mut collectors = Vec::new();
        while let Some(ended) = segments.join_next().await {
            collectors.push(ended.or_unchecked("the scan stopped")??);
        }
        let mut survey = Collector::finish(collectors);
        survey.is_whole = true;
        Ok(survey)
    }

    /// Returns where the next page starts, if there is one.
    async fn page(
        &self,
        segment: i32,
        start: Option<HashMap<String, AttributeValue>>,
        collector: &mut Collector,
    ) -> Result<Option<HashMap<String, AttributeValue>>> {
        let scan = (self.client.scan().table_name(&self.name))
            .segment(segment)
            .total_segments(SEGMENTS)
            .set_exclusive_start_key(start)
            .return_consumed_capacity(ReturnConsumedCapacity::Total);
        let send = || scan.clone().limit(self.pace().items_per_page()).send();
        let page = self.in_turn(send).await?;
        self.pay(page.consumed_capacity());
        (self.items_read).fetch_add(page.items().len(), Ordering::Relaxed);
        for item in page.items.into_iter().flatten() {
            collector.add(&Item(attributes(item)));
        }
        Ok(page.last_evaluated_key.filter(|key| !key.is_empty()))
    }

    /// The item as it is now.
    pub async fn get(&self, key: &Key) -> Result<Option<Item>> {
        let get = (self.client.get_item().table_name(&self.name))
            .key("PK", AttributeValue::S(key.pk.clone()))
            .key("SK", AttributeValue::S(key.sk.clone()))
            .consistent_read(true)
            .return_consumed_capacity(ReturnConsumedCapacity::Total);
        let reply = self.in_turn(|| get.clone().send()).await?;
        self.pay(reply.consumed_capacity());
        Ok(reply.item.map(|item| Item(attributes(item))))
    }

    /// Sends a request when the pace allows, and again for as long as it is throttled.
    async fn in_turn<Reply, Failure, Sent>(&self, send: impl Fn() -> Sent) -> Result<Reply>
    where
        Failure: ProvideErrorMetadata + std::error::Error + 'static,
        Sent: Future<Output = Result<Reply, SdkError<Failure>>>,
    {
        loop {
            let delay = self.pace().delay(Instant::now());
            if !delay.is_zero() {
                tokio::time::sleep(delay).await;
                continue;
            }
            match send().await {
                Ok(reply) => return Ok(reply),
                Err(failure) if is_throttling(&failure) => self.pace().throttled(Instant::now()),
                Err(failure) => return Err(Error::unchecked(describe(&failure))),
            }
            if self.pace().is_hopeless(Instant::now()) {
                let time = humantime::format_duration(PATIENCE);
                return Err(
                    Error::unchecked(format!("every read was throttled for {time}"))
                        .hint("inspect an export to S3, which takes no read capacity"),
                );
            }
        }
    }

    fn pay(&self, consumed: Option<&ConsumedCapacity>) {
        let units = consumed.and_then(ConsumedCapacity::capacity_units);
        self.pace().consumed(units.unwrap_or(0.0), Instant::now());
    }

    fn pace(&self) -> MutexGuard<'_, Pace> {
        self.pace.lock().expect("no holder panics")
    }

    pub async fn tell_progress(self: Arc<Self>) {
        loop {
            tokio::time::sleep(PROGRESS_INTERVAL).await;
            let items = text::count(self.items_read.load(Ordering::Relaxed), "item");
            tell(&format!("Read {items} so far."));
        }
    }
}

fn describe<Failure>(failure: &SdkError<Failure>) -> String
where
    Failure: ProvideErrorMetadata + std::error::Error + 'static,
{
    match failure.code().zip(failure.message()) {
        Some((code, message)) => format!("{code}: {message}"),
        None => aws::causes(failure),
    }
}

fn is_throttling(failure: &impl ProvideErrorMetadata) -> bool {
    (failure.code()).is_some_and(|code| THROTTLING.contains(&code))
}

/// The SDK's own retries would hide throttling from the pace.
#[derive(Debug)]
pub struct LeaveThrottling;

impl ClassifyRetry for LeaveThrottling {
    fn classify_retry(&self, context: &InterceptorContext) -> RetryAction {
        let failure = context.output_or_error().and_then(Result::err);
        let is_throttled =
            (failure.and_then(|failure| failure.as_operation_error())).is_some_and(|error| {
                (error.downcast_ref::<ScanError>()).is_some_and(is_throttling)
                    || (error.downcast_ref::<GetItemError>()).is_some_and(is_throttling)
            });
        if is_throttled {
            RetryAction::RetryForbidden
        } else {
            RetryAction::NoActionIndicated
        }
    }

    fn name(&self) -> &'static str {
        "leave throttling to the pace"
    }
}

fn attributes(map: HashMap<String, AttributeValue>) -> BTreeMap<String, Attribute> {
    map.into_iter()
        .map(|(name, value)| (name, attribute(value)))
        .collect()
}

fn attribute(value: AttributeValue) -> Attribute {
    match value {
        AttributeValue::S(text) => Attribute::S(text),
        AttributeValue::N(digits) => Attribute::N(digits),
        AttributeValue::B(bytes) => Attribute::B(BASE64_STANDARD.encode(bytes)),
        AttributeValue::Bool(flag) => Attribute::Bool(flag),
        AttributeValue::M(map) => Attribute::M(attributes(map)),
        AttributeValue::L(list) => Attribute::L(list.into_iter().map(attribute).collect()),
        AttributeValue::Ss(set) => Attribute::Strings(set),
        AttributeValue::Ns(set) => Attribute::Numbers(set),
        AttributeValue::Bs(set) => Attribute::Binaries(
            set.iter()
                .map(|bytes| BASE64_STANDARD.encode(bytes))
                .collect(),
        ),
        _ => Attribute::Null(true),
    }
}
