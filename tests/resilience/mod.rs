//! rolegate beside an API server, a log reader or a neighbour that misbehaves.

mod blocked_log;
mod cluster;
mod heavy_reviews;
