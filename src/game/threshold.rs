//! The comparison in a `metric_threshold` criterion, such as `>= 80`.

use std::cmp::Ordering::{self, Equal, Greater, Less};

/// A comparison with a number, such as `>= 80`. A number alone is a minimum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Threshold {
    sign: &'static str,
    /// How a figure may compare with the value.
    accepts: &'static [Ordering],
    value: f64,
}

/// Longer signs come first, so that `>=` isn't read as `>`. The first is the default.
const SIGNS: [(&str, &[Ordering]); 7] = [
    (">=", &[Greater, Equal]),
    ("<=", &[Less, Equal]),
    ("==", &[Equal]),
    ("!=", &[Less, Greater]),
    (">", &[Greater]),
    ("<", &[Less]),
    ("=", &[Equal]),
];

impl Threshold {
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let (sign, accepts) = SIGNS
            .into_iter()
            .find(|(sign, _)| text.starts_with(sign))
            .unwrap_or(SIGNS[0]);
        let number = text.strip_prefix(sign).unwrap_or(text);
        let value: f64 = number.trim_end_matches('%').trim().parse().ok()?;
        if !value.is_finite() {
            return None;
        }
        Some(Self {
            sign,
            accepts,
            value,
        })
    }

    pub fn holds(self, figure: f64) -> bool {
        figure
            .partial_cmp(&self.value)
            .is_some_and(|order| self.accepts.contains(&order))
    }
}

impl std::fmt::Display for Threshold {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} {}", self.sign, self.value)
    }
}
