//! The binary. All of the work is in the library.

fn main() -> std::process::ExitCode {
    phasegate::main()
}
