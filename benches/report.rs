//! Markdown output.

use std::time::Duration;
use std::{env, fs, thread};

use crate::Effort;
use crate::support::{run, tool};

/// Starts a table. Rows are printed as they are measured, so a failure keeps what came before it.
pub fn table(title: &str, columns: &[&str]) {
    println!("\n### {title}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

/// Prints one row of cells that are `Display`.
macro_rules! row {
    ($($cell:expr),+ $(,)?) => {
        println!("| {} |", [$($cell.to_string()),+].join(" | "))
    };
}
pub(crate) use row;

pub fn time(duration: Duration) -> String {
    match duration.as_secs_f64() {
        seconds if seconds < 1e-3 => format!("{:.0} µs", seconds * 1e6),
        seconds if seconds < 0.01 => format!("{:.2} ms", seconds * 1e3),
        seconds if seconds < 1.0 => format!("{:.1} ms", seconds * 1e3),
        seconds => format!("{seconds:.2} s"),
    }
}

pub fn memory(mebibytes: f64) -> String {
    format!("{mebibytes:.1} MiB")
}

pub fn size(bytes: usize) -> String {
    format!("{:.1} KB", bytes as f64 / 1e3)
}

pub fn times(ratio: f64) -> String {
    format!("{ratio:.2}×")
}

/// The value that `fraction` of `samples` lie below.
pub fn percentile(samples: &mut [Duration], fraction: f64) -> Duration {
    *samples.select_nth_unstable((samples.len() as f64 * fraction) as usize).1
}

pub fn print_conditions(effort: Effort) {
    let cpus = fs::read_to_string("/proc/cpuinfo").expect("the benchmark needs Linux");
    let model = cpus.lines().find_map(|line| line.strip_prefix("model name")?.split(": ").nth(1));
    let cores = thread::available_parallelism().unwrap();
    assert!(cores.get() >= 2, "the server and the load each need a core");
    let inputs = if env::var_os("ROLEGATE_CORPUS").is_some() { "the vendors' objects" } else { "stand-ins" };
    let h2load = run(tool("h2load").arg("--version")).stdout;
    println!("{cores} cores of {}; {}; inputs: {inputs}.", model.unwrap_or("an unnamed CPU"), h2load.trim());
    if cfg!(debug_assertions) || matches!(effort, Effort::Quick) {
        println!("\n**A debug build or a quick run: these figures mean nothing.**");
    }
}
