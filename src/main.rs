//! The `coldstart` program.

/// A query makes many small allocations in a short life, which this serves with fewer page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    coldstart::cli::run()
}
