//! Where a live table was read, so that a command can name the same place from any shell.

use std::env;

use aws_sdk_dynamodb::Client;

use super::live::Address;

#[derive(Debug, Clone, Default)]
pub struct Origin {
    pub region: Option<String>,
    /// None if no named profile gave the credentials.
    pub profile: Option<String>,
    pub endpoint_url: Option<String>,
}

impl Origin {
    pub(super) fn of(address: &Address, client: &Client) -> Self {
        let variable = |name: &str| env::var(name).ok().filter(|value| !value.is_empty());
        // Keys in the environment beat a profile that is named there.
        let profile = (variable("AWS_PROFILE").or_else(|| variable("AWS_DEFAULT_PROFILE")))
            .filter(|_| variable("AWS_ACCESS_KEY_ID").is_none());
        let endpoint_url =
            variable("AWS_ENDPOINT_URL_DYNAMODB").or_else(|| variable("AWS_ENDPOINT_URL"));
        Self {
            region: client.config().region().map(ToString::to_string),
            profile: address.profile.map(str::to_owned).or(profile),
            endpoint_url: address.endpoint_url.map(str::to_owned).or(endpoint_url),
        }
    }
}
