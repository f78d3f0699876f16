//! The `coldstart` program.

fn main() -> std::process::ExitCode {
    coldstart::cli::run()
}
