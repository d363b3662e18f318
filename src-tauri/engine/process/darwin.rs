//! Takes apart what the macOS kernel answers. The code is portable, so that it is tested everywhere.

use super::{Tty, split_words};

/// A pty is named after its minor number. `devname` would list `/dev` on every call.
pub fn tty_of_device(device: u32) -> Option<Tty> {
    Tty::parse(&format!("ttys{:03}", device & 0xff_ffff)).filter(|_| device != u32::MAX)
}

/// `KERN_PROCARGS2`: a count, the executable's path, padding, the arguments, then the variables.
pub fn split_procargs(bytes: &[u8]) -> Option<(Vec<String>, &[u8])> {
    let (count, rest) = bytes.split_first_chunk()?;
    let rest = &rest[rest.iter().position(|&byte| byte == 0)?..];
    let rest = &rest[rest.iter().position(|&byte| byte != 0)?..];
    let words = rest.split_inclusive(|&byte| byte == 0).take(i32::from_ne_bytes(*count).try_into().ok()?);
    let (arguments, variables) = rest.split_at(words.map(<[u8]>::len).sum());
    Some((split_words(arguments), variables))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn procargs_are_split_at_the_count() {
        let bytes = [&3i32.to_ne_bytes()[..], b"/opt/claude\0\0\0claude\0\0A=b\0HOME=/Users/a\0"].concat();
        let (arguments, variables) = split_procargs(&bytes).unwrap();
        assert_eq!(arguments, ["claude", "", "A=b"]);
        assert_eq!(variables, b"HOME=/Users/a\0");
        assert_eq!(split_procargs(&bytes[..6]), None);
    }

    #[test]
    fn a_device_is_named_by_its_minor() {
        assert_eq!(tty_of_device(0x1000_0003).unwrap().as_str(), "ttys003");
        assert_eq!(tty_of_device(u32::MAX), None);
    }
}
