//! Why Go would refuse a pattern.

/// The cause of a refusal. It holds none of the pattern's text, so it is safe to print as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message says it")]
pub enum SyntaxError {
    #[error("a ( is never closed")]
    UnclosedGroup,
    #[error("a ) has no ( before it")]
    UnopenedGroup,
    #[error("a [ is never closed")]
    UnclosedClass,
    #[error("a range in [...] ends before it starts")]
    BackwardRange,
    #[error("Go has no character class of that name")]
    UnknownClass,
    #[error("Go has no such \\ escape")]
    UnknownEscape,
    #[error("it ends with a \\ that escapes nothing")]
    TrailingBackslash,
    #[error(
        "(? starts something that Go does not support, such as a lookaround or a flag other than i, m, s, U"
    )]
    UnknownGroup,
    #[error("a group's name must be letters, digits and _ between < and >")]
    InvalidGroupName,
    #[error("a *, +, ? or {{n}} has nothing before it to repeat")]
    NothingToRepeat,
    #[error("one repetition directly follows another")]
    DoubleRepeat,
    #[error("a repeat count is over 1000, or its minimum is over its maximum (nested counts multiply)")]
    InvalidRepeatCount,
    #[error("it nests deeper than Go's 1000 levels")]
    TooDeep,
    #[error("it is too large for Go to compile")]
    TooLarge,
}
