//! Words a simple JSON Schema as the shape of a document, which is a third of its length.

use serde_json::Value;

use crate::base::text;

/// The keywords that a shape can express.
const KEYWORDS: [&str; 6] = [
    "type",
    "required",
    "properties",
    "items",
    "minItems",
    "minLength",
];

/// For example `{name: string, tags?: [1 or more of string]}`. It is `None` if the schema demands
/// anything that a shape would leave out.
pub fn of(schema: &Value) -> Option<String> {
    let keys = schema.as_object()?;
    if !keys.keys().all(|key| KEYWORDS.contains(&key.as_str())) {
        return None;
    }
    match (schema["type"].as_str()?, schema["minLength"].as_u64()) {
        ("object", _) => object(schema),
        ("array", _) => {
            let item = keys.get("items").map_or(Some("anything".to_owned()), of)?;
            let least = schema["minItems"].as_u64().unwrap_or(0);
            Some(format!("[{least} or more of {item}]"))
        }
        ("string", Some(1)) => Some("non-empty string".to_owned()),
        (_, Some(_)) => None,
        (name, None) => Some(name.to_owned()),
    }
}

fn object(schema: &Value) -> Option<String> {
    let listed = schema["required"].as_array().into_iter().flatten();
    let required: Vec<_> = listed.filter_map(Value::as_str).collect();
    let properties = &schema["properties"];
    let described = properties.as_object().into_iter().flat_map(|it| it.keys());
    let optional = described.filter(|name| !required.contains(&name.as_str()));

    let mut fields = Vec::new();
    for name in &required {
        fields.push(match properties.get(name) {
            Some(property) => format!("{name}: {}", of(property)?),
            None => (*name).to_owned(),
        });
    }
    for name in optional {
        fields.push(format!("{name}?: {}", of(&properties[name])?));
    }
    Some(format!("{{{}}}", text::join(fields, ", ")))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn a_shape_says_all_that_its_schema_does_or_there_is_none() {
        let mut schema = json!({
            "type": "object",
            "required": ["id", "tags"],
            "properties": {
                "tags": { "type": "array", "minItems": 2, "items": { "type": "string" } },
                "size": { "type": "number" },
            },
        });
        let shape = "{id, tags: [2 or more of string], size?: number}";
        assert_eq!(super::of(&schema).as_deref(), Some(shape));
        schema["properties"]["size"]["maximum"] = json!(5);
        assert_eq!(super::of(&schema), None);
    }
}
