//! The `tenon` command. Each subcommand has a file with its `Args` and a `run` function.
//!
//! Data goes to standard output, and progress and errors to standard error.

mod exit;
mod serve;

use std::process::ExitCode;

use clap::Parser;

/// A schema registry, and tools for schemas and Kafka data.
#[derive(Parser)]
#[command(name = "tenon", version, after_help = exit::HELP)]
enum Command {
    /// Run the schema registry.
    Serve(serve::Args),
}

fn main() -> ExitCode {
    exit::status(match Command::parse() {
        Command::Serve(args) => serve::run(args),
    })
}
