//! Through curl: what `make run` tells a new user to type, and HTTP/2.

use crate::support::{Answer, Port, Process, Rolegate, Scratch, project_path, rules_in, run, tool};

#[test]
fn make_run_prints_curl_lines_that_show_a_denial() {
    let (scratch, port, metrics_port) = (Scratch::new(), Port::reserve(), Port::reserve());
    let mut script = tool("bash");
    script.arg(project_path("scripts/run.sh")).arg(env!("CARGO_BIN_EXE_rolegate"));
    script.env("PORT", port.number.to_string()).env("METRICS_PORT", metrics_port.number.to_string());
    let rolegate = Rolegate::attach(Process::spawn(script.env("CA_FILE", scratch.join("ca.pem"))), None);

    let log = rolegate.process.log();
    let mut outputs = (log.lines().filter(|line| line.trim_start().starts_with("curl ")))
        .map(|line| run(tool("bash").current_dir(project_path(".")).args(["-c", line])).success());
    let answer = outputs.next().unwrap().json();
    let message = answer["response"]["status"]["message"].as_str().unwrap();
    assert_eq!(rules_in(message), ["forbidden-reference", "invalid-verb"]);
    assert!(outputs.next().unwrap().stdout.contains("forbidden-reference"));
}

#[test]
fn answers_over_both_versions_of_http() {
    let (rolegate, scratch) = (Rolegate::builder().start(), Scratch::new());
    for (flag, version) in [("--http1.1", "1.1"), ("--http2", "2")] {
        let mut curl = tool("curl");
        curl.args([
            "--silent",
            "--write-out",
            "%{stderr}%{http_version}",
            flag,
            "--data",
            "@examples/review.json",
        ]);
        curl.current_dir(project_path(".")).arg("--cacert").arg(scratch.write("ca.pem", rolegate.ca_pem()));
        let finished = run(curl.arg(format!("{}/validate", rolegate.https.base_url))).success();
        assert_eq!(finished.stderr, version);
        Answer(finished.json()["response"].take()).denied_by("forbidden-reference");
    }
}
