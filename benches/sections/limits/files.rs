//! Files that `rolegate check` must refuse.

use super::{CAP_MEBIBYTES, capped};
use crate::report::{memory, row, size, table, time};
use crate::support::{Finished, Scratch};
use crate::timed::timed;

const HEAD: &str = "apiVersion: auth.alauda.io/v1beta1\nkind: RoleTemplate\nmetadata: {name: heavy}\nspec:\n";

pub fn run() {
    let level = |level: usize| {
        format!("  a{}: &a{} [{}]\n", level + 1, level + 1, vec![format!("*a{level}"); 10].join(","))
    };
    let cases = [
        (
            "Aliases that expand to 10¹² nodes",
            format!("  a0: &a0 x\n{}", (0..12).map(level).collect::<String>()),
        ),
        ("100,000 levels of nesting", format!("  rules: {}{}", "[".repeat(100_000), "]".repeat(100_000))),
        ("A file of 100 MB", format!("  notes: {}", "x".repeat(100_000_000))),
    ];

    table(
        &format!("Files refused by `check`, under a cap of {CAP_MEBIBYTES} MiB"),
        &["File", "Size", "Time", "Peak memory"],
    );
    let scratch = Scratch::new();
    for (name, spec) in cases {
        let file = scratch.write("heavy.yaml", [HEAD, &spec].concat());
        let names_the_file = |finished: &Finished| {
            let output = [finished.stdout.as_str(), &finished.stderr].concat();
            assert!(
                finished.code == Some(2) && output.contains("heavy.yaml"),
                "{name}: {:?} {output:.1000}",
                finished.code
            );
        };
        let measured = timed(capped().arg("check").arg(file), 1, names_the_file);
        row!(name, size(HEAD.len() + spec.len()), time(measured.median), memory(measured.peak_memory));
    }
}
