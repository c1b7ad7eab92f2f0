//! Tests that need an outside program.

mod kubectl;
mod recipes;
mod rendering;
