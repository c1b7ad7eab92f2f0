use std::fmt::{self, Display, Formatter};

use super::{Quoted, Text};

/// No Kubernetes name is longer, and edit distance is quadratic in the length.
const LONGEST_WORD: usize = 253;
/// Edit distances computed for one suggestion, however many words look alike.
const COMPARISONS: usize = 32;

/// Returns true if at most `edits` typos, case aside, turn `written` into `word`. A swap of neighbours is one typo.
pub fn within_edits(written: &str, word: &str, edits: usize) -> bool {
    // An edit changes one character, and the outline counts bytes.
    let bytes = if written.is_ascii() && word.is_ascii() { edits } else { 4 * edits };
    written.len().abs_diff(word.len()) <= bytes
        && Outline::of(written).fewest_edits_to(Outline::of(word)) <= bytes
        && distance(written, word) <= edits
}

fn distance(written: &str, word: &str) -> usize {
    strsim::osa_distance(&written.to_ascii_lowercase(), &word.to_ascii_lowercase())
}

/// Words that a misspelt one may have been meant as.
#[derive(Debug, Default)]
pub struct Dictionary(Vec<(Outline, Text)>);

impl<'a> FromIterator<&'a str> for Dictionary {
    fn from_iter<I: IntoIterator<Item = &'a str>>(words: I) -> Self {
        let usable = words.into_iter().filter(|word| word.len() <= LONGEST_WORD);
        Self(usable.map(|word| (Outline::of(word), word.into())).collect())
    }
}

impl Dictionary {
    /// The word nearest to `written`, if one is near enough to be worth suggesting.
    pub fn nearest(&self, written: &str) -> Suggestion<'_> {
        let allowed = (written.len() / 4).clamp(1, 3);
        let outline = Outline::of(written);
        let mut candidates: Vec<_> = (self.0.iter())
            .map(|(other, word)| (outline.fewest_edits_to(*other), word))
            .filter(|(fewest, _)| *fewest <= allowed)
            .collect();
        if candidates.len() > COMPARISONS {
            candidates.select_nth_unstable(COMPARISONS);
            candidates.truncate(COMPARISONS);
        }
        candidates.sort_unstable();
        let (mut nearest, mut to_beat) = (None, allowed + 1);
        for (fewest, word) in candidates {
            if fewest >= to_beat {
                break;
            }
            let edits = distance(written, word);
            if edits < to_beat {
                (nearest, to_beat) = (Some(word.as_str()), edits);
            }
        }
        Suggestion(nearest)
    }
}

/// A word's length and letter counts, which rule most words out without an edit distance.
#[derive(Clone, Copy, Debug)]
struct Outline {
    length: usize,
    /// Four layers of 32 letters: those that occur at least once, twice, three and four times.
    letters: u128,
}

impl Outline {
    fn of(word: &str) -> Self {
        const EVERY_LAYER: u128 = 1 | 1 << 32 | 1 << 64 | 1 << 96;
        let add = |letters: u128, byte: u8| {
            let free = (EVERY_LAYER << (byte % 32)) & !letters;
            letters | (free & free.wrapping_neg())
        };
        Self { length: word.len(), letters: word.bytes().fold(0, add) }
    }

    fn fewest_edits_to(self, other: Self) -> usize {
        let lost = (self.letters & !other.letters).count_ones();
        let gained = (other.letters & !self.letters).count_ones();
        self.length.abs_diff(other.length).max(lost.max(gained) as usize)
    }
}

/// Shows as `; did you mean "word"?`, or as nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Suggestion<'a>(pub Option<&'a str>);

impl<'a> Suggestion<'a> {
    /// Shows the suggestion, or `; {advice}` where there is none.
    pub fn or(self, advice: impl Display + 'a) -> impl Display + 'a {
        fmt::from_fn(move |out| if self.0.is_some() { self.fmt(out) } else { write!(out, "; {advice}") })
    }
}

impl Display for Suggestion<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.0.map_or(Ok(()), |word| write!(out, "; did you mean {}?", Quoted(word)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_look_alike_letter_is_one_typo() {
        assert!(within_edits("g\u{435}t", "get", 1) && within_edits("LSIT", "list", 1));
        assert!(!within_edits("environment", "matchLabels", 2));
    }

    #[test]
    fn suggests_only_near_words() {
        let dictionary: Dictionary = ["acp-app", "acp-configmap", "list"].into_iter().collect();
        assert_eq!(dictionary.nearest("acp-confgimaps").0, Some("acp-configmap"));
        assert_eq!(dictionary.nearest("LSIT").0, Some("list"));
        assert_eq!(dictionary.nearest("devops-secret").0, None);
    }
}
