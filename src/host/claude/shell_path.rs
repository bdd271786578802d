//! Lets the model's shell find a phasegate that is not on the PATH, such as the project's own.

use std::io::Write;

use anyhow::{Context, Result};

use crate::base::platform;

/// As a session starts, Claude Code names a file whose lines it runs before each shell command.
pub fn add_own_folder() -> Result<()> {
    let Some(path) = std::env::var_os("CLAUDE_ENV_FILE") else {
        return Ok(());
    };
    if platform::find_on_path("phasegate").is_some() {
        return Ok(());
    }
    let binary = std::env::current_exe()?;
    let folder = binary.parent().context("the binary is in no folder")?;
    let folder = folder.to_string_lossy();
    // It goes last, so that a virtualenv's other programs take nothing's place. `pwd` spells the
    // folder as the shell wants it, which on Windows is without the drive's colon.
    let line = format!(
        "\nexport PATH=\"$PATH:$(cd {} && pwd)\"\n",
        shlex::try_quote(&folder)?
    );
    let mut file = fs_err::OpenOptions::new()
        .append(true)
        .create(true)
        .open(path)?;
    Ok(file.write_all(line.as_bytes())?)
}
