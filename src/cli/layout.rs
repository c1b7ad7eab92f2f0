//! What the previews share on the command line: tables and JSON, with users' text made harmless.

use std::fmt::{self, Display};
use std::io::{self, Write as _};
use std::path::PathBuf;
use std::sync::Arc;

use comfy_table::{Table, presets};
use serde::Serialize;

use crate::config_file::ConfigFile;
use crate::engine::Config;
use crate::text::{Quoted, Text, escape_commands, escaped_json};

/// The flag that gives a preview the webhook's configuration.
#[derive(clap::Args)]
pub(super) struct ConfigArg {
    /// The config file that the webhook runs with. It gives the default level of roles, and what is forbidden
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl ConfigArg {
    pub(super) fn load(&self) -> anyhow::Result<Arc<Config>> {
        Ok(ConfigFile::open(self.config.as_deref())?.current())
    }
}

/// How an answer is printed.
#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Output {
    /// For people
    Table,
    /// For programs
    Json,
}

impl Output {
    /// Prints `answer`, laid out by `table` unless JSON is asked for.
    pub(super) fn print<T: Serialize>(
        self,
        answer: &T,
        table: impl FnOnce(&T) -> String,
    ) -> anyhow::Result<()> {
        print(&match self {
            Self::Table => table(answer),
            Self::Json => escaped_json(answer)?,
        })
    }
}

/// Prints `text` as a line. It is not an error if the reader stops early, as `head` does.
pub(super) fn print(text: &str) -> anyhow::Result<()> {
    match writeln!(io::stdout(), "{}", escape_commands(text.trim_end_matches('\n'))) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Shows an ordinary name as it is, and anything else quoted.
pub(super) fn word(text: &str) -> impl Display {
    let is_ordinary = |byte: u8| byte.is_ascii_alphanumeric() || b"-_./:*".contains(&byte);
    fmt::from_fn(move |out| {
        if (1..=253).contains(&text.len()) && text.bytes().all(is_ordinary) {
            out.write_str(text)
        } else {
            Quoted(text).fmt(out)
        }
    })
}

/// Shows each of `texts` as a [`word`], with commas between them.
pub(super) fn words(texts: &[impl AsRef<str>]) -> String {
    Vec::from_iter(texts.iter().map(|text| word(text.as_ref()).to_string())).join(", ")
}

/// Columns without borders, as kubectl prints them.
pub(super) fn columns<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header).add_rows(rows);
    for column in table.column_iter_mut() {
        column.set_padding((2, 0));
    }
    table.trim_fmt()
}

/// Reads a flag's `KEY=VALUE`.
pub(super) fn pair(text: &str) -> Result<(Text, Text), &'static str> {
    let (key, value) =
        text.split_once('=').filter(|(key, _)| !key.is_empty()).ok_or("write it as KEY=VALUE")?;
    Ok((key.into(), value.into()))
}
