//! Every test that drives rolegate from outside.
