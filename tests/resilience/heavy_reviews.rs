//! Heavy reviews wait for each other, and light ones do not wait for them.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;

use crate::support::objects::{READ, function_resource, list, referring_role};
use crate::support::{Review, Rolegate, Scratch, eventually, request_head};

#[test]
fn a_heavy_review_that_cannot_get_its_turn_is_told_to_retry_while_light_ones_are_served() {
    let rolegate = Rolegate::builder().start();
    let references = Vec::from_iter((0..5_000).map(|number| format!("function-{number}")));
    is_queued_apart(&rolegate, &Review::create(&referring_role("heavy", &references, READ)));
}

#[test]
fn a_small_write_that_is_much_work_for_thousands_of_dependents_counts_as_heavy() {
    let resources = |count| Vec::from_iter((0..count).map(|number| format!("things{number}")));
    let [old, new] = [300, 301].map(|count| function_resource("popular", "example.com", &resources(count)));
    let roles = (0..2_000).map(|number| referring_role(&format!("role-{number}"), &["popular"], READ));
    let scratch = Scratch::new();
    let catalog =
        scratch.write("catalog.json", list(&Vec::from_iter(roles.chain([old.clone()]))).to_string());
    is_queued_apart(&Rolegate::builder().catalog(catalog).start(), &Review::update(&old, &new));
}

/// Keeps the queue full of `heavy`. One more is then refused, and light reviews are still answered.
fn is_queued_apart(rolegate: &Rolegate, heavy: &Review) {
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
