//! Go's regular expressions and ClusterPulse's wildcard filters.

mod brute_force;
mod languages;
mod limits;
mod syntax;
mod with_tools;
