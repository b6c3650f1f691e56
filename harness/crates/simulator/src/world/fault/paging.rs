//! Ends a page of a query or a scan early.
//!
//! Only the absence of `LastEvaluatedKey` says that there is no more, however few items a page has.
//! <https://docs.aws.amazon.com/amazondynamodb/latest/developerguide/Query.Pagination.html>

use serde_json::{Value, json};

use crate::store::Answer;
use base::error::Result;
use domain::script::{Injection, Rules};
use domain::table::{Item, Key};

/// The partition of the cursor that ends an empty page. Its sort key holds where that page began.
const UNREAD: &str = "unread";

/// Answers `body` by way of `read`. No two pages in a row are empty, so a caller gets to the end.
pub fn serve(
    body: &Value,
    injection: Option<Injection>,
    rules: Rules,
    read: impl FnOnce(&Value) -> Result<Answer>,
) -> Result<Answer> {
    let mut body = body.clone();
    let cursor = Key::in_json(&body["ExclusiveStartKey"]).filter(|key| key.pk == UNREAD);
    if let (Some(cursor), Some(fields)) = (&cursor, body.as_object_mut()) {
        match serde_json::from_str(&cursor.sk) {
            Ok(start @ Value::Object(_)) => fields.insert("ExclusiveStartKey".into(), start),
            _ => fields.remove("ExclusiveStartKey"),
        };
    }
    if rules.has_short_pages || injection == Some(Injection::ShortPage) {
        body["Limit"] = body["Limit"].as_i64().unwrap_or(1).min(1).into();
    }
    let mut answer = read(&body)?;
    let may_be_empty = rules.has_short_pages || injection == Some(Injection::EmptyPage);
    if may_be_empty && cursor.is_none() && answer.status == 200 {
        let cursor = Item::with_key(&Key {
            pk: UNREAD.to_owned(),
            sk: body["ExclusiveStartKey"].to_string(),
        });
        answer.body = json!({"Count": 0, "ScannedCount": 0, "LastEvaluatedKey": cursor});
        if body["Select"] != "COUNT" {
            answer.body["Items"] = json!([]);
        }
    }
    Ok(answer)
}
