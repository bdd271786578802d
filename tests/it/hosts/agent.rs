//! A stand-in for one host, which calls the hook with that host's payloads and variables.

use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};

use crate::sandbox::{Ran, Reply, Sandbox, in_repository};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    Codex,
    Gemini,
    Copilot,
}

pub const HOSTS: [Host; 3] = [Host::Codex, Host::Gemini, Host::Copilot];

static EVENTS: AtomicU32 = AtomicU32::new(0);

impl Host {
    pub fn name(self) -> &'static str {
        self.pick("codex", "gemini", "copilot")
    }

    pub fn sigil(self) -> char {
        self.pick('$', '/', '/')
    }

    pub fn pick<T>(self, codex: T, gemini: T, copilot: T) -> T {
        match self {
            Self::Codex => codex,
            Self::Gemini => gemini,
            Self::Copilot => copilot,
        }
    }

    pub fn at(self, project: &Sandbox) -> Agent<'_> {
        Agent {
            host: self,
            project,
        }
    }
}

pub struct Agent<'a> {
    host: Host,
    project: &'a Sandbox,
}

/// A patch of these sections.
pub fn patch(sections: &str) -> String {
    format!("*** Begin Patch\n{sections}\n*** End Patch\n")
}

impl Agent<'_> {
    /// The names of all the payloads that were captured from this host.
    pub fn captured_names(&self) -> Vec<String> {
        let folder = in_repository("tests/payloads").join(self.host.name());
        let mut names = Vec::new();
        for entry in fs_err::read_dir(folder).expect("the payloads") {
            let path = entry.expect("a file").path();
            names.push(path.file_stem().expect("a name").display().to_string());
        }
        names.sort();
        names
    }

    /// A captured payload as a new event of session `two` in this project, with `fields` over it.
    pub fn captured(&self, name: &str, fields: Value) -> Value {
        let file = format!("tests/payloads/{}/{name}.json", self.host.name());
        let text = fs_err::read_to_string(in_repository(&file)).expect("a payload");
        let root = self.project.root.display().to_string();
        let text = text.replace("/home/dev/project", &root);
        let mut payload: Value = serde_json::from_str(&text).expect("JSON");
        for key in ["turn_id", "tool_use_id", "timestamp"] {
            if let Some(id) = payload.get_mut(key) {
                *id = json!(EVENTS.fetch_add(1, Ordering::Relaxed).to_string());
            }
        }
        let session_key = match payload.get("parent_agent_id") {
            Some(_) => "parent_agent_id",
            None => "session_id",
        };
        payload[session_key] = json!("two");
        for (key, value) in fields.as_object().expect("an object") {
            payload[key] = value.clone();
        }
        payload
    }

    /// The reply just as the hook prints it.
    pub fn raw(&self, payload: &[u8]) -> Value {
        let line = self.host.pick(
            "exec phasegate hook --agent codex",
            "GEMINI_PROJECT_DIR=$PWD CLAUDE_PROJECT_DIR=$PWD exec phasegate hook --agent gemini",
            // These are the hooks of a plain `init`, which name no agent.
            "COPILOT_CLI=1 COPILOT_PROJECT_DIR=$PWD CLAUDE_PROJECT_DIR=$PWD exec phasegate hook",
        );
        Reply::of(self.project.spawn(line, payload)).0
    }

    pub fn exact(&self, payload: &Value) -> Value {
        self.raw(payload.to_string().as_bytes())
    }

    pub fn send(&self, payload: &Value) -> Reply {
        let is_call = payload.get("tool_name").is_some();
        in_common_form(self.exact(payload), is_call)
    }

    pub fn event(&self, name: &str, fields: Value) -> Reply {
        self.send(&self.captured(name, fields))
    }

    pub fn write_call(&self, path: &str, line: &str) -> Value {
        let content = format!("{line}\n");
        let (name, input) = self.host.pick(
            (
                "PreToolUse.apply_patch",
                json!({ "command": patch(&format!("*** Add File: {path}\n+{line}")) }),
            ),
            (
                "BeforeTool.write_file",
                json!({ "file_path": path, "content": content }),
            ),
            (
                "PreToolUse.Write",
                json!({ "path": path, "file_text": content }),
            ),
        );
        self.captured(name, json!({ "tool_input": input }))
    }

    pub fn shell_call(&self, line: &str) -> Value {
        let name = self
            .host
            .pick("PreToolUse.Bash", "BeforeTool.shell", "PreToolUse.Bash");
        self.captured(name, json!({ "tool_input": { "command": line } }))
    }

    /// The event that follows a call.
    pub fn end_of(&self, call: &Value) -> Value {
        let mut end = call.clone();
        let (event, key, result) = self.host.pick(
            ("PostToolUse", "tool_response", json!("")),
            ("AfterTool", "tool_response", json!({ "llmContent": "" })),
            (
                "PostToolUse",
                "tool_result",
                json!({ "result_type": "success" }),
            ),
        );
        end["hook_event_name"] = json!(event);
        end[key] = result;
        end
    }

    pub fn prompt_event(&self, text: &str) -> Value {
        let name = self
            .host
            .pick("UserPromptSubmit", "BeforeAgent", "UserPromptSubmit");
        self.captured(name, json!({ "prompt": text }))
    }

    /// The event for a command that a person types. It is given with no sigil.
    pub fn command_event(&self, command: &str) -> Value {
        self.prompt_event(&format!("{}{command}", self.host.sigil()))
    }

    pub fn stop_event(&self, was_held: bool) -> Value {
        let name = self.host.pick("Stop", "AfterAgent", "Stop");
        self.captured(name, json!({ "stop_hook_active": was_held }))
    }

    /// Judges a line without running it.
    pub fn judge(&self, line: &str) -> Reply {
        self.send(&self.shell_call(line))
    }

    /// Plays a whole call, and returns its refusal or else the reply after it.
    pub fn call(&self, call: &Value, work: impl FnOnce()) -> Reply {
        let before = self.send(call);
        if before.decision().is_some() {
            return before;
        }
        work();
        self.send(&self.end_of(call))
    }

    pub fn write(&self, path: &str, line: &str) -> Reply {
        self.call(&self.write_call(path, line), || {
            self.project.put(path, &format!("{line}\n"));
        })
    }

    pub fn bash(&self, line: &str) -> Reply {
        self.call(&self.shell_call(line), || drop(self.sh(line)))
    }

    /// Runs a line in the agent's shell, with no hook around it.
    pub fn sh(&self, line: &str) -> Ran {
        let variables = self.host.pick(
            "CODEX_THREAD_ID=two CODEX_SESSION_ID=two CODEX_TOOL_CALL_ID=call",
            "GEMINI_CLI=1",
            "COPILOT_CLI=1 COPILOT_AGENT_SESSION_ID=two",
        );
        let line = line.replace('\'', r"'\''");
        self.project
            .sh(&format!("{variables} sh -c '{line}; exit'"))
    }

    pub fn prompt(&self, text: &str) -> Reply {
        self.send(&self.prompt_event(text))
    }

    pub fn types(&self, command: &str) -> Reply {
        self.send(&self.command_event(command))
    }

    pub fn stop(&self, was_held: bool) -> Reply {
        self.send(&self.stop_event(was_held))
    }
}

/// Any host's reply in the form that [`Reply`] reads. `replies.rs` pins the real forms.
pub fn in_common_form(mut reply: Value, is_call: bool) -> Reply {
    let keys = [
        "permissionDecision",
        "permissionDecisionReason",
        "additionalContext",
    ];
    for key in keys {
        if let Some(value) = reply.get(key).cloned() {
            reply["hookSpecificOutput"][key] = value;
        }
    }
    if reply["decision"] == "deny" && !is_call {
        reply["decision"] = json!("block");
    }
    Reply(reply)
}
