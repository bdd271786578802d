use std::cmp::Ordering::{self, Equal, Greater, Less};

/// A comparison with a number, such as `>= 80`. A number alone is a least value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Threshold {
    sign: &'static str,
    accepts: &'static [Ordering],
    value: f64,
}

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
        let value: f64 = text
            .strip_prefix(sign)
            .unwrap_or(text)
            .trim_end_matches('%')
            .trim()
            .parse()
            .ok()?;
        value.is_finite().then_some(Self {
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
