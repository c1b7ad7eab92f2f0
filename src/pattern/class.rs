//! Character classes: `[a-z]`, `\d`, `[[:alpha:]]`, `\pL`. Their members are worked out only when needed.

use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

use super::SyntaxError;
use super::scanner::{CodePoint, Scanner};
use super::unicode::Property;

/// A set of characters.
#[derive(Debug)]
pub(super) struct Class {
    parts: Vec<Part>,
    negated: bool,
    any_case: bool,
}

#[derive(Debug)]
enum Part {
    Range(CodePoint, CodePoint),
    Ascii { ranges: AsciiRanges, negated: bool },
    Unicode { property: &'static Property, negated: bool },
}

/// The first and last character of each range.
type AsciiRanges = &'static [&'static [u8; 2]];

const DIGIT: AsciiRanges = &[b"09"];
const WORD: AsciiRanges = &[b"09", b"AZ", b"__", b"az"];
/// Unlike `[[:space:]]`, `\s` leaves out the vertical tab.
const PERL_SPACE: AsciiRanges = &[b"\t\n", b"\x0C\r", b"  "];

/// Reads the classes of one pattern.
pub(super) struct ClassReader {
    /// False once a search for `:]` has failed. Searching again for each `[:` would take quadratic time.
    posix_name_may_end: bool,
}

impl ClassReader {
    pub(super) fn new() -> Self {
        Self { posix_name_may_end: true }
    }

    /// Reads a class in brackets, after its `[`.
    pub(super) fn bracketed(&mut self, scanner: &mut Scanner, any_case: bool) -> Result<Class, SyntaxError> {
        let negated = scanner.eat("^");
        // The first part is read before looking for the end, so a leading ] is a literal.
        let mut parts = vec![self.part(scanner)?];
        while !scanner.eat("]") {
            parts.push(self.part(scanner)?);
        }
        Ok(Class { parts, negated, any_case })
    }

    fn part(&mut self, scanner: &mut Scanner) -> Result<Part, SyntaxError> {
        let mut ahead = *scanner;
        if self.posix_name_may_end && ahead.eat("[:") {
            if let Some(name) = ahead.until(":]") {
                *scanner = ahead;
                return posix(name);
            }
            self.posix_name_may_end = false;
        } else if ahead.eat("\\")
            && let Some(part) = escaped_part(&mut ahead)?
        {
            *scanner = ahead;
            return Ok(part);
        }
        let first = member(scanner)?;
        let is_range = !scanner.rest.starts_with("-]") && scanner.eat("-");
        let last = if is_range { member(scanner)? } else { first };
        if first <= last { Ok(Part::Range(first, last)) } else { Err(SyntaxError::BackwardRange) }
    }
}

impl Class {
    /// Reads a class such as `\d` or `\pL`, after its backslash. Any other escape is left unread.
    pub(super) fn escaped(scanner: &mut Scanner, any_case: bool) -> Result<Option<Self>, SyntaxError> {
        Ok(escaped_part(scanner)?.map(|part| Self { parts: vec![part], negated: false, any_case }))
    }

    /// An estimate of how many ranges it has, before overlapping ones are merged.
    pub(super) fn ranges(&self) -> u64 {
        let ranges = |part: &Part| match part {
            Part::Range(..) => 1,
            Part::Ascii { ranges, .. } => ranges.len(),
            Part::Unicode { property, .. } => property.members().ranges().len(),
        };
        self.parts.iter().map(ranges).sum::<usize>() as u64
    }

    /// How many characters must be looked up for their other cases.
    pub(super) fn characters_to_fold(&self) -> u64 {
        let characters = |part: &Part| match part {
            Part::Range(first, last) => u64::from(last - first) + 1,
            Part::Ascii { .. } => 128,
            Part::Unicode { .. } => 0,
        };
        if self.any_case { self.parts.iter().map(characters).sum() } else { 0 }
    }

    pub(super) fn members(&self) -> ClassUnicode {
        let mut ranges = Vec::new();
        for part in &self.parts {
            ranges.extend_from_slice(part.members(self.any_case).ranges());
        }
        negate_if(self.negated, ClassUnicode::new(ranges))
    }
}

impl Part {
    fn members(&self, any_case: bool) -> ClassUnicode {
        match *self {
            Self::Range(first, last) => members_of([(first, last)], any_case),
            Self::Ascii { ranges, negated } => {
                let ranges = ranges.iter().map(|&&[first, last]| (first.into(), last.into()));
                negate_if(negated, members_of(ranges, any_case))
            }
            Self::Unicode { property, negated } => {
                let members = if any_case { property.members_in_any_case() } else { property.members() };
                negate_if(negated, members.clone())
            }
        }
    }
}

/// The characters in the given ranges. Surrogates are left out, because they are not characters.
pub(super) fn members_of(
    ranges: impl IntoIterator<Item = (CodePoint, CodePoint)>,
    any_case: bool,
) -> ClassUnicode {
    let mut members = ClassUnicode::new(ranges.into_iter().filter_map(|(first, last)| {
        let first = char::from_u32(first).unwrap_or('\u{E000}');
        let last = char::from_u32(last).unwrap_or('\u{D7FF}');
        (first <= last).then(|| ClassUnicodeRange::new(first, last))
    }));
    if any_case {
        members.case_fold_simple();
    }
    members
}

fn negate_if(negated: bool, members: ClassUnicode) -> ClassUnicode {
    if !negated {
        return members;
    }
    // `negate` gives a wrong result here. It treats the surrogates between two ranges as a gap, and then adds
    // the characters at both ends of that gap.
    let mut others = members_of([(0, char::MAX.into())], false);
    others.difference(&members);
    others
}

fn member(scanner: &mut Scanner) -> Result<CodePoint, SyntaxError> {
    match scanner.take().ok_or(SyntaxError::UnclosedClass)? {
        '\\' => scanner.escape(),
        literal => Ok(literal.into()),
    }
}

fn escaped_part(scanner: &mut Scanner) -> Result<Option<Part>, SyntaxError> {
    let mut ahead = *scanner;
    let Some(letter) = ahead.take() else { return Ok(None) };
    let negated = letter.is_ascii_uppercase();
    let part = match letter.to_ascii_lowercase() {
        'd' => Part::Ascii { ranges: DIGIT, negated },
        's' => Part::Ascii { ranges: PERL_SPACE, negated },
        'w' => Part::Ascii { ranges: WORD, negated },
        'p' => unicode(&mut ahead, negated).ok_or(SyntaxError::UnknownClass)?,
        _ => return Ok(None),
    };
    *scanner = ahead;
    Ok(Some(part))
}

fn unicode(scanner: &mut Scanner, negated: bool) -> Option<Part> {
    if !scanner.eat("{") {
        let property = Property::named(scanner.take()?.encode_utf8(&mut [0; 4]))?;
        return Some(Part::Unicode { property, negated });
    }
    let negated = negated != scanner.eat("^");
    Some(Part::Unicode { property: Property::named(scanner.until("}")?)?, negated })
}

fn posix(name: &str) -> Result<Part, SyntaxError> {
    let ranges: AsciiRanges = match name.strip_prefix('^').unwrap_or(name) {
        "alnum" => &[b"09", b"AZ", b"az"],
        "alpha" => &[b"AZ", b"az"],
        "ascii" => &[b"\0\x7F"],
        "blank" => &[b"\t\t", b"  "],
        "cntrl" => &[b"\0\x1F", b"\x7F\x7F"],
        "digit" => DIGIT,
        "graph" => &[b"!~"],
        "lower" => &[b"az"],
        "print" => &[b" ~"],
        "punct" => &[b"!/", b":@", b"[`", b"{~"],
        "space" => &[b"\t\r", b"  "],
        "upper" => &[b"AZ"],
        "word" => WORD,
        "xdigit" => &[b"09", b"AF", b"af"],
        _ => return Err(SyntaxError::UnknownClass),
    };
    Ok(Part::Ascii { ranges, negated: name.starts_with('^') })
}
