//! The servers under measurement.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::inputs::Inputs;
use crate::support::{
    Certificate, Http, Port, Process, Rolegate, RolegateBuilder, project_path, tool, tool_path,
};

pub const SERVER_CORE: &str = "0";
pub const LOAD_CORE: &str = "1";
pub const ROLEGATE: &str = env!("CARGO_BIN_EXE_rolegate");

pub fn pinned(core: &str, program: impl AsRef<OsStr>) -> Command {
    let mut command = tool("taskset");
    command.args(["--cpu-list", core]).arg(program);
    command
}

pub fn pinned_rolegate() -> RolegateBuilder {
    Rolegate::builder_from(pinned(SERVER_CORE, ROLEGATE))
}

/// OPA or the floor, pinned like rolegate. Both answer at `/`.
pub struct Peer {
    pub process: Process,
    pub https: Http,
    pub port: Port,
    pub certificate: Certificate,
}

impl Peer {
    pub fn floor() -> Self {
        Self::start(&env::current_exe().unwrap(), |command, certificate, port| {
            command
                .arg("--floor")
                .args([&certificate.cert_file, &certificate.key_file])
                .arg(port.number.to_string());
        })
    }

    pub fn opa(inputs: &Inputs) -> Self {
        Self::start(&tool_path("opa"), |command, certificate, port| {
            command.args(["run", "--server", "--log-level=error", "--skip-version-check"]);
            command.arg(format!("--addr={port}")).arg("--tls-cert-file").arg(&certificate.cert_file);
            command.arg("--tls-private-key-file").arg(&certificate.key_file);
            // OPA nests a data file under the folders of its path.
            command.arg(project_path("benches/baselines/roletemplate.rego")).arg("data.json");
            command.current_dir(inputs.folder.path());
        })
    }

    fn start(program: &Path, configure: impl Fn(&mut Command, &Certificate, &Port)) -> Self {
        let (certificate, port) = (Certificate::generate(), Port::reserve());
        let mut command = pinned(SERVER_CORE, program);
        configure(&mut command, &certificate, &port);
        let mut process = Process::spawn(&mut command);
        process.wait_for("it listens", |_| std::net::TcpStream::connect(port.address()).ok());
        Self {
            process,
            https: Http::tls(format!("https://{port}"), Some(&certificate.ca_pem)),
            port,
            certificate,
        }
    }
}

/// The most that it has ever had resident, in MiB.
pub fn peak_memory(process: &Process) -> f64 {
    status_mebibytes(process, "VmHWM:")
}

pub fn resident_memory(process: &Process) -> f64 {
    status_mebibytes(process, "VmRSS:")
}

fn status_mebibytes(process: &Process, field: &str) -> f64 {
    let status = fs::read_to_string(format!("/proc/{}/status", process.id())).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(field)).expect("the process is running");
    line.trim().trim_end_matches(" kB").parse::<f64>().unwrap() / 1024.0
}
