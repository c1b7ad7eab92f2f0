//! The files that `make dist` writes, used the way the manual says.

use std::process::Command;

use crate::support::{Scratch, project_path, run, tool};

#[test]
fn the_archives_match_their_checksums_and_work() {
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    let folder = Scratch::new();
    let mut dist = Command::new(project_path("scripts/dist.sh"));
    run(dist.arg(env!("CARGO_BIN_EXE_rolegate")).arg(folder.path())).success();
    let shell =
        |script: &str| run(tool("bash").current_dir(folder.path()).args(["-ec", script])).success().stdout;

    assert_eq!(shell("sha256sum --check SHA256SUMS").matches(": OK").count(), 2);
    shell(&format!("tar -xzf rolegate-{VERSION}-*.tar.gz"));
    assert_eq!(shell("rolegate-*/rolegate --version").trim(), format!("rolegate {VERSION}"));
    assert!(shell("source rolegate-*/completions/rolegate.bash; complete -p").contains("rolegate"));
    assert!(shell("cat rolegate-*/completions/_rolegate").starts_with("#compdef rolegate"));

    let mut helm = tool("helm");
    helm.arg("template").arg(folder.join(format!("rolegate-{VERSION}.tgz")));
    let rendered = run(helm.arg("--set=image.repository=own,monitoring.alerts=true")).success().stdout;
    assert!(rendered.contains(&format!("own:{VERSION}")) && rendered.contains("RolegateDown"), "{rendered}");
}
