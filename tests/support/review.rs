//! AdmissionReviews as the API server sends them, and their answers.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{ADMIN, Http, collection_path};

/// A request from [`ADMIN`], unless [`Review::by`] names another.
#[derive(Clone)]
pub struct Review(pub Value);

impl Review {
    pub fn create(object: &Value) -> Self {
        Self::new("CREATE", object, object, &Value::Null)
    }

    pub fn update(old: &Value, new: &Value) -> Self {
        Self::new("UPDATE", new, new, old)
    }

    pub fn delete(old: &Value) -> Self {
        Self::new("DELETE", old, &Value::Null, old)
    }

    fn new(operation: &str, subject: &Value, object: &Value, old_object: &Value) -> Self {
        let api_version = subject["apiVersion"].as_str().unwrap();
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        let kind = json!({"group": group, "version": version, "kind": subject["kind"]});
        let plural = collection_path(subject).rsplit('/').next().map(String::from);
        let resource = json!({"group": group, "version": version, "resource": plural});
        let mut request = json!({
            "uid": format!("00000000-0000-4000-8000-{:012x}", fastrand::u64(..1 << 48)),
            "kind": kind,
            "resource": resource,
            "requestKind": kind,
            "requestResource": resource,
            "operation": operation,
            "object": object,
            "oldObject": old_object,
            "dryRun": false,
        });
        for field in ["name", "namespace"] {
            if let Some(value) = subject["metadata"].get(field) {
                request[field] = value.clone();
            }
        }
        Self(json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request}))
            .by(ADMIN, &["system:masters"])
    }

    pub fn by(mut self, user: &str, groups: &[&str]) -> Self {
        let groups = [groups, &["system:authenticated"]].concat();
        self.0["request"]["userInfo"] = json!({"username": user, "groups": groups});
        self
    }

    pub fn dry_run(mut self) -> Self {
        self.0["request"]["dryRun"] = true.into();
        self
    }

    /// Posts it, and holds the reply to what the API server demands of one.
    #[track_caller]
    pub fn send(&self, server: &Http, path: &str) -> Answer {
        let mut reply = server.post(path, self.0.to_string()).unwrap().success().json();
        assert_eq!(reply["apiVersion"], "admission.k8s.io/v1");
        assert_eq!(reply["kind"], "AdmissionReview");
        assert_eq!(reply["response"]["uid"], self.0["request"]["uid"]);
        Answer(reply["response"].take())
    }
}

/// The `response` of an AdmissionReview.
#[derive(Debug)]
pub struct Answer(pub Value);

impl Answer {
    pub fn is_allowed(&self) -> bool {
        self.0["allowed"].as_bool().expect("`allowed` is always present")
    }

    pub fn message(&self) -> &str {
        self.0["status"]["message"].as_str().unwrap_or_default()
    }

    pub fn warnings(&self) -> Vec<&str> {
        self.0["warnings"].as_array().into_iter().flatten().filter_map(Value::as_str).collect()
    }

    /// The rules that denied it, sorted.
    pub fn denials(&self) -> Vec<String> {
        rules_in(self.message())
    }

    /// The rules that warned, sorted.
    pub fn warned(&self) -> Vec<String> {
        rules_in(&self.warnings().join("\n"))
    }

    /// `object` after the answer's patch, if it has one.
    pub fn patched(&self, object: &Value) -> Value {
        let mut object = object.clone();
        if let Some(encoded) = self.0["patch"].as_str() {
            let patch: json_patch::Patch =
                serde_json::from_slice(&BASE64_STANDARD.decode(encoded).unwrap()).unwrap();
            json_patch::patch(&mut object, &patch).unwrap();
        }
        object
    }

    #[track_caller]
    pub fn allowed(self) -> Self {
        assert!(self.is_allowed(), "expected an allow: {}", self.message());
        self
    }

    #[track_caller]
    pub fn denied_by(self, rule: &str) -> Self {
        let denied = !self.is_allowed() && self.denials().iter().any(|id| id == rule);
        assert!(denied, "expected a denial by {rule}: {}", self.0);
        self
    }
}

/// The distinct rule ids in lines of findings, sorted. Each line's first bracket holds its id.
pub fn rules_in(text: &str) -> Vec<String> {
    let ids = text.lines().filter_map(|line| Some(line.split_once('[')?.1.split_once("] ")?.0));
    let ids = ids.filter(|id| id.contains('-') && id.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'-')));
    ids.collect::<BTreeSet<_>>().into_iter().map(String::from).collect()
}
