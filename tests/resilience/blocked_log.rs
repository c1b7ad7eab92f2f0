//! Nobody reads the log.

use std::io::{BufRead, BufReader};

use serde_json::Value;

use crate::support::objects::{FORBIDDEN, READ, referring_role};
use crate::support::{Http, Metrics, Process, Review, eventually, rolegate_command};

#[test]
fn a_log_that_nobody_reads_blocks_neither_reviews_nor_shutdown() {
    let (log, output) = std::io::pipe().unwrap();
    let mut command = rolegate_command();
    command.args(["serve", "--listen=127.0.0.1:0", "--metrics-listen=127.0.0.1:0", "--shutdown-delay=0s"]);
    let mut process = Process::spawn_writing_to(&mut command, output);
    drop(command);
    let mut lines =
        BufReader::new(log).lines().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let listening = lines.find(|line| line["message"] == "listening").unwrap();
    let https = Http::tls(format!("https://{}", listening["webhook"].as_str().unwrap()), None);
    let http = Http::plain(format!("http://{}", listening["metrics"].as_str().unwrap()));
    let dropped =
        || Metrics::parse(http.get("/metrics").unwrap().text).get("rolegate_log_lines_dropped_total", &[]);
    assert_eq!(dropped(), Some(0.0));

    let review = Review::create(&referring_role("loud", &[FORBIDDEN], READ));
    let deny = |times| {
        (0..times).for_each(|_| drop(review.send(&https, "/validate").denied_by("forbidden-reference")))
    };
    eventually("lines to be dropped", || {
        deny(500);
        dropped() > Some(0.0)
    });
    let before = dropped().unwrap();
    deny(10);
    assert_eq!(dropped(), Some(before + 10.0));

    process.signal("TERM");
    assert_eq!(process.wait_for_exit().code(), Some(0));
}
