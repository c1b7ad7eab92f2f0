//! The configuration, kept in step with its file.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use arc_swap::ArcSwap;

use crate::engine::{Config, ConfigError};

/// Reading by path sees through any way of replacing a file, the kubelet's swap of a symlink among them.
const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// The last good configuration.
#[derive(Debug, Default)]
pub struct ConfigFile {
    path: Option<PathBuf>,
    current: ArcSwap<Config>,
    failures: AtomicU64,
    is_failing: AtomicBool,
}

/// Why a config file cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// It cannot be read.
    #[error("cannot read the config file {0:?}: {1}")]
    Unreadable(PathBuf, String),
    /// What it says is wrong.
    #[error("the config file {0:?} is not valid: {1}")]
    Invalid(PathBuf, ConfigError),
}

/// A file's bytes, or why there are none. Two reads can be compared either way.
type Content = Result<Vec<u8>, String>;

fn read(path: &Path) -> Content {
    std::fs::read(path).map_err(|error| error.to_string())
}

fn parse(path: &Path, content: &Content) -> Result<Config, LoadError> {
    let bytes = content.as_ref().map_err(|cause| LoadError::Unreadable(path.into(), cause.clone()))?;
    Config::parse(bytes).map_err(|cause| LoadError::Invalid(path.into(), cause))
}

impl ConfigFile {
    /// Reads the file at `path`. With none, the configuration is the default one.
    pub fn open(path: Option<&Path>) -> Result<Self, LoadError> {
        let config = path.map(|path| parse(path, &read(path))).transpose()?.unwrap_or_default();
        Ok(Self { path: path.map(Into::into), current: ArcSwap::from_pointee(config), ..Self::default() })
    }

    /// The configuration in force.
    pub fn current(&self) -> Arc<Config> {
        self.current.load_full()
    }

    pub(crate) fn reload_failures(&self) -> u64 {
        self.failures.load(Relaxed)
    }

    pub(crate) fn reload_failing(&self) -> bool {
        self.is_failing.load(Relaxed)
    }

    /// Follows the file for ever, on the calling thread.
    pub(crate) fn follow(&self) {
        let Some(path) = &self.path else { return };
        let (mut previous, mut handled) = (None, None);
        loop {
            std::thread::sleep(POLL_INTERVAL);
            let content = Some(read(path));
            // A file caught half-written can be valid, and laxer than either version. So it must hold still.
            if content == previous && content != handled {
                content.iter().for_each(|content| self.reload(parse(path, content)));
                handled.clone_from(&content);
            }
            previous = content;
        }
    }

    fn reload(&self, outcome: Result<Config, LoadError>) {
        self.is_failing.store(outcome.is_err(), Relaxed);
        match outcome {
            Ok(config) if config == *self.current() => {}
            Ok(config) => {
                tracing::info!(mode = %config.mode, "reloaded the config file");
                self.current.store(Arc::new(config));
            }
            Err(error) => {
                self.failures.fetch_add(1, Relaxed);
                tracing::error!(cause = error.to_string(), "keeping the last good configuration");
            }
        }
    }
}
