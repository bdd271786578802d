//! The agent's working time, kept only in a phase that limits it.

use std::time::Duration;

use anyhow::Result;
use chrono::Utc;

use super::{Run, Status};
use crate::base::text;

/// The clock is stored this often at most. It is also the most that a turn loses by ending with no stop.
const GRAIN: Duration = Duration::from_secs(5);

impl Run {
    /// Starts a turn. If the last one never stopped, the time since its last event was not work.
    pub fn start_clock(&mut self) {
        let timed = self.state.status == Status::Playing && self.phase().time.is_some();
        self.visit().ticking_since = timed.then(Utc::now);
    }

    /// Notes that the agent is at work, and whether it now stops. True if that escalates the run.
    pub fn tick(&mut self, stopping: bool) -> Result<bool> {
        let Some(limit) = self
            .phase()
            .time
            .filter(|_| self.state.status == Status::Playing)
        else {
            return Ok(false);
        };
        let (now, visit) = (Utc::now(), self.visit());
        let elapsed = visit
            .ticking_since
            .map(|since| (now - since).to_std().unwrap_or_default());
        let worked = Duration::from_millis(visit.worked_ms) + elapsed.unwrap_or_default();
        if stopping
            || worked >= limit
            || elapsed.is_none_or(|elapsed| elapsed >= GRAIN.min(limit / 100))
        {
            visit.worked_ms = u64::try_from(worked.as_millis()).unwrap_or(u64::MAX);
            visit.ticking_since = (!stopping).then_some(now);
        }
        if worked >= limit {
            self.escalate(format!(
                "its time limit of {} is used up",
                text::duration(limit)
            ))?;
        }
        Ok(worked >= limit)
    }
}
