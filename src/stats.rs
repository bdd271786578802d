//! The log and the journal → figures and advice.

use std::collections::{BTreeMap, HashMap, HashSet};

use chrono::{DateTime, Utc};
use serde::Serialize;

use crate::rules::Rule;
use crate::run::Event;
use crate::run::journal::Entry;
use crate::run::log::{Decision, Record};

/// With fewer sessions than this, advice is preliminary.
pub const ENOUGH_SESSIONS: usize = 5;

/// A rule that blocks more often than this in a session, on average, is in the way.
const MOST_BLOCKS_A_SESSION: u64 = 3;

#[derive(Debug, Default, Serialize)]
pub struct Stats {
    pub sessions: usize,
    pub preliminary: bool,
    pub events: BTreeMap<String, Timing>,
    pub rules: BTreeMap<String, RuleStats>,
    pub severities: BTreeMap<&'static str, u64>,
    pub escapes: u64,
    /// Rules that never fired.
    pub prune: Vec<String>,
    /// Rules that block too often.
    pub soften: Vec<String>,
    /// By `game/phase`.
    pub phases: BTreeMap<String, PhaseStats>,
}

#[derive(Debug, Default, Serialize)]
pub struct Timing {
    pub count: usize,
    pub p50_ms: f64,
    pub p95_ms: f64,
}

#[derive(Debug, Default, Serialize)]
pub struct RuleStats {
    pub severity: &'static str,
    pub findings: u64,
    /// Calls that it refused.
    pub blocks: u64,
    pub escapes: u64,
    #[serde(flatten)]
    pub timing: Timing,
}

#[derive(Debug, Default, Serialize)]
pub struct PhaseStats {
    pub seconds: i64,
    pub refusals: u64,
    pub attempts: u64,
}

impl Timing {
    /// Percentiles by nearest rank.
    fn of(mut micros: Vec<u64>) -> Self {
        micros.sort_unstable();
        let at =
            |percent: usize| micros[(micros.len() * percent).div_ceil(100) - 1] as f64 / 1000.0;
        Self {
            count: micros.len(),
            p50_ms: at(50),
            p95_ms: at(95),
        }
    }
}

impl Stats {
    pub fn of(
        rules: &[Rule],
        log: impl Iterator<Item = Record>,
        journal: impl Iterator<Item = Entry>,
        since: DateTime<Utc>,
        now: DateTime<Utc>,
    ) -> Self {
        let mut stats = Self::default();
        let unused = |rule: &Rule| {
            (
                rule.id.clone(),
                RuleStats {
                    severity: rule.severity.word(),
                    ..RuleStats::default()
                },
            )
        };
        stats.rules.extend(rules.iter().map(unused));
        stats.take_log(log.filter(|record| record.at >= since));
        stats.take_journal(journal, since, now);
        stats.preliminary = stats.sessions < ENOUGH_SESSIONS;
        let most_blocks = MOST_BLOCKS_A_SESSION * stats.sessions as u64;
        for rule in rules.iter().filter(|_| stats.sessions > 0) {
            let of_rule = &stats.rules[&rule.id];
            stats
                .prune
                .extend((of_rule.findings + of_rule.escapes == 0).then(|| rule.id.clone()));
            stats
                .soften
                .extend((of_rule.blocks > most_blocks).then(|| rule.id.clone()));
        }
        stats
    }

    fn take_log(&mut self, log: impl Iterator<Item = Record>) {
        let mut sessions = HashSet::new();
        let (mut events, mut rules) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        for record in log {
            sessions.insert(record.session);
            events.entry(record.event).or_default().push(record.micros);
            for (rule, micros) in record.rules {
                rules.entry(rule).or_default().push(micros);
            }
            for hit in record.findings {
                let rule = self.rules.entry(hit.rule).or_insert_with(|| RuleStats {
                    severity: hit.severity.word(),
                    ..RuleStats::default()
                });
                rule.findings += hit.count;
                rule.escapes += hit.escapes;
                rule.blocks += u64::from(hit.blocked);
                self.escapes += hit.escapes;
                *self.severities.entry(hit.severity.word()).or_default() += hit.count;
            }
            if let (Some(game), Some(phase), Decision::Deny) =
                (record.game, record.phase, record.decision)
            {
                self.phases
                    .entry(format!("{game}/{phase}"))
                    .or_default()
                    .refusals += 1;
            }
        }
        self.sessions = sessions.len();
        self.events = events
            .into_iter()
            .map(|(event, micros)| (event, Timing::of(micros)))
            .collect();
        for (id, micros) in rules {
            self.rules
                .entry(id)
                .and_modify(|rule| rule.timing = Timing::of(micros));
        }
    }

    /// A phase's time runs by the clock on the wall, less pauses.
    fn take_journal(
        &mut self,
        journal: impl Iterator<Item = Entry>,
        since: DateTime<Utc>,
        now: DateTime<Utc>,
    ) {
        let mut millis = HashMap::<String, i64>::new();
        let mut stay: Option<(String, DateTime<Utc>)> = None;
        let mut leave = |stay: Option<(String, DateTime<Utc>)>, at: DateTime<Utc>| {
            if let Some((phase, from)) = stay.filter(|_| at >= since) {
                *millis.entry(phase).or_default() += (at - from.max(since)).num_milliseconds();
            }
        };
        for entry in journal {
            let named = |phase: &str| format!("{}/{phase}", entry.game);
            if entry.attempt == Some(true) && entry.at >= since {
                self.phases.entry(named(&entry.phase)).or_default().attempts += 1;
            }
            let next = match (entry.event, entry.to.as_deref()) {
                (Event::Pause | Event::Abort, _) | (_, Some("end")) => None,
                (Event::Start | Event::Resume, _) => Some(named(&entry.phase)),
                (_, Some(to)) => Some(named(to)),
                (_, None) => continue,
            };
            // A run that was set aside has no last entry, so its last stay has no known length.
            let ended = std::mem::replace(&mut stay, next.map(|phase| (phase, entry.at)));
            leave(ended.filter(|_| entry.event != Event::Start), entry.at);
        }
        leave(stay, now);
        for (phase, millis) in millis {
            self.phases.entry(phase).or_default().seconds = millis / 1000;
        }
    }
}
