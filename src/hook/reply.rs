/// The default is no objection and nothing to say.
#[derive(Debug, Default)]
pub struct Reply {
    pub verdict: Option<(Stance, String)>,
    pub for_model: Vec<String>,
    pub for_person: Vec<String>,
}

/// In order of strictness. There is no "allow", which would skip the user's own permission prompts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stance {
    Ask,
    /// The prompt is answered here, and never reaches the model.
    Answer,
    /// A stop or a change of settings is held back, or what has landed must be mended.
    Block,
    Deny,
}

impl Reply {
    /// The strictest stance wins, with all of its reasons.
    pub fn decide(&mut self, stance: Stance, reason: String) {
        match &mut self.verdict {
            Some((held, _)) if *held > stance => {}
            Some((held, reasons)) if *held == stance => reasons.extend(["\n\n", &reason]),
            verdict => *verdict = Some((stance, reason)),
        }
    }

    pub fn denies(&self) -> bool {
        matches!(self.verdict, Some((Stance::Deny, _)))
    }
}
