//! Child processes: servers that are always stopped, and commands that run to their end.

use std::fs::{self, File};
use std::io::{PipeWriter, Seek, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;

use super::{Scratch, wait_for};

/// Runs a shell command if this process ends without dropping the value, because it is killed or the value is a `static`.
pub(super) struct Janitor(Child);

impl Janitor {
    pub fn new(command: &str, argument: impl AsRef<std::ffi::OsStr>) -> Self {
        // `read` returns when the pipe closes. A group of its own keeps Ctrl-C from reaching it.
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("read -r _; {command} \"$1\""), "janitor"]).arg(argument).process_group(0);
        Self(shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("sh"))
    }
}

impl Drop for Janitor {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A running program. Its output is kept, and the end of it is shown if the test fails.
pub struct Process {
    name: String,
    child: Child,
    janitor: Option<Janitor>,
    log: PathBuf,
    _scratch: Scratch,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        Self::start(command, None)
    }

    /// Sends its output to `pipe`. Its [`Process::log`] stays empty.
    pub fn spawn_writing_to(command: &mut Command, pipe: PipeWriter) -> Self {
        Self::start(command, Some(pipe.into()))
    }

    fn start(command: &mut Command, output: Option<OwnedFd>) -> Self {
        let name = command.get_program().display().to_string();
        let scratch = Scratch::new();
        let log = scratch.join("log");
        let output = output.unwrap_or(File::create(&log).unwrap().into());
        command.stdin(Stdio::null()).stdout(output.try_clone().unwrap()).stderr(output);
        let child = command.spawn().unwrap_or_else(|error| panic!("cannot start {name}: {error}"));
        let janitor = Some(Janitor::new("kill -9", child.id().to_string()));
        Self { name, child, janitor, log, _scratch: scratch }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Standard output and error so far.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap()).into_owned()
    }

    /// Sends a signal by name: `TERM`, `STOP`, `CONT`.
    pub fn signal(&self, name: &str) {
        run(Command::new("sh").args(["-c", &format!("kill -{name} {}", self.id())])).success();
    }

    /// Kills it with SIGKILL and waits until it is gone.
    pub fn kill(&mut self) {
        self.janitor = None;
        let _ = self.child.kill();
        let _ = self.child.wait();
    }

    /// `None` while it runs.
    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        let status = self.child.try_wait().unwrap()?;
        self.janitor = None;
        Some(status)
    }

    pub fn wait_for_exit(&mut self) -> ExitStatus {
        wait_for(&format!("{} to exit", self.name), || self.exit_status().ok_or("still running"))
    }

    /// Like [`wait_for`], but fails at once if the program exits.
    #[track_caller]
    pub fn wait_for<T>(&mut self, what: &str, mut probe: impl FnMut(&Self) -> Option<T>) -> T {
        wait_for(what, || {
            assert_eq!(self.exit_status(), None, "{} exited before {what}", self.name);
            probe(self).ok_or("not yet")
        })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        if thread::panicking() {
            let log = self.log();
            let lines: Vec<&str> = log.lines().collect();
            eprintln!("--- end of the log of {}", self.name);
            for line in &lines[lines.len().saturating_sub(12)..] {
                eprintln!("{line:.500}");
            }
        }
    }
}

/// The exit code and output of a command.
#[derive(Debug)]
pub struct Finished {
    pub command: String,
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.code == Some(0)
    }

    #[track_caller]
    pub fn success(self) -> Self {
        assert!(
            self.succeeded(),
            "{} failed ({:?}):\n{}{}",
            self.command,
            self.code,
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn failure(self) -> Self {
        assert!(!self.succeeded(), "{} succeeded:\n{}{}", self.command, self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

/// Runs a command to its end.
pub fn run(command: &mut Command) -> Finished {
    run_with_input(command, "")
}

/// Runs a command to its end with `input` on its standard input.
pub fn run_with_input(command: &mut Command, input: impl AsRef<[u8]>) -> Finished {
    let mut stdin = tempfile::tempfile().unwrap();
    stdin.write_all(input.as_ref()).unwrap();
    stdin.rewind().unwrap();
    let words = [command.get_program()].into_iter().chain(command.get_args());
    let text = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    let output = command.stdin(stdin).output().unwrap_or_else(|error| panic!("cannot run {text}: {error}"));
    Finished {
        command: text,
        code: output.status.code(),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}
