//! What the policy can say of a call.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Pass,
    /// It may run, and the files are compared before and after.
    Watch,
    /// The person decides. If it runs, it is watched.
    Ask(Objection),
    Refuse(Objection),
}

/// Why a call can't simply run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Objection {
    Protected {
        path: String,
    },
    Worktree,
    /// `objection` is about another checkout of the repository than `home`, where the run is.
    InOtherCheckout {
        folder: String,
        home: String,
        objection: Box<Objection>,
    },
    NotWritable {
        path: String,
    },
    /// It changes files that it doesn't name. `instead` says what would pass.
    UnnamedWrite {
        what: String,
        instead: String,
    },
    UnknownEffect {
        what: String,
    },
    /// It starts a shell into which the agent could type commands that no hook sees.
    InteractiveShell {
        what: String,
    },
    DeniedCommand {
        pattern: String,
    },
    DeniedTool {
        name: String,
    },
    /// The command is allowed only while the gate holds, and it doesn't.
    Gated {
        pattern: String,
    },
    /// The gate holds now, but something may change the files before the gated command runs.
    GatedAfterWrite {
        pattern: String,
    },
    /// The command of this name counts as the one that `objection` is about.
    CountsAs {
        name: String,
        objection: Box<Objection>,
    },
    /// A check in the line may move the run to this phase, which forbids the rest of the line.
    AfterCheck {
        phase: String,
    },
    /// A git command would take away the uncommitted changes to this protected file.
    DiscardsProtected {
        path: String,
    },
    /// The gate's pass rests on changes to these files, which a push would leave behind.
    PushOmits {
        paths: Vec<String>,
    },
    /// The commit imports these new files, and leaves them out.
    CommitOmits {
        paths: Vec<String>,
    },
    /// A removal takes in a folder that has protected files in it.
    HoldsProtected {
        path: String,
    },
    /// A push would publish this revision, which is not the code that the gate's pass rests on.
    PushOfOtherCode {
        revision: String,
    },
    /// A commit would take what is staged of these files, which is not what is on disk.
    StagedDiffers {
        paths: Vec<String>,
    },
    /// The line would add and commit these files, which no check has counted as code.
    AddsUnchecked {
        paths: Vec<String>,
    },
}

impl Objection {
    /// The command that waits for the gate, if that is all that is wrong.
    pub fn gated_pattern(&self) -> Option<&str> {
        match self {
            Self::Gated { pattern } => Some(pattern),
            Self::CountsAs { objection, .. } => objection.gated_pattern(),
            _ => None,
        }
    }

    /// Whether another phase might judge otherwise.
    pub fn depends_on_phase(&self) -> bool {
        match self {
            Self::CountsAs { objection, .. } => objection.depends_on_phase(),
            Self::InOtherCheckout { objection, .. } => {
                objection.depends_on_phase() && objection.gated_pattern().is_none()
            }
            Self::Protected { .. }
            | Self::Worktree
            | Self::InteractiveShell { .. }
            | Self::GatedAfterWrite { .. }
            | Self::AfterCheck { .. }
            | Self::DiscardsProtected { .. }
            | Self::PushOfOtherCode { .. }
            | Self::StagedDiffers { .. }
            | Self::AddsUnchecked { .. }
            | Self::CommitOmits { .. }
            | Self::HoldsProtected { .. }
            | Self::PushOmits { .. } => false,
            _ => true,
        }
    }
}

impl Verdict {
    /// The stricter of the two. Of equals, it is `self`.
    pub fn or_stricter(self, other: Self) -> Self {
        if other.strictness() > self.strictness() {
            other
        } else {
            self
        }
    }

    fn strictness(&self) -> u8 {
        match self {
            Self::Pass => 0,
            Self::Watch => 1,
            Self::Ask(_) => 2,
            Self::Refuse(objection) if objection.depends_on_phase() => 3,
            Self::Refuse(_) => 4,
        }
    }
}
