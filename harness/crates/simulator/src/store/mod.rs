//! The DynamoDB back ends. Each case gets a store of its own.

mod comparison;
mod embedded;
mod remote;

use serde_json::Value;

use base::error::{Error, Result};
pub use remote::answers;

/// DynamoDB's answer: an HTTP status and a JSON body.
#[derive(Debug, Clone)]
pub struct Answer {
    pub status: u16,
    pub body: Value,
}

pub trait Store {
    /// Runs one operation of DynamoDB's API. An error means that the store itself failed.
    fn call(&mut self, operation: &str, request: &Value) -> Result<Answer>;

    /// For the harness's own requests, which must succeed.
    fn must(&mut self, operation: &str, request: &Value) -> Result<Value> {
        match self.call(operation, request)? {
            Answer { status: 200, body } => Ok(body),
            Answer { body, .. } => Err(Error::unchecked(format!(
                "the store refused {operation}: {body}"
            ))),
        }
    }
}

/// What a run's stores come from. They are embedded by default.
#[derive(Default)]
pub struct Backend {
    emulator: Option<remote::Address>,
    /// What keeps the emulator running.
    _owner: Option<Box<dyn Send + Sync>>,
}

impl Backend {
    pub fn emulator(url: &str, owner: impl Send + Sync + 'static) -> Result<Self> {
        let address = remote::Address::new(url);
        remote::probe(&address)?;
        Ok(Self {
            emulator: Some(address),
            _owner: Some(Box::new(owner)),
        })
    }

    pub fn open(&self) -> Result<Box<dyn Store>> {
        let reference = embedded::Embedded::new()?;
        Ok(match self.emulator.as_ref().map(remote::Remote::new) {
            None => Box::new(reference),
            Some(emulator) => Box::new(comparison::Compared {
                emulator,
                reference,
            }),
        })
    }
}

/// The error that DynamoDB sends with status 400.
pub fn refusal(kind: &str, message: &str) -> Answer {
    let body = serde_json::json!({"__type": format!("com.amazonaws.dynamodb.v20120810#{kind}"), "message": message});
    Answer { status: 400, body }
}
