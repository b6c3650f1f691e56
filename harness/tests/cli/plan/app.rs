//! `plan --app`.

use super::{each, plan_in, tiny};

const PLAN: &str = "plan scan.json --from 0.14.0 --to 0.17.0 --no-aggregator --app app.py";

#[test]
fn what_the_operators_code_does_otherwise_is_found_with_its_line() {
    let desk = tiny("0.14.0");
    let helper = "import iniconfig
def culprit(error):
    return error.violations[0].limit_name";
    let app = "from zae_limiter import OnUnavailable, RateLimitExceeded
from shop.errors import culprit
def request(limiter, entity, resource, consume):
    try:
        with limiter.acquire(entity, resource, consume=consume, on_unavailable=OnUnavailable.ALLOW):
            return 200
    except RateLimitExceeded as error:
        return 429, culprit(error)";
    desk.write("src/shop/errors.py", helper)
        .write("app.py", app)
        .write("requirements.txt", "iniconfig==2.0.0")
        .run(&format!(
            "{PLAN} --source src --app-requirements requirements.txt"
        ))
        .exits(1);
    let plan = plan_in(&desk);
    let messages =
        Vec::from_iter(each(&plan["effects"], "message").map(|message| message.to_string()));
    let expected = [
        ["contention", "raises IndexError", "shop/errors.py:3"],
        ["a denied permission", "raises PermissionDenied", "app.py:5"],
    ];
    assert_eq!(messages.len(), expected.len(), "{messages:#?}");
    for (message, words) in messages.iter().zip(expected) {
        assert!(words.iter().all(|word| message.contains(word)), "{message}");
    }
}

#[test]
fn code_that_copes_passes_and_code_that_does_not_load_is_bad_input() {
    let desk = tiny("0.16.0");
    let plan = PLAN.replace("0.14.0", "0.16.0");
    let copes = "import random, uuid
async def request(limiter, entity, resource, consume):
    try:
        async with limiter.acquire(entity, resource, consume=consume):
            return {'id': str(uuid.uuid4()), 'status': 200}
    except Exception:
        return 503, random.random()";
    desk.write("app.py", copes).run(&plan).exits(0);
    for (app, cause) in [
        ("x = 1\nimport shop", "No module named 'shop', at app.py:2"),
        ("def request(:", "SyntaxError"),
        (
            "import os\ndef request(*_): os.environ['TIER']",
            "never gets as far as the limiter: today it raises KeyError",
        ),
        (
            "def request(limiter): pass",
            "too many positional arguments",
        ),
        ("", "it has no function `request("),
        (
            "import socket\nsocket.create_connection(('127.0.0.1', 9))",
            "socket",
        ),
    ] {
        desk.write("app.py", app).run(&plan).exits(2).says(cause);
    }
}

#[test]
fn an_object_is_compared_by_its_attributes_and_a_refusal_may_follow_its_limit() {
    let app = "from zae_limiter import RateLimitExceeded
class Response:
    def __init__(self, status, wait=0):
        self.status, self.wait = status, wait
async def request(limiter, entity, resource, consume):
    try:
        async with limiter.acquire(entity, resource, consume=consume):
            return Response(200)
    except RateLimitExceeded as error:
        return Response(429, error.retry_after_seconds)
    except Exception:
        return Response(503)";
    let manifest =
        "namespace: partners\nresources: { chat: { limits: { rpm: { capacity: 90 } } } }";
    let desk = tiny("0.14.0");
    desk.write("app.py", app)
        .write("limits.yaml", manifest)
        .run(&format!("{PLAN} --manifest limits.yaml"))
        .exits(1);
    let effects = plan_in(&desk)["effects"].take();
    assert_eq!(effects.as_array().unwrap().len(), 1, "{effects:#}");
    let message = effects[0]["message"].to_string();
    assert!(
        message.contains("On contention") && message.contains("'status': 429"),
        "{message}"
    );
}
