//! The agent's working time, which is only kept in a phase that limits it.
//!
//! The clock runs from a prompt to the next stop. Each function gives the moves that the time now
//! calls for, and changes nothing itself.

use std::time::Duration;

use chrono::{DateTime, Utc};

use super::lifecycle::Status;
use super::live::Run;
use super::moves::{Limit, Move, Observation};

/// The clock is stored this often at most. It is also the most that a turn loses by ending with no
/// stop.
const RESOLUTION: Duration = Duration::from_secs(5);

impl Run {
    /// A turn begins. If the last one never stopped, the time since its last event was not work.
    pub fn clock_start(&self, now: DateTime<Utc>) -> Move {
        let working_since = self.time_limit().map(|_| now);
        Move::Observe(Observation::Clock {
            worked: self.time_worked(),
            working_since,
        })
    }

    /// The agent is at work, and may now be stopping. The last move escalates if the time is up.
    pub fn clock_tick(&self, now: DateTime<Utc>, is_stopping: bool) -> Vec<Move> {
        let Some(limit) = self.time_limit() else {
            return Vec::new();
        };
        let since = self.state.internal.visit.working_since;
        let elapsed = since.map(|since| (now - since).to_std().unwrap_or_default());
        let worked = self.time_worked() + elapsed.unwrap_or_default();
        let is_used_up = worked >= limit;
        let is_due = elapsed.is_none_or(|elapsed| elapsed >= RESOLUTION.min(limit / 100));

        let mut moves = Vec::new();
        if is_stopping || is_used_up || is_due {
            let working_since = (!is_stopping).then_some(now);
            moves.push(Move::Observe(Observation::Clock {
                worked,
                working_since,
            }));
        }
        if is_used_up {
            moves.push(Move::Escalate(Limit::Time(limit)));
        }
        moves
    }

    fn time_limit(&self) -> Option<Duration> {
        self.phase()
            .time
            .filter(|_| self.status() == Status::Playing)
    }
}
