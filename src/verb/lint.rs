use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};

use super::{Answer, Args, Context};
use crate::base::paths;
use crate::base::{disk, globs, text};
use crate::project::Project;
use crate::render::findings;
use crate::rules::{self, Edit, Finding, Rule, RuleResults, ScriptContext};

pub fn run(context: &Context, args: &Args) -> Result<Answer> {
    let (project, rules) = (context.project, &context.project.config()?.rule);
    let (mut found, mut failures, mut fixed, mut read) = (Vec::new(), Vec::new(), 0, 0);
    for path in files(context, args.all("paths"))? {
        let applying: Vec<_> = rules.iter().filter(|rule| rule.applies_to(&path)).collect();
        if !applying.is_empty() {
            match lint(project, &applying, &path, args.has("fix")) {
                Ok((review, fixes)) => {
                    found.extend(
                        review
                            .findings
                            .into_iter()
                            .filter(|finding| !finding.escaped),
                    );
                    failures.extend(review.failures);
                    (fixed, read) = (fixed + fixes, read + 1);
                }
                Err(error) => failures.push(format!("{error:#}")),
            }
        }
    }
    failures.dedup();
    let fails = |finding: &Finding| {
        if args.has("allow-warnings") {
            finding.refuses()
        } else {
            findings::is_told(finding)
        }
    };
    let is_clean = !found.iter().any(fails);
    let mut lines: Vec<_> = found.iter().map(findings::for_terminal).collect();
    ensure!(failures.is_empty(), [failures, lines].concat().join("\n"));
    if args.has("json") {
        return Ok(Answer::json(
            &serde_json::json!({ "findings": found, "files": read, "fixed": fixed }),
        )?
        .done_if(is_clean));
    }
    let fixes = if args.has("fix") {
        format!(", after {}", text::count(fixed, "fix"))
    } else {
        String::new()
    };
    lines.push(format!(
        "{} in {}{fixes}.",
        text::count(found.len(), "finding"),
        text::count(read, "file")
    ));
    Ok(Answer::done(lines.join("\n")).done_if(is_clean))
}

/// A folder stands for the files in it that are part of the code. A file that is named counts even if it is ignored.
fn files(context: &Context, typed: &[String]) -> Result<BTreeSet<String>> {
    let (root, tree) = (context.project.path(), context.project.tree(None));
    let below = |folder: &str| {
        let names = tree.names().into_iter();
        names
            .filter(|path| folder.is_empty() || globs::is_within(path, folder))
            .collect::<BTreeSet<_>>()
    };
    let mut files = if typed.is_empty() {
        below("")
    } else {
        BTreeSet::new()
    };
    for typed in typed {
        let path = paths::resolve(context.cwd, Path::new(typed));
        ensure!(path.exists(), "{typed} does not exist");
        let Some(relative) = paths::relative(root, &path) else {
            anyhow::bail!("{typed} lies outside {}", root.display())
        };
        files.extend(if path.is_dir() {
            below(&relative)
        } else {
            BTreeSet::from([relative])
        });
    }
    Ok(files)
}

fn lint(project: &Project, rules: &[&Rule], path: &str, fix: bool) -> Result<(RuleResults, usize)> {
    let file = project.path().join(path);
    let event = project.host.edit_event(project.path(), &file);
    let review = |content: &str| {
        let (mut review, occasion) = (
            RuleResults::default(),
            ScriptContext {
                root: project.path(),
                event: &event,
            },
        );
        review.edits(
            rules.iter().copied(),
            &Edit::of_file(path, String::new(), content.to_owned()),
            &occasion,
        );
        review
    };
    let bytes = if file.metadata()?.len() > disk::MAX_FILE_BYTES {
        Vec::new()
    } else {
        disk::read(&file)?
    };
    let content = disk::decode(&bytes);
    if content.contains('\0') {
        return Ok((RuleResults::default(), 0));
    }
    let mut first = review(&content);
    if !fix
        || first
            .findings
            .iter()
            .all(|finding| finding.fix.is_none() || finding.cell.is_some() || finding.escaped)
    {
        return Ok((first, 0));
    }
    // Only text that can be written back as it was read is fixed.
    let Some(mark) = std::str::from_utf8(&bytes)
        .ok()
        .and_then(|exact| exact.strip_suffix(&content))
    else {
        first
            .failures
            .push(format!("{path} is not UTF-8, so it was not fixed"));
        return Ok((first, 0));
    };
    let (mended, fixes) = rules::apply_fixes(&content, &first.findings);
    disk::rewrite(&file, format!("{mark}{mended}").as_bytes())?;
    Ok((review(&mended), fixes))
}
