//! Inputs at and past the limits, sent to a server of our own under a memory cap.

mod files;
mod reviews;
mod transport;

use std::process::Command;
use std::thread;
use std::time::Duration;

use crate::Effort;
use crate::inputs::feature_names;
use crate::report::percentile;
use crate::servers::{ROLEGATE, SERVER_CORE, pinned};
use crate::support::objects::{READ, referring_role};
use crate::support::{Review, Rolegate, Scratch, tool_path};
use crate::timed::stopwatch;

/// The chart's memory limit.
const CAP_MEBIBYTES: usize = 512;

pub fn run(effort: Effort) {
    let scratch = Scratch::new();
    let catalog = scratch.write("catalog.json", super::interfaces::catalog(effort.pick(2000, 200)));
    let start = || {
        let rolegate = Rolegate::builder_from(capped()).catalog(&catalog).start();
        // A process's first handshake also seeds its random numbers, which is not what is measured here.
        rolegate.validate(&light_review()).allowed();
        rolegate
    };
    reviews::run(effort, &start);
    transport::run(effort, &start);
    files::run();
}

/// rolegate on one core, where an allocation past the cap fails and ends it.
fn capped() -> Command {
    let mut command = pinned(SERVER_CORE, tool_path("prlimit"));
    command.arg(format!("--data={}", CAP_MEBIBYTES << 20)).arg(ROLEGATE);
    command
}

fn light_review() -> Review {
    Review::create(&referring_role("light", &feature_names(9), READ))
}

/// Runs `work`, and gives the median and the longest time that `probe` took meanwhile.
fn probed<T: Send>(probe: impl Fn(), work: impl FnOnce() -> T + Send) -> (T, Duration, Duration) {
    thread::scope(|scope| {
        let work = scope.spawn(work);
        let mut durations = vec![stopwatch(&probe).1];
        while !work.is_finished() {
            thread::sleep(Duration::from_millis(5));
            durations.push(stopwatch(&probe).1);
        }
        (work.join().unwrap(), percentile(&mut durations, 0.5), durations.into_iter().max().unwrap())
    })
}
