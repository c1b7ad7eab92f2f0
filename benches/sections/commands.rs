//! Each command at one and ten times the size, on generated objects.

use serde_json::json;

use super::check::{refuses_the_forbidden, write_roles};
use super::interfaces::catalog;
use crate::Effort;
use crate::estate::{self, Method};
use crate::inputs::{Inputs, feature_names, wide_policy};
use crate::report::{memory, row, table, time, times};
use crate::support::objects::{self, READ, list, metric_source, referring_role};
use crate::support::{Scratch, rolegate_command};
use crate::timed::{Timed, exits, timed};

/// What is grown, the arguments, and text that a right answer holds.
const CASES: [(&str, &str, &str); 12] = [
    ("`check`, rules in one role", "check reader.yaml --catalog catalog.json --as author", ""),
    ("`role show`, rules", "role show writer.yaml --catalog catalog.json", "feature9s"),
    (
        "`role show --can`, rules",
        "role show reader.yaml --catalog catalog.json --can get module2-generated-feature9s.example.com",
        "yes",
    ),
    ("`role diff`, rules", "role diff reader.yaml writer.yaml --catalog catalog.json", "delete"),
    (
        "`role trim`, rules",
        "role trim writer.yaml --name trimmed --read-only --catalog catalog.json",
        "name: trimmed",
    ),
    (
        "`access`, policies",
        "access disk --catalog policies.json --as-group viewers --on prod-1-east",
        "team-",
    ),
    ("`access` with no subject, policies", "access disk --catalog policies.json --on prod-1-east", "viewers"),
    ("`check`, policies on one group, half of them Denies", "check one-group.json", "Checked"),
    ("`diff`, such policies that are all new", "diff one-policy.json one-group.json", "viewers"),
    (
        "`role diff`, unchanged roles that each select a ClusterRole",
        "role diff selecting.json selecting.json",
        "No ",
    ),
    ("`role migrate`, rules", "role migrate writer.yaml --catalog catalog.json", "aggregationRules"),
    (
        "`role who-can`, roles with five UserBindings each",
        "role who-can get pods --catalog bound.json",
        "member-1@",
    ),
];

pub fn run(effort: Effort) {
    let (base, runs) = (effort.pick(200, 10), effort.pick(5, 1));
    let sizes = [base, 10 * base];
    let print = |name: &str, size: usize, [small, large]: [Timed; 2]| {
        let growth = times(large.median.div_duration_f64(small.median));
        let memories = [small.peak_memory, large.peak_memory].map(memory);
        row!(name, size, time(small.median), time(large.median), growth, memories[0], memories[1]);
    };
    let columns =
        ["Command, and what grows", "At 1×", "Time at 1×", "At 10×", "Growth", "Memory at 1×", "At 10×"];
    table("Each command (the catalog grows with the rules)", &columns);

    let folders = sizes.map(folder);
    for (name, arguments, answer) in CASES {
        let measure = |folder: &Scratch| {
            timed(
                rolegate_command().current_dir(folder.path()).args(arguments.split(' ')),
                runs,
                exits(0, answer),
            )
        };
        print(name, base, folders.each_ref().map(measure));
    }

    let files = effort.pick(1000, 100);
    let check = |files| {
        let inputs = Inputs::load();
        write_roles(&inputs, files);
        let mut command = rolegate_command();
        command.current_dir(inputs.folder.path()).args(["check", "roles", "--catalog=catalog.json"]);
        timed(&mut command, runs, refuses_the_forbidden(files))
    };
    print("`check`, files", files, [files, 10 * files].map(check));
}

fn folder(size: usize) -> Scratch {
    let folder = Scratch::new();
    folder.write("catalog.json", catalog(size));
    for (name, verbs) in [("reader", READ), ("writer", &["get", "list", "watch", "update", "delete"])] {
        let role = referring_role(name, &feature_names(size), verbs);
        folder.write(format!("{name}.yaml"), serde_saphyr::to_string(&role).unwrap());
    }
    let policy = |number: usize| {
        let mut policy = wide_policy(&format!("team-{number}"), 2);
        policy["spec"]["identity"] = json!({"priority": number + 1, "subjects": {"groups": ["viewers"]}});
        policy
    };
    let objects: Vec<_> = (0..size).map(policy).chain([metric_source("disk", &["tier"])]).collect();
    folder.write("policies.json", list(&objects).to_string());
    let on_one_group = |number: usize| {
        let mut policy = objects::policy(&format!("policy-{number}"), json!([]));
        policy["spec"]["identity"] = json!({"priority": number + 1, "subjects": {"groups": ["viewers"]}});
        policy["spec"]["access"]["effect"] = if number.is_multiple_of(2) { "Allow" } else { "Deny" }.into();
        policy["spec"]["scope"]["clusters"]["rules"][0]["selector"]["matchPattern"] =
            format!("^team-{number}-").into();
        policy
    };
    folder.write("one-group.json", list(&Vec::from_iter((0..size).map(on_one_group))).to_string());
    folder.write("one-policy.json", on_one_group(0).to_string());
    let teams = || (0..5 * size).flat_map(|number| estate::team(number, Method::Aggregation));
    let selecting = (0..size).flat_map(|number| estate::team(5 * number, Method::Aggregation));
    let selecting =
        selecting.filter(|object| object["kind"] == "ClusterRole" || object["kind"] == "RoleTemplate");
    folder.write("selecting.json", list(&Vec::from_iter(selecting)).to_string());
    folder.write("bound.json", list(&Vec::from_iter(teams())).to_string());
    folder
}
