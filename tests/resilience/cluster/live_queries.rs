//! What a review asks the API server.

use std::time::Duration;

use serde_json::{Value, json};

use super::{PLANE, is_synced, relayed};
use crate::cluster::freshness;
use crate::cluster::relay::{Treatment, is_watch};
use crate::cluster::stack::{TEAM_LEAD, furnished_plane, store, wait_until_allowed};
use crate::support::objects::{READ, binding, cluster_role, permission, referring_role, role};
use crate::support::{Review, eventually};

#[test]
fn confirms_a_thousand_permissions_concurrently_while_the_rbac_watches_are_down() {
    const PERMISSIONS: usize = 991;
    let held = json!([permission("example.com", "*", &["get"]), permission("", "namespaces", &["list"])]);
    store(PLANE.api(), &[cluster_role("broad", held), binding("broad", "admin-of-example")]);
    eventually("the binding to take effect", || {
        PLANE.api().impersonating("admin-of-example").get("/api/v1/namespaces").succeeded()
    });
    let (rolegate, relay) = relayed();
    relay.treat(|request| match request {
        _ if is_watch(request) && request.contains("/clusterrole") => Treatment::Answer(503),
        _ if request.contains("subjectaccessreviews") => Treatment::Delay(Duration::from_millis(10)),
        _ => Treatment::Pass,
    });
    relay.cut();
    eventually("the bindings to be stale", || !is_synced(&rolegate, "ClusterRoleBinding"));

    let resources = Vec::from_iter((0..PERMISSIONS).map(|number| format!("things{number}")));
    let mut rules = Vec::from_iter(
        resources
            .chunks(5)
            .map(|some| json!({"apiGroups": ["example.com"], "resources": some, "verbs": ["get"]})),
    );
    let review = |rules: &[Value]| {
        Review::create(&role("long", json!({"customRules": rules}))).by("admin-of-example", &[])
    };
    review(&rules).send(&rolegate.https, "/validate?timeout=30s").allowed();
    let asked = relay.requests().iter().filter(|request| request.contains("subjectaccessreviews")).count();
    assert!(asked >= PERMISSIONS, "only {asked} permissions were confirmed");
    assert!((8..=32).contains(&relay.most_delayed()), "{} at once", relay.most_delayed());

    rules.insert(20, permission("example.com", "things0", &["delete"]));
    review(&rules).send(&rolegate.https, "/validate?timeout=30s").denied_by("privilege-escalation");
}

#[test]
fn counts_live_checks_and_retries_a_call_within_the_review() {
    let (rolegate, relay) = relayed();
    let review = Review::create(&referring_role("counted", &["apps-settings"], READ)).by(TEAM_LEAD, &[]);
    let checks = || {
        ["answered", "failed"]
            .map(|it| rolegate.metrics().sum("rolegate_live_checks_total", &[("result", it)]))
    };
    assert_eq!(checks(), [0.0, 0.0]);

    let mut faults = vec![Treatment::Answer(429), Treatment::Stall];
    relay.treat(move |request| {
        request.starts_with("POST").then(|| faults.pop()).flatten().unwrap_or(Treatment::Pass)
    });
    review.send(&rolegate.https, "/validate?timeout=30s").denied_by("privilege-escalation");
    assert_eq!(checks(), [1.0, 0.0]);

    relay.treat_matching("subjectaccessreviews", Treatment::Answer(503));
    rolegate.validate(&review).denied_by("check-unavailable");
    assert_eq!(checks(), [1.0, 1.0]);
}

#[test]
fn passes_the_requesters_uid_and_extra_to_subject_access_reviews() {
    let (stack, relay) = freshness::relayed(furnished_plane());
    wait_until_allowed(&stack, TEAM_LEAD, "/apis/auth.alauda.io/v1beta1/roletemplates");
    let mut scoped = stack.api().impersonating(TEAM_LEAD);
    scoped.http = (scoped.http.with_header("impersonate-uid", "uid-7"))
        .with_header("impersonate-extra-scopes.example.com", "user:info")
        .with_header("impersonate-extra-scopes.example.com", "user:check-access");
    scoped.create(&referring_role("scoped", &["apps-settings"], READ)).denied_by("privilege-escalation");

    let sent = relay.sent();
    let bodies =
        sent.split("\r\n\r\n").filter(|body| body.starts_with(r#"{"apiVersion":"authorization.k8s.io"#));
    let reviews = Vec::from_iter(
        bodies.map(|body| serde_json::Deserializer::from_str(body).into_iter::<Value>().next()),
    );
    assert!(!reviews.is_empty(), "{sent}");
    for review in reviews {
        let spec = &review.unwrap().unwrap()["spec"];
        assert_eq!(spec["extra"], json!({"scopes.example.com": ["user:info", "user:check-access"]}));
        assert_eq!([&spec["user"], &spec["uid"]], [TEAM_LEAD, "uid-7"]);
    }
}
