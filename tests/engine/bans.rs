//! `forbiddenPermissions`.

use serde_json::json;

use super::world::*;
use crate::support::objects::{self, cluster_role, labelled, official, permission};

const BANNED: &str = "deny forbidden-permission";

fn banning(fields: &str) -> World {
    let quiet = "rules: {dangerous-permission: off, read-only-secrets: off}";
    World::new().configured(&format!("{quiet}\nforbiddenPermissions: [{{{fields}, reason: no credentials}}]"))
}

#[test]
fn rejects_a_banned_permission_by_any_wildcard_or_name() {
    banning("verbs: [get, list], resources: [secrets, pods/exec, '*.batch', '/logs/*']").expect(
        custom_rule,
        &[
            ("apiGroups: [''], resources: [secrets], verbs: [list]", BANNED),
            ("apiGroups: [''], resources: [secrets], verbs: ['*']", BANNED),
            ("apiGroups: [''], resources: [secrets], resourceNames: [one], verbs: [get]", BANNED),
            ("apiGroups: ['*'], resources: [secrets], verbs: [get]", BANNED),
            ("apiGroups: [''], resources: ['*'], verbs: [get]", BANNED),
            ("apiGroups: [''], resources: ['*/exec'], verbs: [get]", BANNED),
            ("apiGroups: [batch], resources: [jobs], verbs: [get]", BANNED),
            ("apiGroups: [''], nonResourceURLs: [/logs/a], verbs: [get]", BANNED),
            ("apiGroups: [''], nonResourceURLs: ['*'], verbs: [get]", BANNED),
            ("apiGroups: [''], nonResourceURLs: [/healthz], verbs: [get]", ""),
            ("apiGroups: [''], resources: [secrets], verbs: [create]", ""),
            ("apiGroups: [''], resources: [pods, pods/log], verbs: [get]", ""),
            ("apiGroups: [apps], resources: ['*'], verbs: [get]", ""),
        ],
    );
    let deleting = "apiGroups: [apps], resources: [deployments], verbs: [delete]";
    banning("verbs: [delete], resources: ['*']").expect(custom_rule, &[(deleting, BANNED)]);
}

#[test]
fn rejects_it_through_every_method_and_gives_the_reason() {
    let selected = labelled(cluster_role("reader", json!([permission("", "secrets", &["watch"])])), "a", "b");
    let world = banning("resources: [secrets]").storing(&[selected]);
    for role in [referring("apps-settings patch"), selecting("{matchLabels: {a: b}}")] {
        let verdict = world.create(&role);
        assert_outcome(&verdict, BANNED, "");
        assert!(lines(&verdict).contains("no credentials"), "{verdict:?}");
    }
}

#[test]
fn holds_only_for_the_custom_roles_that_it_names() {
    let named = |name: &str| objects::referring_role(name, &["apps-settings"], &["get"]);
    banning("resources: [secrets], roles: ['contractor-*']")
        .expect(named, &[("contractor-a", BANNED), ("team", "")]);
    let built_in = official(named("project-admin-system"), "project");
    assert_outcome(&banning("resources: [secrets]").create(&built_in), "", "built-in");
}

#[test]
fn tolerates_a_stored_role_until_it_gains_more_of_what_is_banned() {
    banning("verbs: [get, list], resources: [secrets]").expect_updates(
        referring,
        &[
            ("apps-settings get list", "apps-settings get", "warn forbidden-permission"),
            ("apps-settings get", "apps-settings get create", "warn forbidden-permission"),
            ("apps-settings get", "apps-settings get list", BANNED),
        ],
    );
}
