//! The chart on a real API server, with local processes for its pods.

mod certificates;
mod chart;
mod image;
mod lifecycle;
mod monitoring;
mod network;
mod outage;
mod rollout;
mod shutdown;
mod stand_in;
