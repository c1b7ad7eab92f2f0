//! The image's file system, run the way the chart runs it. `ROLEGATE_BIN` names a binary other than the test build.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::stand_in::{NAMESPACE, PodSpec, Release};
use crate::support::{Process, Rolegate, Scratch, project_path, run, tool, yaml};

/// Mounts its first argument read-only, and runs the image's entry point in it as the image's user.
const CONTAINER: &str = r#"
    root=$1; shift
    mount --bind "$root" "$root"
    mount -o remount,bind,ro "$root"
    mount --rbind /proc "$root/proc"
    exec unshare --map-user=65532 --map-group=65532 --root="$root" /rolegate "$@"
"#;

#[test]
fn runs_as_non_root_in_an_empty_read_only_root_with_in_cluster_config() {
    let release = Release::prepare();
    let proxy = release.install(&json!({}));
    let (root, spec) = (Scratch::new(), PodSpec::read(&release));
    let binary = env::var_os("ROLEGATE_BIN").map_or(env!("CARGO_BIN_EXE_rolegate").into(), PathBuf::from);
    run(Command::new(project_path("scripts/image-root.sh")).arg(binary).arg(root.path())).success();

    fs::create_dir(root.join("proc")).unwrap();
    for (path, contents) in &spec.files {
        root.write(path.trim_start_matches('/'), contents);
    }
    let kubeconfig = yaml(&fs::read_to_string(release.plane.kubeconfig(&spec.token)).unwrap());
    let ca = kubeconfig["clusters"][0]["cluster"]["certificate-authority-data"].as_str().unwrap();
    let ca = BASE64_STANDARD.decode(ca).unwrap();
    for (name, contents) in
        [("token", spec.token.as_bytes()), ("namespace", NAMESPACE.as_bytes()), ("ca.crt", &ca)]
    {
        root.write(format!("var/run/secrets/kubernetes.io/serviceaccount/{name}"), contents);
    }

    let (_, port) = release.plane.url().rsplit_once(':').unwrap();
    let mut container = tool("unshare");
    container.args(["--map-root-user", "--mount", "sh", "-ec", CONTAINER, "sh"]).arg(root.path());
    container.args(&spec.arguments).env_clear().env("PATH", env::var_os("PATH").unwrap());
    container.envs([("KUBERNETES_SERVICE_HOST", "127.0.0.1"), ("KUBERNETES_SERVICE_PORT", port)]);
    let mut pod = Rolegate::attach(Process::spawn(&mut container), None);
    pod.wait_until_ready();
    proxy.route_to([&pod]);
    release.wait_until_enforced();

    let about = |file: &str| fs::read_to_string(format!("/proc/{}/{file}", pod.process.id())).unwrap();
    assert!(about("status").contains("CapEff:\t0000000000000000"));
    assert_eq!(about("uid_map").split_whitespace().next(), Some("65532"));
    assert!(about("mountinfo").lines().any(|mount| mount.contains(" / ro,")));
    assert!(pod.metrics().sum("process_resident_memory_bytes", &[]) > 0.0);
}
