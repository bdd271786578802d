//! `phasegate lint` holds whole files against the manifest's rules, as if each line had just been added.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context as _, anyhow, ensure};
use serde_json::json;

use super::context::Context;
use crate::base::{disk, paths, text};
use crate::engine::{Answer, Project, Result};
use crate::host::claude;
use crate::render::findings;
use crate::rules::{self, Edit, Finding, Rule, RuleResults, ScriptContext};

/// Run the manifest's rules over files
#[derive(clap::Args)]
#[command(after_help = "Examples:
  phasegate lint
  phasegate lint src --fix
  phasegate lint --json")]
pub struct Args {
    /// Files and folders; the default is the whole project
    paths: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Apply the rules' fixes
    #[arg(long)]
    fix: bool,
    /// Exit 1 only for findings that would refuse an edit
    #[arg(long)]
    allow_warnings: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Answer> {
    let project = context.project();
    let all_rules = &project.manifest()?.rule;
    let mut totals = Totals::default();
    for path in files(context, &args.paths)? {
        let rules: Vec<_> = all_rules
            .iter()
            .filter(|rule| rule.applies_to(&path))
            .collect();
        if !rules.is_empty() {
            totals.add(lint_file(project, &rules, &path, args.fix));
        }
    }

    let Totals {
        found,
        mut failures,
        fixed,
        files,
    } = totals;
    let mut lines: Vec<_> = found.iter().map(findings::for_terminal).collect();
    if !failures.is_empty() {
        failures.dedup();
        return Err(anyhow!([failures, lines].concat().join("\n")).into());
    }
    let fails = |finding: &Finding| {
        if args.allow_warnings {
            finding.refuses()
        } else {
            findings::is_told(finding)
        }
    };
    let is_clean = !found.iter().any(fails);
    if args.json {
        return Ok(
            Answer::json(&json!({ "findings": found, "files": files, "fixed": fixed }))?
                .with_success(is_clean),
        );
    }
    let fixes = if args.fix {
        format!(", after {}", text::count(fixed, "fix"))
    } else {
        String::new()
    };
    lines.push(format!(
        "{} in {}{fixes}.",
        text::count(found.len(), "finding"),
        text::count(files, "file")
    ));
    Ok(Answer::text(lines.join("\n")).with_success(is_clean))
}

#[derive(Default)]
struct Totals {
    found: Vec<Finding>,
    failures: Vec<String>,
    fixed: usize,
    files: usize,
}

impl Totals {
    fn add(&mut self, linted: anyhow::Result<(RuleResults, usize)>) {
        match linted {
            Ok((results, fixed)) => {
                self.found.extend(
                    results
                        .findings
                        .into_iter()
                        .filter(|finding| !finding.escaped),
                );
                self.failures.extend(results.failures);
                self.fixed += fixed;
                self.files += 1;
            }
            Err(error) => self.failures.push(format!("{error:#}")),
        }
    }
}

/// A folder stands for the files of code in it. A file that is named counts even if it is ignored.
fn files(context: &Context, typed: &[PathBuf]) -> anyhow::Result<BTreeSet<String>> {
    let root = context.project().path();
    let tree = context.project().work_tree(None);
    let code_below = |folder: &str| {
        let files = tree.code_files_below(folder).into_iter();
        files.filter(|file| !root.join(file).is_symlink())
    };
    if typed.is_empty() {
        return Ok(code_below("").collect());
    }
    let mut files = BTreeSet::new();
    for typed in typed {
        let path = paths::resolve(context.cwd, typed);
        ensure!(path.exists(), "{} does not exist", typed.display());
        let outside = || format!("{} lies outside {}", typed.display(), root.display());
        let below = paths::relative(root, &path).with_context(outside)?;
        if path.is_dir() {
            files.extend(code_below(&below));
        } else {
            files.insert(below);
        }
    }
    Ok(files)
}

/// What is left to find in the file, and how many fixes were made.
fn lint_file(
    project: &Project,
    rules: &[&Rule],
    path: &str,
    fix: bool,
) -> anyhow::Result<(RuleResults, usize)> {
    let file = project.file(path);
    let event = claude::edit_event(project.path(), &file);
    let apply_rules = |content: &str| {
        let mut results = RuleResults::default();
        let edits = Edit::of_file(path, String::new(), content.to_owned());
        results.edits(
            rules.iter().copied(),
            &edits,
            &ScriptContext {
                root: project.path(),
                event: &event,
            },
        );
        results
    };
    let is_too_large = file.metadata()?.len() > disk::MAX_FILE_BYTES;
    let bytes = if is_too_large {
        Vec::new()
    } else {
        disk::read(&file)?
    };
    let content = disk::decode(&bytes);
    if content.contains('\0') {
        return Ok((RuleResults::default(), 0));
    }

    let mut results = apply_rules(&content);
    let is_fixable =
        |finding: &Finding| finding.fix.is_some() && finding.cell.is_none() && !finding.escaped;
    if !fix || !results.findings.iter().any(is_fixable) {
        return Ok((results, 0));
    }
    // Only text that can be written back as it was read is fixed.
    let exact = std::str::from_utf8(&bytes).ok();
    let Some(byte_order_mark) = exact.and_then(|exact| exact.strip_suffix(&content)) else {
        results
            .failures
            .push(format!("{path} is not UTF-8, so it was not fixed"));
        return Ok((results, 0));
    };
    let (fixed, count) = rules::apply_fixes(&content, &results.findings);
    disk::rewrite(&file, format!("{byte_order_mark}{fixed}").as_bytes())?;
    Ok((apply_rules(&fixed), count))
}
