//! Findings as the API server gets them.

use rolegate::server::Reply;
use serde_json::Value;

use super::world::*;
use crate::support::Answer;
use crate::support::objects::referring_role;

fn answer(world: &World, object: &Value) -> Answer {
    let body = world.put(None, Some(object), |engine, request| {
        Reply::of("uid", request, &engine.validate(request)).encode()
    });
    Answer(serde_json::from_slice::<Value>(&body.unwrap()).unwrap()["response"].take())
}

#[test]
fn a_denial_is_forbidden_and_has_a_line_for_each_finding() {
    let answer = answer(
        &World::new(),
        &referring("apps-workloads get lsit; acp-namespace-resource-manage get; absent get"),
    );
    let message = r#"RoleTemplate "team" breaks 2 rules:
[forbidden-reference] spec.rules[1].functionResourceRef: "acp-namespace-resource-manage" is not allowed in a custom role; remove this entry
[invalid-verb] spec.rules[0].verbs[1]: "lsit" is not a verb; did you mean "list"?"#;
    assert_eq!(
        answer.0["status"],
        serde_json::json!({"code": 403, "reason": "Forbidden", "message": message})
    );
    assert!(answer.warnings()[0].starts_with(r#"RoleTemplate "team": [unknown-reference] spec.rules[2]"#));
    assert_eq!(answer.0["auditAnnotations"]["denied"], "forbidden-reference,invalid-verb");
}

#[test]
fn every_rule_shows_within_the_warning_budget() {
    let names = (0..3000)
        .flat_map(|number| [format!("absent-{number}"), format!("\u{1b}\n{}", "я".repeat(number % 300))]);
    let role = referring_role(&"n".repeat(253), &Vec::from_iter(names.chain(["*".into()])), &["lsit"]);
    let answer = answer(&World::new().configured("mode: audit"), &role);
    let expected = [
        "duplicate-reference",
        "forbidden-reference",
        "invalid-reference",
        "invalid-verb",
        "name-too-long",
        "unknown-reference",
    ];
    assert_eq!(answer.warned(), expected);
    let text = answer.warnings().concat();
    assert!(text.len() <= 4096 && !text.contains(char::is_control), "{text}");
    let verbs = Vec::from_iter(answer.warnings().into_iter().filter(|line| line.contains("[invalid-verb]")));
    assert!(verbs.last().unwrap().ends_with(&format!("(and {} more)", 6001 - verbs.len())), "{text}");
}
