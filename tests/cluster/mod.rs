//! rolegate behind a real kube-apiserver, registered with the configurations that it ships.

mod audit;
mod ban;
mod catalog;
mod corpus;
mod delegation;
mod demo;
mod denials;
mod escalation;
pub mod freshness;
mod gitops;
mod labels;
mod monitoring;
mod outage;
pub mod relay;
mod sequences;
mod side_doors;
pub mod stack;
mod way_out;
