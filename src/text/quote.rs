use std::fmt::{self, Display, Formatter, Write};

use super::escape::{prints, write_unicode_escape};

/// Characters of one piece of user text that a message shows.
const SHOWN_CHARACTERS: usize = 100;

/// Shows text as a JSON string, cut short, with nothing left that a terminal or a log would act on.
#[derive(Clone, Copy, Debug)]
pub struct Quoted<'a>(pub &'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let is_plain = |byte: u8| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\');
        out.write_char('"')?;
        if self.0.len() <= SHOWN_CHARACTERS && self.0.bytes().all(is_plain) {
            out.write_str(self.0)?;
        } else {
            let mut characters = self.0.chars();
            characters.by_ref().take(SHOWN_CHARACTERS).try_for_each(|next| write_escaped(next, out))?;
            if characters.next().is_some() {
                out.write_str("...")?;
            }
        }
        out.write_char('"')
    }
}

fn write_escaped(character: char, out: &mut Formatter<'_>) -> fmt::Result {
    match character {
        '"' | '\\' => write!(out, "\\{character}"),
        '\n' => out.write_str("\\n"),
        '\t' => out.write_str("\\t"),
        _ if prints(character) => out.write_char(character),
        _ => write_unicode_escape(character, out),
    }
}

/// Shows a map key as the next step of a field path: `.word`, or `["anything else"]`.
#[derive(Clone, Copy, Debug)]
pub struct Key<'a>(pub &'a str);

impl Display for Key<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let is_word = (1..=SHOWN_CHARACTERS).contains(&self.0.len())
            && self.0.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if is_word { write!(out, ".{}", self.0) } else { write!(out, "[{}]", Quoted(self.0)) }
    }
}

/// Shows the first items of a list, and how many more there are.
#[derive(Clone, Debug)]
pub struct Listed<I> {
    items: I,
    shown: usize,
}

impl<I: Iterator<Item: Display> + Clone> Listed<I> {
    /// Lists at most `shown` of `items`.
    pub fn first(shown: usize, items: impl IntoIterator<IntoIter = I>) -> Self {
        Self { items: items.into_iter(), shown }
    }
}

impl<I: Iterator<Item: Display> + Clone> Display for Listed<I> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let mut items = self.items.clone();
        for (index, item) in items.by_ref().take(self.shown).enumerate() {
            write!(out, "{}{item}", if index == 0 { "" } else { ", " })?;
        }
        match items.count() {
            0 => Ok(()),
            more => write!(out, " and {more} more"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoting_disarms_controls_and_keeps_letters() {
        let shown = Quoted("a\n\"b\"\u{1b}[31m\u{202e}\u{85}роль's").to_string();
        assert_eq!(shown, r#""a\n\"b\"\u001b[31m\u202e\u0085роль's""#);
    }

    #[test]
    fn long_text_and_long_lists_are_cut() {
        assert_eq!(Quoted(&"я".repeat(500)).to_string(), format!("\"{}...\"", "я".repeat(100)));
        assert_eq!(Listed::first(2, 1..=5).to_string(), "1, 2 and 3 more");
    }
}
