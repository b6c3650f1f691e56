//! Connects to DynamoDB as the AWS CLI would. This is the only code that loads the user's AWS settings.

use std::env;
use std::time::Duration;

use aws_config::ecs::EcsCredentialsProvider;
use aws_config::environment::EnvironmentVariableCredentialsProvider;
use aws_config::imds::credentials::ImdsCredentialsProvider;
use aws_config::meta::credentials::CredentialsProviderChain;
use aws_config::profile::{self, Profile, ProfileFileCredentialsProvider};
use aws_config::provider_config::ProviderConfig;
use aws_config::retry::RetryConfig;
use aws_config::timeout::TimeoutConfig;
use aws_config::{BehaviorVersion, Region};
use aws_sdk_dynamodb::config::{Builder, SharedHttpClient};
use aws_smithy_http_client::Connector;
use aws_smithy_http_client::proxy::ProxyConfig;
use aws_smithy_http_client::tls::{Provider, rustls_provider::CryptoMode};

use aws_sdk_dynamodb::Client;
use base::error::{Context, Error, Result};
use base::text;
use inspector::Origin;

/// For a request that meets a network or server error.
const ATTEMPTS: u32 = 8;
const READ_TIMEOUT: Duration = Duration::from_secs(60);
/// A profile with one of these says whose credentials to use.
const CREDENTIAL_SETTINGS: [&str; 6] = [
    "aws_access_key_id",
    "credential_process",
    "login_session",
    "role_arn",
    "sso_session",
    "sso_start_url",
];

pub struct Address<'a> {
    pub table: &'a str,
    pub endpoint_url: Option<&'a str>,
    pub profile: Option<&'a str>,
    pub region: Option<&'a str>,
}

pub fn origin(address: &Address, client: &Client) -> Origin {
    let variable = |name: &str| env::var(name).ok().filter(|value| !value.is_empty());
    // Keys in the environment beat a profile that is named there.
    let profile = (variable("AWS_PROFILE").or_else(|| variable("AWS_DEFAULT_PROFILE")))
        .filter(|_| variable("AWS_ACCESS_KEY_ID").is_none());
    let endpoint_url =
        variable("AWS_ENDPOINT_URL_DYNAMODB").or_else(|| variable("AWS_ENDPOINT_URL"));
    Origin {
        region: client.config().region().map(ToString::to_string),
        profile: address.profile.map(str::to_owned).or(profile),
        endpoint_url: address.endpoint_url.map(str::to_owned).or(endpoint_url),
    }
}

/// Returns the client's settings, and words for where they lead.
pub async fn configure(address: &Address<'_>) -> Result<(Builder, String)> {
    let profile = chosen_profile(address.profile).await?;
    let https = http_client("https")?;
    let mut loader = aws_config::defaults(BehaviorVersion::latest())
        .http_client(https.clone())
        .timeout_config(TimeoutConfig::builder().read_timeout(READ_TIMEOUT).build());
    if env::var_os("AWS_MAX_ATTEMPTS").is_none() {
        loader = loader.retry_config(
            RetryConfig::standard()
                .with_max_attempts(ATTEMPTS)
                .with_initial_backoff(Duration::from_millis(100)),
        );
    }
    if let Some(url) = address.endpoint_url {
        loader = loader.endpoint_url(url);
    }
    if let Some(profile) = &profile {
        loader = loader.profile_name(profile.name());
    }
    if let Some(region) = address.region {
        loader = loader.region(Region::new(region.to_owned()));
    }
    let settings = loader.load().await;
    let region = settings.region().ok_or_else(|| {
        Error::bad_input("no AWS region is set")
            .hint("pass --region, or set AWS_REGION or a profile's region")
    })?;
    let mut config = Builder::from(&settings);
    if (settings.endpoint_url()).is_some_and(|url| url.starts_with("http:")) {
        config = config.http_client(http_client("http")?);
    }
    let providers = ProviderConfig::default()
        .with_http_client(https)
        .with_region(Some(region.clone()));
    let is_by_flag = address.profile.is_some();
    if let Some(chain) = profile.and_then(|profile| credentials(&profile, is_by_flag, &providers)) {
        config = config.credentials_provider(chain);
    }
    Ok((config, format!("{} in {region}", address.table)))
}

/// The SDK passes over a profile that it cannot find, and would take the machine's role instead.
async fn chosen_profile(flag: Option<&str>) -> Result<Option<Profile>> {
    let variable = |name| Some((name, env::var(name).ok()?));
    let named = (flag.map(|name| ("--profile", name.to_owned())))
        .or_else(|| variable("AWS_PROFILE"))
        .or_else(|| variable("AWS_DEFAULT_PROFILE"));
    let (disk, variables, files) = Default::default();
    let profiles = (profile::load(&disk, &variables, &files, None).await).map_err(|failure| {
        Error::bad_input(format!("cannot read AWS's settings: {}", causes(&failure)))
    })?;
    let find = |name: &str, origin: &str| {
        profiles.get_profile(name).ok_or_else(|| {
            Error::bad_input(format!("{origin} names `{name}`, which is no AWS profile"))
                .hint(text::suggest(name, profiles.profiles()))
        })
    };
    let chosen = match &named {
        Some((origin, name)) => Some(find(name, origin)?),
        None => profiles.get_profile("default"),
    };
    if let Some(profile) = chosen
        && let Some(source) = profile.get("role_arn").and(profile.get("source_profile"))
    {
        find(source, &format!("`{}`'s source_profile", profile.name()))?;
    }
    Ok(chosen.cloned())
}

/// Unlike the SDK, the AWS CLI passes over keys in the environment when it is given `--profile`, and
/// never takes the machine's role for a profile that names credentials. None where the two agree.
fn credentials(
    profile: &Profile,
    is_by_flag: bool,
    providers: &ProviderConfig,
) -> Option<CredentialsProviderChain> {
    let names_credentials = (CREDENTIAL_SETTINGS.iter()).any(|name| profile.get(name).is_some());
    let of_profile = ProfileFileCredentialsProvider::builder().configure(providers);
    let of_profile = of_profile.profile_name(profile.name()).build();
    match (names_credentials, is_by_flag) {
        (true, true) => Some(CredentialsProviderChain::first_try("Profile", of_profile)),
        (true, false) => {
            let of_environment = EnvironmentVariableCredentialsProvider::new();
            let chain = CredentialsProviderChain::first_try("Environment", of_environment);
            Some(chain.or_else("Profile", of_profile))
        }
        (false, true) => {
            let container = EcsCredentialsProvider::builder().configure(providers);
            let instance = ImdsCredentialsProvider::builder().configure(providers);
            let chain = CredentialsProviderChain::first_try("EcsContainer", container.build());
            Some(chain.or_else("Ec2InstanceMetadata", instance.build()))
        }
        (false, false) => None,
    }
}

fn http_client(scheme: &str) -> Result<SharedHttpClient> {
    let proxy = proxy(scheme)?;
    let client = aws_smithy_http_client::Builder::new();
    Ok(client.build_with_connector_fn(move |settings, runtime| {
        let mut connector = Connector::builder().proxy_config(proxy.clone());
        connector.set_connector_settings(settings.cloned());
        connector.set_sleep_impl(runtime.and_then(|runtime| runtime.sleep_impl()));
        (connector.tls_provider(Provider::Rustls(CryptoMode::Ring))).build()
    }))
}

/// `ProxyConfig::from_env` prefers the upper-case variables, and the AWS CLI the lower-case ones.
fn proxy(scheme: &str) -> Result<ProxyConfig> {
    let variable = |name: &str| {
        let value = env::var(name).or_else(|_| env::var(name.to_uppercase()));
        value.unwrap_or_default()
    };
    let name = format!("{scheme}_proxy");
    let url = match variable(&name) {
        url if url.is_empty() => return Ok(ProxyConfig::disabled()),
        url if url.contains("://") => url,
        host => format!("http://{host}"),
    };
    let proxy = match scheme {
        "http" => ProxyConfig::http(url),
        _ => ProxyConfig::https(url),
    };
    let proxy = proxy.or_bad_input(format_args!("cannot use {name}"))?;
    Ok(proxy.no_proxy(variable("no_proxy")))
}

/// The SDK's errors say little but for their sources.
pub fn causes(failure: &dyn std::error::Error) -> String {
    let causes = std::iter::successors(Some(failure), |error| error.source());
    text::join(causes, ": ")
}
