//! `forbiddenAccess` in the engine, and in `check`.

use rolegate::catalog::State;
use rolegate::engine::{Config, Verdict};
use rolegate::model::Kind;
use serde_json::{Value, json};

use super::fixtures::{allow, deny, listing, with};
use super::work::estate;
use crate::engine::world::World;
use crate::support::objects::{list, metric_source};
use crate::support::{Scratch, rolegate_command, run};

pub const BAN: &str =
    "forbiddenAccess: [{groups: [contractors], clusters: ['prod-*'], reason: data stays in house}]";

fn world(stored: &[Value]) -> World {
    World::new().storing(stored).configured(BAN)
}

fn banning(types: &str, stored: &[Value]) -> World {
    World::new().storing(stored).configured(&BAN.replace("reason", &format!("types: [{types}], reason")))
}

pub fn staff() -> Value {
    allow("staff", 100, "staff", "^prod-")
}

pub fn guard() -> Value {
    deny("guard", 900, "contractors", "^prod-")
}

/// The lines of the findings under `forbidden-access`, which must all deny.
fn breaches(verdict: Verdict) -> String {
    assert!(verdict.findings.iter().all(|it| it.rule.to_string() != "limit-exceeded"), "{verdict:#?}");
    let found = verdict.findings.iter().filter(|it| it.rule.to_string() == "forbidden-access");
    found.inspect(|it| assert_eq!(it.action.to_string(), "deny")).map(ToString::to_string).collect()
}

#[track_caller]
fn assert_breach(verdict: Verdict, part: &str) {
    let found = breaches(verdict);
    assert!(found.contains(part), "{part:?} is not in {found:?}");
}

#[test]
fn an_allow_for_any_group_needs_a_deny_above_it() {
    assert_breach(
        world(&[]).create(&staff()),
        "shows the cluster, for example to group \"contractors\" and group \"staff\" on cluster \"prod-a\". \
         forbiddenAccess bans that (reason: \"data stays in house\"). To fix it, add a Deny for group \"contractors\"",
    );
    assert_eq!(breaches(world(&[guard()]).create(&staff())), "");
    assert_eq!(breaches(world(&[]).create(&allow("dev", 100, "contractors", "^dev-"))), "");
    assert_breach(world(&[]).create(&allow("dev", 100, "contractors", "dev-")), "\"prod-dev-a\"");
    assert_breach(world(&[guard()]).create(&with(staff(), "identity/priority", 900)), "\"prod-a\"");
    let expiring = with(guard(), "lifecycle/validity/notAfter", "2040-01-01T00:00:00Z");
    assert_breach(world(&[expiring]).create(&staff()), "at 2040-01-01T00:00:01Z");
}

#[test]
fn a_deny_that_protects_cannot_be_weakened() {
    for (path, value) in [
        ("access/enabled", json!(false)),
        ("identity/priority", json!(100)),
        ("identity/subjects/groups/0", json!("contractor")),
        ("scope/clusters/rules/0/selector/matchPattern", json!("^prod-eu")),
        ("lifecycle/validity/notBefore", json!("2040-01-01T00:00:00Z")),
    ] {
        let weaker = with(guard(), path, value);
        assert_breach(
            world(&[guard(), staff()]).update(&guard(), &weaker),
            "the Allow \"staff\" shows the cluster",
        );
        assert_eq!(breaches(world(&[guard()]).update(&guard(), &weaker)), "", "{path}");
        assert_eq!(breaches(world(&[weaker.clone(), staff()]).update(&weaker, &guard())), "", "{path}");
    }
}

#[test]
fn the_way_out_stays_open_while_something_leaks() {
    let hard = allow("hard", 100, "staff", "a.{40}$");
    let world = world(&[staff(), hard.clone()]);
    let partial = deny("guard", 900, "contractors", "^prod-eu-");
    assert_eq!(breaches(world.create(&partial)), "");
    assert_eq!(breaches(world.update(&partial, &deny("guard", 901, "contractors", "^prod-e"))), "");
    assert_eq!(breaches(world.update(&staff(), &allow("staff", 99, "staff", "^prod-eu-"))), "");
    assert_eq!(breaches(world.update(&staff(), &allow("staff", 100, "staff", "^(prod|dev)-"))), "");
    assert_eq!(breaches(world.update(&hard, &with(hard.clone(), "access/enabled", false))), "");
    assert_eq!(breaches(world.delete(&guard())), "");
    assert_breach(world.create(&hard), "cannot be ruled out");
}

#[test]
fn a_leaking_allow_may_not_show_more() {
    let old = allow("staff", 100, "staff", "^prod-eu-");
    let world = world(&[old.clone(), allow("other", 200, "staff", "^prod-")]);
    assert_breach(world.update(&old, &staff()), "\"prod-a\"");
    assert_breach(
        world.update(&old, &with(old.clone(), "identity/subjects/groups", json!(["guests"]))),
        "\"guests\"",
    );
}

#[test]
fn a_ban_on_types_leaves_the_cluster_and_the_other_types() {
    let hiding = json!([{"type": "nodes", "visibility": "none"}]);
    let without_nodes = with(staff(), "scope/clusters/rules/0/resources", hiding);
    assert_eq!(breaches(banning("nodes, disk", &[]).create(&without_nodes)), "");
    assert_breach(banning("nodes", &[]).create(&staff()), "shows type \"nodes\"");
    // The MetricSource can be added at any later time.
    assert_breach(banning("disk", &[]).create(&listing(staff(), "disk", json!({}))), "shows type \"disk\"");

    let lifting = with(allow("lifting", 200, "guests", "^dev-"), "scope/clusters/default", "allow");
    assert_breach(
        banning("nodes", std::slice::from_ref(&without_nodes)).create(&lifting),
        "shows type \"nodes\"",
    );
    assert_breach(banning("nodes", &[lifting]).create(&without_nodes), "the Allow \"lifting\" then shows");
}

#[test]
fn an_allow_above_the_deny_uncovers_a_custom_type_below_it() {
    let (below, above) = (listing(staff(), "disk", json!({})), allow("above", 950, "guests", "^prod-"));
    assert_eq!(breaches(banning("disk", &[guard()]).create(&below)), "");
    assert_eq!(breaches(banning("disk", &[guard()]).create(&above)), "");
    assert_breach(
        banning("disk", &[guard(), below.clone()]).create(&above),
        "the Allow \"staff\" then shows",
    );
    assert_breach(banning("disk", &[guard(), above]).create(&below), "shows type \"disk\"");
}

#[test]
fn a_metric_source_cannot_uncover_a_banned_type() {
    let source =
        with(metric_source("disk", &["tier"]), "aggregations", json!([{"name": "all", "function": "count"}]));
    let hiding_all = listing(staff(), "disk", json!({"names": {"denied": ["*"]}}));
    let world = banning("disk", &[source.clone(), hiding_all.clone()]);
    assert_eq!(breaches(world.create(&hiding_all)), "");
    let unfiltered = with(source.clone(), "rbac/filterAggregations", false);
    assert_breach(world.update(&source, &unfiltered), "aggregation \"all\"");
}

#[test]
fn only_writes_that_depend_on_other_policies_wait_for_them() {
    let mut world =
        World::cached().storing(&[guard()]).configured(&format!("{BAN}\nrules: {{policy-conflict: 'off'}}"));
    let asks = |verdict: Verdict| !verdict.questions.is_empty();
    assert!(!asks(world.create(&staff())));
    assert!(asks(world.update(&guard(), &with(guard(), "identity/priority", 800))));
    world.catalog.set_state(Kind::MonitorAccessPolicy, State::Stale);
    assert!(asks(world.create(&staff())));
    assert!(!asks(world.update(&guard(), &with(guard(), "identity/priority", 901))));
}

#[test]
fn a_review_among_two_thousand_policies_takes_few_steps() {
    let mut stored = estate(2000, |number| format!("^prod-{number}-"));
    stored.push(with(guard(), "identity/priority", 5000));
    let world =
        World::new().storing(&stored).configured(&format!("{BAN}\nrules: {{policy-conflict: 'off'}}"));
    let budget = rolegate::budget::Budget::of(10_000);
    let written = allow("new", 100, "staff", "^prod-1000-");
    let verdict = world.put(None, Some(&written), |engine, request| {
        engine.validate_within(request, &Default::default(), &budget)
    });
    assert!(verdict.findings.is_empty() && !budget.is_exhausted(), "{verdict:#?}");
}

#[test]
fn check_reports_the_deletion_of_a_deny_that_protects() {
    let scratch = Scratch::new();
    scratch.write("config.yaml", BAN);
    scratch.write("old/all.json", list(&[staff(), guard()]).to_string());
    scratch.write("new/all.json", list(&[staff()]).to_string());
    let check = |arguments: &str| {
        let arguments = format!("check --config config.yaml {arguments}");
        run(rolegate_command().current_dir(scratch.path()).args(arguments.split(' ')))
    };
    check("old").success();
    for arguments in ["new", "new --base old --prune"] {
        let finished = check(arguments);
        assert!(
            finished.code == Some(1) && finished.stdout.contains("forbidden-access"),
            "{arguments}: {}",
            finished.stdout
        );
    }
}

#[test]
fn a_ban_that_would_ban_nothing_is_refused() {
    for (written, instead, cause) in [
        ("groups: [contractors], ", "", "needs users or groups"),
        ("[contractors]", "[]", "list is empty"),
        ("[contractors]", "['team-*']", "not an exact name"),
        ("[contractors]", "['system:authenticated']", "nobody is in the group"),
        ("['prod-*']", "[]", "at least one cluster"),
        ("prod-*", "prod-.*", "no cluster can be named like"),
        ("prod-*", "Prod", "no cluster can be named like"),
        ("prod-*", "a|b*", "no cluster can be named like"),
        ("reason", "types: [Node], reason", "write nodes"),
        ("data stays in house", "' '", "a reason"),
        ("groups", "group", "group"),
    ] {
        let error = Config::parse(BAN.replace(written, instead).as_bytes()).unwrap_err().to_string();
        assert!(error.contains(cause), "{instead}: {error}");
    }
}

#[test]
fn a_deny_that_clusterpulse_cannot_load_protects_nothing() {
    let broken = || listing(guard(), "nodes", json!({"names": {"denied": ["(*"]}}));
    assert_breach(world(&[broken()]).create(&staff()), "shows the cluster");
    assert_breach(world(&[guard(), staff()]).update(&guard(), &broken()), "no longer hides enough");
    assert_eq!(breaches(world(&[broken(), staff()]).update(&broken(), &guard())), "");
    assert_eq!(
        breaches(world(&[broken(), staff()]).update(&broken(), &with(broken(), "identity/priority", 901))),
        ""
    );
}
