//! Creating a FunctionResource.

use serde_json::json;

use super::world::*;
use crate::support::objects::FORBIDDEN;

#[test]
fn judges_rules() {
    World::new().expect(
        function,
        &[
            ("apiGroup: null, bindScope: cluster, bindCluster: global, bindNamespacePart: project_ns", ""),
            ("bindNamespacePart: '', constraintScope: x, bindTargetNamespace: x, resourceNames: [x]", ""),
            ("resources: null, nonResourceURLs: [/logs]", ""),
            ("bindCluster: bussiness", "warn legacy-spelling"),
            ("bindScope: null", "deny invalid-binding"),
            ("bindCluster: all", "deny invalid-binding"),
            ("bindNamespacePart: project-ns", "deny invalid-binding"),
            ("resources: []", "deny invalid-resource-rule"),
            ("resources: jobs", "deny malformed-object"),
            ("verbs: [get]", "warn unknown-field"),
            ("apiGroup: '*', resources: [pods, '*']", "deny wildcard-grant"),
            ("apiGroup: '*', resources: ['*'], resourceNames: [one]", ""),
            ("resources: ['*']", ""),
        ],
    );
}

#[test]
fn rejects_one_without_rules() {
    let mut empty = function("");
    empty["spec"]["rules"] = json!([]);
    assert_outcome(&World::new().create(&empty), "deny invalid-resource-rule", "no rules");
}

#[test]
fn accepts_the_forbidden_grant_only_under_the_default_name_whatever_the_config_adds() {
    let mut everything = function("apiGroup: '*', resources: ['*']");
    let stricter = World::new().configured("forbiddenFunctionResources: [team-jobs]");
    assert_outcome(&stricter.create(&everything), "deny wildcard-grant", "an added name");
    everything["metadata"]["name"] = FORBIDDEN.into();
    assert_outcome(&stricter.create(&everything), "", "the default name");
    let cases = [
        ("team-jobs get", "deny forbidden-reference"),
        ("acp-namespace-resource-manage patch", "deny forbidden-reference"),
    ];
    stricter.expect(referring, &cases);
}

#[test]
fn forbidding_a_look_alike_never_loosens_the_ban_on_its_grant() {
    let world = World::new().storing(&[function("apiGroup: '*', resources: ['*']")]);
    let config = "rules: {forbidden-reference: warn}\nforbiddenFunctionResources: [team-jobs]";
    world
        .configured(config)
        .expect(referring, &[("team-jobs patch", "warn forbidden-reference, deny wildcard-grant")]);
}
