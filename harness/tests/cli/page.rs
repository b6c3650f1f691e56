//! index.html: the plot of a breach, and the filters in a real browser.

use serde_json::{Value, json};

use crate::SMALL;
use crate::support::{Desk, Ran};

#[test]
fn the_plot_marks_the_step_whose_write_minted_the_excess() {
    let desk = Desk::new();
    desk.run("gate over-admission/one-batch*lambda=old --against 0.14.0")
        .exits(0);
    let caption = "They diverge in step 8: the table holds 5 where the model has 0. \
                   A caller sees it in step 10.";
    assert!(desk.read("reports/latest/index.html").contains(caption));
}

/// Opens the page at a phone's width, uses each filter, and notes the cases that can then be seen.
const USER: &str = r#"<pre id="seen"></pre><iframe src="reports/latest/index.html" width="360"></iframe>
<script>
onload = () => {
  const page = frames[0].document, form = page.getElementById("filters");
  const cases = [...page.querySelectorAll(".case")];
  const shown = (name, value) => {
    form.reset();
    form.elements[name].value = value;
    form.elements[name].dispatchEvent(new Event("input", { bubbles: true }));
    return cases.filter((one) => one.checkVisibility()).map((one) => one.id).sort();
  };
  const old = [...form.elements.build].find((one) => one.text === "0.16.0").value;
  const result = {
    text: shown("text", "SIX minute"),
    status: shown("status", "pass"),
    build: shown("build", old),
    none: shown("text", ""),
  };
  page.querySelectorAll("details").forEach((one) => (one.open = true));
  result.overflows = page.documentElement.scrollWidth > page.documentElement.clientWidth;
  seen.textContent = JSON.stringify(result);
};
</script>"#;

#[test]
#[ignore = "needs Chromium"]
fn in_a_browser_the_filters_work_and_a_phone_needs_no_sideways_scrolling() {
    let desk = Desk::new();
    let six = SMALL.replace("Five", "Six").replace("5 } }\n", "6 } }\n");
    desk.write("team/five.yaml", SMALL.replace("0.17.0", ">=0.16"))
        .write("team/six.yaml", six)
        .write("user.html", USER)
        .run("run team --against 0.16.0")
        .exits(1);
    let options = "--headless --no-sandbox --disable-background-networking --user-data-dir=profile \
                   --allow-file-access-from-files --dump-dom user.html";
    let mut browser = desk.without_aws("chromium");
    let page = Ran::of(browser.args(options.split_whitespace())).exits(0);
    let seen = page.stdout.split_once("<pre id=\"seen\">").unwrap().1;
    let seen: Value = serde_json::from_str(seen.split_once("</pre>").unwrap().0).unwrap();
    let expected = json!({
        "text": ["team/six/app=0.17.0"],
        "status": ["team/five/app=0.16.0", "team/five/app=0.17.0"],
        "build": ["team/five/app=0.16.0"],
        "none": [],
        "overflows": false,
    });
    assert_eq!(seen, expected);
}
