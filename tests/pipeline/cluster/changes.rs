//! `check --base`, `check --cluster` and the webhook agree on changes to every judged kind.

use std::collections::BTreeSet;

use rolegate::model::JudgedKind;
use serde_json::{Value, json};
use strum::VariantArray;

use super::plane_with;
use crate::pipeline::findings;
use crate::support::objects::{
    FORBIDDEN, OFFICIAL, READ, aggregating_role, binding, cluster_role, field_policy, function_resource,
    labelled, list, metric_source, permission, referring_role,
};
use crate::support::{ADMIN, Rolegate, Scratch, eventually, rolegate_command, run};

const AUTHOR: &str = "team-lead";
const TOLERATED: &[&str] = &["get", "update"];

/// The rules that deny, and those that warn.
type Rules = [BTreeSet<String>; 2];

enum Write {
    Apply(Value),
    Delete(Value),
}

fn selected(resource: &str) -> Value {
    let group = if resource == "*" { "*" } else { "" };
    labelled(cluster_role("shop-view", json!([permission(group, resource, &["get"])])), "team", "shop")
}

fn user_binding(role: &str, group: &str) -> Value {
    json!({
        "apiVersion": "auth.alauda.io/v1",
        "kind": "UserBinding",
        "metadata": {"name": "shop"},
        "spec": {
            "roleRef": role,
            "scope": "namespace",
            "subjects": [{"kind": "Group", "name": group}],
            "constraint": [{"cluster": "prod", "project": "shop", "namespace": "shop"}],
        },
    })
}

fn built_in() -> Value {
    labelled(referring_role("namespace-admin-system", &[FORBIDDEN], &["*"]), OFFICIAL, "true")
}

/// What is stored before each change. The role `old` has a fault from before the webhook was installed.
fn stored() -> Vec<Value> {
    let writes = ["get", "create", "update", "patch", "delete"];
    let editor = json!([
        permission("auth.alauda.io", "*", &writes),
        permission("clusterpulse.io", "*", &writes),
        permission("", "pods", READ),
    ]);
    vec![
        cluster_role("editor", editor),
        binding("editor", AUTHOR),
        function_resource(FORBIDDEN, "*", &["*"]),
        function_resource("shop-pods", "", &["pods"]),
        function_resource("shop-maps", "", &["configmaps"]),
        referring_role("old", &[FORBIDDEN], TOLERATED),
        referring_role("reader", &["shop-pods"], READ),
        built_in(),
        selected("pods"),
        aggregating_role("auditor", json!({"team": "shop"})),
        user_binding("reader", "shop"),
        metric_source("disk", &["tier"]),
        field_policy("by-tier", "disk", "tier"),
    ]
}

/// Each change, who makes it, and the rule that denies it.
fn changes() -> Vec<(Write, &'static str, Option<&'static str>)> {
    use Write::{Apply, Delete};
    vec![
        (Apply(referring_role("old", &[FORBIDDEN], TOLERATED)), AUTHOR, None),
        (Apply(referring_role("old", &[FORBIDDEN], &["update"])), AUTHOR, None),
        (
            Apply(referring_role("old", &[FORBIDDEN], &["get", "update", "delete"])),
            ADMIN,
            Some("forbidden-reference"),
        ),
        (Apply(referring_role("reader", &["shop-pods", "shop-maps"], READ)), ADMIN, None),
        (
            Apply(referring_role("reader", &["shop-pods", "shop-maps"], READ)),
            AUTHOR,
            Some("privilege-escalation"),
        ),
        (Delete(referring_role("reader", &["shop-pods"], READ)), ADMIN, None),
        (Delete(built_in()), AUTHOR, Some("built-in-protected")),
        (Apply(function_resource("shop-pods", "", &["pods", "services"])), ADMIN, None),
        (Apply(function_resource("shop-maps", "", &["pods"])), AUTHOR, Some("privilege-escalation")),
        (Delete(function_resource("shop-maps", "", &["configmaps"])), ADMIN, None),
        (Apply(selected("services")), ADMIN, None),
        (Apply(selected("*")), ADMIN, Some("wildcard-grant")),
        (Apply(user_binding("reader", "others")), AUTHOR, None),
        (Apply(user_binding("absent", "shop")), ADMIN, None),
        (Apply(user_binding("old", "shop")), AUTHOR, Some("privilege-escalation")),
        (Apply(metric_source("disk", &["tier", "zone"])), AUTHOR, None),
        (Apply(metric_source("disk", &["class"])), AUTHOR, Some("unfilterable-field")),
        (Apply(labelled(field_policy("by-tier", "disk", "tier"), "team", "shop")), AUTHOR, None),
        (Apply(field_policy("by-tier", "disk", "zone")), AUTHOR, Some("unfilterable-field")),
    ]
}

#[test]
fn agrees_on_changes_to_every_judged_kind() {
    let (plane, scratch) = (plane_with(&[]), Scratch::new());
    for object in stored() {
        plane.api().apply(&object).success();
    }
    let rolegate = Rolegate::builder().env("KUBECONFIG", plane.kubeconfig(ADMIN)).args(["--cluster"]).start();
    plane.register(&rolegate);
    let reader = "/apis/auth.alauda.io/v1beta1/roletemplates/reader";
    eventually("the author's binding", || plane.api_as(AUTHOR).get(reader).succeeded());
    scratch.write("base.json", list(&stored()).to_string());

    let by_check = |arguments: &str, user: &str| -> Rules {
        let mut command = rolegate_command();
        command.current_dir(scratch.path()).env("KUBECONFIG", plane.kubeconfig(ADMIN));
        command.args(["check", "--output=json", "--as", user]).args(arguments.split(' '));
        let report = run(command.args((user == ADMIN).then_some("--as-group=system:masters"))).json();
        assert!(report["errors"].is_null(), "{report:#}");
        ["deny", "warn"].map(|action| {
            let found = findings(&report).filter(|(_, finding)| finding["action"] == action);
            found.map(|(_, finding)| finding["rule"].as_str().unwrap().to_owned()).collect()
        })
    };
    let mut denied_kinds = BTreeSet::new();
    for (write, user, denial) in changes() {
        let (Write::Apply(object) | Write::Delete(object)) = &write;
        let api = plane.api_as(user).dry_run();
        let mut tree = stored();
        tree.retain(|it| {
            (&it["kind"], &it["metadata"]["name"]) != (&object["kind"], &object["metadata"]["name"])
        });
        let reply = match write {
            Write::Apply(_) => {
                tree.push(object.clone());
                api.apply(object)
            }
            Write::Delete(_) => api.delete(object),
        };
        let denials = if reply.succeeded() { Vec::new() } else { reply.denials() };
        assert_eq!(denials, Vec::from_iter(denial), "{user}: {object}\n{}", reply.text);
        assert_eq!(reply.succeeded(), denial.is_none(), "{user}: {object}\n{}", reply.text);
        denied_kinds.extend(denial.map(|_| object["kind"].as_str().unwrap().to_owned()));

        let webhook: Rules = [denials, reply.warned()].map(BTreeSet::from_iter);
        scratch.write("tree.json", list(&tree).to_string());
        let with_base = by_check("tree.json --base base.json --catalog base.json --prune", user);
        assert_eq!(with_base, webhook, "--base, {user}: {object}");
        if matches!(write, Write::Apply(_)) {
            assert_eq!(by_check("tree.json --cluster", user), webhook, "--cluster, {user}: {object}");
        }
    }
    assert_eq!(denied_kinds, JudgedKind::VARIANTS.iter().map(ToString::to_string).collect());
}
