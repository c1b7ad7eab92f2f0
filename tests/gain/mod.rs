//! What a change to access policies makes visible, and the bans that rest on it.

mod brute_force;
mod changes;
mod fixtures;
mod random;
mod sources;
mod work;
