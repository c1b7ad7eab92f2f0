//! Waiting on conditions.

use std::fmt::Debug;
use std::thread::sleep;
use std::time::{Duration, Instant};

/// Only a failing test waits this long, so it allows for a badly overloaded machine.
pub(super) const PATIENCE: Duration = Duration::from_secs(120);

/// Polls until `probe` gives a value. Its last error explains a timeout.
#[track_caller]
pub fn wait_for<T, E: Debug>(what: &str, mut probe: impl FnMut() -> Result<T, E>) -> T {
    let started = Instant::now();
    loop {
        match probe() {
            Ok(value) => return value,
            Err(last) if started.elapsed() > PATIENCE => panic!("gave up waiting for {what}: {last:?}"),
            Err(_) => {
                sleep((started.elapsed() / 20).clamp(Duration::from_millis(5), Duration::from_millis(200)))
            }
        }
    }
}

/// Polls until `condition` holds.
#[track_caller]
pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    wait_for(what, || if condition() { Ok(()) } else { Err("still false") });
}

/// Polls until `probe` gives `expected`.
#[track_caller]
pub fn eventually_eq<T: PartialEq + Debug>(what: &str, expected: T, mut probe: impl FnMut() -> T) {
    wait_for(&format!("{what} to be {expected:?}"), || match probe() {
        actual if actual == expected => Ok(()),
        actual => Err(actual),
    });
}
