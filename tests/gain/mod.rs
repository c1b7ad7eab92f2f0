//! What a change to access policies makes visible, and the bans that rest on it.

mod bans;
mod brute_force;
mod changes;
mod cluster;
mod fixtures;
mod random;
mod sources;
mod work;
