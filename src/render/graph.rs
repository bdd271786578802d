//! A game as a Mermaid flowchart.

use crate::base::text;
use crate::game::{Game, Next};

/// `current` is the index of the phase to mark.
pub fn mermaid(game: &Game, current: Option<usize>) -> String {
    let mut lines = vec!["flowchart LR".to_owned()];
    for (index, phase) in game.phases.iter().enumerate() {
        let mut needs: Vec<_> = phase
            .criteria
            .iter()
            .map(|criterion| label(&criterion.description))
            .collect();
        needs.dedup();
        let title = format!(
            "<b>{}</b>{}",
            label(&phase.name),
            if phase.auto { " (auto)" } else { "" }
        );
        lines.push(format!(
            "  p{index}[\"{}\"]",
            text::join([title].into_iter().chain(needs), "<br>")
        ));
    }
    lines.push("  done([\"end\"])".to_owned());
    for (index, phase) in game.phases.iter().enumerate() {
        lines.extend(phase.next.iter().map(|next| match next {
            Next::Phase(to) => format!("  p{index} --> p{to}"),
            Next::End => format!("  p{index} --> done"),
        }));
        lines.extend(
            phase
                .next
                .is_empty()
                .then(|| format!("  p{index} -->|finish| done")),
        );
        lines.extend(
            phase
                .back
                .iter()
                .map(|to| format!("  p{index} -.->|back| p{to}")),
        );
    }
    if let Some(index) = current {
        lines.push("  classDef current stroke:#d97706,stroke-width:4px".to_owned());
        lines.push(format!("  class p{index} current"));
    }
    lines.join("\n")
}

/// Mermaid reads `#35;` as the character with that number.
fn label(words: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || " -_.,/'".contains(c);
    text::one_line(words)
        .chars()
        .map(|c| {
            if plain(c) {
                c.to_string()
            } else {
                format!("#{};", u32::from(c))
            }
        })
        .collect()
}
