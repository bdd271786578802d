//! A whole number in the manifest, which is read the same with or without quotes.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::scalar::Scalar;

/// A whole number, which may be written as a string.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "Scalar")]
pub struct Count(pub u32);

impl TryFrom<Scalar> for Count {
    type Error = String;

    fn try_from(Scalar(text): Scalar) -> Result<Self, String> {
        text.trim()
            .parse()
            .map(Self)
            .map_err(|_| format!("{text} is not a whole number"))
    }
}
