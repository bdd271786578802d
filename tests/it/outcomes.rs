//! What a verb or a hook has answered, with methods that assert it and can be chained.

use std::process::Child;

use serde_json::{Map, Value, json};

/// What a finished process printed, and its exit code.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

/// The hook's reply. Printing nothing is an empty object.
#[derive(Debug)]
pub struct Reply(pub Value);

#[track_caller]
pub fn has(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}

#[track_caller]
pub fn lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "expected no {part:?} in:\n{text}");
}

impl Ran {
    pub fn of(child: Child) -> Self {
        let output = child.wait_with_output().expect("it ends");
        let text = |bytes: Vec<u8>| String::from_utf8(bytes).expect("UTF-8");
        Self {
            code: output.status.code(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0, "")
    }

    /// An error must be on stderr, and any other answer on stdout.
    #[track_caller]
    pub fn exits(self, code: i32, saying: &str) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.out, self.err);
        has(if code == 2 { &self.err } else { &self.out }, saying);
        self
    }
}

impl Reply {
    /// Every hook call is held to its contract: exit 0, and one JSON object with no null, or
    /// nothing.
    pub fn of(child: Child) -> Self {
        let ran = Ran::of(child).ok();
        assert_eq!(ran.err, "");
        let reply: Value = if ran.out.is_empty() {
            json!({})
        } else {
            serde_json::from_str(&ran.out).expect("one JSON value")
        };
        let specific = reply["hookSpecificOutput"].as_object();
        let has_null = |keys: &Map<String, Value>| keys.values().any(Value::is_null);
        assert!(!has_null(reply.as_object().expect("an object")), "{reply}");
        assert!(!specific.is_some_and(has_null), "{reply}");
        assert!(specific.is_none_or(|keys| keys.contains_key("hookEventName")));
        assert_ne!(reply["hookSpecificOutput"]["permissionDecision"], "allow");
        Self(reply)
    }

    pub fn decision(&self) -> Option<&str> {
        self.0["hookSpecificOutput"]["permissionDecision"]
            .as_str()
            .or(self.0["decision"].as_str())
    }

    pub fn reason(&self) -> &str {
        self.0["hookSpecificOutput"]["permissionDecisionReason"]
            .as_str()
            .or(self.0["reason"].as_str())
            .unwrap_or_default()
    }

    pub fn context(&self) -> &str {
        self.0["hookSpecificOutput"]["additionalContext"]
            .as_str()
            .unwrap_or_default()
    }

    pub fn notice(&self) -> &str {
        self.0["systemMessage"].as_str().unwrap_or_default()
    }

    #[track_caller]
    fn is(self, decision: Option<&str>, saying: &str) -> Self {
        assert_eq!(self.decision(), decision, "{:#}", self.0);
        has(self.reason(), saying);
        self
    }

    #[track_caller]
    pub fn passes(self) -> Self {
        self.is(None, "")
    }

    #[track_caller]
    pub fn denies(self, saying: &str) -> Self {
        self.is(Some("deny"), saying)
    }

    #[track_caller]
    pub fn asks(self, saying: &str) -> Self {
        self.is(Some("ask"), saying)
    }

    #[track_caller]
    pub fn blocks(self, saying: &str) -> Self {
        self.is(Some("block"), saying)
    }

    #[track_caller]
    pub fn tells(self, saying: &str) -> Self {
        has(self.context(), saying);
        self
    }

    #[track_caller]
    pub fn is_silent(&self) {
        assert_eq!(self.0, json!({}));
    }
}
