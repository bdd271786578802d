//! Starts a shell line that nobody waits for.

use std::io::{self, Seek, Write};
use std::path::Path;
use std::process::Stdio;

use crate::base::platform;

/// Runs the line, which is its first parameter, and ends it after a minute if it hangs. The timer
/// ends with the line, since on Windows each of these processes keeps our own output open.
const WITH_TIME_LIMIT: &str = r#"exec 3<&0; sleep 60 & timer=$!
(sh -c "$1" <&3; kill $timer) &
wait $timer && kill 0"#;

/// Its input is a file and its output goes nowhere, so no pipe ties it to us or to our caller.
pub fn start_detached(line: &str, folder: &Path, input: &[u8]) -> io::Result<()> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input)?;
    file.rewind()?;
    let mut shell = platform::shell(WITH_TIME_LIMIT);
    shell.args(["phasegate", line]).current_dir(folder);
    shell
        .stdin(file)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    platform::lead_group(&mut shell);
    shell.spawn().map(drop)
}
