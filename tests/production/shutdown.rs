use std::net::TcpStream;

use crate::support::{Rolegate, eventually};
use crate::tls::client::{Connection, request};

const CLOSE: &str = "connection: close";

fn connect(rolegate: &Rolegate) -> Connection {
    Connection::open(rolegate.webhook, rolegate.ca_pem(), None).unwrap()
}

#[test]
fn after_sigterm_is_unready_still_serves_and_asks_clients_to_leave() {
    let rolegate = Rolegate::builder().arg("--shutdown-delay=10m").start();
    let mut pooled = connect(&rolegate);
    assert!(!pooled.review().unwrap().contains(CLOSE));

    rolegate.process.signal("TERM");
    eventually("it to be unready", || !rolegate.is_ready());
    assert!(rolegate.http.is_ok("/healthz"));
    assert!(pooled.review().unwrap().contains(CLOSE));
    assert!(connect(&rolegate).review().unwrap().contains(CLOSE));
}

#[test]
fn finishes_a_review_in_flight_and_does_not_wait_for_idle_connections() {
    let mut rolegate = Rolegate::builder().arg("--shutdown-delay=1s").start();
    let (mut idle, mut busy) = (connect(&rolegate), connect(&rolegate));
    idle.review().unwrap();
    let request = request();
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
