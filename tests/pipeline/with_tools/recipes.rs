//! The merge request recipe of docs/pipelines.md, run as it is printed.

use std::path::Path;
use std::{env, fs};

use crate::support::objects::{FORBIDDEN, READ, function_resource, list, policy, referring_role};
use crate::support::{Scratch, project_path, run, tool};

#[test]
fn the_merge_request_recipe_lists_gains_and_fails_on_a_denial() {
    let page = fs::read_to_string(project_path("docs/pipelines.md")).unwrap();
    let recipe = page.split_once("```bash\n").unwrap().1.split_once("```").unwrap().0;
    let repository = Scratch::new();
    let binaries = Path::new(env!("CARGO_BIN_EXE_rolegate")).parent().unwrap();
    let shell = |script: &str| {
        let mut bash = tool("bash");
        bash.env("PATH", format!("{}:{}", binaries.display(), env::var("PATH").unwrap()));
        bash.env("TARGET", "HEAD").env("TMPDIR", repository.path());
        run(bash.current_dir(repository.path()).args(["-e", "-c", script]))
    };
    let write_role = |references: &[&str]| {
        repository.write("roles/dev.json", referring_role("dev", references, READ).to_string());
    };
    let features = ["pods", "services"].map(|name| function_resource(&format!("core-{name}"), "", &[name]));
    repository.write("catalog/platform.json", list(&features).to_string());
    repository.write("rolegate.yaml", "");
    shell(
        "git init -q . && git add . && git -c user.name=test -c user.email=test@example.com commit -qm base",
    )
    .success();
    let grants = || fs::read_to_string(repository.join("grants.md")).unwrap();

    // The target has no roles folder yet.
    repository.write("roles/policy.json", policy("team", serde_json::Value::Null).to_string());
    shell(recipe).success();
    write_role(&["core-pods"]);
    shell(recipe).success();
    assert!(grants().contains("pods"), "{}", grants());
    shell("git add roles && git -c user.name=test -c user.email=test@example.com commit -qm role").success();

    write_role(&["core-pods", "core-services"]);
    shell(recipe).success();
    assert!(grants().contains("services") && !grants().contains("pods"), "{}", grants());

    write_role(&["core-pods", FORBIDDEN]);
    assert!(shell(recipe).failure().stdout.contains("error[forbidden-reference]"));

    fs::remove_dir_all(repository.join("roles")).unwrap();
    shell(recipe).success();
    assert!(grants().contains("(removed)"), "{}", grants());
}
