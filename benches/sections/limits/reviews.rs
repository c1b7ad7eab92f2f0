//! The heaviest reviews that an API server can send.

use serde_json::{Value, json};

use super::{CAP_MEBIBYTES, light_review, probed};
use crate::Effort;
use crate::inputs::feature_names;
use crate::report::{memory, row, size, table, time};
use crate::servers::peak_memory;
use crate::support::objects::{FORBIDDEN, READ, policy, referring_role, role};
use crate::support::{Answer, Review, Rolegate};
use crate::timed::stopwatch;

/// A name, the body, and the rule that must deny it unless `limit-exceeded` does; `None` if it may pass.
type Case = (&'static str, String, Option<&'static str>);

fn words(count: usize, word: impl Fn(usize) -> String) -> Vec<String> {
    (0..count).map(word).collect()
}

fn by_author(object: &Value) -> String {
    Review::create(object).by("author", &[]).0.to_string()
}

/// At full size each object is close to the 3 MiB that the API server accepts.
fn cases(scale: usize) -> Vec<Case> {
    let by_admin = |object: &Value| Review::create(object).0.to_string();
    let mistyped = words(300 * scale, |number| format!("module1-generated-faeture{number}"));
    let forbidden = referring_role("heavy", &vec![FORBIDDEN; 300 * scale], &["get"]);
    let mut widened = forbidden.clone();
    widened["spec"]["rules"][150 * scale]["verbs"] = json!(["get", "delete"]);

    let list = |prefix: &'static str| words(500 * scale, |number| format!("{prefix}{number}"));
    let product = json!({"apiGroups": list("g"), "resources": list("r"), "resourceNames": list("n"), "verbs": list("v")});
    let filter = |allowed, denied| {
        let names = json!({"allowed": allowed, "denied": denied});
        policy("heavy", json!([{"type": "alerts", "visibility": "filtered", "filters": {"names": names}}]))
    };
    let patterns =
        filter(words(500 * scale, |n| format!("team-{n}-*")), words(500 * scale, |n| format!("*-{n}-?*x")));
    let explosive = filter(
        words(10 * scale, |n| format!("{}{n}", "a".repeat(900))),
        words(10 * scale, |n| format!("{}*b{n}", "*a".repeat(400))),
    );
    let mut expressions = policy("heavy", Value::Null);
    let selector = |number| json!({"selector": {"matchPattern": format!(r"^(\pL{{30}}){{30}}{number}$")}});
    expressions["spec"]["scope"]["clusters"]["rules"] = (0..300 * scale).map(selector).collect();
    let selector = |number| json!({"matchExpressions": [{"key": "offers", "operator": "Exists"}, {"key": "offers", "operator": "NotIn", "values": [format!("v{number}")]}]});
    let selectors: Value = (0..150 * scale).map(selector).collect();
    let selecting =
        role("heavy", json!({"aggregationRules": [{"scope": "cluster", "clusterRoleSelectors": selectors}]}));

    let mut nested = referring_role("heavy", &feature_names(9), READ);
    nested["metadata"]["managedFields"] = json!([{"fieldsV1": "DEEP"}]);
    let deep = format!("{}0{}", r#"{"f:a":"#.repeat(9990), "}".repeat(9990));
    let mut deep_spec = nested.clone();
    deep_spec["spec"]["rules"] = "DEEP".into();
    let deepen = |object| by_admin(object).replace("\"DEEP\"", &deep);

    vec![
        ("A finding in every rule", by_admin(&forbidden), Some("forbidden-reference")),
        (
            "An update that widens one of those",
            Review::update(&forbidden, &widened).0.to_string(),
            Some("forbidden-reference"),
        ),
        ("A name to suggest for every rule", by_admin(&referring_role("heavy", &mistyped, READ)), None),
        (
            "A product of four long lists",
            by_author(&role("heavy", json!({"customRules": [product]}))),
            Some("privilege-escalation"),
        ),
        ("Every pattern against every pattern", by_admin(&patterns), None),
        ("Patterns that would backtrack", by_admin(&explosive), None),
        ("Regular expressions with large automata", by_admin(&expressions), None),
        ("Selectors that each match every ClusterRole", by_admin(&selecting), None),
        ("10,000 levels in `managedFields`", deepen(&nested), None),
        ("10,000 levels in `spec`", deepen(&deep_spec), Some("malformed-object")),
    ]
}

pub fn run(effort: Effort, start: &dyn Fn() -> Rolegate) {
    let columns =
        ["Review", "Size", "Answer", "Its size", "Time", "Slowest light review beside it", "Peak memory"];
    table(&format!("Heavy reviews, under a cap of {CAP_MEBIBYTES} MiB"), &columns);
    let light = light_review();
    for (name, body, must_deny) in cases(effort.pick(100, 2)) {
        let rolegate = start();
        let send = || stopwatch(|| rolegate.https.post("/validate?timeout=10s", &body).unwrap().success());
        let ((reply, duration), _, slowest) = probed(|| drop(rolegate.validate(&light).allowed()), send);

        let answer = Answer(reply.json()["response"].take());
        let denials = answer.denials();
        let is_expected = |rule: &String| rule == "limit-exceeded" || Some(rule.as_str()) == must_deny;
        let is_right =
            if answer.is_allowed() { must_deny.is_none() } else { denials.iter().any(is_expected) };
        assert!(is_right, "{name}: {:.1000}", reply.text);

        let verdict = if answer.is_allowed() { "allowed".into() } else { denials.join(", ") };
        let duration = time(duration);
        let peak = memory(peak_memory(&rolegate.process));
        row!(name, size(body.len()), verdict, size(reply.text.len()), duration, time(slowest), peak);
    }
}
