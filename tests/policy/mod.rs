//! The rules for policies and MetricSources.

mod cluster;
mod conflicts;
mod examples;
mod fixtures;
mod leaks;
mod properties;
mod sources;
mod updates;
