//! Reviews and `diff` among 2,000 roles, 10,000 ClusterRoles, 10,000 UserBindings and 2,000 policies.

use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::Effort;
use crate::estate::{Method, member_binding, shared_cluster_role, team};
use crate::inputs::{OPERATOR, applied, feature_names, features, operator_rights, wide_policy};
use crate::load::Load;
use crate::report::{memory, row, table, time, times};
use crate::support::objects::{
    BindingForm, READ, function_resource, metric_source, official, policy, referring_role, user_binding,
};
use crate::support::{Review, Rolegate, Scratch, rolegate_command};
use crate::timed::{exits, timed};

const CONFIG: &str = "
forbiddenPermissions: [{resources: [secrets], reason: no credentials}]
forbiddenAccess: [{groups: [contractors], clusters: ['prod-*'], reason: production stays in house}]
";
const PROJECT_ADMIN: &str = "project-admin";

/// Everything but the teams: what their roles use, two admins, and the Deny that the config asks for.
fn shared_objects() -> Vec<Value> {
    let mut deny = policy("contractors", json!([]));
    deny["spec"]["access"]["effect"] = "Deny".into();
    deny["spec"]["identity"]["priority"] = 10_000.into();
    let references = [feature_names(200), vec!["members".into()]].concat();
    let others = [
        deny,
        metric_source("disk", &["tier"]),
        shared_cluster_role("gadgets"),
        function_resource("members", "auth.alauda.io", &["userbindings"]),
        official(referring_role("project-admin-system", &references, &["*"]), "project"),
        official(referring_role("namespace-developer-system", &feature_names(200), READ), "namespace"),
        user_binding(
            BindingForm::Labels,
            "lead",
            PROJECT_ADMIN,
            "project-admin-system",
            "project",
            ["", "team-0", ""],
        ),
    ];
    [&features(260)[..], &operator_rights(), &others].concat()
}

/// Writes an estate into the folder `name`, fifty teams to a file.
fn write_estate(folder: &Scratch, name: &str, teams: usize, method: Method) {
    let write = |file: String, objects: Vec<Value>| {
        let documents = objects.iter().map(|object| serde_saphyr::to_string(object).unwrap());
        folder.write(format!("{name}/{file}.yaml"), Vec::from_iter(documents).join("---\n"));
    };
    write("shared".into(), shared_objects());
    for first in (0..teams).step_by(50) {
        write(
            format!("teams-{first}"),
            (first..first + 50).flat_map(|number| team(number, method)).collect(),
        );
    }
}

pub fn run(effort: Effort) {
    let (folder, teams) = (Scratch::new(), effort.pick(10_000, 100));
    write_estate(&folder, "referring", teams, Method::References);
    write_estate(&folder, "selecting", teams, Method::Aggregation);
    reviews(&folder, effort);
    diff(&folder, teams, effort);
}

fn reviews(folder: &Scratch, effort: Effort) {
    let (config, duration) =
        (folder.write("config.yaml", CONFIG), Duration::from_millis(effort.pick(1500, 200)));
    let [referring, selecting] = ["referring", "selecting"]
        .map(|name| Rolegate::builder().catalog(folder.join(name)).config(&config).start());
    let measure = |rolegate: &Rolegate, review: &Review| {
        Load { connections: 1, ..Load::new(&rolegate.https, "/validate", review) }.measure(duration)
    };
    let small =
        Review::create(&applied(&referring_role("new-role", &feature_names(9), READ))).by(OPERATOR, &[]);
    let small_time = measure(&referring, &small).median;

    let (function, mut wider) = (features(1).remove(0), features(1).remove(0));
    wider["spec"]["rules"][0]["resources"][0] = "gadgets".into();
    let mut delegated = member_binding(0, "team-0");
    delegated["metadata"]["labels"]["auth.cpaas.io/role.name"] = "namespace-developer-system".into();
    let cases = [
        ("A small role", &referring, small.clone()),
        (
            "A UserBinding, by an admin",
            &referring,
            Review::create(&member_binding(0, "team-0")).by(OPERATOR, &[]),
        ),
        ("A UserBinding, by a project admin", &referring, Review::create(&delegated).by(PROJECT_ADMIN, &[])),
        ("A policy under `forbiddenAccess`", &referring, Review::create(&wide_policy("new-team", 2))),
        (
            "A FunctionResource that every role refers to",
            &referring,
            Review::update(&function, &wider).by(OPERATOR, &[]),
        ),
        (
            "A ClusterRole that every role selects",
            &selecting,
            Review::update(&shared_cluster_role("gadgets"), &shared_cluster_role("widgets"))
                .by(OPERATOR, &[]),
        ),
    ];
    table(
        "Reviews in a large estate",
        &["Review of", "Time", "Against a small role", "p99 of small roles beside it"],
    );
    for (name, rolegate, review) in &cases {
        let median = measure(rolegate, review).median;
        let beside = thread::scope(|scope| {
            scope.spawn(|| measure(rolegate, review));
            measure(rolegate, &small).p99
        });
        row!(name, time(median), times(median.div_duration_f64(small_time)), time(beside));
    }
}

fn diff(folder: &Scratch, teams: usize, effort: Effort) {
    let measure = |arguments: &[&str], answer| {
        timed(
            rolegate_command().current_dir(folder.path()).args(arguments),
            effort.pick(3, 1),
            exits(0, answer),
        )
    };
    // `role show` reads one tree and does next to nothing else.
    let reading_both = 2 * measure(&["role", "show", "team-0", "--catalog", "selecting"], "pods").median;
    table(
        "`diff` of two large estates",
        &["One changed object", "Time", "Against reading both trees", "Peak memory"],
    );
    write_estate(folder, "changed", teams, Method::Aggregation);
    let file = "changed/teams-0.yaml";
    let original = std::fs::read_to_string(folder.join(file)).unwrap();
    for (name, old, new, answer) in [
        ("A ClusterRole", "widgets", "gadgets", "gadgets"),
        ("A UserBinding", "apps-1\n", "moved\n", "moved"),
        ("A policy", "^prod-0-", "^prod-00?-", "prod-00"),
    ] {
        folder.write(file, original.replacen(old, new, 1));
        let measured = measure(&["diff", "selecting", "changed"], answer);
        row!(
            name,
            time(measured.median),
            times(measured.median.div_duration_f64(reading_both)),
            memory(measured.peak_memory)
        );
    }
}
