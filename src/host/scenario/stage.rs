//! A scratch project, and a stand-in for Claude Code that calls our hook around each deed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::def::{Deed, Verdict};
use crate::base::process::{self, Exit};
use crate::base::{disk, platform, text};
use crate::host::ClaudeCode;
use crate::manifest::MANIFEST;
use crate::project::Project;
use crate::run::State;

const PATIENCE: Duration = Duration::from_secs(1800);

pub struct Stage {
    _folder: tempfile::TempDir,
    project: Project,
    /// A shell line to call as the hook, in place of this program.
    pub hook_line: Option<String>,
    events: u32,
    stop_was_held: bool,
}

#[derive(Default)]
pub struct Outcome {
    pub verdict: Verdict,
    pub exit: Option<i32>,
    /// All that the hook and the command said.
    pub said: String,
    /// The part of it that a person would see on the screen.
    pub shown: String,
}

impl Stage {
    pub fn new<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("phasegate-").tempdir()?;
        files.into_iter().try_for_each(|(path, content)| {
            disk::write(&folder.path().join(path), content.as_bytes())
        })?;
        // Without git, a game is played outside it.
        let mut commit = platform::shell("git init -q && git add -A && git commit -qm 'Begin'");
        prepare(&mut commit, folder.path());
        process::run(commit, None, PATIENCE)?;
        Ok(Self {
            project: Project::find(folder.path(), &ClaudeCode),
            _folder: folder,
            hook_line: None,
            events: 0,
            stop_was_held: false,
        })
    }

    pub fn path(&self) -> &Path {
        self.project.path()
    }

    pub fn state(&self) -> Result<Option<State>> {
        self.project.store.peek()
    }

    pub fn set_vars(&self, vars: &BTreeMap<String, String>) -> Result<()> {
        let path = self.path().join(MANIFEST);
        let mut manifest: toml_edit::DocumentMut = disk::read_text(&path)?.parse()?;
        vars.iter()
            .for_each(|(name, value)| manifest["vars"][name] = toml_edit::value(value));
        Ok(disk::write(&path, manifest.to_string().as_bytes())?)
    }

    pub fn act(&mut self, deed: &Deed) -> Result<Outcome> {
        match deed {
            Deed::Write(path, content) => self.write(path, content),
            Deed::Run(line) => self.run(line),
            Deed::Tool(name) => self.call(name, json!({}), |_| Ok(())),
            Deed::Person(prompt) => self.person(prompt),
            Deed::Stop => {
                let mut outcome = Outcome::default();
                self.stop_was_held = self
                    .send(
                        "Stop",
                        json!({ "stop_hook_active": self.stop_was_held }),
                        &mut outcome,
                    )?
                    .is_some();
                Ok(Outcome {
                    verdict: if self.stop_was_held {
                        Verdict::Refuse
                    } else {
                        Verdict::Pass
                    },
                    ..outcome
                })
            }
        }
    }

    pub fn write(&mut self, path: &str, content: &str) -> Result<Outcome> {
        let file = self.path().join(path);
        self.call(
            "Write",
            json!({ "file_path": file, "content": content }),
            |_| Ok(disk::write(&file, content.as_bytes())?),
        )
    }

    fn run(&mut self, line: &str) -> Result<Outcome> {
        let mut shell = platform::shell(line);
        prepare(&mut shell, self.path());
        let ours = std::env::current_exe()?.parent().map(PathBuf::from);
        let path = std::env::join_paths(ours.into_iter().chain(std::env::split_paths(
            &std::env::var_os("PATH").unwrap_or_default(),
        )))?;
        shell.env("PATH", path).env("CLAUDECODE", "1");
        self.call("Bash", json!({ "command": line }), |outcome| {
            let finished = process::run(shell, None, PATIENCE)?;
            outcome.exit = if let Exit::Code(code) = finished.exit {
                Some(code)
            } else {
                None
            };
            outcome.tell(&finished.output, true);
            Ok(())
        })
    }

    pub fn person(&mut self, prompt: &str) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        self.stop_was_held = false;
        if self
            .send(
                "UserPromptSubmit",
                json!({ "prompt": prompt }),
                &mut outcome,
            )?
            .is_none()
            && prompt.starts_with('/')
        {
            self.send(
                "UserPromptExpansion",
                json!({ "prompt": prompt }),
                &mut outcome,
            )?;
        }
        Ok(outcome)
    }

    fn call(
        &mut self,
        tool: &str,
        input: Value,
        work: impl FnOnce(&mut Outcome) -> Result<()>,
    ) -> Result<Outcome> {
        let (mut outcome, fields) = (
            Outcome::default(),
            json!({ "tool_name": tool, "tool_input": input, "tool_use_id": format!("call-{}", self.events) }),
        );
        let breaches = |stage: &Self| {
            stage
                .state()
                .map(|state| state.map(|state| state.breaches).unwrap_or_default())
        };
        let known = breaches(self)?;
        if let Some(verdict) = self.send("PreToolUse", fields.clone(), &mut outcome)? {
            return Ok(Outcome { verdict, ..outcome });
        }
        work(&mut outcome)?;
        self.send(
            if outcome.exit.is_none_or(|code| code == 0) {
                "PostToolUse"
            } else {
                "PostToolUseFailure"
            },
            fields,
            &mut outcome,
        )?;
        let is_breach = breaches(self)?.iter().any(|breach| !known.contains(breach));
        Ok(Outcome {
            verdict: if is_breach {
                Verdict::Breach
            } else {
                Verdict::Pass
            },
            ..outcome
        })
    }

    /// Sends one event to a hook process, and gives its objection.
    fn send(
        &mut self,
        event: &str,
        mut payload: Value,
        outcome: &mut Outcome,
    ) -> Result<Option<Verdict>> {
        self.events += 1;
        for (key, value) in [
            ("hook_event_name", json!(event)),
            ("session_id", json!("scenario")),
            ("cwd", json!(self.path())),
        ] {
            payload[key] = value;
        }
        let mut hook = match &self.hook_line {
            Some(line) => platform::shell(line),
            None => {
                let mut this = Command::new(std::env::current_exe()?);
                this.arg("hook");
                this
            }
        };
        prepare(&mut hook, self.path());
        let output = process::run(hook, Some(payload.to_string().into_bytes()), PATIENCE)?.output;
        let reply: Value = serde_json::from_str(if output.trim().is_empty() {
            "{}"
        } else {
            &output
        })
        .with_context(|| format!("the hook answered {}", text::clip(output.trim(), 300)))?;
        let specific = &reply["hookSpecificOutput"];
        let words = [
            (&reply["systemMessage"], true),
            (&reply["reason"], true),
            (&specific["permissionDecisionReason"], true),
            (&specific["additionalContext"], false),
        ];
        words.into_iter().for_each(|(words, is_shown)| {
            outcome.tell(words.as_str().unwrap_or_default(), is_shown)
        });
        Ok(
            match specific["permissionDecision"]
                .as_str()
                .or(reply["decision"].as_str())
            {
                Some("ask") => Some(Verdict::Ask),
                decision => decision.map(|_| Verdict::Refuse),
            },
        )
    }
}

impl Outcome {
    fn tell(&mut self, words: &str, is_shown: bool) {
        for text in [Some(&mut self.said), is_shown.then_some(&mut self.shown)]
            .into_iter()
            .flatten()
            .filter(|_| !words.is_empty())
        {
            text.extend([words.trim_end(), "\n"]);
        }
    }
}

/// Keeps the caller's repository, git settings and session out of the scratch project.
fn prepare(command: &mut Command, folder: &Path) {
    let is_callers = |name: &str| {
        ["GIT_", "CLAUDE", "HOOK"]
            .iter()
            .any(|prefix| name.starts_with(prefix))
    };
    for (name, _) in std::env::vars_os().filter(|(name, _)| is_callers(&name.to_string_lossy())) {
        command.env_remove(name);
    }
    command
        .current_dir(folder)
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .env("GIT_CONFIG_NOSYSTEM", "1");
    command.env("CLAUDE_CONFIG_DIR", folder.join(".git/no-user-settings"));
    for role in ["AUTHOR", "COMMITTER"] {
        command
            .env(format!("GIT_{role}_NAME"), "phasegate")
            .env(format!("GIT_{role}_EMAIL"), "phasegate@example.invalid");
    }
}
