//! Policies and MetricSources behind a real API server.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::fixtures::*;
use super::updates::for_users;
use crate::cluster::stack::{ROLEGATE, Stack, assert_mentions, store};
use crate::engine::world::{denying, listing};
use crate::support::objects::metric_source;
use crate::support::{Finished, eventually, rolegate_command, run, yaml};

/// The patterns of the stored Allows of each group.
fn neighbours() -> Vec<(&'static str, String)> {
    let ordinary = (0..300).map(|number| ("ordinary", format!(r"^(dev|test)-{number}-[a-z]+\d*$")));
    let costly = [("unicode", r"^[\pL\pN-]{1,253}$".to_owned()), ("hostile", "a.{40}$".to_owned())];
    ordinary.chain(costly).collect()
}

fn for_group(policy: Value, name: &str, group: &str) -> Value {
    named(with(policy, &format!("identity: {{subjects: {{groups: [{group}]}}}}")), name)
}

fn oversized(users: usize) -> Value {
    named(for_users(0..users), "oversized")
}

static STACK: LazyLock<Stack> = LazyLock::new(|| {
    let allows = neighbours().into_iter().enumerate();
    let allows = allows.map(|(number, (group, pattern))| {
        for_group(with_rules(&pattern), &format!("stored-{number}"), group)
    });
    let dependent =
        for_group(listing(&filtering("disk", "fields: {tier: {denied: [gold]}}")), "dependent", "storage");
    Stack::start(&Vec::from_iter(allows.chain([oversized(10_010), disks(), dependent])))
});

#[test]
fn no_stored_policy_can_make_a_deny_fail() {
    for (group, rules, warnings) in [
        ("unicode", "[prod-eu]", &["policy-conflict"][..]),
        ("ordinary", "[prod-eu]", &[]),
        ("ordinary", "-[0-9]$", &[]),
        ("ordinary", "-eu$", &["policy-conflict"]),
        ("hostile", "-eu$", &["policy-conflict"]),
    ] {
        let deny = denying(for_group(with_rules(rules), "block", group));
        let mut warned = STACK.api().dry_run().create(&deny).success().warned();
        warned.dedup();
        assert_eq!(warned, warnings, "{group} {rules}");
        let on_top = with(deny, "identity: {priority: 900}");
        assert!(STACK.api().dry_run().create(&on_top).success().warnings.is_empty(), "{group} {rules}");
    }
    let deny = denying(for_group(with_rules("-eu$"), "block", "hostile"));
    assert_mentions(&STACK.api().dry_run().create(&deny).success().warnings.concat(), &["cut short"]);
}

#[test]
fn the_limit_on_subjects_refuses_a_new_policy_and_lets_a_stored_one_be_trimmed() {
    let api = STACK.api().dry_run();
    api.create(&named(for_users(0..10_001), "new")).denied_by("limit-exceeded");
    api.patch(&oversized(0), &oversized(10_011)).denied_by("limit-exceeded");
    api.patch(&oversized(0), &oversized(10_005)).success();
}

#[test]
fn a_field_that_a_policy_filters_by_cannot_be_renamed() {
    let api = STACK.api().dry_run();
    let renamed = json!({"spec": {"fields": [{"name": "level", "path": "spec.tier"}]}});
    api.patch(&disks(), &renamed).denied_by("unfilterable-field");
    api.delete(&disks()).success();

    // The policy comes first, and the source follows before the watch can be relied on to have seen it.
    let early = for_group(listing(&filtering("tape", "fields: {owner: {denied: [x]}}")), "early", "archive");
    STACK.api().create(&early).success();
    api.create(&metric_source("tape", &["tier"])).denied_by("unfilterable-field");
    api.create(&metric_source("tape", &["owner"])).success();
}

#[test]
fn access_reads_a_users_openshift_groups_where_it_can() {
    let ask = |reader: &str| -> Finished {
        let line = "access disk --as ann --on prod-eu --cluster";
        run(rolegate_command().args(line.split(' ')).env("KUBECONFIG", STACK.kubeconfig(reader)))
    };
    let without = ask(ROLEGATE);
    assert!(without.code == Some(1) && without.stdout.contains("groups were not looked up"), "{without:?}");

    let definition = yaml(
        "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: groups.user.openshift.io}, \
          spec: {group: user.openshift.io, scope: Cluster, names: {kind: Group, plural: groups}, versions: [{name: v1, \
          served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}",
    );
    store(STACK.api(), &[definition]);
    let group =
        yaml("{apiVersion: user.openshift.io/v1, kind: Group, metadata: {name: storage}, users: [ann]}");
    eventually("groups to be served", || STACK.api().create(&group).succeeded());
    let with_groups = ask(crate::cluster::stack::OPERATOR).success();
    assert_mentions(&with_groups.stdout, &["disk: filtered", "OpenShift groups are storage"]);
    assert_mentions(&ask(ROLEGATE).stdout, &["groups were not looked up", "cannot list"]);
}
