//! Tokens, client certificates and exec plugins.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc;
use std::thread;

use rcgen::DnType;
use serde_json::{Value, json};

use super::super::{NOBODY, READER, SHARED};
use super::{SECRET, Shell};
use crate::support::{ADMIN, Rolegate, eventually};

fn as_user(user: Value) -> Shell {
    Shell::with(json!({}), user)
}

fn with_client_certificate([certificate, key]: [String; 2]) -> Shell {
    let shell = as_user(json!({"token": null, "client-certificate": "own.crt", "client-key": "own.key"}));
    shell.home.write(".kube/own.crt", certificate);
    shell.home.write(".kube/own.key", key);
    shell
}

fn with_plugin(script: &str) -> Shell {
    let version = "client.authentication.k8s.io/v1";
    let exec =
        json!({"apiVersion": version, "command": "sh", "args": ["-c", script], "interactiveMode": "Never"});
    as_user(json!({"token": null, "exec": exec}))
}

#[test]
fn a_refusal_is_put_into_words() {
    as_user(json!({"token": SECRET})).assert_fails(&[], "rejected the credentials (401 Unauthorized)");
    as_user(json!({"token": NOBODY})).assert_fails(&[], r#"User "nobody" cannot list resource"#);
}

#[test]
fn a_token_may_end_in_a_newline_but_not_hold_one() {
    let shell = as_user(json!({"token": null, "tokenFile": "token"}));
    shell.assert_fails(&[], "cannot read the tokenFile");
    shell.home.write(".kube/token", format!("{ADMIN}\r\n"));
    shell.assert_reaches(&[]);
    shell.home.write(".kube/token", format!("{SECRET}\n{SECRET}"));
    shell.assert_fails(&[], "must hold one token on one line");

    as_user(json!({"token": format!("{ADMIN}\n")})).rolegate(&["audit"]).success();
    as_user(json!({"token": format!("{SECRET}\n{SECRET}")})).assert_fails(&[], "has a line break");
}

#[test]
fn a_token_is_not_sent_over_the_network_without_tls() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    // This address leads to the listener, but does not count as loopback.
    let server = format!("http://0.0.0.0:{}", listener.local_addr().unwrap().port());
    let (heads, received) = mpsc::channel();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let _ = heads.send(String::from_iter(lines.take_while(|line| !line.is_empty())));
            let _ = stream.write_all(b"HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n<html>");
        }
    });
    let shell = Shell::with(json!({"server": server}), json!({"token": SECRET}));
    shell.assert_fails(&[], "is not a Kubernetes API server");
    let request = String::from_iter(received.try_iter());
    assert!(request.starts_with("GET /version") && !request.contains(SECRET), "{request}");
}

#[test]
fn serve_picks_up_a_renewed_token_file() {
    let shell = as_user(json!({"token": null, "tokenFile": "token"}));
    shell.home.write(".kube/token", format!("{SECRET}\n"));
    let mut pod = Rolegate::builder().cluster(shell.home.join(".kube/config")).spawn();
    eventually("the refusal to be logged", || pod.process.log().contains("rejected the credentials"));
    shell.home.write(".kube/token", format!("{ADMIN}\n"));
    pod.wait_until_ready();
    assert!(!pod.process.log().contains(SECRET));
}

#[test]
fn a_client_certificate_works_and_version_1_is_refused_with_the_fix() {
    let issue = || SHARED.clients.leaf(|it| it.distinguished_name.push(DnType::CommonName, READER));
    with_client_certificate(issue()).assert_reaches(&[]);

    let ([certificate, _], [_, other_key]) = (issue(), issue());
    with_client_certificate([certificate, other_key]).assert_fails(&[], "key does not belong");

    let old = with_client_certificate(SHARED.clients.version_1_client(READER));
    old.kubectl(&[]).success();
    old.assert_fails(&[], "the client certificate is X.509 version 1");
}

#[test]
fn an_exec_plugin_works_and_its_output_is_never_shown() {
    let version = "client.authentication.k8s.io/v1";
    let credential = json!({"apiVersion": version, "kind": "ExecCredential", "status": {"token": ADMIN}});
    with_plugin(&format!("echo '{credential}'")).assert_reaches(&[]);
    with_plugin(&format!("echo {SECRET}; echo log in first >&2; exit 3")).assert_fails(&[], "log in first");
    with_plugin(&format!("echo 'status: {SECRET}'")).assert_fails(&[], "did not print an ExecCredential");
}
