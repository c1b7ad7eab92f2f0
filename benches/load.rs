//! Load from h2load, with every answer checked.

use std::fs;
use std::time::Duration;

use crate::report::percentile;
use crate::servers::{LOAD_CORE, pinned};
use crate::support::{Answer, Http, Review, Scratch, run, tool_path};

/// What every answer must be.
#[derive(Clone, Copy)]
pub enum Expect {
    Allow,
    Patch,
    Deny(&'static str),
}

impl Expect {
    #[track_caller]
    pub fn check(self, answer: Answer) {
        match self {
            Self::Allow => drop(answer.allowed()),
            Self::Patch => assert!(answer.allowed().0["patch"].is_string(), "expected a patch"),
            Self::Deny(rule) => drop(answer.denied_by(rule)),
        }
    }
}

/// One review, sent again and again.
#[derive(Clone, Copy)]
pub struct Load<'a> {
    pub server: &'a Http,
    pub path: &'a str,
    pub review: &'a Review,
    pub expect: Expect,
    pub connections: u32,
}

pub struct Measured {
    pub per_second: f64,
    pub median: Duration,
    pub p99: Duration,
}

impl<'a> Load<'a> {
    /// An admitted review over 16 kept-alive connections.
    pub fn new(server: &'a Http, path: &'a str, review: &'a Review) -> Self {
        Self { server, path, review, expect: Expect::Allow, connections: 16 }
    }

    /// Warms up for a fifth of `duration`, then measures.
    pub fn measure(self, duration: Duration) -> Measured {
        self.run(duration / 5);
        self.run(duration)
    }

    pub fn run(self, duration: Duration) -> Measured {
        self.h2load(&[&format!("--duration={}ms", duration.as_millis())])
    }

    /// Sends a number of reviews, each on a new connection. Given a duration instead, h2load would never stop.
    pub fn run_reconnecting(self, reviews: u32) -> Measured {
        self.h2load(&[&format!("--requests={reviews}"), "--header=connection: close"])
    }

    fn h2load(self, arguments: &[&str]) -> Measured {
        self.expect.check(self.review.send(self.server, self.path));
        let (scratch, body) = (Scratch::new(), self.review.0.to_string());
        let answer_length = self.server.post(self.path, &body).unwrap().text.len();

        let mut h2load = pinned(LOAD_CORE, tool_path("h2load"));
        h2load.args(["--h1", "--groups=X25519", "--header=content-type: application/json"]);
        h2load.args(arguments).arg(format!("--clients={}", self.connections));
        h2load.arg("--data").arg(scratch.write("review", body)).arg("--log-file").arg(scratch.join("log"));
        let summary = run(h2load.arg(format!("{}{}", self.server.base_url, self.path))).success().stdout;

        let log = fs::read_to_string(scratch.join("log")).unwrap();
        let (starts, mut latencies): (Vec<Duration>, Vec<Duration>) = log.lines().map(timing).unzip();
        assert!(!latencies.is_empty() && summary.contains(" 0 failed, 0 errored"), "{summary}");

        // h2load keeps no bodies. But another verdict has another length, so the bytes would not add up.
        let received = summary.rsplit_once(") data").and_then(|(before, _)| before.rsplit_once('('));
        let received: usize = received.expect("h2load's traffic line").1.parse().unwrap();
        let unlogged = received.checked_sub(latencies.len() * answer_length);
        // When time is up, each connection may hold one more answer.
        let adds_up = (0..=self.connections as usize).any(|count| unlogged == Some(count * answer_length));
        assert!(adds_up, "some answers differed:\n{summary}");

        let last_end = starts.iter().zip(&latencies).map(|(start, latency)| *start + *latency).max().unwrap();
        Measured {
            per_second: latencies.len() as f64 / (last_end - *starts.iter().min().unwrap()).as_secs_f64(),
            median: percentile(&mut latencies, 0.5),
            p99: percentile(&mut latencies, 0.99),
        }
    }
}

/// When a request began and how long it took, from its line in h2load's log.
fn timing(line: &str) -> (Duration, Duration) {
    let microseconds = |text: &str| Duration::from_micros(text.parse().unwrap());
    match line.split('\t').collect::<Vec<_>>()[..] {
        [start, "200", latency] => (microseconds(start), microseconds(latency)),
        _ => panic!("a request failed: {line}"),
    }
}
