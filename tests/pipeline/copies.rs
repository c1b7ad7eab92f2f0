//! Repositories with one folder for each cluster, which hold several copies of an object.

use serde_json::json;

use super::{assert_errors, assert_verdict, check, check_case, findings};
use crate::support::objects::{FORBIDDEN, READ, function_resource, referring_role};

const DENIED: [&str; 1] = ["team deny forbidden-reference"];

fn role(name: &str, reference: &str) -> String {
    referring_role(name, &[reference], READ).to_string()
}

fn function(resource: &str) -> String {
    function_resource("shop-logs", "", &[resource]).to_string()
}

#[test]
fn compares_each_copy_with_its_own_base() {
    for arguments in ["change --base base", "change/prod --base base", "change/prod/role.yaml --base base"] {
        let finished = check_case("folder-per-cluster", &format!("{arguments} --output json"));
        let report = finished.json();
        let found =
            Vec::from_iter(findings(&report).map(|(role, finding)| [&role["file"], &finding["rule"]]));
        assert_eq!(
            json!([finished.code, found]),
            json!([1, [["change/prod/role.yaml", "forbidden-reference"]]])
        );
    }
    for arguments in ["base --base base --prune", "change/staging --base base"] {
        check_case("folder-per-cluster", &format!("{arguments} --strict")).success();
    }
}

#[test]
fn judges_every_copy_when_several_change() {
    let (sound, faulty) = (role("team", "apps-workloads"), role("team", FORBIDDEN));
    let wider = referring_role("team", &[FORBIDDEN, "apps-workloads"], READ).to_string();
    let files = [
        ("old/a/role.json", &*faulty),
        ("old/b/role.json", &sound),
        ("new/a/role.json", &wider),
        ("new/b/role.json", &wider),
    ];
    assert_verdict(&files, "new --base old", 1, &["team warn forbidden-reference", DENIED[0]]);
}

#[test]
fn a_fault_is_new_in_the_cluster_that_it_is_copied_or_moved_to() {
    let (faulty, common) = (role("team", FORBIDDEN), role("common", "apps-workloads"));
    let base = [
        ("old/staging/team.json", &*faulty),
        ("old/staging/common.json", &common),
        ("old/prod/common.json", &common),
    ];
    let with = |files: &[&'static str]| {
        [&base[..], &Vec::from_iter(files.iter().map(|file| (*file, &*faulty)))].concat()
    };
    assert_verdict(&with(&["new/staging/team.json", "new/prod/team.json"]), "new --base old", 1, &DENIED);
    assert_verdict(&with(&["new/prod/team.json"]), "new --base old", 1, &DENIED);
    assert_verdict(&with(&["new/staging/renamed.json"]), "new --base old", 0, &[]);
}

#[test]
fn names_both_files_where_a_lookup_could_mean_either() {
    let (pods, secrets, user) = (function("pods"), function("secrets"), role("team", "shop-logs"));
    let files = [("prod/f.json", &*pods), ("staging/f.json", &secrets), ("prod/role.json", &user)];
    let finished = check(&files, "prod staging --catalog catalog --output json");
    assert_errors(&finished, &[("prod/f.json", "at prod/f.json:1 and staging/f.json:1")]);
    assert_verdict(&files, "prod --catalog catalog", 0, &[]);
    assert_verdict(&files, ". --base .", 0, &[]);
}

#[test]
fn accepts_copies_that_are_equal_or_that_nothing_looks_up() {
    let (pods, services) = (function("pods"), function("services"));
    let (user, other) = (role("team", "shop-logs"), role("team", "apps-workloads"));
    assert_verdict(&[("prod/f.json", &pods), ("staging/f.json", &pods), ("role.json", &user)], ".", 0, &[]);
    assert_verdict(
        &[("prod/f.json", &pods), ("staging/f.json", &services), ("role.json", &other)],
        ".",
        0,
        &[],
    );
}

#[test]
fn notices_a_dependent_of_which_only_one_copy_depends_on_the_change() {
    let (user, other) = (role("team", "shop-logs"), role("team", "apps-workloads"));
    let (before, after) = (function("pods"), function_resource("shop-logs", "*", &["*"]).to_string());
    let files = [
        ("old/a/role.json", &*other),
        ("old/b/role.json", &user),
        ("old/f.json", &before),
        ("new/a/role.json", &other),
        ("new/b/role.json", &user),
        ("new/f.json", &after),
    ];
    assert_errors(&check(&files, "new --base old --output json"), &[("new/a/role.json", "new/b/role.json")]);
}
