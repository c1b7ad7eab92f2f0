//! The input is the body of a request. It is decoded, mutated, validated and answered, as the server does it.

#![no_main]

use std::sync::LazyLock;

use rolegate::catalog::Catalog;
use rolegate::engine::{Config, Engine};
use rolegate::server::Reply;
use rolegate::server::wire::Review;
use serde_json::Value;

/// What the API server passes on of a request's warnings.
const WARNING_BYTES: usize = 4096;

static CONFIG: LazyLock<Config> = LazyLock::new(Config::default);
static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
    let folder = |name| format!("{}/../examples/{name}", env!("CARGO_MANIFEST_DIR")).into();
    rolegate::manifests::load_catalog(&["catalog", "admitted"].map(folder)).expect("the examples load")
});

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    let Ok(review) = Review::decode(body) else { return };
    let Some(request) = review.request() else { return };
    let engine = Engine { config: &CONFIG, catalog: &CATALOG, now: jiff::Timestamp::UNIX_EPOCH };

    let mutation = engine.mutate(&request);
    assert!(mutation.verdict.is_allowed(), "mutation never denies");
    if !mutation.patch.is_empty() {
        check_patch(body, &mutation.patch, engine);
    }

    let verdict = engine.validate(&request);
    for finding in &verdict.findings {
        assert!(!finding.to_string().contains(char::is_control), "a finding is one plain line: {finding:?}");
    }
    let answer = Reply::of(&review.uid, &request, &verdict).encode().expect("an answer encodes");
    let response = &serde_json::from_slice::<Value>(&answer).expect("an answer is JSON")["response"];
    assert_eq!(response["uid"], review.uid.as_str());
    assert_eq!(response["allowed"], verdict.is_allowed());
    let warnings = response["warnings"].as_array().into_iter().flatten().filter_map(Value::as_str);
    assert!(warnings.map(str::len).sum::<usize>() <= WARNING_BYTES);
});

/// A patch must apply, and leave nothing for a second pass.
fn check_patch(body: &[u8], patch: &json_patch::Patch, engine: Engine) {
    let mutate = |tree: &Value| {
        let body = tree.to_string();
        Some(engine.mutate(&Review::decode(body.as_bytes()).ok()?.request()?).patch)
    };
    // A tree loses repeated keys and deep nesting. The API server sends no repeated key, so they are left out.
    let Ok(mut tree) = serde_json::from_slice::<Value>(body) else { return };
    if let (Some(object), true) = (tree.pointer("/request/object"), mutate(&tree).as_ref() == Some(patch)) {
        let mut patched = object.clone();
        json_patch::patch(&mut patched, patch).expect("the patch applies");
        tree["request"]["object"] = patched;
        assert_eq!(mutate(&tree), Some(json_patch::Patch::default()), "mutation is idempotent");
    }
}
