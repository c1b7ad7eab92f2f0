//! A request that is over a limit is refused, and other clients are still served. The benchmark times these cases.

use std::io::Read;
use std::net::TcpStream;

use serde_json::json;

use crate::support::objects::{READ, policy, referring_role};
use crate::support::{Review, Rolegate, eventually, request_head};

fn light_review() -> Review {
    Review::create(&referring_role("light", &["apps-workloads"], READ))
}

fn refusals(rolegate: &Rolegate, reason: &str) -> f64 {
    rolegate.metrics().sum("rolegate_bad_requests_total", &[("reason", reason)])
}

#[test]
fn rejects_a_chunked_body_at_the_size_limit() {
    let rolegate = Rolegate::builder().start();
    let mut connection = rolegate.connect().unwrap();
    connection.send(request_head("/validate", "transfer-encoding: chunked").as_bytes()).unwrap();
    let mebibyte = format!("100000\r\n{}\r\n", " ".repeat(1 << 20));
    assert!((0..100).any(|_| connection.send(mebibyte.as_bytes()).is_err()), "the server kept reading");
    assert_eq!(refusals(&rolegate, "too_large"), 1.0);
}

#[test]
fn rejects_large_bodies_past_the_bytes_in_flight_and_serves_small_ones() {
    let rolegate = Rolegate::builder().start();
    let unfinished = [request_head("/validate", "content-length: 8000000"), " ".repeat(7_999_999)].concat();
    let mut held = Vec::new();
    eventually("a body to be refused", || {
        // The send that is refused may be cut off.
        let _ = held.push_mut(rolegate.connect().unwrap()).send(unfinished.as_bytes());
        refusals(&rolegate, "overloaded") > 0.0
    });
    assert!(held.len() > 6, "only {} bodies fitted in 48 MiB", held.len() - 1);
    rolegate.validate(&light_review()).allowed();

    drop(held);
    let large = [light_review().0.to_string(), " ".repeat(7_000_000)].concat();
    eventually("the room to be free again", || {
        rolegate.https.post("/validate", &large).is_ok_and(|it| it.succeeded())
    });
}

#[test]
fn ends_a_handshake_and_a_body_that_stall() {
    let rolegate = Rolegate::builder().start();
    let mut silent = TcpStream::connect(rolegate.webhook).unwrap();
    let mut slow = rolegate.connect().unwrap();
    slow.send([request_head("/validate", "content-length: 100"), "{".into()].concat().as_bytes()).unwrap();

    assert_eq!(slow.status().unwrap(), 408);
    eventually("the handshake to be given up", || refusals(&rolegate, "handshake") == 1.0);
    assert_eq!(silent.read(&mut [0]).unwrap(), 0);
}

#[test]
fn rejects_an_object_that_is_too_much_work_to_check() {
    let entries =
        |pattern: &str| Vec::from_iter((0..20_000).map(|number| pattern.replace('N', &number.to_string())));
    let names = json!({"allowed": entries("team-N-*"), "denied": entries("*-N-?*x")});
    let heavy =
        policy("heavy", json!([{"type": "pods", "visibility": "filtered", "filters": {"names": names}}]));
    Rolegate::builder().start().validate(&Review::create(&heavy)).denied_by("limit-exceeded");
}

mod many_descriptors {
    use super::*;

    #[test]
    fn closes_connections_past_the_limit_and_still_answers_probes() {
        crate::support::require_many_descriptors();
        let rolegate = Rolegate::builder().start();
        let flood = Vec::from_iter((0..769).map(|_| TcpStream::connect(rolegate.webhook).unwrap()));
        eventually("a connection to be turned away", || refusals(&rolegate, "too_many_connections") == 1.0);
        assert!(rolegate.is_ready());

        drop(flood);
        eventually("connections to be taken again", || rolegate.https.post("/validate", "").is_ok());
        rolegate.validate(&light_review()).allowed();
    }
}
