//! Clients that send too much, too slowly, or too many at once.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::net::TcpStream;
use std::thread;
use std::time::Duration;

use serde_json::json;

use super::{CAP_MEBIBYTES, light_review, probed};
use crate::Effort;
use crate::inputs::spoiled;
use crate::report::{memory, row, table, time};
use crate::servers::peak_memory;
use crate::support::{Answer, Review, Rolegate, request_head};
use crate::timed::stopwatch;

/// What became of each client: a status, or a closed connection.
type Outcomes = Vec<String>;
type Case = (&'static str, fn(&Rolegate, Effort) -> Outcomes);

const CASES: [Case; 6] = [
    ("A body declared at 1 GiB", |rolegate, _| vec![refusal(rolegate, "content-length: 1073741824", b"")]),
    ("A chunked body without end", endless_body),
    ("100 bodies of 7 MB at once", large_bodies),
    ("Connections that never start a handshake", silent_connections),
    ("Bodies that stop after one byte", |rolegate, effort| {
        at_once(effort.pick(200, 5), || refusal(rolegate, "content-length: 7000000", b"{"))
    }),
    ("A flood of new connections", |rolegate, effort| {
        let each = || {
            (0..effort.pick(100, 2)).map(|_| refusal(rolegate, "content-length: 1", b"?")).collect::<Vec<_>>()
        };
        at_once(64, each).concat()
    }),
];

pub fn run(effort: Effort, start: &dyn Fn() -> Rolegate) {
    let columns = ["Clients", "What they got", "Over in", "Slowest `/readyz` meanwhile", "Peak memory"];
    table(&format!("Hostile clients, under a cap of {CAP_MEBIBYTES} MiB"), &columns);
    for (name, clients) in CASES {
        let rolegate = start();
        let probe = || assert!(rolegate.is_ready(), "{name}: the probe failed");
        let ((outcomes, duration), _, slowest) = probed(probe, || stopwatch(|| clients(&rolegate, effort)));
        rolegate.validate(&light_review()).allowed();

        let mut counts = BTreeMap::<String, usize>::new();
        outcomes.into_iter().for_each(|outcome| *counts.entry(outcome).or_default() += 1);
        let counts: Vec<String> =
            counts.iter().map(|(outcome, count)| format!("{count} × {outcome}")).collect();
        row!(name, counts.join(", "), time(duration), time(slowest), memory(peak_memory(&rolegate.process)));
    }
}

fn at_once<T: Send>(clients: usize, client: impl Fn() -> T + Sync) -> Vec<T> {
    thread::scope(|scope| {
        let running: Vec<_> = (0..clients).map(|_| scope.spawn(&client)).collect();
        running.into_iter().map(|client| client.join().unwrap()).collect()
    })
}

/// Sends a request that cannot be admitted, and waits for the server to end it.
fn refusal(rolegate: &Rolegate, framing: &str, body: &[u8]) -> String {
    outcome(rolegate.connect().and_then(|mut connection| {
        connection.send(&[request_head("/validate", framing).as_bytes(), body].concat())?;
        connection.status()
    }))
}

fn outcome(status: io::Result<u16>) -> String {
    match status {
        Ok(status) => {
            assert!(status >= 400, "it was answered with {status}");
            format!("HTTP {status}")
        }
        Err(error) => {
            assert_ne!(error.kind(), io::ErrorKind::WouldBlock, "the server never ended it");
            "closed".into()
        }
    }
}

fn endless_body(rolegate: &Rolegate, _: Effort) -> Outcomes {
    let mut connection = rolegate.connect().unwrap();
    connection.send(request_head("/validate", "transfer-encoding: chunked").as_bytes()).unwrap();
    let chunk = format!("100000\r\n{}\r\n", " ".repeat(0x10_0000));
    let sent = (0..CAP_MEBIBYTES).take_while(|_| connection.send(chunk.as_bytes()).is_ok()).count();
    assert!(sent < CAP_MEBIBYTES, "the server kept reading");
    vec![outcome(connection.status())]
}

fn large_bodies(rolegate: &Rolegate, effort: Effort) -> Outcomes {
    let mut role = spoiled(&light_review().0["request"]["object"]);
    role["metadata"]["annotations"] = json!({"notes": "x".repeat(7_000_000)});
    let body = Review::create(&role).0.to_string();
    at_once(effort.pick(100, 4), || match rolegate.https.post("/validate", &body) {
        Ok(reply) if reply.succeeded() => {
            Answer(reply.json()["response"].take()).denied_by("forbidden-reference");
            "judged".into()
        }
        reply => outcome(reply.map(|reply| reply.status).map_err(ureq::Error::into_io)),
    })
}

fn silent_connections(rolegate: &Rolegate, effort: Effort) -> Outcomes {
    let connect = |_| TcpStream::connect_timeout(&rolegate.webhook, Duration::from_secs(2));
    let sockets: Vec<TcpStream> = (0..effort.pick(3000, 20)).map(connect).map_while(Result::ok).collect();
    let wait = |mut socket: TcpStream| {
        socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        outcome(socket.read_to_end(&mut Vec::new()).and(Err(io::ErrorKind::UnexpectedEof.into())))
    };
    sockets.into_iter().map(wait).collect()
}
