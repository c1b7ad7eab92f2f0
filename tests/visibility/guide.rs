//! Each example and troubleshooting case of ClusterPulse's guide to custom resource access, in its order.

use serde_json::{Value, json};

use crate::preview::fixtures::*;
use crate::support::{corpus, objects_in};

const BUILT_IN: [&str; 6] = ["nodes", "namespaces", "pods", "operators", "alerts", "events"];

fn granting(resources: &str) -> Folder {
    monitored(&[allow("example", 100, resources)])
}

fn custom_types(answer: &Value) -> Vec<&str> {
    each(&answer["types"], "type").into_iter().filter(|name| !BUILT_IN.contains(name)).collect()
}

#[test]
fn a_custom_type_is_hidden_until_granted() {
    granting("[]").assert_verdicts(&[("pvc", "hidden"), ("nodes", "visible")]);
}

#[test]
fn full_access_of_the_corpus() {
    let folder = monitored(&objects_in(corpus("guides/monitoraccesspolicy-pvc-full-access.yaml")));
    let answer = folder.json("access pvc --as-group storage-admins --on any-cluster");
    assert_eq!(answer["types"][0]["verdict"], "visible");
    assert_eq!(answer["types"][0]["policy"], "pvc-full-access");
    assert_eq!(shown_aggregations(&answer), AGGREGATIONS);
    assert_eq!(custom_types(&folder.json("access --as-group storage-admins --on any-cluster")), ["pvc"]);
    folder.assert_verdicts(&[("pvc", "hidden")]);
}

#[test]
fn filter_by_namespace() {
    let folder = granting(
        "[{type: pvc, visibility: filtered, filters: {namespaces: {allowed: [app-*, shared-*], denied: [shared-admin]}}}]",
    );
    folder.assert_verdicts(&[
        ("pvc", "filtered"),
        ("pvc -n app-web", "visible"),
        ("pvc -n shared-data", "visible"),
        ("pvc -n kube-system", "hidden"),
        ("pvc -n shared-admin", "hidden"),
    ]);
    assert_eq!(
        folder.access("pvc -n shared-admin")["types"][0]["path"],
        "spec.scope.clusters.rules[0].resources[0].filters.namespaces.denied[0]"
    );
    granting("[{type: pvc, filters: {namespaces: {allowed: ['app-?']}}}]")
        .assert_verdicts(&[("pvc -n app-1", "visible"), ("pvc -n app-12", "hidden")]);
}

#[test]
fn filter_by_resource_name() {
    granting("[{type: certificate, visibility: filtered, filters: {names: {allowed: [public-*], denied: ['*-internal']}}}]")
        .assert_verdicts(&[
            ("certificate --name public-web", "visible"),
            ("certificate --name public-web-internal", "hidden"),
            ("certificate --name private", "hidden"),
        ]);
}

#[test]
fn filter_by_field_values() {
    let fields = "{storageClass: {allowed: [gp3, io2]}, phase: {denied: [Failed]}}";
    granting(&format!("[{{type: pvc, visibility: filtered, filters: {{fields: {fields}}}}}]"))
        .assert_verdicts(&[
            ("pvc --field storageClass=io2 --field phase=Bound", "visible"),
            ("pvc --field storageClass=gp2 --field phase=Bound", "hidden"),
            ("pvc --field storageClass=gp3 --field phase=Failed", "hidden"),
            ("pvc --field storageClass=gp3", "filtered"),
        ]);
}

#[test]
fn include_and_exclude_lists() {
    for (lists, shown, notes) in [
        ("include: [total_pvcs, by_storage_class]", &["total_pvcs", "by_storage_class"][..], &[][..]),
        ("exclude: [cost_estimate]", &AGGREGATIONS[..3], &[]),
        ("include: [total_pvcs], exclude: [cost_estimate]", &["total_pvcs"], &[]),
        ("include: [total_pvcs], exclude: [total_pvcs]", &[], &["include-and-exclude"]),
    ] {
        let answer =
            granting(&format!("[{{type: pvc, visibility: all, aggregations: {{{lists}}}}}]")).access("pvc");
        assert_eq!(shown_aggregations(&answer), shown, "{lists}");
        assert_eq!(each(&answer["notes"], "id"), notes, "{lists}");
    }
}

#[test]
fn combined_filters_must_all_pass() {
    let folder = granting(
        "- type: pvc\n  visibility: filtered\n  aggregations: {include: [total_pvcs, total_capacity]}\n  filters:\n    \
         {namespaces: {allowed: [prod-*]}, names: {denied: ['*-temp']}, \
          fields: {phase: {allowed: [Bound]}, storageClass: {allowed: [gp3]}}}",
    );
    let passing = "pvc -n prod-db --name data --field phase=Bound --field storageClass=gp3";
    let answer = folder.access(passing);
    assert_eq!(answer["types"][0]["verdict"], "visible");
    assert_eq!(shown_aggregations(&answer), ["total_pvcs", "total_capacity"]);
    let order = ["namespaces", "names", "fields.phase", "fields.storageClass"];
    assert_eq!(each(&answer["types"][0]["filters"], "filter"), order);

    let failing = [("prod-db", "dev-db"), ("data", "data-temp"), ("Bound", "Pending"), ("gp3", "io2")];
    for (position, (good, bad)) in failing.into_iter().enumerate() {
        let answer = &folder.access(&passing.replace(good, bad))["types"][0];
        let mut outcomes = ["passes"; 4];
        outcomes[position] = "hides";
        assert_eq!(each(&answer["filters"], "outcome"), outcomes);
        assert_eq!(
            (&answer["verdict"], &answer["path"]),
            (&json!("hidden"), &answer["filters"][position]["path"])
        );
    }
}

#[test]
fn several_custom_types_in_one_policy() {
    let resources = "[{type: pvc, visibility: all}, \
        {type: certificate, visibility: filtered, filters: {namespaces: {allowed: [app-*]}}}, \
        {type: cronjob, visibility: filtered, filters: {fields: {schedule: {denied: ['* * * * *']}}}}]";
    let folder = monitored(&[allow("example", 100, resources), source("backup")]);
    assert_eq!(custom_types(&folder.access("")), ["certificate", "cronjob", "pvc"]);
    folder.assert_verdicts(&[
        ("pvc", "visible"),
        ("certificate -n app-web", "visible"),
        ("certificate -n other", "hidden"),
        ("cronjob --field schedule=@daily", "visible"),
        ("backup", "hidden"),
    ]);
    // Each star is a wildcard, so the entry hides every schedule of five fields.
    for schedule in ["schedule=* * * * *", "schedule=0 3 * * 1"] {
        let finished = folder.run_with("access cronjob --as-group team --on prod --field", &[schedule]);
        assert_eq!(finished.code, Some(1), "{finished:?}");
    }
}

#[test]
fn complete_example_of_the_corpus() {
    let mut policies = objects_in(corpus("guides/monitoraccesspolicy-team-storage-access.yaml"));
    let as_written = monitored(&policies)
        .json("access pvc --as-group team-alpha --on eu --cluster-label environment=production");
    assert_eq!(as_written["types"][0]["verdict"], "hidden");
    assert_eq!(each(&as_written["notes"], "id"), ["cluster-labels"]);

    policies[0]["spec"]["scope"]["clusters"]["rules"][0]["selector"] = json!({"matchNames": ["production"]});
    let folder = monitored(&policies);
    let ask = |cluster: &str, question: &str| {
        folder.json(&format!("access --as-group team-alpha --on {cluster} {question}"))
    };
    for (environment, question, verdict) in [
        ("production", "namespaces --name alpha-web", "visible"),
        ("production", "namespaces --name beta-web", "hidden"),
        ("production", "pvc -n alpha-web --field storageClass=gp3", "visible"),
        ("production", "pvc -n alpha-web --field storageClass=io2", "hidden"),
        ("production", "pvc -n beta-web --field storageClass=gp3", "hidden"),
        ("production", "certificate", "visible"),
        ("production", "cronjob", "hidden"),
        ("staging", "certificate", "hidden"),
    ] {
        assert_eq!(ask(environment, question)["types"][0]["verdict"], verdict, "{environment}: {question}");
    }
    let answer = ask("production", "pvc");
    assert_eq!(shown_aggregations(&answer), AGGREGATIONS[..3]);
    assert_eq!(answer["notes"], json!([]));
}

#[test]
fn aggregations_are_recomputed_unless_the_source_says_otherwise() {
    let policy = allow("example", 100, "[{type: pvc, filters: {namespaces: {allowed: [alpha-*]}}}]");
    for (rbac, recomputed) in [("{}", true), ("{filterAggregations: false}", false)] {
        let source = changed(source("pvc"), &format!("spec: {{rbac: {rbac}}}"));
        // With no resource left, a recomputed aggregation is still shown, and is empty.
        let answer = Folder::with_catalog(&[policy.clone(), source]).access("pvc -n beta");
        assert_eq!(answer["types"][0]["verdict"], "hidden");
        assert_eq!(answer["types"][0]["recomputed"], recomputed);
        assert_eq!(shown_aggregations(&answer), AGGREGATIONS);
    }
}

#[test]
fn troubleshooting_a_type_that_is_not_visible() {
    let grant = || allow("example", 100, "[{type: pvc}]");
    let unnamed = changed(source("pvc"), "spec: {rbac: {resourceTypeName: null}}");
    for (objects, cause) in [
        (vec![grant()], "no MetricSource"),
        (vec![grant(), unnamed], "no MetricSource"),
        (vec![allow("example", 100, "[{type: pvcs}]"), source("pvc")], "unless a policy lists it"),
        (vec![allow("example", 100, "[{type: pvc, visibility: none}]"), source("pvc")], "visibility is none"),
        (
            vec![changed(grant(), "spec: {identity: {subjects: {groups: [other]}}}")],
            "no policy names this user",
        ),
        (vec![changed(grant(), "spec: {access: {enabled: false}}")], "no live policy"),
    ] {
        let answer = &Folder::with_catalog(&objects).access("pvc")["types"][0];
        assert_eq!(answer["verdict"], "hidden");
        assert!(answer["reason"].as_str().unwrap().contains(cause), "{answer}");
    }
}

#[test]
fn troubleshooting_more_filtering_than_expected() {
    let grant = allow("grant", 100, "[{type: pvc}]");
    let narrow = allow("narrow", 200, "[{type: pvc, filters: {names: {allowed: [logs]}}}]");
    for (other, verdict, decider) in [
        (deny("freeze", 200, "[]"), "hidden", "freeze"),
        (deny("freeze", 50, "[]"), "visible", "grant"),
        (narrow, "hidden", "narrow"),
    ] {
        let answer = &monitored(&[grant.clone(), other]).access("pvc --name data")["types"][0];
        assert_eq!((&answer["verdict"], &answer["policy"]), (&json!(verdict), &json!(decider)));
    }
}

#[test]
fn troubleshooting_missing_aggregations() {
    let answer =
        granting("[{type: pvc, aggregations: {include: [total_pvc, total_capacity]}}]").access("pvc");
    assert_eq!(shown_aggregations(&answer), ["total_capacity"]);
    assert_eq!(answer["types"][0]["aggregations"][0]["reason"], "not in include");
    assert!(
        answer["notes"][0]["message"].as_str().unwrap().contains(r#"no aggregation "total_pvc""#),
        "{answer}"
    );
}
