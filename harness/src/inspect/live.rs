//! Scans a live table. This is the only code that loads the user's AWS settings, and it only reads.

use std::collections::{BTreeMap, HashMap};

use aws_config::ecs::EcsCredentialsProvider;
use aws_config::imds::credentials::ImdsCredentialsProvider;
use aws_config::meta::credentials::CredentialsProviderChain;
use aws_config::profile::ProfileFileCredentialsProvider;
use aws_config::provider_config::ProviderConfig;
use aws_config::retry::RetryConfig;
use aws_config::{BehaviorVersion, Region};
use aws_sdk_dynamodb::Client;
use aws_sdk_dynamodb::operation::scan::builders::ScanFluentBuilder;
use aws_sdk_dynamodb::types::AttributeValue;
use aws_smithy_http_client::tls::{Provider, rustls_provider::CryptoMode};
use base64::prelude::{BASE64_STANDARD, Engine};
use tokio::task::JoinSet;

use super::{Collector, Keeping, Survey};
use crate::base::error::{Context, Error, Result};
use crate::base::text;
use crate::table::{Attribute, Item};

const SEGMENTS: i32 = 4;
/// A throttled page is asked for again this often, with a growing pause.
const ATTEMPTS: u32 = 8;

pub struct Address<'a> {
    pub table: &'a str,
    pub endpoint_url: Option<&'a str>,
    pub profile: Option<&'a str>,
    pub region: Option<&'a str>,
}

pub fn scan(address: &Address, keeping: Keeping) -> Result<Survey> {
    let runtime = tokio::runtime::Runtime::new().or_unchecked("cannot start the scan")?;
    runtime.block_on(async {
        let client = connect(address).await?;
        let mut segments = JoinSet::new();
        for index in 0..SEGMENTS {
            let mut segment = Segment::new(&client, address.table, index, keeping);
            // The SDK tells only its first caller why a profile cannot be loaded.
            if index == 0 {
                segment.read_page().await?;
            }
            segments.spawn(segment.read_the_rest());
        }
        let mut collectors = Vec::new();
        while let Some(ended) = segments.join_next().await {
            collectors.push(ended.or_unchecked("the scan stopped")??);
        }
        Ok(Survey {
            is_whole: true,
            origin: Some(super::origin::Origin::of(address, &client)),
            ..Collector::finish(collectors)
        })
    })
}

async fn connect(address: &Address<'_>) -> Result<Client> {
    let http = aws_smithy_http_client::Builder::new()
        .tls_provider(Provider::Rustls(CryptoMode::Ring))
        .build_https();
    let mut loader = aws_config::defaults(BehaviorVersion::latest()).http_client(http.clone());
    if std::env::var_os("AWS_MAX_ATTEMPTS").is_none() {
        loader = loader.retry_config(
            RetryConfig::standard()
                .with_max_attempts(ATTEMPTS)
                .with_initial_backoff(std::time::Duration::from_millis(100)),
        );
    }
    if let Some(url) = address.endpoint_url {
        loader = loader.endpoint_url(url);
    }
    if let Some(profile) = address.profile {
        loader = loader.profile_name(profile);
    }
    if let Some(region) = address.region {
        loader = loader.region(Region::new(region.to_owned()));
    }
    let settings = loader.load().await;
    let region = settings.region().ok_or_else(|| {
        Error::bad_input("no AWS region is set")
            .hint("pass --region, or set AWS_REGION or a profile's region")
    })?;
    let mut config = aws_sdk_dynamodb::config::Builder::from(&settings);
    if let Some(profile) = address.profile {
        let providers = ProviderConfig::default()
            .with_http_client(http)
            .with_region(Some(region.clone()));
        config = config.credentials_provider(keys_of(profile, &providers));
    }
    Ok(Client::from_conf(config.build()))
}

/// The SDK would put keys in the environment first. The AWS CLI passes over them when it is given
/// a profile, and takes the machine's role only if the profile has no keys.
fn keys_of(profile: &str, providers: &ProviderConfig) -> CredentialsProviderChain {
    let own = ProfileFileCredentialsProvider::builder().configure(providers);
    let container = EcsCredentialsProvider::builder().configure(providers);
    let instance = ImdsCredentialsProvider::builder().configure(providers);
    CredentialsProviderChain::first_try("Profile", own.profile_name(profile).build())
        .or_else("EcsContainer", container.build())
        .or_else("Ec2InstanceMetadata", instance.build())
}

struct Segment {
    table: String,
    /// None after the last page.
    next_page: Option<ScanFluentBuilder>,
    collector: Collector,
}

impl Segment {
    fn new(client: &Client, table: &str, index: i32, keeping: Keeping) -> Self {
        let scan = client.scan().table_name(table);
        Self {
            table: table.to_owned(),
            next_page: Some(scan.segment(index).total_segments(SEGMENTS)),
            collector: Collector::new(keeping),
        }
    }

    async fn read_page(&mut self) -> Result<()> {
        let Some(scan) = self.next_page.take() else {
            return Ok(());
        };
        let page = scan.clone().send().await.map_err(|failure| {
            let causes = std::iter::successors(Some(&failure as &dyn std::error::Error), |error| {
                error.source()
            });
            let (table, causes) = (&self.table, text::join(causes, ": "));
            Error::unchecked(format!("cannot scan {table}: {causes}"))
        })?;
        for item in page.items.into_iter().flatten() {
            self.collector.add(&Item(attributes(item)));
        }
        let last_key = page.last_evaluated_key.filter(|key| !key.is_empty());
        self.next_page = last_key.map(|key| scan.set_exclusive_start_key(Some(key)));
        Ok(())
    }

    async fn read_the_rest(mut self) -> Result<Collector> {
        while self.next_page.is_some() {
            self.read_page().await?;
        }
        Ok(self.collector)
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
