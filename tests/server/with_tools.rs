//! What `make run` tells a new user to type.

use crate::support::{Port, Process, Rolegate, Scratch, project_path, rules_in, run, tool};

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
