//! One module for each name on the command line.

pub mod apiserver;
pub mod check;
pub mod cluster;
pub mod commands;
pub mod estate;
pub mod interfaces;
pub mod limits;
pub mod reviews;
pub mod soak;
