//! Finds outside programs, and checks what a test needs from the machine.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;

use super::{project_path, run};

/// Where the program `name` is. `scripts/tools.sh` decides, so that tests use the version that it pins.
#[track_caller]
pub fn tool_path(name: &str) -> PathBuf {
    static FOUND: Mutex<BTreeMap<String, Result<PathBuf, String>>> = Mutex::new(BTreeMap::new());
    let look_up = || {
        let answer = run(Command::new(project_path("scripts/tools.sh")).args(["path", name]));
        if answer.succeeded() { Ok(answer.stdout.trim_end().into()) } else { Err(answer.stderr) }
    };
    let found = FOUND.lock().unwrap().entry(name.into()).or_insert_with(look_up).clone();
    found
        .unwrap_or_else(|why| panic!("{name} is not installed: run `scripts/tools.sh install {name}`\n{why}"))
}

/// A command that runs the outside program `name`, and cannot reach the developer's own cluster.
#[track_caller]
pub fn tool(name: &str) -> Command {
    without_cluster(Command::new(tool_path(name)))
}

pub(super) fn without_cluster(mut command: Command) -> Command {
    command.env("KUBECONFIG", "/dev/null").env_remove("KUBERNETES_SERVICE_HOST");
    // A proxy would be asked for the Service's name, which only means something on this host.
    for proxy in ["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"] {
        command.env_remove(proxy);
    }
    command
}

/// Fails with the reason if user namespaces cannot be made. The calling test has `user_namespace` in its path.
#[track_caller]
pub fn require_user_namespaces() {
    let trial = run(tool("unshare").args(["--map-root-user", "--mount", "--net", "true"]));
    assert!(
        trial.succeeded(),
        "this test needs user namespaces, or `--skip user_namespace`: {}",
        trial.stderr
    );
}

/// Fails with the reason if few files may be open. The calling test has `many_descriptors` in its path.
#[track_caller]
pub fn require_many_descriptors() {
    /// `scripts/test.sh` raises the limit to this.
    const NEEDED: u64 = 8192;
    let limit = run(Command::new("sh").args(["-c", "ulimit -n"])).success().stdout;
    assert!(
        limit.trim().parse().unwrap_or(u64::MAX) >= NEEDED,
        "this test needs `ulimit -n {NEEDED}`, or `--skip many_descriptors`: the limit is {limit}"
    );
}
