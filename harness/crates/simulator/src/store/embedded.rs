//! dynoxide, in this process, with a fresh database.

use dynoxide::Database;
use dynoxide::storage_backend::ManualClock;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Answer, Store, refusal};
use base::error::{Context, Error, Result};

const TABLE_ID: &str = "00000000-0000-4000-8000-000000000000";

pub struct Embedded(Database);

impl Embedded {
    pub fn new() -> Result<Self> {
        // The world sweeps expired items itself, so this clock only dates tables.
        Database::memory_with_clock(ManualClock::new(0).arc())
            .map(Self)
            .or_unchecked("cannot start the embedded store")
    }

    fn run<In: DeserializeOwned, Out: Serialize>(
        &self,
        action: fn(&Database, In) -> dynoxide::Result<Out>,
        request: &Value,
    ) -> Result<Answer> {
        let request = match In::deserialize(request) {
            Ok(request) => request,
            Err(cause) => return Ok(refusal("ValidationException", &cause.to_string())),
        };
        let (status, body) = match action(&self.0, request) {
            Ok(response) => (200, serde_json::to_value(response)),
            Err(error) if error.status_code() >= 500 => {
                return Err(error).or_unchecked("the embedded store failed");
            }
            Err(error) => (error.status_code(), serde_json::from_str(&error.to_json())),
        };
        Ok(Answer {
            status,
            body: body.or_unchecked("cannot encode the embedded store's answer")?,
        })
    }
}

/// A table's description holds a random id and the real time. Neither may reach an actor.
fn repeatable(mut answer: Answer) -> Answer {
    fn pin(value: &mut Value) {
        for (name, field) in value.as_object_mut().into_iter().flatten() {
            match name.as_str() {
                "TableId" => *field = TABLE_ID.into(),
                _ if name.ends_with("DateTime") => *field = 0.into(),
                _ => pin(field),
            }
        }
    }
    pin(&mut answer.body);
    answer
}

impl Store for Embedded {
    fn call(&mut self, operation: &str, request: &Value) -> Result<Answer> {
        match operation {
            "BatchGetItem" => self.run(Database::batch_get_item, request),
            "BatchWriteItem" => self.run(Database::batch_write_item, request),
            "CreateTable" => self.run(Database::create_table, request).map(repeatable),
            "DeleteItem" => self.run(Database::delete_item, request),
            "DeleteTable" => self.run(Database::delete_table, request).map(repeatable),
            "DescribeTable" => self.run(Database::describe_table, request).map(repeatable),
            "GetItem" => self.run(Database::get_item, request),
            "PutItem" => self.run(Database::put_item, request),
            "Query" => self.run(Database::query, request),
            "Scan" => self.run(Database::scan, request),
            "TransactGetItems" => self.run(Database::transact_get_items, request),
            "TransactWriteItems" => self.run(Database::transact_write_items, request),
            "UpdateItem" => self.run(Database::update_item, request),
            _ => Err(Error::unchecked(format!(
                "the embedded store does not know {operation}"
            ))),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn two_stores_describe_one_table_alike() {
        let definition = json!({
            "TableName": "limits",
            "BillingMode": "PAY_PER_REQUEST",
            "KeySchema": [{"AttributeName": "PK", "KeyType": "HASH"}],
            "AttributeDefinitions": [{"AttributeName": "PK", "AttributeType": "S"}],
            "StreamSpecification": {"StreamEnabled": true, "StreamViewType": "NEW_IMAGE"},
        });
        let [first, second] = [(); 2].map(|()| {
            let mut store = Embedded::new().unwrap();
            store.must("CreateTable", &definition).unwrap();
            let name = json!({"TableName": "limits"});
            store.must("DescribeTable", &name).unwrap()
        });
        assert_eq!(first, second);
        assert_eq!(first["Table"]["CreationDateTime"], 0);
    }
}
