//! Every command reaches the cluster that kubectl would, or exits with 2 and names the cause.

mod credentials;
mod groups;
mod kubeconfig;
mod oidc;
mod proxies;
mod servers;

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use super::plane;
use crate::support::{ADMIN, Finished, Process, Scratch, rolegate_command, run, tool};

/// Stands for a credential in a kubeconfig. No output may hold it.
const SECRET: &str = "hunter2";

/// A user's home folder and environment. rolegate and kubectl both run in it, so that they can be compared.
struct Shell {
    home: Scratch,
    variables: Vec<(&'static str, PathBuf)>,
}

impl Shell {
    /// Has no kubeconfig.
    fn new() -> Self {
        Self { home: Scratch::new(), variables: Vec::new() }
    }

    /// Has an administrator's kubeconfig for the shared API server, with these merge patches applied.
    fn with(cluster: Value, user: Value) -> Self {
        let shell = Self::new();
        shell.home.write(".kube/config", shell.kubeconfig("test", cluster, user).to_string());
        shell
    }

    fn kubeconfig(&self, name: &str, cluster_patch: Value, user_patch: Value) -> Value {
        let ca = self.home.write("ca.crt", plane().ca_pem());
        let mut cluster = json!({"server": plane().url(), "certificate-authority": ca});
        let mut user = json!({"token": ADMIN});
        json_patch::merge(&mut cluster, &cluster_patch);
        json_patch::merge(&mut user, &user_patch);
        json!({
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": name, "cluster": cluster}],
            "users": [{"name": name, "user": user}],
            "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
            "current-context": name,
        })
    }

    fn set(mut self, name: &'static str, value: impl AsRef<OsStr>) -> Self {
        self.variables.push((name, value.as_ref().into()));
        self
    }

    fn prepare(&self, mut command: Command) -> Command {
        for inherited in ["KUBECONFIG", "NO_PROXY", "no_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR"] {
            command.env_remove(inherited);
        }
        command.current_dir(self.home.path()).env("HOME", self.home.path()).envs(self.variables.clone());
        command
    }

    fn rolegate(&self, arguments: &[&str]) -> Finished {
        let finished = run(self.prepare(rolegate_command()).args(arguments));
        let output = format!("{}{}", finished.stdout, finished.stderr);
        assert!([SECRET, "panicked", "Status {"].iter().all(|text| !output.contains(text)), "{finished:?}");
        finished
    }

    /// Asserts that `serve` with `flag` exits with 2, and names `cause`.
    #[track_caller]
    fn assert_serve_exits(&self, flag: &str, cause: &str) {
        let arguments = ["serve", "--listen=127.0.0.1:0", "--metrics-listen=127.0.0.1:0", flag];
        let mut serve = Process::spawn(self.prepare(rolegate_command()).args(arguments));
        assert!(serve.wait_for_exit().code() == Some(2) && serve.log().contains(cause), "expected {cause:?}");
    }

    fn kubectl(&self, flags: &[&str]) -> Finished {
        run(self.prepare(tool("kubectl")).args(["get", "--raw=/api/v1/namespaces/default"]).args(flags))
    }

    /// Asserts that `audit` and kubectl both read the cluster, and returns what `audit` said on standard error.
    #[track_caller]
    fn assert_reaches(&self, flags: &[&str]) -> String {
        let audit = self.rolegate(&[&["audit"], flags].concat()).success();
        self.kubectl(flags).success();
        audit.stderr
    }

    #[track_caller]
    fn assert_fails(&self, flags: &[&str], cause: &str) {
        let audit = self.rolegate(&[&["audit"], flags].concat());
        assert!(audit.code == Some(2) && audit.stderr.contains(cause), "expected {cause:?}: {audit:?}");
    }
}
