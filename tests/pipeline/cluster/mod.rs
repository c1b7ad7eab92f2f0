//! `check` against the webhook behind a real API server.

mod audit;
mod changes;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::findings;
use crate::support::objects::PULSE;
use crate::support::{
    ADMIN, ControlPlane, Rolegate, corpus, eventually, objects_in, project_path, rolegate_command, rules_in,
    run,
};

/// A control plane that holds the objects at `paths`.
fn plane_with(paths: &[&str]) -> ControlPlane {
    let plane = ControlPlane::builder().user("team-lead", &[]).start();
    plane.install_crds();
    plane.create_namespace(PULSE);
    for object in paths.iter().flat_map(|path| objects_in(project_path(path))) {
        plane.api().apply(&object).success();
    }
    plane
}

/// What became of one object.
#[derive(Debug, Default, PartialEq)]
struct Outcome {
    admitted: bool,
    denials: BTreeSet<String>,
    warnings: BTreeSet<String>,
}

/// By kind in lower case, and name.
type Outcomes = BTreeMap<(String, String), Outcome>;

fn by_check(plane: &ControlPlane, file: &Path, flags: &[OsString]) -> Outcomes {
    let mut command = rolegate_command();
    command.env("KUBECONFIG", plane.kubeconfig(ADMIN)).args(["check", "--output=json"]).arg(file).args(flags);
    let report = run(&mut command).json();
    assert!(report["errors"].is_null(), "{report:#}");
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    let key = |object: &serde_json::Value| (text(&object["kind"]).to_lowercase(), text(&object["name"]));
    let mut outcomes = Outcomes::new();
    for object in report["objects"].as_array().unwrap() {
        outcomes.entry(key(object)).or_default().admitted = object["allowed"] == true;
    }
    for (object, finding) in findings(&report) {
        let outcome = outcomes.entry(key(object)).or_default();
        let rules = if finding["action"] == "deny" { &mut outcome.denials } else { &mut outcome.warnings };
        rules.insert(text(&finding["rule"]));
    }
    outcomes
}

fn by_kubectl(plane: &ControlPlane, file: &Path, user: &str) -> (Outcomes, String) {
    let mut command = plane.kubectl_as(user).command();
    let finished = run(command.args(["apply", "--dry-run=server", "--output=name", "--filename"]).arg(file));
    let mut outcomes = Outcomes::new();
    for (resource, name) in finished.stdout.lines().filter_map(|line| line.split_once('/')) {
        outcomes.entry((resource.split('.').next().unwrap().into(), name.into())).or_default().admitted =
            true;
    }
    let mut subject = None;
    for line in finished.stderr.lines() {
        let opening =
            line.strip_prefix("Warning: ").or_else(|| Some(line.split_once("denied the request: ")?.1));
        if let Some((kind, rest)) = opening.and_then(|text| text.split_once(" \"")) {
            subject = Some((kind.to_lowercase(), rest.split('"').next().unwrap().to_owned()));
        }
        for rule in rules_in(line) {
            let outcome = outcomes.entry(subject.clone().unwrap()).or_default();
            if line.starts_with("Warning: ") {
                outcome.warnings.insert(rule)
            } else {
                outcome.denials.insert(rule)
            };
        }
    }
    outcomes.retain(|(kind, _), _| {
        <rolegate::model::JudgedKind as strum::VariantArray>::VARIANTS
            .iter()
            .any(|judged| judged.name().eq_ignore_ascii_case(kind))
    });
    (outcomes, finished.stderr)
}

/// Compares both verdicts on each object of `file`, and returns how many were admitted and how many refused.
fn compare(plane: &ControlPlane, file: &Path, user: &str, flags: &[OsString]) -> [usize; 2] {
    let ours = by_check(plane, file, flags);
    let (mut theirs, errors) = by_kubectl(plane, file, user);
    let mut differences = Vec::new();
    for (key, ours) in &ours {
        let theirs = theirs.remove(key).unwrap_or_default();
        // What kubectl or the CRD's schema refuses never gets a rule id.
        let stopped_early = !theirs.admitted && theirs.denials.is_empty();
        let agree = if stopped_early {
            !ours.admitted
                && errors.contains(&key.1)
                    | ours.denials.contains("malformed-object")
                    | ours.denials.contains("unknown-field")
        } else {
            *ours == theirs
        };
        differences.extend((!agree).then(|| format!("{key:?}\n  check:   {ours:?}\n  cluster: {theirs:?}")));
    }
    assert!(
        differences.is_empty() && theirs.is_empty(),
        "{file:?}\n{}\n{theirs:?}\n{errors}",
        differences.join("\n")
    );
    [true, false].map(|admitted| ours.values().filter(|outcome| outcome.admitted == admitted).count())
}

/// Compares every file under `paths`, with the webhook and `check` both given `flags`.
fn agree_on(plane: &ControlPlane, paths: &[PathBuf], user: &str, flags: &[OsString]) -> [usize; 2] {
    let rolegate = Rolegate::builder().env("KUBECONFIG", plane.kubeconfig(ADMIN)).args(flags).start();
    plane.register(&rolegate);
    let mut flags = flags.to_vec();
    flags.extend((user != ADMIN).then(|| format!("--as={user}").into()));
    let entries = paths.iter().flat_map(|path| WalkDir::new(path).sort_by_file_name()).map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.map(|file| compare(plane, file.path(), user, &flags)).fold([0, 0], |[a, b], [c, d]| [a + c, b + d])
}

fn catalogs(paths: &[PathBuf]) -> Vec<OsString> {
    paths.iter().flat_map(|path| ["--catalog".into(), path.into()]).collect()
}

#[test]
fn agrees_on_the_examples_and_fixtures() {
    let paths = ["examples/admitted", "examples/denied", "tests/pipeline/fixtures"].map(project_path);
    let [admitted, refused] =
        agree_on(&plane_with(&["examples/catalog"]), &paths, ADMIN, &["--cluster".into()]);
    assert!(admitted >= 10 && refused >= 20, "{admitted} admitted, {refused} refused");
}

#[test]
fn agrees_on_what_an_unprivileged_user_may_grant() {
    let paths = ["workload-viewer", "settings-auditor"]
        .map(|name| project_path(format!("examples/admitted/{name}.yaml")));
    let plane = plane_with(&["examples/catalog"]);
    let roles = "/apis/auth.alauda.io/v1beta1/roletemplates";
    eventually("team-lead's binding", || plane.api_as("team-lead").get(roles).succeeded());
    assert_eq!(agree_on(&plane, &paths, "team-lead", &["--cluster".into()]), [1, 1]);
}

#[test]
fn agrees_on_the_corpus() {
    // The guides' own FunctionResource comes first, so that the vendor's of that name stands.
    let catalog = catalogs(&[corpus("guides"), corpus("acp")]);
    assert_eq!(agree_on(&plane_with(&[]), &[corpus("acp"), corpus("guides")], ADMIN, &catalog), [265 + 9, 0]);
}
