//! `rolegate check` beside conftest.

use crate::Effort;
use crate::inputs::{Inputs, spoiled};
use crate::report::{memory, row, table, time, times};
use crate::support::{Finished, project_path, rolegate_command, tool};
use crate::timed::timed;

/// Writes `count` roles into `roles/`: 1 in 20 large, 1 in 100 forbidden.
pub fn write_roles(inputs: &Inputs, count: usize) {
    for number in 0..count {
        let path = format!("roles/team-{}/role-{number}.yaml", number / 50);
        inputs.folder.write(path, role_text(inputs, number));
    }
}

fn role_text(inputs: &Inputs, number: usize) -> String {
    let mut role = match number {
        _ if number.is_multiple_of(20) => inputs.large.clone(),
        _ if number % 100 == 1 => spoiled(&inputs.small),
        _ => inputs.small.clone(),
    };
    role["metadata"]["name"] = format!("role-{number}").into();
    serde_saphyr::to_string(&role).unwrap()
}

/// Checks that exactly the forbidden roles of [`write_roles`] were refused.
pub fn refuses_the_forbidden(count: usize) -> impl Fn(&Finished) {
    move |finished| {
        let refusals = finished.stdout.lines().filter(|line| line.contains("forbidden-reference")).count();
        assert_eq!(
            (finished.code, refusals),
            (Some(1), count / 100),
            "{:.2000}{}",
            finished.stdout,
            finished.stderr
        );
    }
}

pub fn run(effort: Effort) {
    let (inputs, files) = (Inputs::load(), effort.pick(2000, 100));
    write_roles(&inputs, files);

    let mut conftest = tool("conftest");
    conftest.args(["test", "--no-color", "--data=data.json", "roles"]);
    for policy in ["roletemplate.rego", "conftest.rego"] {
        conftest.arg("--policy").arg(project_path("benches/baselines").join(policy));
    }
    let mut rolegate = rolegate_command();
    rolegate.args(["check", "roles", "--catalog=catalog.json"]);
    let [conftest, ours] = [conftest, rolegate].map(|mut command| {
        timed(command.current_dir(inputs.folder.path()), effort.pick(5, 1), refuses_the_forbidden(files))
    });

    table(&format!("Checking {files} files"), &["", "conftest", "rolegate", "Better by"]);
    row!(
        "Time",
        time(conftest.median),
        time(ours.median),
        times(conftest.median.div_duration_f64(ours.median))
    );
    row!(
        "Peak memory",
        memory(conftest.peak_memory),
        memory(ours.peak_memory),
        times(conftest.peak_memory / ours.peak_memory)
    );
    one_file_against_many(effort);
}

/// The same documents as separate files, and as one file just under the limit on a file's size.
fn one_file_against_many(effort: Effort) {
    let (inputs, most_bytes) = (Inputs::load(), effort.pick(63_000_000, 300_000));
    let (mut joined, mut count) = (String::new(), 0);
    while joined.len() < most_bytes {
        for number in count..count + 100 {
            joined += &format!("---\n{}", role_text(&inputs, number));
        }
        count += 100;
    }
    write_roles(&inputs, count);
    inputs.folder.write("joined.yaml", &joined);
    table(
        &format!("Checking {count} documents, {:.0} MB in all", joined.len() as f64 / 1e6),
        &["", "Time", "Peak memory"],
    );
    for (name, path) in [("As separate files", "roles"), ("As one file", "joined.yaml")] {
        let mut command = rolegate_command();
        command.args(["check", path, "--catalog=catalog.json"]).current_dir(inputs.folder.path());
        let measured = timed(&mut command, effort.pick(3, 1), refuses_the_forbidden(count));
        row!(name, time(measured.median), memory(measured.peak_memory));
    }
}
