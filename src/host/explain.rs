//! `phasegate explain`: how a shell line is read and judged. Nothing is run or stored.

use anyhow::Result;

use super::tools;
use crate::action::Action;
use crate::hook::{self, Call, Effect};
use crate::policy::Verdict;
use crate::render;
use crate::rules::{RuleResults, ScriptContext};
use crate::verb::{Answer, Args, Context};

pub fn run(context: &Context, args: &Args) -> Result<Answer> {
    let (project, line) = (context.project, args.text("line"));
    let call = Call {
        id: String::new(),
        tool: tools::SHELL.to_owned(),
        effect: Effect::Shell(line.clone()),
    };
    let actions = call.actions(project, context.cwd)?;
    let mut lines = vec!["Read as:".to_owned()];
    lines.extend(
        actions[1..]
            .iter()
            .map(|action| format!("  {}", render::reading::full(project, action))),
    );
    lines.extend(
        (!actions.iter().any(Action::may_write))
            .then(|| "  reads only, and changes no file".to_owned()),
    );

    let mut review = RuleResults::default();
    let rules = project
        .config()?
        .rule
        .iter()
        .filter(|rule| rule.script.is_none());
    review.shell_line(
        rules,
        &line,
        &actions,
        &ScriptContext {
            root: project.path(),
            event: &[],
        },
    );
    let findings = render::findings::for_model(&review.findings, false);
    let (verdict, why) = match (
        hook::reach_for_a_persons_verb(project, &actions),
        project.open_run()?,
    ) {
        (Some(reason), _) => ("refused", reason),
        (None, Some(mut run)) if run.state.status.is_active() => {
            match hook::judge(project, &mut run, &project.protected(&actions), &actions)? {
                Verdict::Pass => ("passes", format!("{}.", render::place(&run))),
                Verdict::Watch => (
                    "watched",
                    format!(
                        "It may run, and a forbidden change would be a breach: {}.",
                        render::place(&run)
                    ),
                ),
                Verdict::Ask(objection) => (
                    "the person is asked",
                    render::refusal::question(&run, &objection),
                ),
                Verdict::Refuse(objection) => ("refused", hook::refusal(&mut run, &objection)?),
            }
        }
        (None, _) => ("passes", "No run is being enforced here.".to_owned()),
    };
    let verdict = if review.refuses() { "refused" } else { verdict };
    lines.extend([format!("Verdict: {verdict}"), why, findings]);
    Ok(Answer::done(lines.join("\n").trim_end()).done_if(verdict != "refused"))
}
