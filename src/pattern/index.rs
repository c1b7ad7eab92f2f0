//! Finds, among many languages, the few that can overlap a given one.

use super::Language;
use super::prefix::{End, Prefixes};

/// Values that are filed under the literal text at the ends of their languages.
#[derive(Debug)]
pub struct PrefixIndex<T> {
    /// The languages of which only the start is known, or nothing at all, by their start.
    by_front: Shelf<T>,
    /// Those of which only the ending is known, by their ending.
    by_back: Shelf<T>,
    /// Those of which both are known, once by their start and once by their ending.
    by_either: [Shelf<T>; 2],
}

/// Values that are sorted by a prefix.
#[derive(Debug)]
struct Shelf<T>(Vec<(Box<[u8]>, T)>);

impl<'a, T: Clone> FromIterator<(&'a Language, T)> for PrefixIndex<T> {
    fn from_iter<I: IntoIterator<Item = (&'a Language, T)>>(values: I) -> Self {
        let [mut by_front, mut by_back, mut either_front, mut either_back] =
            [(); 4].map(|()| Shelf(Vec::new()));
        for (language, value) in values {
            let [front, back] = End::BOTH.map(|end| language.at(end));
            if back.precision() == 0 {
                by_front.add(front, &value);
            } else if front.precision() == 0 {
                by_back.add(back, &value);
            } else {
                either_front.add(front, &value);
                either_back.add(back, &value);
            }
        }
        let by_either = [either_front, either_back].map(Shelf::sorted);
        Self { by_front: by_front.sorted(), by_back: by_back.sorted(), by_either }
    }
}

impl<T> PrefixIndex<T> {
    /// Every value whose language [may meet](Language::may_meet) `language`, and some that fit it at only one
    /// end. A value can come more than once.
    pub fn meeting<'a>(&'a self, language: &Language) -> impl Iterator<Item = &'a T> {
        self.shelves_for(language).into_iter().flat_map(|(shelf, prefixes)| shelf.meeting(prefixes))
    }

    /// The steps that [`Self::meeting`] takes, apart from one for each value that it finds.
    pub fn cost_of(&self, language: &Language) -> usize {
        let cost = |(shelf, prefixes): (&Shelf<T>, &Prefixes)| {
            let searches: usize = prefixes.iter().map(|prefix| prefix.len() + 1).sum();
            searches * shelf.0.len().checked_ilog2().unwrap_or_default() as usize
        };
        self.shelves_for(language).into_iter().map(cost).sum()
    }

    fn shelves_for<'a, 'l>(&'a self, language: &'l Language) -> [(&'a Shelf<T>, &'l Prefixes); 3] {
        let ([front, back], [either_front, either_back]) =
            (End::BOTH.map(|end| language.at(end)), &self.by_either);
        let either =
            if back.precision() > front.precision() { (either_back, back) } else { (either_front, front) };
        [(&self.by_front, front), (&self.by_back, back), either]
    }
}

impl<T> Shelf<T> {
    fn add(&mut self, prefixes: &Prefixes, value: &T)
    where
        T: Clone,
    {
        self.0.extend(prefixes.iter().map(|prefix| (prefix.into(), value.clone())));
    }

    fn sorted(mut self) -> Self {
        self.0.sort_by(|left, right| left.0.cmp(&right.0));
        self
    }

    fn meeting<'a>(&'a self, prefixes: &Prefixes) -> impl Iterator<Item = &'a T> {
        prefixes.iter().filter(|_| !self.0.is_empty()).flat_map(move |prefix| {
            let shorter = (0..prefix.len()).filter_map(|length| prefix.get(..length));
            let shorter = shorter.flat_map(move |start| self.scan(start, |filed, start| filed == start));
            self.scan(prefix, <[u8]>::starts_with).chain(shorter)
        })
    }

    fn scan<'a>(&'a self, start: &[u8], fits: fn(&[u8], &[u8]) -> bool) -> impl Iterator<Item = &'a T> {
        let from_start = self.0.iter().skip(self.0.partition_point(|(filed, _)| **filed < *start));
        from_start.take_while(move |(filed, _)| fits(filed, start)).map(|(_, value)| value)
    }
}
