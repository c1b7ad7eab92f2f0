//! `rolegate diff`.
