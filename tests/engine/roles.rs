//! Creating a RoleTemplate.

use serde_json::{Value, json};

use super::world::*;
use crate::support::objects::{self, FORBIDDEN, LEVEL, OFFICIAL, cluster_role, labelled, permission};
use crate::support::yaml;

fn named(name: &str, official: &str, mut role: Value) -> Value {
    role["metadata"]["name"] = name.into();
    labelled(role, OFFICIAL, official)
}

#[test]
fn judges_references() {
    let look_alike = objects::function_resource("look-alike", "*", &["*"]);
    World::new().storing(&[look_alike]).expect(
        referring,
        &[
            ("apps-workloads get list watch create update patch delete deletecollection *", ""),
            ("acp-namespace-resource-manage update", "deny forbidden-reference"),
            ("* update", "deny forbidden-reference, deny wildcard-grant"),
            ("look-alike update", "deny wildcard-grant"),
            ("Apps-Workloads get", "deny invalid-reference"),
            ("acp-* get", "deny invalid-reference"),
            ("apps-workloads", "deny invalid-verb"),
            ("apps-workloads GET", "deny invalid-verb"),
            ("apps-workloads escalate", "deny invalid-verb"),
            ("absent get", "warn unknown-reference"),
            ("apps-workloads get; apps-workloads list", "warn duplicate-reference"),
            ("apps-settings get list", "warn read-only-secrets"),
            ("apps-settings get; apps-workloads update", ""),
        ],
    );
}

#[test]
fn skips_lookups_without_a_catalog() {
    let cases = [("absent get", ""), ("apps-settings get", ""), ("* get", "deny forbidden-reference")];
    World::without_catalog().expect(referring, &cases);
}

#[test]
fn judges_custom_rules() {
    World::new().expect(
        custom_rule,
        &[
            ("apiGroups: ['*'], resources: ['*'], verbs: [patch]", "deny wildcard-grant"),
            ("apiGroups: [apps, '*'], resources: [pods, '*'], verbs: [patch]", "deny wildcard-grant"),
            ("apiGroup: '*', resources: ['*'], verbs: [patch]", "warn legacy-spelling, deny wildcard-grant"),
            ("apiGroups: ['*'], resources: ['*'], resourceNames: [], verbs: [patch]", "deny wildcard-grant"),
            (
                "apiGroups: ['*'], resources: ['*'], resourceNames: [a], verbs: [patch]",
                "warn dangerous-permission",
            ),
            ("apiGroups: ['*'], resources: [pods], verbs: [patch]", ""),
            ("apiGroups: [apps], resources: ['*'], verbs: ['*']", ""),
            ("apiGroups: [''], resources: ['*'], verbs: [patch]", "warn dangerous-permission"),
            (
                "apiGroups: [rbac.authorization.k8s.io], resources: ['*'], verbs: [patch]",
                "warn dangerous-permission",
            ),
            ("apiGroups: [''], resources: [secrets], verbs: [watch]", "warn read-only-secrets"),
            ("apiGroups: [apps], verbs: [get]", "deny invalid-custom-rule"),
            ("resources: [pods], verbs: [get]", "deny invalid-custom-rule"),
            (
                "apiGroups: [''], resources: [pods], nonResourceURLs: [/a], verbs: [get]",
                "deny invalid-custom-rule",
            ),
            ("apiGroups: [''], nonResourceURLs: ['*', /healthz, '/logs/*'], verbs: [get]", ""),
            ("nonResourceURLs: [/healthz], verbs: [get]", "warn invalid-custom-rule"),
            ("apiGroups: [''], nonResourceURLs: [healthz], verbs: [get]", "deny invalid-custom-rule"),
            ("apiGroups: [''], nonResourceURLs: ['/a/*/b'], verbs: [get]", "deny invalid-custom-rule"),
        ],
    );
}

#[test]
fn tells_a_mistyped_verb_from_an_invented_one() {
    World::new().expect(
        |verbs| custom_rule(&format!("apiGroups: [apps], resources: [deployments], verbs: [{verbs}]")),
        &[
            ("use, approve, sign, attest", ""),
            ("", "deny invalid-verb"),
            ("List", "deny invalid-verb"),
            ("udpate", "deny invalid-verb"),
            ("deletes", "deny invalid-verb"),
            ("archive", "warn unusual-verb"),
            ("escalate, bind, impersonate", "warn dangerous-permission"),
        ],
    );
}

#[test]
fn judges_selectors() {
    let everything =
        |name, key| labelled(cluster_role(name, json!([permission("*", "*", &["*"])])), key, "true");
    let mut gatherer = labelled(cluster_role("gatherer", json!([])), "gathers", "true");
    gatherer["aggregationRule"] = json!({"clusterRoleSelectors": [{"matchLabels": {"root": "true"}}]});
    let stored =
        [everything("root", "root"), everything("offered", "rbac.cpaas.io/aggregate-to-all"), gatherer];
    World::new().storing(&stored).expect(
        selecting,
        &[
            ("{matchLabels: {rbac.cpaas.io/aggregate-to-scope-business-ns: 'true'}}", ""),
            ("", "deny invalid-selector"),
            ("{matchLabels: {'a b': c}}", "deny invalid-selector"),
            ("{matchLabels: {a: 'b c'}}", "deny invalid-selector"),
            ("{matchExpressions: [{key: a, operator: Exists, values: [b]}]}", "deny invalid-selector"),
            (
                "{matchLabels: {a: b}, matchExpressions: [{key: a, operator: Equals}]}",
                "deny invalid-selector",
            ),
            ("{matchLabels: {root: 'true'}}", "deny wildcard-grant"),
            ("{matchExpressions: [{key: root, operator: Exists}]}", "deny wildcard-grant"),
            ("{matchLabels: {gathers: 'true'}}", "deny wildcard-grant"),
            ("{matchLabels: {rbac.cpaas.io/aggregate-to-all: 'true'}}", "warn dangerous-permission"),
            ("{matchLabels: {root: 'false'}}", "warn selector-matches-nothing"),
            (
                "{matchLabels: {rbac.cpaas.io/aggregate-to-scope-cluster: 'true'}}",
                "warn selector-matches-nothing, warn scope-label-mismatch",
            ),
        ],
    );
    let rejected = "deny selector-matches-everything";
    let negative = "{matchExpressions: [{key: a, operator: NotIn, values: [b]}]}";
    World::without_catalog()
        .expect(selecting, &[("{}", rejected), ("{matchLabels: {}}", rejected), (negative, rejected)]);
}

#[test]
fn names_the_term_that_nothing_satisfies() {
    let selector = "{matchLabels: {rbac.cpaas.io/aggregate-to-batch-operator: 'true', tier: gold}}";
    let found = lines(&World::new().create(&selecting(selector)));
    assert!(found.contains(r#"none satisfies "tier": "gold""#), "{found}");
}

#[test]
fn takes_rules_or_aggregation_but_not_both() {
    let with = |fields: &str| {
        let mut role = selecting("{matchLabels: {a: b}}");
        json_patch::merge(&mut role["spec"], &yaml(&format!("{{{fields}}}")));
        role
    };
    World::without_catalog().expect(
        with,
        &[
            ("rules: []", ""),
            ("customRules: [{apiGroups: [apps], resources: [deployments], verbs: [get]}]", ""),
            ("rules: [{functionResourceRef: a, verbs: [get]}]", "deny rules-aggregation-conflict"),
            ("aggregationRules: []", "warn empty-role"),
        ],
    );
}

#[test]
fn is_built_in_only_by_both_name_and_label() {
    let (world, role) = (World::new(), referring(&format!("{FORBIDDEN} *")));
    for (name, official, expected) in [
        ("namespace-admin-system", "true", ""),
        ("legacy-namespace-admin-system", "true", ""),
        ("namespace-admin-system", "false", "deny forbidden-reference"),
        ("namespace-admin-system-copy", "true", "deny forbidden-reference, warn official-label"),
    ] {
        assert_outcome(&world.create(&named(name, official, role.clone())), expected, name);
    }
}

#[test]
fn judges_metadata() {
    let (world, role) = (World::new(), referring("apps-workloads get"));
    let at_level = |level: &str| labelled(role.clone(), LEVEL, level);
    let rejected = "deny invalid-level";
    world.expect(
        at_level,
        &[("platform", ""), ("cluster", ""), ("project", ""), ("Project", rejected), ("", rejected)],
    );
    let of_length = |length: &str| named(&"a".repeat(length.parse().unwrap()), "false", role.clone());
    world.expect(of_length, &[("63", ""), ("64", "warn name-too-long")]);

    let mut unlabelled = role;
    unlabelled["metadata"]["labels"] = Value::Null;
    assert_outcome(&world.create(&unlabelled), rejected, "no level");
}

#[test]
fn retires_references_by_version() {
    for (version, expected) in [
        ("4.2.9", ""),
        ("4.3", "warn retired-method"),
        ("v4.5", "deny retired-method"),
        ("4.10", "deny retired-method"),
    ] {
        let world = World::new().configured(&format!("acpVersion: '{version}'"));
        assert_outcome(&world.create(&referring("apps-workloads get")), expected, version);
        let built_in = named("project-admin-system", "true", referring("apps-workloads get"));
        assert_outcome(&world.create(&built_in), "", version);
    }
}

#[test]
fn names_every_fault_of_a_malformed_object_and_no_echo() {
    let spec = "rules: [{functionResourceRef: 7, verbs: [get]}, {verbs: get}, {functionResourceRef: '*', verbs: [patch]}], \
                customRules: null, rule: []";
    let verdict = World::without_catalog().create(&role(spec));
    let found = Vec::from_iter(verdict.findings.iter().map(|it| format!("{} {}", it.rule, it.path)));
    let expected = [
        "malformed-object spec.rules[0].functionResourceRef",
        "malformed-object spec.rules[1].verbs",
        "malformed-object spec.rules[1].functionResourceRef",
        "unknown-field spec.rule",
        "forbidden-reference spec.rules[2].functionResourceRef",
    ];
    assert_eq!(found, expected);
}

#[test]
fn warns_on_deleting_a_role_that_bindings_name() {
    let binding =
        |name: &str, spec: Value| json!({"kind": "UserBinding", "metadata": {"name": name}, "spec": spec});
    let by_label = labelled(binding("by-label", json!({})), "auth.cpaas.io/role.name", "team");
    let stored = [
        binding("by-field", json!({"roleRef": "team"})),
        by_label,
        binding("other", json!({"roleRef": "x"})),
    ];
    let broken = referring("* lsit");
    let verdict = World::new().storing(&stored).delete(&broken);
    assert_outcome(&verdict, "warn still-referenced", "in use");
    assert!(lines(&verdict).contains(r#": "by-field", "by-label";"#), "{verdict:?}");
    assert_outcome(&World::new().delete(&broken), "", "unused");
}

#[test]
fn rejects_more_values_than_a_review_reads() {
    let huge =
        objects::referring_role("team", &["apps-workloads"], &vec!["get"; rolegate::model::MAX_VALUES]);
    let world = World::new();
    assert_outcome(&world.create(&huge), "deny limit-exceeded", "created");
    assert_outcome(&world.update(&huge, &labelled(huge.clone(), "a", "b")), "", "relabelled");
    assert_outcome(&world.update(&huge, &referring("apps-workloads get")), "", "trimmed");
}

#[test]
fn finds_dangerous_permissions_by_their_effect_through_every_method() {
    const DANGER: &str = "warn dangerous-permission";
    let (acp, rbac) = ("auth.alauda.io", "rbac.authorization.k8s.io");
    for (group, resource, verb, expected) in [
        (rbac, "clusterroles", "*", DANGER),
        (rbac, "clusterroles", "get", ""),
        (rbac, "rolebindings", "create", DANGER),
        (acp, "roletemplates", "*", DANGER),
        (acp, "userbindings", "patch", DANGER),
        (acp, "userbindings", "list", ""),
        (acp, "functionresources", "update", DANGER),
        ("admissionregistration.k8s.io", "*", "delete", DANGER),
        ("", "serviceaccounts", "*", DANGER),
        ("", "serviceaccounts", "create", ""),
        ("", "serviceaccounts/token", "create", DANGER),
        ("*", "*/proxy", "get", DANGER),
        ("apps", "deployments", "*", ""),
    ] {
        let rule = permission(group, resource, &[verb]);
        let selected = labelled(cluster_role("selected", json!([rule])), "a", "b");
        let world =
            World::new().storing(&[selected, objects::function_resource("referred", group, &[resource])]);
        let written_out = objects::role("team", json!({"customRules": [rule]}));
        for role in [written_out, referring(&format!("referred {verb}")), selecting("{matchLabels: {a: b}}")]
        {
            assert_outcome(&world.create(&role), expected, &format!("{verb} {resource} in {role}"));
        }
    }
}

#[test]
fn lists_every_danger_of_a_role_in_one_finding() {
    let rules =
        [permission("", "nodes/proxy", &["get"]), permission("auth.alauda.io", "userbindings", &["create"])];
    let verdict = World::new().create(&objects::role("team", json!({"customRules": rules})));
    let [finding] = verdict.findings.as_slice() else { panic!("{verdict:#?}") };
    assert!(
        finding.message.contains("nodes/proxy") && finding.message.contains("write UserBindings"),
        "{finding}"
    );
}

#[test]
fn says_nothing_about_the_dead_references_of_a_built_in_role() {
    let built_in = named("project-admin-system", "true", referring("absent get"));
    assert_outcome(&World::new().create(&built_in), "", "built-in");
}
