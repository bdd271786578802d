//! Finds a run that the tests have already passed on the code as it stands.

use anyhow::Result;

use super::scratch::Trials;
use super::source::Changes;
use super::suite_run::SuiteRun;
use super::workspace::{Suite, Workspace};

/// Such a run is kept because its code may become the base. It has the result of each test, but
/// only the end of the output, and the reports that it wrote may be gone.
pub fn earlier_pass(workspace: &Workspace, suite: &Suite) -> Result<Option<SuiteRun>> {
    let as_if_committed = Workspace {
        base_id: workspace.now_id,
        ..*workspace
    };
    let changes = Changes::read(workspace, suite)?;
    Ok(Trials::new(&as_if_committed, suite, &changes).base_in_checkout())
}
