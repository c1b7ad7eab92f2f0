//! The bytes that strings are made of, in the order in which examples prefer them.

use std::sync::LazyLock;

use itertools::Itertools;

/// A byte's place in the order of preference. Automata read symbols, so the first example that a search finds
/// is also the most readable one.
pub(super) type Symbol = u8;

/// The bytes of legal cluster, node and namespace names.
const NAME_BYTES: &[u8] = b"abcdefghijklmnopqrstuvwxyz0123456789-.";

/// After the bytes of names come other printable ASCII, the bytes of other characters, and control characters.
static BYTES_AND_SYMBOLS: LazyLock<(Vec<u8>, Vec<Symbol>)> = LazyLock::new(|| {
    let rest = (b'A'..=b'Z').chain(b'!'..=b'~').chain([b' ']).chain(0x80..=0xFF).chain(0..=0x7F);
    let bytes = Vec::from_iter(NAME_BYTES.iter().copied().chain(rest).unique());
    let mut symbols = Vec::from_iter(0..=Symbol::MAX);
    symbols.sort_by_key(|symbol| bytes.get(usize::from(*symbol)));
    (bytes, symbols)
});

pub(super) fn byte_of(symbol: Symbol) -> u8 {
    BYTES_AND_SYMBOLS.0.get(usize::from(symbol)).copied().unwrap_or_default()
}

pub(super) fn symbol_of(byte: u8) -> Symbol {
    BYTES_AND_SYMBOLS.1.get(usize::from(byte)).copied().unwrap_or_default()
}

/// The bytes that an automaton must be able to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Alphabet {
    /// Only those of legal names. Even a class as large as `\pL` has few of them.
    Names,
    /// All bytes.
    Bytes,
}

impl Alphabet {
    /// The smallest alphabet in which `text` can be written.
    pub(super) fn of(text: &str) -> Self {
        if text.bytes().all(|byte| symbol_of(byte) <= Self::Names.last()) { Self::Names } else { Self::Bytes }
    }

    /// An alphabet is every symbol from zero up to this one.
    pub(super) fn last(self) -> Symbol {
        match self {
            Self::Names => (NAME_BYTES.len() - 1) as Symbol,
            Self::Bytes => Symbol::MAX,
        }
    }
}

/// The bytes of [`Alphabet::Names`], as ranges of characters.
pub(super) const NAME_RANGES: [(char, char); 3] = [('-', '.'), ('0', '9'), ('a', 'z')];

/// A set of symbols, which gives them back in ascending order.
#[derive(Default)]
pub(super) struct Symbols([u64; 4]);

impl Symbols {
    pub(super) fn insert(&mut self, symbol: Symbol) {
        if let Some(word) = self.0.get_mut(usize::from(symbol / 64)) {
            *word |= 1 << (symbol % 64);
        }
    }
}

impl Iterator for Symbols {
    type Item = Symbol;

    fn next(&mut self) -> Option<Symbol> {
        let (index, word) = self.0.iter_mut().enumerate().find(|(_, word)| **word != 0)?;
        let bit = word.trailing_zeros() as Symbol;
        *word &= *word - 1;
        Some(index as Symbol * 64 + bit)
    }
}
