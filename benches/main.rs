//! `make bench`: rolegate beside its peers, as Markdown tables. docs/performance.md gives the method.

mod estate;
mod floor;
mod inputs;
mod load;
mod report;
mod sections;
mod servers;
#[path = "../tests/support/mod.rs"]
mod support;
mod timed;

use std::path::PathBuf;
use std::time::Instant;

use clap::{Parser, ValueEnum};

#[derive(Parser)]
struct Options {
    /// What to measure [default: all but soak]
    sections: Vec<Section>,

    /// Tiny durations and sizes, to see that everything runs. The figures mean nothing
    #[arg(long)]
    quick: bool,

    /// Be the floor server: CERTIFICATE KEY PORT
    #[arg(long, hide = true, num_args = 3)]
    floor: Vec<PathBuf>,

    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Section {
    /// Throughput, p99 and memory beside OPA and the floor
    Reviews,
    /// Time added to a write through kube-apiserver, beside OPA and CEL
    Apiserver,
    /// `rolegate check` beside conftest
    Check,
    /// Start-up, memory, review time and `audit` in a large cluster
    Cluster,
    /// Reviews and `diff` among thousands of objects
    Estate,
    /// Each sort of review at one and ten times the size
    Interfaces,
    /// Each command at one and ten times the size
    Commands,
    /// Inputs at and past the limits, under a memory cap
    Limits,
    /// Memory over ten minutes of mixed load
    Soak,
}

/// How long and how large the measurements are.
#[derive(Clone, Copy)]
enum Effort {
    Full,
    Quick,
}

impl Effort {
    fn pick<T>(self, full: T, quick: T) -> T {
        match self {
            Self::Full => full,
            Self::Quick => quick,
        }
    }
}

fn main() {
    let mut options = Options::parse();
    if let [certificate, key, port] = &options.floor[..] {
        return floor::serve(certificate, key, port.to_str().unwrap().parse().unwrap());
    }
    if options.sections.is_empty() {
        options
            .sections
            .extend(Section::value_variants().iter().filter(|section| **section != Section::Soak));
    }

    let effort = if options.quick { Effort::Quick } else { Effort::Full };
    report::print_conditions(effort);
    for section in options.sections {
        let started = Instant::now();
        match section {
            Section::Reviews => sections::reviews::run(effort),
            Section::Apiserver => sections::apiserver::run(effort),
            Section::Check => sections::check::run(effort),
            Section::Cluster => sections::cluster::run(effort),
            Section::Estate => sections::estate::run(effort),
            Section::Interfaces => sections::interfaces::run(effort),
            Section::Commands => sections::commands::run(effort),
            Section::Limits => sections::limits::run(effort),
            Section::Soak => sections::soak::run(effort),
        }
        eprintln!("({section:?} took {:.0?})", started.elapsed());
    }
}
