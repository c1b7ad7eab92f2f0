//! Each command at one and ten times the size, on generated objects.

use super::check::{refuses_the_forbidden, write_roles};
use super::interfaces::catalog;
use crate::Effort;
use crate::inputs::{Inputs, feature_names, wide_policy};
use crate::report::{memory, row, table, time, times};
use crate::support::objects::{READ, list, metric_source, referring_role};
use crate::support::{Scratch, rolegate_command};
use crate::timed::{Timed, exits, timed};

/// What is grown, the arguments, and text that a right answer holds.
const CASES: [(&str, &str, &str); 6] = [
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
        policy["spec"]["identity"] =
            serde_json::json!({"priority": number + 1, "subjects": {"groups": ["viewers"]}});
        policy
    };
    let objects: Vec<_> = (0..size).map(policy).chain([metric_source("disk", &["tier"])]).collect();
    folder.write("policies.json", list(&objects).to_string());
    folder
}
