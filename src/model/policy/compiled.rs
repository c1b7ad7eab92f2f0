//! A place to keep a compiled pattern beside its text.

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

/// A value that is worked out from other fields on first use, and then stays with the object. So the patterns
/// of a stored policy are compiled once, however many reviews read them.
#[derive(Clone, Debug)]
pub(super) struct Compiled<T>(OnceLock<T>);

impl<T> Compiled<T> {
    pub fn get(&self, compile: impl FnOnce() -> T) -> &T {
        self.0.get_or_init(compile)
    }
}

impl<T> Default for Compiled<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

/// It follows from the fields beside it, so it takes no part in comparing objects.
impl<T> PartialEq for Compiled<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> Hash for Compiled<T> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}
