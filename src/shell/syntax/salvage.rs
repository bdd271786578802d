//! Picks the simple commands out of a text that doesn't parse as Bash.
//!
//! The agent's shell may be zsh, which has forms of its own. So the text is split at every operator
//! and keyword, with no regard for how they nest, and whatever isn't a word is passed over. Quotes
//! and heredocs still count, so that text in them isn't taken for commands.

use super::heredoc::Heredoc;
use super::lexer::Lexer;
use super::script::SEPARATORS;
use super::tree::{Node, Word, bare_text};
use crate::shell::limits::{Budget, STEPS_PER_TOKEN};

const KEYWORDS: [&str; 9] = [
    "if", "then", "elif", "else", "while", "until", "do", "!", "always",
];

#[derive(Default)]
struct Salvage {
    commands: Vec<Node>,
    words: Vec<Word>,
    heredocs: Vec<Heredoc>,
}

impl Salvage {
    fn end_command(&mut self) {
        let words = std::mem::take(&mut self.words);
        if !words.is_empty() {
            self.commands.push(Node::Simple(words, Vec::new()));
        }
    }

    fn add_word(&mut self, word: Word) {
        match bare_text(&word) {
            Some("{" | "}") => self.end_command(),
            Some(text) if self.words.is_empty() && KEYWORDS.contains(&text) => {}
            _ => self.words.push(word),
        }
    }
}

pub fn salvage(text: &str, budget: &mut Budget) -> Node {
    let depth = budget.depth();
    let mut lexer = Lexer::new(text, budget);
    let mut salvage = Salvage::default();
    loop {
        lexer.skip_blanks();
        let Some(first) = lexer.rest().chars().next() else {
            break;
        };
        if lexer.spend(STEPS_PER_TOKEN).is_none() {
            break;
        }
        let start = lexer.position;
        if lexer.salvage_token(&mut salvage).is_none() {
            // The attempt may have looked through all the rest of the text.
            lexer.budget.spend_on_text(text.len() - start);
            lexer.budget.unwind(depth);
            if lexer.skip_unreadable_word(start).is_none() {
                lexer.position = start + first.len_utf8();
            }
        }
    }
    salvage.end_command();
    Node::Sequence(salvage.commands)
}

impl Lexer<'_> {
    fn salvage_token(&mut self, salvage: &mut Salvage) -> Option<()> {
        if self.eat("\n") {
            salvage.end_command();
            for heredoc in std::mem::take(&mut salvage.heredocs) {
                self.heredoc_body(&heredoc);
            }
        } else if let Some(operator) = self.redirection_operator() {
            self.skip_blanks();
            let start = self.position;
            self.word()?;
            if matches!(operator, "<<" | "<<-") {
                let heredoc = Heredoc::new(self.since(start), operator == "<<-", 0);
                salvage.heredocs.push(heredoc);
            }
        } else if self.eat_any(&SEPARATORS).is_some() || self.eat_any(&["(", ")"]).is_some() {
            salvage.end_command();
        } else {
            salvage.add_word(self.word()?);
        }
        Some(())
    }

    /// Moves past a word such as `"${(f)x}"` whole, so that its closing quote opens nothing.
    fn skip_unreadable_word(&mut self, start: usize) -> Option<()> {
        self.position = start;
        self.eat_while(|byte| !b" \t\n;&|\"".contains(&byte));
        if self.eat("\"") {
            self.eat_until_unescaped('"')?;
        }
        (self.position > start).then_some(())
    }
}
