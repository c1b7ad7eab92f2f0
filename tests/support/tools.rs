//! Finding outside programs.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use super::project_path;

/// Where `name` is: in `KUBEBUILDER_ASSETS`, on `PATH`, or where `scripts/tools.sh` installs it.
#[track_caller]
pub fn tool_path(name: &str) -> PathBuf {
    let path = env::var_os("PATH").unwrap_or_default();
    let assets = env::var_os("KUBEBUILDER_ASSETS").map(PathBuf::from);
    let folders = assets.into_iter().chain(env::split_paths(&path)).chain([project_path(".tools/bin")]);
    let found = folders.map(|folder| folder.join(name)).find(|candidate| candidate.is_file());
    found.unwrap_or_else(|| panic!("{name} is not installed: run `scripts/tools.sh install {name}`"))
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
