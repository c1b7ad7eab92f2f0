//! Loads the configuration, and loads it again when its file changes.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use arc_swap::ArcSwap;

use crate::engine::{Config, ConfigError};

/// Polling the path notices every way of replacing a file, including the kubelet's swap of a symlink.
const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// The last good configuration.
#[derive(Debug, Default)]
pub(crate) struct ConfigFile {
    path: Option<PathBuf>,
    current: ArcSwap<Config>,
    failures: AtomicU64,
    is_failing: AtomicBool,
}

/// Why a config file cannot be used.
#[derive(Debug, thiserror::Error)]
pub(crate) enum LoadError {
    /// It cannot be read.
    #[error("cannot read the config file {0:?}: {1}")]
    Unreadable(PathBuf, String),
    /// Its content is not a valid configuration.
    #[error("the config file {0:?} is not valid: {1}")]
    Invalid(PathBuf, ConfigError),
}

/// A file's bytes, or the reason why it cannot be read. Two reads can be compared in both cases.
type FileContent = Result<Vec<u8>, String>;

fn read(path: &Path) -> FileContent {
    std::fs::read(path).map_err(|error| error.to_string())
}

fn parse(path: &Path, content: &FileContent) -> Result<Config, LoadError> {
    let bytes = content.as_ref().map_err(|cause| LoadError::Unreadable(path.into(), cause.clone()))?;
    Config::parse(bytes).map_err(|cause| LoadError::Invalid(path.into(), cause))
}

impl ConfigFile {
    /// Reads the file at `path`. Without a path, the default configuration is used.
    pub(crate) fn open(path: Option<&Path>) -> Result<Self, LoadError> {
        let config = path.map(|path| parse(path, &read(path))).transpose()?.unwrap_or_default();
        Ok(Self { path: path.map(Into::into), current: ArcSwap::from_pointee(config), ..Self::default() })
    }

    /// The configuration in force.
    pub(crate) fn current(&self) -> Arc<Config> {
        self.current.load_full()
    }

    pub(crate) fn has_file(&self) -> bool {
        self.path.is_some()
    }

    pub(crate) fn reload_failures(&self) -> u64 {
        self.failures.load(Relaxed)
    }

    pub(crate) fn reload_failing(&self) -> bool {
        self.is_failing.load(Relaxed)
    }

    /// Follows the file on the calling thread. It returns only if there is no file.
    pub(crate) fn follow(&self) {
        let Some(path) = &self.path else { return };
        let (mut previous, mut handled) = (None, None);
        loop {
            std::thread::sleep(POLL_INTERVAL);
            let content = Some(read(path));
            // A half-written file can be valid and less strict than either version, so two reads must agree.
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
