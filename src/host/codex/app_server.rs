//! Asks `codex app-server` which hooks it would run.
//!
//! Codex trusts a hook by a hash that only it can work out, so only it can tell that an entry has
//! changed since the person reviewed it.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::platform;
use crate::base::process::Group;

const PATIENCE: Duration = Duration::from_secs(20);
const LIST_REQUEST: u32 = 2;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ListedHook {
    #[serde(default)]
    pub command: String,
    pub enabled: bool,
    /// "trusted", "untrusted", "modified" or "managed".
    pub trust_status: String,
}

/// The hooks that Codex finds for a folder. `None` if it doesn't answer.
pub fn list_hooks(folder: &Path) -> Option<Vec<ListedHook>> {
    let mut command = Command::new(platform::find_on_path("codex")?);
    command.arg("app-server").current_dir(folder);
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut server = Group::spawn(&mut command).ok()?;
    let answer = ask(&mut server.leader, folder);
    server.kill().wait().ok();
    serde_json::from_value(answer?.pointer_mut("/result/data/0/hooks")?.take()).ok()
}

fn ask(server: &mut Child, folder: &Path) -> Option<Value> {
    let client = json!({ "name": "phasegate", "version": env!("CARGO_PKG_VERSION") });
    let initialize = json!({ "id": 1, "method": "initialize", "params": { "clientInfo": client } });
    let list = json!({ "id": LIST_REQUEST, "method": "hooks/list", "params": { "cwds": [folder.to_str()?] } });
    // Its input stays open, since it exits with no answer once that is closed.
    writeln!(server.stdin.as_mut()?, "{initialize}\n{list}").ok()?;

    let output = BufReader::new(server.stdout.take()?);
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut messages = output
            .lines()
            .map_while(Result::ok)
            .filter_map(|line| serde_json::from_str::<Value>(&line).ok());
        sender.send(messages.find(|message| message["id"] == LIST_REQUEST))
    });
    receiver.recv_timeout(PATIENCE).ok()?
}
