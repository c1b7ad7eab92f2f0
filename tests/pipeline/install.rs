//! The binary as users get it, installed outside the checkout.

use std::path::Path;
use std::process::Command;

use super::MISSPELT;
use crate::support::{Review, Rolegate, Scratch, project_path, run, yaml};

/// Cargo, sharing this build's compiled dependencies and putting what it makes under `scratch`.
fn cargo(scratch: &Scratch) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(scratch.path()).env("CARGO_TARGET_DIR", scratch.join("target"));
    cargo.env("CARGO_BUILD_BUILD_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap());
    // A profile of its own keeps this copy from being taken for, or replacing, the checkout's build.
    cargo.arg("--config=profile.dev.package.rolegate.incremental=false");
    cargo.arg("--config=profile.dev.package.rolegate.codegen-units=15");
    cargo
}

fn install(scratch: &Scratch, source: &[&str]) {
    run(cargo(scratch).args(["install", "--debug", "--locked", "--root=."]).args(source)).success();
}

fn assert_works(scratch: &Scratch) {
    let rolegate = || {
        let mut command = Command::new(scratch.join("bin/rolegate"));
        command.current_dir(scratch.path()).env_clear();
        command
    };
    scratch.write("role.yaml", MISSPELT);
    let checked = run(rolegate().args(["check", "role.yaml"]));
    assert!(checked.code == Some(1) && checked.stdout.contains("error[invalid-verb]"), "{checked:?}");
    Rolegate::builder_from(rolegate())
        .start()
        .validate(&Review::create(&yaml(MISSPELT)))
        .denied_by("invalid-verb");
}

#[test]
fn works_when_installed_from_the_package() {
    let (scratch, name) = (Scratch::new(), concat!("rolegate-", env!("CARGO_PKG_VERSION")));
    let package = ["package", "--locked", "--no-verify", "--allow-dirty", "--manifest-path"];
    run(cargo(&scratch).args(package).arg(project_path("Cargo.toml"))).success();
    // `-m` dates the files now, so that cargo builds them.
    run(Command::new("tar")
        .current_dir(scratch.path())
        .args(["-xmzf", &format!("target/package/{name}.crate")]))
    .success();
    install(&scratch, &["--path", name]);
    std::fs::remove_dir_all(scratch.join(name)).unwrap();
    assert_works(&scratch);
}

#[test]
fn works_when_installed_from_git() {
    let scratch = Scratch::new();
    install(&scratch, &["--git", &format!("file://{}", env!("CARGO_MANIFEST_DIR")), "rolegate"]);
    assert_works(&scratch);
}
