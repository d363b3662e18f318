//! The `status` program.

fn main() -> std::process::ExitCode {
    dotbar_cli::run()
}
