//! The verb tables as clap commands.

use std::ffi::OsString;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use clap_complete::Shell;

use crate::base::text;
use crate::host;
use crate::verb::{self, Args, Kind, Param, Verb, Who};

pub enum Chosen {
    Verb(&'static Verb, Args),
    Hook,
    StatusLine,
    Completions(Shell),
}

/// The one verb with verbs of its own, and the one of those that it stands for alone.
const GROUP: (&str, &str) = ("budget", "view");

fn verbs() -> impl Iterator<Item = &'static Verb> {
    host::VERBS[..1]
        .iter()
        .chain(verb::VERBS)
        .chain(&host::VERBS[1..])
}

pub fn build() -> Command {
    let in_group = |verb: &Verb| verb.name.strip_prefix(GROUP.0).map(str::trim);
    let group = Command::new(GROUP.0)
        .about("Show or steer the change budget")
        .after_help(examples(&["budget", "budget reset"]));
    let hook = Command::new("hook")
        .about("Answer one of Claude Code's events, given as JSON on stdin")
        .after_help("Examples:\n  echo '{\"hook_event_name\":\"PostToolUse\",\"tool_name\":\"Edit\",\"tool_input\":{\"file_path\":\"x.ts\"}}' | phasegate hook");
    let shell = Arg::new("shell")
        .required(true)
        .value_parser(value_parser!(Shell))
        .help("The shell to print them for");
    Command::new("phasegate")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .after_help(
            examples(&[
                "demo",
                "init",
                "start ulysses the cart total fails",
                "status",
            ]) + "\n\nExit codes: 0 done, 1 a closed gate or a finding, 2 an error.",
        )
        .subcommand_required(true)
        .arg_required_else_help(true)
        .max_term_width(120)
        .subcommands(
            verbs()
                .filter(|verb| in_group(verb).is_none())
                .map(|verb| of_verb(verb.name, verb)),
        )
        .subcommand(
            group.subcommands(verbs().filter_map(|verb| Some(of_verb(in_group(verb)?, verb)))),
        )
        .subcommand(hook)
        .subcommand(
            Command::new("statusline")
                .about("Print one line for Claude Code's status line")
                .after_help(examples(&["statusline"])),
        )
        .subcommand(
            Command::new("completions")
                .about("Print shell completions")
                .arg(shell)
                .after_help(examples(&["completions zsh > ~/.zfunc/_phasegate"])),
        )
}

fn examples(lines: &[&str]) -> String {
    format!(
        "Examples:\n{}",
        text::join(lines.iter().map(|line| format!("  phasegate {line}")), "\n")
    )
}

fn of_verb(name: &'static str, verb: &Verb) -> Command {
    let who = match verb.who {
        Who::Anyone => "",
        Who::Person => " Only a person may use it.",
        Who::PersonOrGame => " The agent may use it only as far as the game allows.",
    };
    let slash = verb
        .slash
        .map(|slash| format!("In Claude Code: /{slash}.{who}\n\n"))
        .unwrap_or_default();
    Command::new(name)
        .about(verb.about)
        .args(verb.params.iter().map(of_param))
        .after_help(slash + &examples(verb.examples))
}

fn of_param(param: &Param) -> Arg {
    let arg = Arg::new(param.name)
        .help(param.help)
        .required(param.required);
    match param.kind {
        Kind::Word => arg,
        Kind::Text | Kind::Words => arg.num_args(1..).action(ArgAction::Append),
        Kind::Flag => arg.long(param.name).action(ArgAction::SetTrue),
        Kind::Option(value) => arg
            .long(param.name)
            .value_name(value)
            .action(ArgAction::Append),
    }
}

/// Exits for `--help`, and with 2 for a mistake.
pub fn parse(args: Vec<OsString>) -> Chosen {
    let matches = build().get_matches_from(args);
    let (name, matches) = match matches.subcommand() {
        Some(("statusline", _)) => return Chosen::StatusLine,
        Some(("completions", matches)) if let Some(shell) = matches.get_one("shell") => {
            return Chosen::Completions(*shell);
        }
        Some((name, matches)) if name == GROUP.0 => {
            let inner = matches.subcommand();
            (
                format!("{name} {}", inner.map_or(GROUP.1, |(inner, _)| inner)),
                inner.map(|(_, matches)| matches),
            )
        }
        other => (
            other.map(|(name, _)| name.to_owned()).unwrap_or_default(),
            other.map(|(_, matches)| matches),
        ),
    };
    let verb = verbs().find(|verb| verb.name == name);
    verb.map_or(Chosen::Hook, |verb| {
        Chosen::Verb(
            verb,
            matches
                .map(|matches| given(verb, matches))
                .unwrap_or_default(),
        )
    })
}

fn given(verb: &Verb, matches: &ArgMatches) -> Args {
    let mut args = Args::default();
    for param in verb.params {
        match param.kind {
            Kind::Flag if matches.get_flag(param.name) => args.add(param.name, ""),
            Kind::Flag => {}
            _ => matches
                .get_many::<String>(param.name)
                .into_iter()
                .flatten()
                .for_each(|value| args.add(param.name, value)),
        }
    }
    args
}

pub fn completions(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut build(), "phasegate", &mut script);
    String::from_utf8_lossy(&script).trim_end().to_owned()
}
