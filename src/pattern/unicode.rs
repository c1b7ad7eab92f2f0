//! The classes that `\p{...}` can name, as of Go 1.26.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

/// Go's tables are older than those of `regex-syntax`. Go treats the characters of later versions as unassigned.
const GO_UNICODE_VERSION: &str = "15.0";

/// Each general category, with its other names after `=`.
const CATEGORIES: &str = "\
    C=Other Cc=Control=cntrl Cf=Format Cn=Unassigned Co=PrivateUse Cs=Surrogate L=Letter LC=CasedLetter \
    Ll=LowercaseLetter Lm=ModifierLetter Lo=OtherLetter Lt=TitlecaseLetter Lu=UppercaseLetter \
    M=Mark=CombiningMark Mc=SpacingMark Me=EnclosingMark Mn=NonspacingMark N=Number Nd=DecimalNumber=digit \
    Nl=LetterNumber No=OtherNumber P=Punctuation=punct Pc=ConnectorPunctuation Pd=DashPunctuation \
    Pe=ClosePunctuation Pf=FinalPunctuation Pi=InitialPunctuation Po=OtherPunctuation Ps=OpenPunctuation \
    S=Symbol Sc=CurrencySymbol Sk=ModifierSymbol Sm=MathSymbol So=OtherSymbol Z=Separator Zl=LineSeparator \
    Zp=ParagraphSeparator Zs=SpaceSeparator Any ASCII Assigned";

/// Only the scripts whose name is one word. Go simplifies a name before the look-up, so it never finds `Old_Italic`.
const SCRIPTS: &str = "\
    Adlam Ahom Arabic Armenian Avestan Balinese Bamum Batak Bengali Bhaiksuki Bopomofo Brahmi Braille \
    Buginese Buhid Carian Chakma Cham Cherokee Chorasmian Common Coptic Cuneiform Cypriot Cyrillic Deseret \
    Devanagari Dogra Duployan Elbasan Elymaic Ethiopic Georgian Glagolitic Gothic Grantha Greek Gujarati \
    Gurmukhi Han Hangul Hanunoo Hatran Hebrew Hiragana Inherited Javanese Kaithi Kannada Katakana Kawi \
    Kharoshthi Khmer Khojki Khudawadi Lao Latin Lepcha Limbu Lisu Lycian Lydian Mahajani Makasar Malayalam \
    Mandaic Manichaean Marchen Medefaidrin Miao Modi Mongolian Mro Multani Myanmar Nabataean Nandinagari \
    Newa Nko Nushu Ogham Oriya Osage Osmanya Palmyrene Phoenician Rejang Runic Samaritan Saurashtra Sharada \
    Shavian Siddham Sinhala Sogdian Soyombo Sundanese Syriac Tagalog Tagbanwa Takri Tamil Tangsa Tangut \
    Telugu Thaana Thai Tibetan Tifinagh Tirhuta Toto Ugaritic Vai Vithkuqi Wancho Yezidi Yi";

static BY_NAME: LazyLock<HashMap<String, Property>> = LazyLock::new(|| {
    let mut by_name = HashMap::new();
    for names in CATEGORIES.split(' ').chain(SCRIPTS.split(' ')) {
        let name = names.split('=').next().unwrap_or(names);
        for alias in names.split('=') {
            let property = Property { name, exact: OnceLock::new(), folded: OnceLock::new() };
            by_name.insert(alias.to_ascii_lowercase(), property);
        }
    }
    by_name
});

/// A category or script. Its members are worked out only once in a process, however many patterns name it.
#[derive(Debug)]
pub(super) struct Property {
    name: &'static str,
    exact: OnceLock<ClassUnicode>,
    folded: OnceLock<ClassUnicode>,
}

impl Property {
    /// Looks a name up, ignoring case, spaces, hyphens and underscores.
    pub(super) fn named(name: &str) -> Option<&'static Self> {
        let mut key = name.to_ascii_lowercase();
        key.retain(|letter| !matches!(letter, ' ' | '-' | '_'));
        BY_NAME.get(&key)
    }

    pub(super) fn members(&self) -> &ClassUnicode {
        self.exact.get_or_init(|| {
            let unassigned = format!(r"\P{{Age={GO_UNICODE_VERSION}}}");
            match self.name {
                "Any" => class_of(r"\p{Any}"),
                // No text holds a surrogate.
                "Cs" => ClassUnicode::empty(),
                name @ ("C" | "Cn") => class_of(&format!(r"[\p{{{name}}}{unassigned}]")),
                name => class_of(&format!(r"[\p{{{name}}}--{unassigned}]")),
            }
        })
    }

    /// The members, and every other case of them.
    pub(super) fn members_in_any_case(&self) -> &ClassUnicode {
        self.folded.get_or_init(|| {
            let mut members = self.members().clone();
            // Go has no case table for these, and folding them would walk most of Unicode.
            if !matches!(self.name, "Any" | "Assigned" | "C" | "Cn" | "LC") {
                members.case_fold_simple();
            }
            members
        })
    }
}

/// `regex-syntax` offers its tables only through its parser, which turns a class of one character into a literal.
fn class_of(expression: &str) -> ClassUnicode {
    match regex_syntax::parse(expression).map(regex_syntax::hir::Hir::into_kind) {
        Ok(HirKind::Class(Class::Unicode(class))) => class,
        Ok(HirKind::Literal(literal)) => ClassUnicode::new(
            String::from_utf8_lossy(&literal.0).chars().map(|only| ClassUnicodeRange::new(only, only)),
        ),
        _ => ClassUnicode::empty(),
    }
}

#[cfg(test)]
mod tests {
    use super::BY_NAME;

    #[test]
    fn every_name_but_the_surrogates_has_members() {
        for property in BY_NAME.values() {
            assert_eq!(property.members().ranges().is_empty(), property.name == "Cs", "{}", property.name);
        }
    }
}
