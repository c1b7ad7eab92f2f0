//! Go's regular expressions and ClusterPulse's wildcard filters.

mod limits;
mod syntax;
mod with_tools;
