//! `phasegate hook`: a host's payload comes in, and one JSON object or nothing goes out.
//!
//! [`answer`] is the whole way of an event: decode, handle, render, encode. The exit code is always
//! 0, since hosts differ in what they make of any other.

use std::io::Write;
use std::path::Path;
use std::time::Instant;

use crate::base::text;
use crate::engine::commands::Command;
use crate::engine::{
    self, Answer, Caller, Event, EventKind, Project, Reply, Result, Trace, Vocabulary, outbox,
};
use crate::host::registry::{self, AllHosts};
use crate::host::{Adapter, Payload, RawPayload, missing_binary};
use crate::render;

/// Answer one of an agent's events, given as JSON on stdin
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  echo '{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"ls"}}' | phasegate hook"#)]
pub struct Args {
    /// Who sends it: claude, codex, gemini or copilot. By default that is told from the event
    #[arg(long, value_name = "NAME", value_parser = registry::named)]
    pub agent: Option<&'static dyn Adapter>,
}

/// Carries out a command that was typed in the session, with these arguments.
pub type RunCommand = fn(&Session, &Caller, &Command, &str) -> Result<Answer>;

/// Where a command was typed.
pub struct Session<'a> {
    pub cwd: &'a Path,
    pub words: Vocabulary,
}

pub fn run(args: &Args, run_command: RunCommand) -> Answer {
    // The engine answers a panic as an error, and the reply must be all that we print.
    std::panic::set_hook(Box::new(|_| {}));
    let raw = RawPayload::read(std::io::stdin().lock());
    Answer::data(answer(args, &raw, run_command).unwrap_or_default())
}

fn answer(args: &Args, raw: &RawPayload, run_command: RunCommand) -> Option<String> {
    let started = Instant::now();
    let text = raw.text();
    let (payload, fault) = raw.parse(&text);
    let host = args.agent.unwrap_or_else(|| registry::sender_of(&payload));
    let (name, mut kind) = decode(host, &payload, fault)?;
    match &mut kind {
        EventKind::SessionStart => host.put_binary_on_shells_path(),
        EventKind::AfterCall(call, end) => {
            end.lacked_binary = missing_binary::is_reported(&payload, call);
        }
        _ => {}
    }

    let cwd = match &payload.cwd {
        Some(cwd) if cwd.is_absolute() => cwd.clone(),
        _ => std::env::current_dir().unwrap_or_default(),
    };
    let project = Project::of_event(&cwd, host.starting_folder().as_deref(), &AllHosts);
    let event = Event {
        host,
        name,
        session: payload.session(),
        subagent: payload.agent_id.as_deref(),
        cwd: &cwd,
        delivery: host.is_unique(&payload).then(|| text::digest(raw.bytes())),
        raw: raw.bytes(),
        named_files: &|| payload.named_files(),
        kind,
    };
    let session = Session {
        cwd: &cwd,
        words: host.vocabulary(),
    };
    let outcome = engine::handle(
        &project,
        &event,
        &|caller, command, args| run_command(&session, caller, command, args),
        started,
    );

    let mut reply = render::reply(session.words, &outcome);
    outbox::route(
        &project,
        &event,
        || host.takes_context(&payload),
        &mut reply,
    );
    if let Some(trace) = &outcome.trace {
        // A debug log that can't be written mustn't cost the reply.
        write_debug_log(&project, trace, &reply).ok();
    }
    host.encode(name, &reply)
}

/// The event's name and kind, or `None` for an event that is none of our business. `fault` says why
/// the payload didn't parse. Such a payload is still an event, so that a run can refuse it.
fn decode<'a>(
    host: &dyn Adapter,
    payload: &'a Payload,
    fault: Option<String>,
) -> Option<(&'a str, EventKind)> {
    let name = host.event_name(payload);
    let decoded = match fault {
        Some(fault) => Err(fault),
        None if name.is_empty() => Err("it has no hook_event_name".to_owned()),
        None => host.decode(payload),
    };
    let why = match decoded {
        Ok(kind) => return Some((name, kind?)),
        Err(why) => why,
    };

    // What can't be told apart from a tool call is taken for one.
    let name = if name.is_empty() {
        host.before_call_event()
    } else {
        name
    };
    let unreadable = EventKind::Unreadable {
        cause: format!("the hook's payload can't be used: {why}"),
        is_call: name == host.before_call_event() || name == "PreSkillShellCommand",
        could_write: !payload
            .tool_name
            .as_deref()
            .is_some_and(|tool| host.is_read_only(tool)),
    };
    Some((name, unreadable))
}

fn write_debug_log(project: &Project, trace: &Trace, reply: &Reply) -> anyhow::Result<()> {
    let mut entry = serde_json::to_string(&trace.record)? + "\n";
    for step in render::explanation::debug_steps(project.root(), trace, reply) {
        entry += &format!("  {step}\n");
    }
    let path = project.store().folder().join("debug.log");
    let mut file = fs_err::OpenOptions::new()
        .append(true)
        .create(true)
        .open(path)?;
    Ok(file.write_all(text::printable(&entry).as_bytes())?)
}
