//! `--store`: which DynamoDB the cases run on.

use std::fmt::{self, Display};
use std::str::FromStr;

use container::Container;

use base::error::Result;
use simulator::store::{self, Backend};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Choice {
    #[default]
    Embedded,
    DynamoDbLocal,
    Url(String),
}

impl FromStr for Choice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "embedded" => Ok(Self::Embedded),
            "dynamodb-local" => Ok(Self::DynamoDbLocal),
            url if url
                .strip_prefix("http://")
                .is_some_and(|host| !host.is_empty()) =>
            {
                Ok(Self::Url(url.to_owned()))
            }
            _ => Err("use `embedded`, `dynamodb-local`, or the http:// URL of an emulator".into()),
        }
    }
}

impl Display for Choice {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Embedded => "embedded",
            Self::DynamoDbLocal => "dynamodb-local",
            Self::Url(url) => url,
        })
    }
}

impl Choice {
    pub fn start(&self) -> Result<Backend> {
        match self {
            Self::Embedded => Ok(Backend::default()),
            Self::Url(url) => Backend::emulator(url, ()),
            Self::DynamoDbLocal => {
                let container = Container::start(store::answers)?;
                Backend::emulator(&container.url.clone(), container)
            }
        }
    }
}
