//! Nothing that is not a review is admitted, and each refusal names its cause.

use std::sync::LazyLock;

use serde_json::json;

use crate::support::objects::{READ, cluster_role, referring_role, role};
use crate::support::{Answer, Review, Rolegate, request_head};

static SERVER: LazyLock<Rolegate> = LazyLock::new(|| Rolegate::builder().start());

fn sound_review() -> Review {
    Review::create(&referring_role("sound", &["apps-workloads"], READ))
}

#[test]
fn rejects_a_body_that_is_not_a_review() {
    let edited = |pointer: &str, value| {
        let mut review = sound_review().0;
        *review.pointer_mut(pointer).unwrap() = value;
        review.to_string()
    };
    let mut without_uid = sound_review().0;
    without_uid["request"].as_object_mut().unwrap().remove("uid");
    let cases = [
        (String::new(), "AdmissionReview"),
        ("kind: AdmissionReview".into(), "AdmissionReview"),
        (sound_review().0.to_string()[..100].into(), "AdmissionReview"),
        (without_uid.to_string(), "uid"),
        (edited("/apiVersion", json!("admission.k8s.io/v1beta1")), "admission.k8s.io/v1"),
        (edited("/request/operation", json!("RENAME")), "RENAME"),
    ];
    for (body, cause) in cases {
        for path in ["/validate", "/mutate"] {
            let reply = SERVER.https.post(path, &body).unwrap();
            assert!(reply.status == 400 && reply.text.contains(cause), "{body}\n{reply:?}");
        }
    }
    assert!(SERVER.metrics().sum("rolegate_bad_requests_total", &[]) >= 12.0);
}

#[test]
fn rejects_other_paths_and_methods() {
    assert_eq!(SERVER.https.post("/admit", sound_review().0.to_string()).unwrap().status, 404);
    assert_eq!(SERVER.https.get("/validate").unwrap().status, 405);
}

#[test]
fn rejects_an_undecodable_object_under_the_requests_uid() {
    let malformed = Review::create(&role("malformed", json!({"rules": [{"verbs": "get"}]})));
    assert!(SERVER.validate(&malformed).denied_by("malformed-object").message().contains("spec.rules[0]"));
    assert_eq!(SERVER.mutate(&malformed).allowed().0.get("patch"), None);

    for object in [json!(null), json!([]), json!("text"), json!("two\nlines")] {
        let mut review = sound_review();
        review.0["request"]["object"] = object;
        SERVER.validate(&review).denied_by("malformed-object");
    }
}

#[test]
fn judges_an_object_with_a_key_that_a_json_library_reserves() {
    let hiding = json!({"$serde_json::private::RawValue": "{}", "rules": [{"functionResourceRef": "*", "verbs": READ}]});
    let answer = SERVER.validate(&Review::create(&role("hiding", hiding.clone())));
    assert_eq!(answer.denied_by("forbidden-reference").warned(), ["unknown-field"]);
    SERVER.validate(&Review::delete(&role("hiding", hiding))).allowed();
}

#[test]
fn judges_an_object_however_deeply_it_nests() {
    let deep = format!("{}{}", "[".repeat(1_000_000), "]".repeat(1_000_000));
    let judge = |pointer: &str| {
        let mut review = sound_review().0;
        review["request"]["object"]["metadata"]["managedFields"] = json!([]);
        *review["request"]["object"].pointer_mut(pointer).unwrap() = "DEEP".into();
        let reply = SERVER.https.post("/validate", review.to_string().replace("\"DEEP\"", &deep));
        Answer(reply.unwrap().success().json()["response"].take())
    };
    judge("/metadata/managedFields").allowed();
    for pointer in ["", "/metadata/name", "/spec", "/spec/rules/0/verbs"] {
        judge(pointer).denied_by("malformed-object");
    }
}

#[test]
fn rejects_an_oversized_body_before_it_is_sent() {
    let head = request_head("/validate", &format!("content-length: {}", (8 << 20) + 1));
    let mut connection = SERVER.connect().unwrap();
    connection.send(head.as_bytes()).unwrap();
    assert_eq!(connection.status().unwrap(), 413);
}

#[test]
fn accepts_a_review_just_under_the_size_limit() {
    let mut role = referring_role("bulky", &["apps-workloads"], READ);
    role["metadata"]["annotations"] = json!({"notes": "x".repeat((8 << 20) - 2000)});
    SERVER.validate(&Review::create(&role)).allowed();
}

#[test]
fn leaves_other_kinds_and_subresources_untouched() {
    let mut status = Review::create(&referring_role("status", &["*"], READ));
    status.0["request"]["subResource"] = "status".into();
    for review in [status, Review::create(&cluster_role("native", json!([])))] {
        assert!(SERVER.validate(&review).allowed().warnings().is_empty());
        assert_eq!(SERVER.mutate(&review).allowed().0.get("patch"), None);
    }
}
