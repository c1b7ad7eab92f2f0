//! Manifest files, and the commands that check them.

mod reader;
mod with_tools;
