//! Why Go would refuse a pattern.

/// The cause of a refusal. It holds none of the pattern's text, so it is safe to print as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message says it")]
pub enum SyntaxError {
    #[error("a ( is never closed")]
    UnclosedGroup,
    #[error("a ) closes nothing")]
    UnopenedGroup,
    #[error("a [ is never closed")]
    UnclosedClass,
    #[error("a range in [...] runs backwards")]
    BackwardRange,
    #[error("Go has no character class of that name")]
    UnknownClass,
    #[error("Go has no such \\ escape")]
    UnknownEscape,
    #[error("it ends in a lone \\")]
    TrailingBackslash,
    #[error("(? starts something that Go lacks, such as a lookaround or a flag other than i, m, s, U")]
    UnknownGroup,
    #[error("a group's name must be letters, digits and _ between < and >")]
    InvalidGroupName,
    #[error("a *, +, ? or {{n}} has nothing before it to repeat")]
    NothingToRepeat,
    #[error("one repetition directly follows another")]
    DoubleRepeat,
    #[error("a repeat count runs backwards or exceeds 1000 (nested counts multiply)")]
    InvalidRepeatCount,
    #[error("it nests deeper than Go's 1000 levels")]
    TooDeep,
    #[error("it is too large for Go to compile")]
    TooLarge,
}
