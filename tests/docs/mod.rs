//! The manual says what the product does.

mod generated;
mod written;
