//! kubectl, and other programs that read a kubeconfig.

use std::path::PathBuf;
use std::process::Command;

use super::{Finished, run, run_with_input, tool};

/// kubectl as one user of one control plane.
pub struct Kubectl {
    pub(super) kubeconfig: PathBuf,
    pub(super) cache: PathBuf,
}

impl Kubectl {
    /// Another program (`helm`, `flux`) as the same user.
    pub fn tool(&self, name: &str) -> Command {
        let mut command = tool(name);
        command.env("KUBECONFIG", &self.kubeconfig).env("KUBECACHEDIR", &self.cache).env("KUBERC", "off");
        command
    }

    pub fn command(&self) -> Command {
        self.tool("kubectl")
    }

    pub fn run(&self, arguments: &[&str]) -> Finished {
        run(self.command().args(arguments))
    }

    /// Runs `kubectl ARGUMENTS -f -` on a manifest: YAML text or a JSON value.
    pub fn run_on(&self, arguments: &[&str], manifest: &(impl ToString + ?Sized)) -> Finished {
        run_with_input(self.command().args(arguments).args(["-f", "-"]), manifest.to_string())
    }

    /// A client-side apply.
    pub fn apply(&self, manifest: &(impl ToString + ?Sized)) -> Finished {
        self.run_on(&["apply"], manifest)
    }

    /// A client-side apply of a file or folder.
    pub fn apply_path(&self, path: impl Into<PathBuf>) -> Finished {
        run(self.command().args(["apply", "-f"]).arg(path.into()))
    }
}
