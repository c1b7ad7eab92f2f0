//! Finds, among many languages, the few that can overlap a given one.

use super::Language;

/// Values that are filed under the literal prefixes of their languages.
#[derive(Debug)]
pub struct PrefixIndex<T>(Vec<(Box<[u8]>, T)>);

impl<'a, T: Clone> FromIterator<(&'a Language, T)> for PrefixIndex<T> {
    fn from_iter<I: IntoIterator<Item = (&'a Language, T)>>(values: I) -> Self {
        let mut entries = Vec::<(Box<[u8]>, T)>::new();
        for (language, value) in values {
            entries.extend(language.prefixes().iter().map(|prefix| (prefix.into(), value.clone())));
        }
        entries.sort_by(|left, right| left.0.cmp(&right.0));
        Self(entries)
    }
}

impl<T> PrefixIndex<T> {
    /// The values whose language [may meet](Language::may_meet) `language`. A value can come more than once.
    pub fn meeting<'a>(&'a self, language: &Language) -> impl Iterator<Item = &'a T> {
        language.prefixes().iter().flat_map(move |prefix| {
            let shorter = (0..prefix.len()).filter_map(|length| prefix.get(..length));
            let shorter = shorter.flat_map(move |start| self.scan(start, |filed, start| filed == start));
            self.scan(prefix, <[u8]>::starts_with).chain(shorter)
        })
    }

    /// The steps that [`Self::meeting`] takes, apart from one for each value that it finds.
    pub fn cost_of(&self, language: &Language) -> usize {
        let searches: usize = language.prefixes().iter().map(|prefix| prefix.len() + 1).sum();
        searches * self.0.len().checked_ilog2().unwrap_or_default() as usize
    }

    fn scan<'a>(&'a self, start: &[u8], fits: fn(&[u8], &[u8]) -> bool) -> impl Iterator<Item = &'a T> {
        let from_start = self.0.iter().skip(self.0.partition_point(|(filed, _)| **filed < *start));
        from_start.take_while(move |(filed, _)| fits(filed, start)).map(|(_, value)| value)
    }
}
