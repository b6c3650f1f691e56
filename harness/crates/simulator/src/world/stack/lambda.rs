//! Lambda's operations, except `Invoke`.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::{Code, Lambda, Stack};
use domain::build::Player;
use domain::build::REGION;
use domain::iam::ACCOUNT;
use domain::message::Reply;
use domain::request::Request;

impl Stack {
    pub(super) fn answer_lambda(&mut self, request: &Request, caller: &Player) -> Option<Reply> {
        let kind = self
            .named(request.function.as_deref())
            .map(|(kind, _)| kind);
        Some(
            match (
                request.operation.as_str(),
                kind.and_then(|kind| self.lambdas.get_mut(kind)),
            ) {
                ("TagResource", _) => Reply::new(204, ""),
                // `deploy` waits up to two minutes for any other state.
                ("ListEventSourceMappings", _) => {
                    Reply::new(200, json!({"EventSourceMappings": [{"State": "Disabled"}]}))
                }
                ("GetFunction" | "GetFunctionConfiguration" | "UpdateFunctionCode", None) => {
                    no_such_function()
                }
                ("GetFunction", Some(lambda)) => {
                    Reply::new(200, json!({"Configuration": configuration(lambda)}))
                }
                ("GetFunctionConfiguration", Some(lambda)) => {
                    Reply::new(200, configuration(lambda))
                }
                ("UpdateFunctionCode", Some(lambda)) => {
                    // The driver uploads the name of a zip that was made when the build was installed.
                    let package = String::from_utf8(
                        BASE64_STANDARD
                            .decode(request.body["ZipFile"].as_str()?)
                            .ok()?,
                    )
                    .ok()?;
                    lambda.code = Some(Code {
                        player: caller.clone(),
                        package,
                    });
                    Reply::new(200, configuration(lambda))
                }
                _ => return None,
            },
        )
    }
}

fn configuration(Lambda { function, code, .. }: &Lambda) -> Value {
    json!({
        "FunctionName": function.name,
        "FunctionArn": format!("arn:aws:lambda:{REGION}:{ACCOUNT}:function:{}", function.name),
        "CodeSha256": code.as_ref().map_or("placeholder", |code| &code.player.build.sha256),
        "Handler": function.handler,
        "Timeout": function.timeout_seconds,
        "Environment": {"Variables": function.environment},
        "State": "Active",
        "LastUpdateStatus": "Successful",
    })
}

pub fn no_such_function() -> Reply {
    lambda_error(404, "ResourceNotFoundException", "Function not found")
}

pub fn lambda_error(status: u16, kind: &str, message: &str) -> Reply {
    Reply::new(status, json!({"Type": "User", "Message": message}))
        .with_header("x-amzn-ErrorType", kind)
}
