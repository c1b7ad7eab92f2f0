//! Reads the small pieces of a pattern: characters, escapes and repeat counts.

use super::SyntaxError;

/// A Unicode code point. Unlike a `char` it may be a surrogate, which Go lets a pattern name.
pub(super) type CodePoint = u32;

/// The most that a repeat count, or the product of nested ones, may be.
pub(super) const MAX_REPEAT: u32 = 1000;

/// How often something repeats.
#[derive(Clone, Copy, Debug)]
pub(super) struct Count {
    pub min: u32,
    pub max: Option<u32>,
}

/// The part of a pattern that is still to be read.
#[derive(Clone, Copy)]
pub(super) struct Scanner<'a> {
    pub rest: &'a str,
}

impl<'a> Scanner<'a> {
    pub(super) fn take(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next
    }

    pub(super) fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    /// Takes the text before `end`, and `end` with it. Takes nothing if `end` never comes.
    pub(super) fn until(&mut self, end: &str) -> Option<&'a str> {
        let (text, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(text)
    }

    /// Reads the escape of a single character, after its backslash.
    pub(super) fn escape(&mut self) -> Result<CodePoint, SyntaxError> {
        // A lone \1 to \7 would be a backreference.
        if matches!(self.rest.as_bytes(), [b'0', ..] | [b'1'..=b'7', b'0'..=b'7', ..]) {
            return Ok(self.digits(8, 3).0);
        }
        match self.take().ok_or(SyntaxError::TrailingBackslash)? {
            'a' => Ok(0x07),
            't' => Ok(0x09),
            'n' => Ok(0x0A),
            'v' => Ok(0x0B),
            'f' => Ok(0x0C),
            'r' => Ok(0x0D),
            'x' => self.hexadecimal().ok_or(SyntaxError::UnknownEscape),
            symbol if symbol.is_ascii() && !symbol.is_ascii_alphanumeric() => Ok(symbol.into()),
            _ => Err(SyntaxError::UnknownEscape),
        }
    }

    /// Reads `n}`, `n,}` or `n,m}`. Anything else is left unread: the brace before it is then a literal.
    pub(super) fn count(&mut self) -> Option<Count> {
        let mut ahead = *self;
        let min = ahead.decimal()?;
        let max = if ahead.eat(",") {
            if ahead.rest.starts_with('}') { None } else { Some(ahead.decimal()?) }
        } else {
            Some(min)
        };
        ahead.eat("}").then(|| {
            *self = ahead;
            Count { min, max }
        })
    }

    fn decimal(&mut self) -> Option<u32> {
        let leading_zero = self.rest.starts_with('0');
        let (value, length) = self.digits(10, usize::MAX);
        (length == 1 || (length > 1 && !leading_zero)).then_some(value)
    }

    fn hexadecimal(&mut self) -> Option<CodePoint> {
        if self.eat("{") {
            let (value, length) = self.digits(16, usize::MAX);
            (length > 0 && value <= char::MAX.into() && self.eat("}")).then_some(value)
        } else {
            let (value, length) = self.digits(16, 2);
            (length == 2).then_some(value)
        }
    }

    /// Reads up to `most` digits. Returns their value, which stops at `u32::MAX`, and how many there were.
    fn digits(&mut self, radix: u32, most: usize) -> (u32, usize) {
        let (mut value, mut length) = (0_u32, 0);
        while length < most
            && let Some(digit) = self.rest.chars().next().and_then(|next| next.to_digit(radix))
        {
            self.take();
            value = value.saturating_mul(radix).saturating_add(digit);
            length += 1;
        }
        (value, length)
    }
}
