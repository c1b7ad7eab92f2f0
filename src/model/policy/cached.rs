//! A place to keep a compiled pattern beside its text.

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

/// A value that is worked out from other fields on first use, and then stays with the object. So the patterns
/// of a stored policy are compiled once, however many reviews read them.
#[derive(Clone, Debug)]
pub(super) struct Cached<T>(OnceLock<T>);

impl<T> Cached<T> {
    pub(super) fn get(&self, compile: impl FnOnce() -> T) -> &T {
        self.0.get_or_init(compile)
    }
}

impl<T> Default for Cached<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

/// It follows from the fields beside it, so it takes no part in comparing objects.
impl<T> PartialEq for Cached<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> Hash for Cached<T> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}
