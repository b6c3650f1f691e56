//! An emulator behind a URL, which other cases and other programs may share.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde_json::{Value, json};
use ureq::Agent;

use super::{Answer, Store, refusal};
use base::error::{Error, Result};
use domain::build::{REGION, TABLE};

/// Where an emulator is, for all cases of a run.
#[derive(Clone)]
pub struct Address {
    url: String,
    /// Set once a request has timed out, so that no later case waits as long again.
    silence: Arc<OnceLock<Error>>,
}

impl Address {
    pub fn new(url: &str) -> Self {
        Self {
            url: url.to_owned(),
            silence: Arc::default(),
        }
    }
}

/// Stands between a case and the emulator, and gives the case's table a name of its own.
pub struct Remote {
    agent: Agent,
    address: Address,
    /// Never used twice, since an emulator may keep a deleted table's stream under its name.
    table: String,
    has_table: bool,
}

impl Remote {
    pub fn new(address: &Address) -> Self {
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .proxy(None)
            .max_redirects(0)
            .timeout_global(Some(Duration::from_secs(30)));
        Self {
            agent: config.build().into(),
            address: address.clone(),
            table: format!("{TABLE}-{:032x}", fastrand::u128(..)),
            has_table: false,
        }
    }

    pub fn url(&self) -> &str {
        &self.address.url
    }

    fn post(&self, operation: &str, request: &Value) -> Result<Answer> {
        let attempt = format!("the store at {} failed on {operation}", self.url());
        let failure = |cause: ureq::Error| {
            let error = Error::unchecked(format!("{attempt}: {cause}"));
            if matches!(cause, ureq::Error::Timeout(_)) {
                self.address.silence.get_or_init(|| error.clone());
            }
            error
        };
        let signature = format!(
            "Credential=dummy/20260101/{REGION}/dynamodb/aws4_request, SignedHeaders=host, Signature=0"
        );
        let mut response = (self.agent.post(self.url()))
            .header("Authorization", format!("AWS4-HMAC-SHA256 {signature}"))
            .header("Content-Type", "application/x-amz-json-1.0")
            .header("X-Amz-Date", "20260101T000000Z")
            .header("X-Amz-Target", format!("DynamoDB_20120810.{operation}"))
            .send(request.to_string())
            .map_err(failure)?;
        let status = response.status().as_u16();
        let text = response.body_mut().read_to_string().map_err(failure)?;
        match serde_json::from_str(&text) {
            Ok(body) if status == 200 || status == 400 => Ok(Answer { status, body }),
            _ => Err(Error::unchecked(format!(
                "{attempt}: status {status}: {}",
                base::text::shorten(&text, 200)
            ))),
        }
    }
}

impl Store for Remote {
    fn call(&mut self, operation: &str, request: &Value) -> Result<Answer> {
        if let Some(error) = self.address.silence.get() {
            return Err(error.clone());
        }
        let mut request = request.clone();
        if !rename(&mut request, TABLE, &self.table) {
            let message = "Requested resource not found";
            return Ok(refusal("ResourceNotFoundException", message));
        }
        // Seeded tokens repeat between cases, and a shared store would skip the repeat.
        if let Some(token) = request.get_mut("ClientRequestToken") {
            *token = host::files::sha256(format!("{}{token}", self.table))[..32].into();
        }
        self.has_table |= operation == "CreateTable";
        let mut answer = self.post(operation, &request)?;
        rename(&mut answer.body, &self.table, TABLE);
        Ok(answer)
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        if self.has_table {
            let _ = self.post("DeleteTable", &json!({"TableName": self.table}));
        }
    }
}

/// Renames a table wherever a request or an answer names it. False if it names any other.
fn rename(message: &mut Value, from: &str, to: &str) -> bool {
    let in_field = |(name, value): (&String, &mut Value)| match name.as_str() {
        "TableName" => std::mem::replace(value, to.into()) == from,
        "RequestItems" | "Responses" | "UnprocessedKeys" | "UnprocessedItems"
            if let Some(tables) = value.as_object_mut() =>
        {
            let entries = tables.remove(from);
            let names_no_other = tables.is_empty();
            tables.extend(entries.map(|entries| (to.to_owned(), entries)));
            names_no_other
        }
        "TransactItems" | "Put" | "Update" | "Delete" | "ConditionCheck" | "Get" | "Table"
        | "TableDescription" => rename(value, from, to),
        _ => true,
    };
    match message {
        Value::Array(parts) => parts.iter_mut().all(|part| rename(part, from, to)),
        Value::Object(fields) => fields.iter_mut().all(in_field),
        _ => true,
    }
}

/// Checks that an emulator has what zae-limiter needs of DynamoDB.
pub fn probe(address: &Address) -> Result<()> {
    let url = &address.url;
    let lacks = |what| {
        Error::unchecked(format!("the store at {url} lacks {what}")).hint("use `--store embedded`")
    };
    let mut store = Remote::new(address);
    let table = json!({
        "TableName": TABLE,
        "BillingMode": "PAY_PER_REQUEST",
        "AttributeDefinitions": [{"AttributeName": "id", "AttributeType": "S"}],
        "KeySchema": [{"AttributeName": "id", "KeyType": "HASH"}],
        "StreamSpecification": {"StreamEnabled": true, "StreamViewType": "NEW_AND_OLD_IMAGES"},
    });
    if store.must("CreateTable", &table)?["TableDescription"]["LatestStreamArn"].is_null() {
        return Err(lacks("streams"));
    }
    let put_once = json!({
        "TableName": TABLE,
        "Item": {"id": {"S": "probe"}},
        "ConditionExpression": "attribute_not_exists(id)",
        "ReturnValuesOnConditionCheckFailure": "ALL_OLD",
    });
    store.must("PutItem", &put_once)?;
    match store.call("PutItem", &put_once)?.body["Item"] {
        Value::Null => Err(lacks(
            "ReturnValuesOnConditionCheckFailure, which DynamoDB Local has from 2.2.0",
        )),
        _ => Ok(()),
    }
}

/// Whether anything answers DynamoDB's protocol at `url` yet.
pub fn answers(url: &str) -> bool {
    Remote::new(&Address::new(url))
        .call("DescribeTable", &json!({"TableName": TABLE}))
        .is_ok()
}
