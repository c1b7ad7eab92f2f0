//! Creating a MonitorAccessPolicy.

use serde_json::Value;

use super::world::*;
use crate::support::objects::metric_source;

fn selector(text: &str) -> Value {
    policy(&cluster_rule(&format!("selector: {{{text}}}")))
}

/// One type, filtered by the fields after its name.
fn filtered(text: &str) -> Value {
    let (name, fields) = text.split_once(' ').unwrap_or((text, ""));
    listing(&format!("{{type: {name}, visibility: filtered, {fields}}}"))
}

#[test]
fn judges_identity_access_and_validity() {
    World::new().expect(
        policy,
        &[
            ("identity: {priority: 1}", ""),
            ("identity: {priority: 10000}", ""),
            ("identity: {priority: 0}", "deny invalid-value"),
            ("identity: {priority: 10001}", "deny invalid-value"),
            ("identity: {priority: high}", "deny malformed-object"),
            ("identity: {subjects: {users: ['']}}", "deny invalid-value"),
            ("identity: {subjects: {serviceAccounts: [{name: ''}]}}", "deny invalid-value"),
            ("identity: {subjects: {groups: []}}", "warn no-subjects"),
            ("identity: {subjects: {groups: ['system:serviceaccounts']}}", "warn broad-subject"),
            ("identity: {subjects: {groups: ['system:serviceaccounts']}}, access: {effect: Deny}", ""),
            ("access: {effect: deny}", "deny invalid-value"),
            ("access: null", "deny malformed-object"),
            ("access: {effect: Deny}, scope: {clusters: {default: deny, rules: null}}", "deny ineffective-deny"),
            ("scope: {clusters: {default: everything}}", "deny invalid-value"),
            ("scope: {clusters: {default: all}}", "warn legacy-spelling"),
            ("lifecycle: {validity: {notAfter: '9999-12-31T23:59:59Z'}}", ""),
            ("lifecycle: {validity: {notAfter: '2030-01-01 00:00:00Z'}}", "deny invalid-validity"),
            ("lifecycle: {validity: {notAfter: '2026-12-31T23:59:59Z'}}", "warn expired-policy"),
            (
                "lifecycle: {validity: {notBefore: '2030-01-01T00:00:00Z', notAfter: '2030-01-01T01:00:00+02:00'}}",
                "deny invalid-validity",
            ),
        ],
    );
}

#[test]
fn judges_cluster_selectors() {
    let (longest, too_long) =
        (format!("matchPattern: ^{}", "a".repeat(255)), format!("matchPattern: ^{}", "a".repeat(256)));
    World::new().expect(
        selector,
        &[
            ("matchPattern: '.*'", ""),
            ("matchPattern: 'dev-.*'", ""),
            ("matchPattern: '^a{,3}$'", ""),
            (&longest, ""),
            (&too_long, "deny invalid-pattern"),
            ("matchPattern: 'a{1001}'", "deny invalid-pattern"),
            ("matchPattern: '(?x)a b'", "deny invalid-pattern"),
            ("matchPattern: 'prod-*'", "warn misleading-pattern"),
            ("matchPattern: prod", "warn misleading-pattern"),
            ("matchNames: ['prod-*']", "warn misleading-pattern"),
            ("matchNames: ['']", "deny invalid-value"),
            ("", "deny empty-cluster-selector"),
            ("matchNames: [], matchLabels: {}", "deny empty-cluster-selector"),
            ("environment: production", "warn legacy-spelling, warn unenforced-setting"),
            ("environment: production, matchNames: [a]", "deny invalid-value"),
            ("matchName: prod", "warn unknown-field, deny empty-cluster-selector"),
            ("replicas: 3", "warn unknown-field, deny empty-cluster-selector"),
        ],
    );
    let blind = policy(&cluster_rule("selector: {matchNames: [a]}, permissions: {view: false}"));
    assert_outcome(&World::new().create(&blind), "deny ineffective-filter", "view: false");
}

#[test]
fn judges_wildcards_as_clusterpulse_compiles_them() {
    World::new().expect(
        |lists| filtered(&format!("operators filters: {{names: {{{lists}}}}}")),
        &[
            ("allowed: ['app-*', 'a.b?', '* * * * *', 'literal(']", ""),
            ("allowed: ['app-(*']", "deny invalid-pattern"),
            ("denied: ['app-(*']", "deny invalid-pattern"),
            ("allowed: ['a|*']", "deny invalid-pattern"),
            ("denied: ['a|*']", "warn misleading-pattern"),
            ("allowed: ['prod-[ab]*']", "warn misleading-pattern"),
            ("allowed: [app-secret], denied: ['*-secret']", "warn contradictory-setting"),
            ("allowed: ['app-*'], denied: [app-secret]", ""),
            ("allowed: [], denied: []", "deny ineffective-filter"),
        ],
    );
}

#[test]
fn judges_filters_against_their_type() {
    let mut cluster_scoped = metric_source("disk", &["tier"]);
    cluster_scoped["spec"]["source"]["scope"] = "Cluster".into();
    let mut elsewhere = metric_source("remote", &["tier"]);
    elsewhere["metadata"]["namespace"] = "other".into();
    World::new().storing(&[cluster_scoped, elsewhere]).expect(
        filtered,
        &[
            ("operators", "deny ineffective-filter"),
            ("operators filters: {namespaces: {allowed: [a]}}", ""),
            ("nodes filters: {namespaces: {allowed: [a]}}", "deny ineffective-filter"),
            ("alerts filters: {namespaces: {allowed: [a]}}", "deny ineffective-filter"),
            ("disk filters: {namespaces: {allowed: [a]}}", "deny ineffective-filter"),
            ("operators filters: {fields: {phase: {denied: [Failed]}}}", "deny ineffective-filter"),
            ("volume filters: {namespaces: {allowed: [a]}, fields: {phase: {allowed: [Bound]}}}", ""),
            ("volume filters: {fields: {tier: {allowed: [a]}}}", "deny unfilterable-field"),
            ("volume aggregations: {exclude: [total_bytes]}", ""),
            ("volume aggregations: {exclude: [total]}", "warn unknown-aggregation"),
            (
                "volume aggregations: {include: [volume_count], exclude: [total_bytes]}",
                "warn contradictory-setting",
            ),
            ("remote filters: {fields: {other: {allowed: [a]}}}", "warn unknown-resource-type"),
        ],
    );
}

#[test]
fn only_warns_about_the_filters_of_a_deny() {
    World::new().expect(
        |types| denying(listing(types)),
        &[
            ("{type: operators, visibility: filtered}", "warn ineffective-filter"),
            ("{type: operators}, {type: operators}", "warn duplicate-resource-type"),
            (
                "{type: volume, filters: {fields: {tier: {allowed: [a]}}}}",
                "warn unfilterable-field, warn contradictory-setting",
            ),
        ],
    );
}

#[test]
fn judges_the_rest_of_a_policy_with_legacy_resources() {
    let legacy = policy(&cluster_rule("selector: {}, resources: {pods: {visibility: all}}"));
    assert_outcome(&World::new().create(&legacy), "deny empty-cluster-selector, warn legacy-resources", "");
}
