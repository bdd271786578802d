//! A command together with all that it starts: a process group, or a job object on Windows.

use std::io;
use std::process::{Child, Command};

use crate::base::platform::{self, ProcessTree};

pub struct Group {
    pub leader: Child,
    tree: ProcessTree,
}

impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let (leader, tree) = platform::spawn_tree(command)?;
        Ok(Self { leader, tree })
    }

    /// Kills every process of the group, and gives back the leader, which is yet to be waited for.
    pub fn kill(mut self) -> Child {
        platform::kill_tree(self.tree);
        // It fails when the leader is already gone.
        self.leader.kill().ok();
        self.leader
    }
}
