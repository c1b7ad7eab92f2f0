//! The `rolegate` command.

/// Reading files and judging reviews make many small allocations, and glibc's allocator is slower at those.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    rolegate::cli::main()
}
