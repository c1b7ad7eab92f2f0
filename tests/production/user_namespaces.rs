//! The chart's listen addresses, in network namespaces of our own.

use crate::support::{Rolegate, Scratch, require_user_namespaces, run, tool};

#[test]
fn serves_ipv4_only_ipv6_only_and_dual_stack_pods() {
    require_user_namespaces();
    for (setup, hosts) in [
        ("echo 1 > /proc/sys/net/ipv6/conf/all/disable_ipv6", &["127.0.0.1"][..]),
        ("ip address del 127.0.0.1/8 dev lo", &["[::1]"]),
        ("true", &["127.0.0.1", "[::1]"]),
        ("echo 1 > /proc/sys/net/ipv6/bindv6only", &["127.0.0.1", "[::1]"]),
    ] {
        let folder = Scratch::new();
        let mut pod = tool("unshare");
        pod.args([
            "--map-root-user",
            "--net",
            "sh",
            "-ec",
            &format!(r#"ip link set lo up; {setup}; exec "$@""#),
        ]);
        pod.args(["sh", env!("CARGO_BIN_EXE_rolegate")]);
        let pod =
            Rolegate::builder_from(pod).args(["--listen=:9443", "--metrics-listen=:9090", "--tls-ca-out"]);
        let pod = pod.arg(folder.join("ca.crt")).spawn();

        let status = |url: String| {
            let mut curl = tool("nsenter");
            curl.args([
                "--user",
                "--net",
                "--preserve-credentials",
                &format!("--target={}", pod.process.id()),
            ]);
            curl.args([
                "curl",
                "--noproxy",
                "*",
                "--output",
                "/dev/null",
                "--write-out",
                "%{http_code}",
                "--cacert",
            ]);
            run(curl.arg(folder.join("ca.crt")).arg(url)).stdout
        };
        for host in ["127.0.0.1", "[::1]"] {
            let statuses =
                [format!("http://{host}:9090/healthz"), format!("https://{host}:9443/validate")].map(status);
            let expected = if hosts.contains(&host) { ["200", "405"] } else { ["000", "000"] };
            assert_eq!(statuses, expected, "{host} after `{setup}`");
        }
    }
}
