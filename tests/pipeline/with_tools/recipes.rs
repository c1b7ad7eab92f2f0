//! Runs the recipes of docs/pipelines.md as they are printed.

use std::fs;

use serde_json::Value;

use crate::support::objects::{FORBIDDEN, READ, function_resource, list, referring_role};
use crate::support::{Finished, Scratch, project_path, run, tool, tool_path, yaml};

const ARCHIVE: &str = concat!("rolegate-", env!("CARGO_PKG_VERSION"), "-linux-amd64");

/// The first code block after `heading`.
fn recipe(heading: &str) -> String {
    let page = fs::read_to_string(project_path("docs/pipelines.md")).unwrap();
    let block = page.split_once(&format!("### {heading}\n")).unwrap().1.split("```").nth(1).unwrap();
    block.split_once('\n').unwrap().1.to_owned()
}

/// A repository whose target branch has the role `dev` in the clusters `prod` and `staging`.
struct Repository(Scratch);

impl Repository {
    fn new() -> Self {
        let this = Self(Scratch::new());
        let features =
            ["pods", "services"].map(|name| function_resource(&format!("core-{name}"), "", &[name]));
        for cluster in ["prod", "staging", "qa"] {
            this.0.write(format!("work/catalogs/{cluster}/platform.json"), list(&features).to_string());
        }
        this.0.write("work/rolegate.yaml", "");
        this.0.write("work/gate.sh", recipe("The script"));
        this.write_role("prod", &["core-pods"]);
        this.write_role("staging", &["core-pods", FORBIDDEN]);
        // The archive has the layout that `make dist` gives it, but holds a link to this build.
        let setup = format!(
            "git init -q . && git add . && git -c user.name=test -c user.email=test@example.com commit -qm base
             git update-ref refs/remotes/origin/main HEAD
             git worktree add --detach ../base
             mkdir -p ../dist/{ARCHIVE} && cd ../dist && ln -s \"$BINARY\" {ARCHIVE}/rolegate
             tar -czf {ARCHIVE}.tar.gz {ARCHIVE} && sha256sum *.tar.gz > SHA256SUMS"
        );
        this.shell(&setup).success();
        this
    }

    fn write_role(&self, cluster: &str, references: &[&str]) {
        let role = referring_role("dev", references, READ);
        self.0.write(format!("work/clusters/{cluster}/dev.json"), role.to_string());
    }

    fn shell(&self, script: &str) -> Finished {
        let mut bash = tool("bash");
        bash.env("BINARY", env!("CARGO_BIN_EXE_rolegate")).env("TMPDIR", self.0.path());
        bash.env("ROLEGATE_URL", format!("file://{}", self.0.join("dist").display()));
        run(bash.current_dir(self.0.join("work")).args(["-e", "-c", script]))
    }

    fn gate(&self) -> Finished {
        self.shell(&format!("PATH=$PWD/../dist/{ARCHIVE}:$PATH bash gate.sh ../base"))
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.0.join("work").join(file)).unwrap()
    }
}

/// Joins the strings of a YAML list into one script.
fn script<'a>(lines: impl IntoIterator<Item = &'a Value>) -> String {
    Vec::from_iter(lines.into_iter().filter_map(Value::as_str)).join("\n")
}

#[test]
fn the_script_fails_on_a_gain_or_a_denial_in_any_cluster() {
    let repository = Repository::new();
    repository.gate().success();

    repository.write_role("prod", &["core-pods", "core-services"]);
    repository.gate().failure();
    assert!(repository.read("reports/prod.md").contains("services"));
    assert!(!repository.read("reports/staging.md").contains("services"));

    repository.write_role("prod", &["core-pods", FORBIDDEN]);
    assert!(repository.gate().failure().stdout.contains("error[forbidden-reference]"));

    fs::remove_dir_all(repository.0.join("work/clusters/prod")).unwrap();
    repository.gate().success();
    assert!(repository.read("reports/prod.md").contains("pods"));

    repository.write_role("qa", &["core-services"]);
    repository.gate().failure();
    assert!(repository.read("reports/qa.md").contains("services"));
}

#[test]
fn the_script_leaves_excluded_files_out_of_both_commands() {
    let repository = Repository::new();
    let template = "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nrules: {{ .Values.rules }}";
    repository.0.write("work/clusters/prod/charts/operator.yaml", template);
    repository.gate().failure();
    repository
        .0
        .write("work/gate.sh", recipe("The script").replace("exclude=()", "exclude=(--exclude charts/)"));
    repository.gate().success();
}

#[test]
fn the_github_job_downloads_the_command_and_annotates_the_change() {
    let (repository, job) = (Repository::new(), yaml(&recipe("GitHub Actions"))["jobs"]["access"].take());
    assert_eq!(job["env"]["ARCHIVE"], ARCHIVE);
    repository.write_role("prod", &["core-services", FORBIDDEN]);
    let runner = format!(
        "RUNNER_TEMP=$TMPDIR/runner GITHUB_PATH=$TMPDIR/path GITHUB_STEP_SUMMARY=summary GITHUB_BASE_REF=main
         ARCHIVE={ARCHIVE}; mkdir -p $RUNNER_TEMP; touch $GITHUB_PATH; PATH=$(cat $GITHUB_PATH):$PATH"
    );
    let steps = job["steps"].as_array().unwrap().iter().filter_map(|step| step["run"].as_str());
    let finished = Vec::from_iter(steps.map(|step| repository.shell(&format!("{runner}\n{step}"))));
    assert_eq!(Vec::from_iter(finished.iter().map(Finished::succeeded)), [true, false, true], "{finished:?}");
    assert!(finished[1].stdout.contains("::error file=clusters/prod/dev.json,line=1"), "{finished:?}");
    assert!(repository.read("summary").contains("services"));
}

#[test]
fn the_gitlab_job_reports_the_change_and_refuses_an_altered_archive() {
    let (repository, job) = (Repository::new(), yaml(&recipe("GitLab CI"))["access"].take());
    assert_eq!(job["variables"]["ARCHIVE"], ARCHIVE);
    repository.write_role("prod", &[FORBIDDEN]);
    let runner = format!("CI_PROJECT_DIR=$PWD CI_MERGE_REQUEST_DIFF_BASE_SHA=HEAD ARCHIVE={ARCHIVE}");
    let job = format!("{runner}\n{}", script(job["script"].as_array().unwrap()));
    repository.shell(&job).failure();
    let issues: Value = serde_json::from_str(&repository.read("reports/prod.check")).unwrap();
    assert!(
        issues.as_array().unwrap().iter().any(|issue| issue["check_name"] == "forbidden-reference"),
        "{issues}"
    );

    repository.shell(&format!("echo >> ../dist/{ARCHIVE}.tar.gz; rm -r reports")).success();
    assert!(repository.shell(&job).failure().stdout.contains("FAILED"));
    assert!(!repository.0.join("work/reports").exists());
}

#[test]
fn the_kustomize_recipe_sees_what_a_patch_adds() {
    let repository = Repository::new();
    let overlay = "resources: [../../clusters/prod]\n";
    let patch = "patches:\n- target: {kind: RoleTemplate}\n  patch: \
                 '- {op: add, path: /spec/rules/-, value: {functionResourceRef: core-services, verbs: [get]}}'\n";
    for side in ["base", "work"] {
        repository.0.write(format!("{side}/clusters/prod/kustomization.yaml"), "resources: [dev.json]");
        repository.0.write(format!("{side}/overlays/prod/kustomization.yaml"), overlay);
    }
    let tools = tool_path("kustomize").parent().unwrap().display().to_string();
    let script = format!(
        "base=../base PATH=$PWD/../dist/{ARCHIVE}:{tools}:$PATH\n{}",
        recipe("kustomize, Helm, Flux and SOPS")
    );
    repository.shell(&script).success();
    repository.0.write("work/overlays/prod/kustomization.yaml", format!("{overlay}{patch}"));
    assert!(repository.shell(&script).failure().stdout.contains("services"));
}
