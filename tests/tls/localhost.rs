use std::fs;

use crate::support::{Process, Rolegate, Scratch, is_trusted_by, rolegate_command, run};

#[test]
fn writes_only_its_ca_says_where_and_removes_it_at_exit() {
    let temporary = Scratch::new();
    let mut command = rolegate_command();
    command.args(["serve", "--listen=127.0.0.1:0", "--metrics-listen=127.0.0.1:0", "--shutdown-delay=0s"]);
    let mut rolegate = Rolegate::attach(Process::spawn(command.env("TMPDIR", temporary.path())), None);
    let files = || fs::read_dir(temporary.path()).unwrap().count();

    let announced = rolegate.logs().iter().find_map(|line| line["ca"].as_str().map(String::from)).unwrap();
    let ca = fs::read_to_string(announced).unwrap();
    assert!(is_trusted_by(rolegate.webhook, &ca));
    assert!(files() == 1 && !ca.contains("KEY"));

    rolegate.process.signal("TERM");
    assert!(rolegate.process.wait_for_exit().success());
    assert_eq!(files(), 0);
}

#[test]
fn starts_without_a_folder_for_temporary_files_and_logs_its_ca() {
    let (empty, mut command) = (Scratch::new(), rolegate_command());
    command.args(["serve", "--listen=127.0.0.1:0", "--metrics-listen=127.0.0.1:0"]);
    let rolegate = Rolegate::attach(Process::spawn(command.env("TMPDIR", empty.join("absent"))), None);
    let ca = rolegate.logs().iter().find_map(|line| line["ca_pem"].as_str().map(String::from)).unwrap();
    assert!(is_trusted_by(rolegate.webhook, &ca) && !ca.contains("KEY"));
}

#[test]
fn writes_its_ca_where_told() {
    let folder = Scratch::new();
    let rolegate = Rolegate::builder().arg("--tls-ca-out").arg(folder.join("ca.crt")).start();
    assert!(is_trusted_by(rolegate.webhook, &fs::read_to_string(folder.join("ca.crt")).unwrap()));
}

#[test]
fn rejects_flags_that_do_not_go_together() {
    for (flags, cause) in [
        (&["--tls-cert=a"][..], "--tls-key"),
        (&["--tls-secret=name"], "expected NAMESPACE/NAME"),
        (&["--tls-secret=a/b/c"], "lower-case letters"),
        (&["--tls-secret=a/b", "--tls-cert=a", "--tls-key=b"], "cannot be used with"),
        (&["--tls-secret=a/b", "--tls-ca-validity=100d"], "at least 3 times --tls-leaf-validity"),
        (&["--tls-secret=a/b"], "--tls-secret needs a cluster"),
    ] {
        let mut command = rolegate_command();
        let refused =
            run(command.args(["serve", "--listen=127.0.0.1:0", "--metrics-listen=127.0.0.1:0"]).args(flags));
        assert!(refused.code == Some(2) && refused.stderr.contains(cause), "{refused:?}");
    }
}
