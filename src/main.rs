//! The `evocrowd` command.

fn main() -> std::process::ExitCode {
    evocrowd::cli_main()
}
