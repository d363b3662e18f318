//! Changes real samples: mostly their JSON, with parts of other samples and awkward values, and sometimes their bytes.

use serde_json::{Map, Value, json};

const TEXTS: [&str; 16] = [
    "",
    "\0",
    "é日🟣",
    "\x1b]0;x\x07\r\n",
    "\u{202e}\u{9b}",
    "../..",
    "9999-12-31T23:59:59Z",
    "-009999-01-02T02:00:00Z",
    "status set purple 'a' 2>&1; (",
    "\\",
    "token=\"",
    "<command-name>",
    "*** Update File: a\n@@\n-",
    "@@ -1,0 +18446744073709551615,2 @@\n",
    "{\"error\":{\"message\":",
    "TK-1 · ",
];
const BYTES: [&[u8]; 14] =
    [b"\xef\xbb\xbf", b"\xff", b"\0", b"\r", b"\n", b"\"", b"\\", b"\\ud83d", b"1e999", b"[", b"{", b",", b".", b"="];

pub struct Mutator {
    state: u64,
    /// Every member of every sample.
    parts: Vec<(String, Value)>,
}

/// The property tests beside the code read the same two variables.
fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |given| given.parse().unwrap_or_else(|_| panic!("{name} is not a number")))
}

pub fn cases() -> usize {
    setting("PROPTEST_CASES", 512) as usize
}

fn collect(value: &Value, parts: &mut Vec<(String, Value)>) {
    for (key, member) in value.as_object().into_iter().flatten() {
        parts.push((key.clone(), member.clone()));
        collect(member, parts);
    }
    value.as_array().into_iter().flatten().for_each(|item| collect(item, parts));
}

impl Mutator {
    pub fn new<'a>(samples: impl IntoIterator<Item = &'a Value>) -> Self {
        let mut parts = Vec::new();
        samples.into_iter().for_each(|sample| collect(sample, &mut parts));
        Self { state: setting("PROPTEST_RNG_SEED", 1), parts }
    }

    /// SplitMix64, so that no upgrade of a crate changes what a seed gives.
    pub fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ (self.state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    fn part(&mut self) -> (String, Value) {
        let index = self.below(self.parts.len());
        self.parts[index].clone()
    }

    fn number(&mut self) -> Value {
        let ends = json!([0, -1, 0.5, 1e300, 255, i32::MAX, u32::MAX, i64::MIN, i64::MAX, u64::MAX]);
        self.pick(ends.as_array().unwrap()).clone()
    }

    fn change_member(&mut self, members: &mut Map<String, Value>) {
        let index = self.below(members.len());
        let key = members.keys().nth(index).unwrap().clone();
        match self.below(12) {
            0 => drop(members.remove(&key)),
            1 => members.extend([self.part()]),
            // What the same key holds elsewhere, such as another event's name.
            2 | 3 => members.extend((0..200).map(|_| self.part()).find(|(other, _)| *other == key)),
            _ => self.change(&mut members[&key]),
        }
    }

    fn change(&mut self, value: &mut Value) {
        match (self.below(10), value) {
            (0, value) => {
                *value = match self.below(4) {
                    0 => self.pick(&[Value::Null, json!(true), json!([]), json!({}), json!([[{}]])]).clone(),
                    1 => self.number(),
                    _ => self.part().1,
                }
            }
            (_, Value::Object(members)) if !members.is_empty() => self.change_member(members),
            (turn, Value::Array(items)) if !items.is_empty() => match (turn, self.below(items.len())) {
                (1, index) => drop(items.remove(index)),
                (2, index) => items.push(items[index].clone()),
                (_, index) => self.change(&mut items[index]),
            },
            (turn, Value::String(text)) => {
                let (at, awkward) = (text.floor_char_boundary(self.below(text.len() + 1)), *self.pick(&TEXTS));
                match turn {
                    1 | 2 => text.truncate(at),
                    3 | 4 => *text = awkward.to_owned(),
                    5 => text.insert_str(at, &awkward.repeat(self.below(300))),
                    _ => text.insert_str(at, awkward),
                }
            }
            (_, Value::Bool(flag)) => *flag = !*flag,
            (_, value @ Value::Number(_)) => *value = self.number(),
            (_, value) => *value = self.part().1,
        }
    }

    pub fn value(&mut self, sample: &Value) -> Value {
        let mut value = sample.clone();
        (0..=self.below(3)).for_each(|_| self.change(&mut value));
        value
    }

    pub fn bytes(&mut self, mut bytes: Vec<u8>) -> Vec<u8> {
        let start = self.below(bytes.len() + 1);
        let end = bytes.len().min(start + self.below(12));
        match self.below(6) {
            0 => bytes.truncate(start),
            1 => drop(bytes.drain(start..end)),
            2 => drop(bytes.splice(start..start, bytes[start..end].repeat(self.below(200)))),
            _ => drop(bytes.splice(start..start, self.pick(&BYTES).iter().copied())),
        }
        bytes
    }

    pub fn json(&mut self, sample: &Value) -> Vec<u8> {
        let bytes = self.value(sample).to_string().into_bytes();
        if self.below(6) == 0 { self.bytes(bytes) } else { bytes }
    }

    /// A run of records, of which some are changed, lost or out of place.
    pub fn lines(&mut self, samples: &[Value]) -> Vec<Vec<u8>> {
        let line = |sample: &Value| match self.below(12) {
            0 => None,
            1 => Some(self.pick(samples).to_string().into_bytes()),
            2..=5 => Some(self.json(sample)),
            _ => Some(sample.to_string().into_bytes()),
        };
        samples.iter().filter_map(line).collect()
    }
}
