//! Heavy reviews wait for each other, and light ones do not wait for them.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;

use crate::support::objects::{READ, referring_role};
use crate::support::{Review, Rolegate, eventually, request_head};

#[test]
fn a_heavy_review_that_cannot_get_its_turn_is_told_to_retry_while_light_ones_are_served() {
    let rolegate = Rolegate::builder().start();
    let references = Vec::from_iter((0..5_000).map(|number| format!("function-{number}")));
    let heavy = Review::create(&referring_role("heavy", &references, READ));
    let body = heavy.0.to_string();
    let light = Review::create(&referring_role("light", &["apps-workloads"], READ));
    let is_done = AtomicBool::new(false);

    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                while !is_done.load(SeqCst) {
                    rolegate.https.post("/validate?timeout=30s", &body).unwrap().success();
                }
            });
        }
        let checks = scope.spawn(|| {
            // With this timeout, a review that had to wait for its turn is refused.
            let hurried = "/validate?timeout=1ms";
            let mut head = String::new();
            eventually("a heavy review to be refused", || {
                let mut connection = rolegate.connect().unwrap();
                let framing = format!("content-length: {}", body.len());
                connection.send([request_head(hurried, &framing), body.clone()].concat().as_bytes()).unwrap();
                head = connection.head().unwrap();
                head.starts_with("http/1.1 429")
            });
            assert!(head.contains("retry-after: 1\r\n"), "{head}");
            (0..50).for_each(|_| drop(light.send(&rolegate.https, hurried).allowed()));
        });
        let outcome = checks.join();
        is_done.store(true, SeqCst);
        outcome.unwrap();
    });
    assert_eq!(rolegate.metrics().sum("rolegate_bad_requests_total", &[("reason", "overloaded")]), 1.0);
}
