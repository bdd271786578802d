//! Shows an error as a compiler does: the line at fault, with carets under the cause.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::base::text;

const MAX_MESSAGE_CHARS: usize = 1000;

/// Renders one error in the file `name`. Only the first line of `span` is underlined.
pub fn render(
    name: &str,
    content: &str,
    span: Range<usize>,
    message: &str,
    help: Option<&str>,
) -> String {
    let start = content.floor_char_boundary(span.start);
    let (before, after) = content.split_at(start);
    let line_end = start + after.find(['\r', '\n']).unwrap_or(after.len());
    let end = content.ceil_char_boundary(span.end.clamp(start, line_end));

    let line = before.matches('\n').count() + 1;
    let column = before.chars().rev().take_while(|c| *c != '\n').count() + 1;
    let message = text::clip(message, MAX_MESSAGE_CHARS);
    let title = format!("{name}, line {line}, column {column}: {message}");

    let snippet = Snippet::source(content)
        .path(name)
        .annotation(AnnotationKind::Primary.span(start..end));
    let mut group = Level::ERROR.no_name().primary_title(title).element(snippet);
    if let Some(help) = help {
        group = group.element(Level::HELP.message(help));
    }
    Renderer::plain().render(&[group])
}
