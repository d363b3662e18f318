//! Numbers in JSON that other programs have written.

use serde_json::Value;

/// `22.0` and `"22"` are 22.
pub fn number(given: &Value) -> Option<Value> {
    let number = given.as_f64().or_else(|| given.as_str()?.trim().parse().ok()).filter(|number| number.is_finite())?;
    Some(if number == f64::from(number as u32) { (number as u32).into() } else { number.into() })
}
