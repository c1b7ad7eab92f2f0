//! Time and memory of whole commands.

use std::fs;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::report::percentile;
use crate::support::{Finished, Scratch, run, tool};

pub struct Timed {
    pub median: Duration,
    /// In MiB.
    pub peak_memory: f64,
}

/// Runs `command` once under GNU time for its memory, then `runs` times for the clock. `check` sees each run.
pub fn timed(command: &mut Command, runs: usize, check: impl Fn(&Finished)) -> Timed {
    let scratch = Scratch::new();
    let mut wrapper = tool("time");
    wrapper.args(["--quiet", "--format=%M", "--output"]).arg(scratch.join("peak"));
    wrapper.arg(command.get_program()).args(command.get_args());
    wrapper.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    if let Some(folder) = command.get_current_dir() {
        wrapper.current_dir(folder);
    }
    check(&run(&mut wrapper));
    let kibibytes: f64 = fs::read_to_string(scratch.join("peak")).unwrap().trim().parse().unwrap();

    let mut durations: Vec<Duration> = (0..runs)
        .map(|_| {
            let (finished, duration) = stopwatch(|| run(command));
            check(&finished);
            duration
        })
        .collect();
    Timed { median: percentile(&mut durations, 0.5), peak_memory: kibibytes / 1024.0 }
}

pub fn stopwatch<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let started = Instant::now();
    (work(), started.elapsed())
}

/// A check for [`timed`]: the exit status, and some text on standard output.
pub fn exits(code: i32, text: &str) -> impl Fn(&Finished) {
    move |finished| {
        let Finished { command, stdout, stderr, .. } = finished;
        let is_expected = finished.code == Some(code) && stdout.contains(text);
        assert!(
            is_expected,
            "{command} gave {:?}, without {text:?}:\n{stdout:.2000}{stderr:.2000}",
            finished.code
        );
    }
}
