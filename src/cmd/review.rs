//! `phasegate review` shows what an approval would cover, as text or as one page.

use std::io::IsTerminal;

use super::context::Context;
use crate::base::disk;
use crate::engine::{Answer, Result, moves};
use crate::render::{review, review_page};

/// Show what an approval would cover: the notes, the diff, the evidence and the findings
#[derive(clap::Args)]
#[command(after_help = "Examples:
  phasegate review
  phasegate review --html")]
pub struct Args {
    /// Make one self-contained page of it. Unless that is piped, it is saved and its address shown
    #[arg(long)]
    html: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Answer> {
    let gathered = moves::review(&context.caller)?;
    if !args.html {
        let text = review::text(context.words, &gathered, context.is_in_session);
        return Ok(Answer::text(text));
    }
    let page = review_page::html(context.words, &gathered);
    if !context.is_in_session && !std::io::stdout().is_terminal() {
        return Ok(Answer::data(page));
    }
    let folder = context.project().store().folder().join("review");
    disk::create_private_folder(&folder)?;
    let file = folder.join("review.html");
    disk::write(&file, page.as_bytes())?;
    Ok(Answer::text(review::saved_at(&file)))
}
