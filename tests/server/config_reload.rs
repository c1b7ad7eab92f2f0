//! The config file, mounted as the kubelet mounts a ConfigMap.

use crate::support::objects::{READ, referring_role};
use crate::support::{Review, Rolegate, Scratch, eventually, eventually_eq, rolegate_command, run};

#[test]
fn follows_successive_swaps_and_keeps_the_last_good_file() {
    let volume = Scratch::new();
    let mount = |text: &str| volume.mount(&[("config.yaml", text)]);
    mount("forbiddenFunctionResources: [first]");
    let rolegate = Rolegate::builder().config(volume.join("config.yaml")).start();
    let forbids = |name| {
        rolegate.validate(&Review::create(&referring_role("asking", &[name], READ))).denials()
            == ["forbidden-reference"]
    };
    let metric = |name| rolegate.metrics().get(name, &[("source", "config")]);
    assert!(forbids("first") && !forbids("second"));
    assert_eq!(metric("rolegate_reload_failures_total"), Some(0.0));

    mount("forbiddenFunctionResources: [second]");
    eventually("the second file", || forbids("second") && !forbids("first"));

    mount("forbidenFunctionResources: [third]");
    eventually_eq("the failing gauge", Some(1.0), || metric("rolegate_reload_failing"));
    assert!(metric("rolegate_reload_failures_total") >= Some(1.0));
    eventually("the log to name the bad key", || {
        rolegate.process.log().contains("forbidenFunctionResources")
    });
    assert!(forbids("second") && rolegate.is_ready());

    mount("forbiddenFunctionResources: [fourth]");
    eventually("the fixed file", || forbids("fourth"));
    eventually_eq("the failing gauge", Some(0.0), || metric("rolegate_reload_failing"));
}

#[test]
fn rejects_a_bad_file_at_start() {
    let scratch = Scratch::new();
    let config = scratch.write("config.yaml", "rules: {forbiden-reference: warn}");
    let ports = ["--listen=127.0.0.1:0", "--metrics-listen=127.0.0.1:0"];
    let refusal = run(rolegate_command().arg("serve").args(ports).arg("--config").arg(config));
    assert_eq!(refusal.code, Some(2));
    assert!(
        refusal.stderr.contains("config.yaml") && refusal.stderr.contains("forbiden-reference"),
        "{refusal:?}"
    );
}
