use std::net::TcpStream;

use crate::support::{Rolegate, eventually, whole_request};

const CLOSE: &str = "connection: close";

#[test]
fn after_sigterm_is_unready_still_serves_and_asks_clients_to_leave() {
    let rolegate = Rolegate::builder().arg("--shutdown-delay=10m").start();
    let mut pooled = rolegate.connect().unwrap();
    assert!(!pooled.review().unwrap().contains(CLOSE));

    rolegate.process.signal("TERM");
    eventually("it to be unready", || !rolegate.is_ready());
    assert!(rolegate.http.is_ok("/healthz"));
    assert!(pooled.review().unwrap().contains(CLOSE));
    assert!(rolegate.connect().unwrap().review().unwrap().contains(CLOSE));
}

#[test]
fn finishes_a_review_in_flight_and_does_not_wait_for_idle_connections() {
    let mut rolegate = Rolegate::builder().arg("--shutdown-delay=1s").start();
    let (mut idle, mut busy) = (rolegate.connect().unwrap(), rolegate.connect().unwrap());
    idle.review().unwrap();
    let request = whole_request();
    let (most, rest) = request.split_at(request.len() - 10);
    busy.send(most).unwrap();

    rolegate.process.signal("TERM");
    eventually("the port to close", || TcpStream::connect(rolegate.webhook).is_err());
    assert_eq!(rolegate.process.exit_status(), None);
    busy.send(rest).unwrap();
    busy.receive().unwrap();
    assert!(rolegate.process.wait_for_exit().success());
    assert!(idle.review().is_err());
}
