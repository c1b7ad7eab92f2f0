//! The filters and formats of `audit`.

use serde_json::{Value, json};

use super::plane_with;
use crate::support::objects::{FORBIDDEN, LEVEL, READ, function_resource, labelled, policy, referring_role};
use crate::support::{ADMIN, rolegate_command, run};

#[test]
fn filters_by_kind_and_name_and_prints_every_format() {
    let plane = plane_with(&[]);
    let role = |name, reference| labelled(referring_role(name, &[reference], READ), LEVEL, "namespace");
    for object in [
        function_resource("shop-pods", "", &["pods"]),
        role("shop-reader", "shop-pods"),
        role("old", FORBIDDEN),
        policy("shop", json!([])),
    ] {
        plane.api().apply(&object).success();
    }
    let audit = |arguments: &str| {
        run(rolegate_command()
            .env("KUBECONFIG", plane.kubeconfig(ADMIN))
            .arg("audit")
            .args(arguments.split(' ')))
    };
    for (arguments, code, names) in [
        ("--kind RoleTemplate", 1, &["old", "shop-reader"][..]),
        ("--kind functionresources,monitoraccesspolicy", 0, &["shop-pods", "shop"]),
        ("shop-*", 0, &["shop-reader", "shop-pods"]),
        ("--kind roletemplate shop-* old", 1, &["old", "shop-reader"]),
    ] {
        let finished = audit(&format!("{arguments} --output json"));
        let found = Value::from_iter(
            finished.json()["objects"].as_array().unwrap().iter().map(|it| it["name"].clone()),
        );
        assert_eq!(json!([finished.code, found]), json!([code, names]), "{arguments}");
    }
    for (arguments, cause) in [("shop-raeder", "shop-raeder"), ("--kind ClusterRole", "RoleTemplate")] {
        let finished = audit(arguments);
        assert!(finished.code == Some(2) && finished.stderr.contains(cause), "{finished:?}");
    }
    for (format, expected) in [
        ("github", "::error title=forbidden-reference::[forbidden-reference] RoleTemplate \"old\""),
        ("gitlab", "\"path\": \"RoleTemplate/old\""),
        ("junit", "type=\"forbidden-reference\""),
        ("sarif", "\"uri\": \"RoleTemplate/old\""),
    ] {
        let finished = audit(&format!("old --output {format}"));
        assert!(finished.code == Some(1) && finished.stdout.contains(expected), "{finished:?}");
    }
}
