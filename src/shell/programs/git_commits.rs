//! `git add`, `commit`, `push` and `pull`.
//!
//! The first three change no file. What matters is whether they are dry runs, which options they
//! amount to, and which files they take, so that a push can be held against what is left behind.

use super::git_files::select;
use crate::action::{COMMIT, Role, Selection};
use crate::shell::entry::Call;
use crate::shell::options::{Grammar, Options};
use crate::shell::outcome::Outcome;
use crate::shell::reader::Reader;

const COMMIT_GRAMMAR: Grammar = Grammar {
    value_options: &[
        "-m -F -C -c -t --message --file --reuse-message --reedit-message --template --author \
         --date --cleanup --fixup --squash --trailer --pathspec-from-file",
    ],
    attached_value_options: "-u -S",
    long_only: false,
    stops_at_operand: false,
};

pub fn add(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    reader.note_options(&options, &[]);
    // With `-N` it stages no content.
    if !options.has("-n --dry-run -N --intent-to-add") {
        let kinds = Selection {
            unstaged: true,
            untracked: !options.has("-u --update"),
            ..Selection::default()
        };
        let selection = select(reader, &options.operands, kinds);
        reader.set_role(Role::Stages(selection));
    }
    Outcome::EITHER
}

pub fn commit(reader: &mut Reader, call: &Call) -> Outcome {
    let options = Options::read(call.args, COMMIT_GRAMMAR);
    let implied = synonyms(&options, &["-n --no-verify", "-a --all"]);
    reader.note_options(&options, &implied);
    // The options that choose a format for the status imply `--dry-run`.
    if is_dry_run(&options, "--dry-run --short --porcelain --long") {
        reader.set_role(Role::DryRun);
        return Outcome::EITHER;
    }
    let kinds = Selection {
        staged: true,
        unstaged: options.has("-a --all") || !options.operands.is_empty(),
        ..Selection::default()
    };
    let selection = select(reader, &options.operands, kinds);
    reader.set_role(Role::Commits(selection));
    Outcome::EITHER
}

pub fn push(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    let mut implied = synonyms(&options, &["-f --force", "-d --delete"]);
    for refspec in &options.operands {
        if refspec.text.starts_with('+') {
            implied.extend(["-f", "--force"]);
        } else if refspec.text.starts_with(':') && refspec.text.len() > 1 {
            implied.extend(["-d", "--delete"]);
        }
    }
    reader.note_options(&options, &implied);
    if is_dry_run(&options, "-n --dry-run") {
        reader.set_role(Role::DryRun);
    } else {
        reader.set_role(Role::Pushes(pushed_revisions(&options)));
    }
    Outcome::EITHER
}

/// The source of each refspec, in a form that `git rev-list` takes.
fn pushed_revisions(options: &Options) -> Vec<String> {
    if options.has("--all --branches --mirror") {
        return vec!["--branches".to_owned()];
    }
    let mut revisions = Vec::new();
    for refspec in options
        .operands
        .iter()
        .skip(1)
        .filter_map(|it| it.literal())
    {
        let source = refspec.trim_start_matches('+').split(':').next();
        let is_revision = |source: &&str| !source.is_empty() && !source.starts_with('-');
        revisions.extend(source.filter(is_revision).map(str::to_owned));
    }
    revisions
}

/// A pull brings in work that was done elsewhere, unless it is from this very repository.
pub fn pull(reader: &mut Reader, call: &Call) -> Outcome {
    let options = call.options();
    if options.first_operand() == "." && !options.has_in_force("--no-commit --squash --ff-only") {
        reader.record_equivalent(call.name, COMMIT);
    }
    reader.unnamed_write_in_project(call.name, call.entry.instead, call.args)
}

/// git lets a later `--no-…` take an option back, even when that is cut short.
fn is_dry_run(options: &Options, names: &str) -> bool {
    let negations = ["--no-d", "--no-sh", "--no-por", "--no-lo"];
    let takes_back = |name: &str| negations.iter().any(|start| name.starts_with(start));
    options.has(names) && !options.names().any(takes_back)
}

/// Every spelling of each option that is given in one of its spellings.
fn synonyms<'a>(options: &Options, spellings: &[&'a str]) -> Vec<&'a str> {
    let given = spellings.iter().filter(|names| options.has(names));
    given.flat_map(|names| names.split(' ')).collect()
}
