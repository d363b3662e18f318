//! Reads JSON Lines of any size in bounded memory, from either end, while an agent appends to them.
//!
//! A visitor is handed blocks of whole lines with their offsets, so that it can search many at once; [`split`] and
//! [`matching`] take a block apart. It must not read another file through this module: see [`LONG_LINE`].

use std::cell::Cell;
use std::io::{self, ErrorKind};
use std::ops::{ControlFlow, Range};

use memchr::{memchr, memrchr};
use parking_lot::Mutex;
use regex::bytes::Regex;

use super::ReadAt;
use crate::files::MIB;
use crate::text::without_bom;

/// A longer line is skipped.
pub const LINE_LIMIT: u64 = 32 * MIB;
/// Many visitors want only the first few lines.
const FIRST_BLOCK: usize = 16 << 10;
const BLOCK: usize = 256 << 10;

/// This is held while a line that fits no block is in memory, so that the peak does not grow with the threads.
static LONG_LINE: Mutex<()> = Mutex::new(());

thread_local!(static SPARE: Cell<Option<Vec<u8>>> = const { Cell::new(None) });

/// How much to allocate for `length` bytes. glibc keeps a freed block of up to 32 MiB for the thread that had it, but
/// returns a larger one, whose untouched pages cost nothing.
pub fn room_for(length: usize) -> usize {
    if length > MIB as usize { length.max(33 * MIB as usize) } else { length }
}

/// Fills the buffer, except at the file's end.
pub(super) fn fill<'a>(file: &impl ReadAt, buffer: &'a mut [u8], offset: u64) -> io::Result<&'a [u8]> {
    let mut filled = 0;
    while filled < buffer.len() {
        match file.read_some(&mut buffer[filled..], offset + filled as u64) {
            Ok(0) => break,
            Ok(count) => filled += count,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(&buffer[..filled])
}

fn with_buffer<T>(work: impl FnOnce(&mut [u8]) -> T) -> T {
    // The pages of a zeroed allocation cost nothing until they are used, which matters to a hook.
    let mut buffer = SPARE.take().unwrap_or_else(|| vec![0; BLOCK]);
    let result = work(&mut buffer);
    SPARE.set(Some(buffer));
    result
}

/// Visits `range` as one line, even if it is a JSON document of several.
pub fn whole(
    file: &impl ReadAt,
    range: Range<u64>,
    mut visit: impl FnMut(&[u8]) -> ControlFlow<()>,
) -> io::Result<ControlFlow<()>> {
    let length = range.end.saturating_sub(range.start);
    if length > LINE_LIMIT {
        return Ok(ControlFlow::Continue(()));
    }
    let _alone = LONG_LINE.lock();
    let mut line = vec![0; room_for(length as usize)];
    line.truncate(length as usize);
    let filled = fill(file, &mut line, range.start)?.len();
    line.iter_mut().for_each(|byte| *byte = if *byte == b'\n' { b' ' } else { *byte });
    Ok(visit(&line[..filled]))
}

/// Visits the lines in `range`, oldest first, and returns the offset after the last finished line that it passed:
/// the place to go on from. A last line with no newline is visited too, and will be again from that offset.
///
/// Each turn of the loop reads one block at `at`. If that has a newline, the whole lines in it are visited. If it has
/// none, the line is longer than a block: `at` moves on alone until the line ends, and [`whole`] reads it from `start`.
pub fn forwards(
    file: &impl ReadAt,
    range: Range<u64>,
    mut visit: impl FnMut(u64, &[u8]) -> ControlFlow<()>,
) -> io::Result<u64> {
    with_buffer(|buffer| {
        let (mut start, mut at, mut size) = (range.start, range.start, FIRST_BLOCK);
        // Bytes from `start` to `at` are the beginning of a long line.
        while start < range.end {
            let wanted = (range.end - at).min(size as u64) as usize;
            let block = fill(file, &mut buffer[..wanted], at)?;
            let (end, is_last) = (at + block.len() as u64, block.len() < size);
            let newline = if at > start { memchr(b'\n', block) } else { memrchr(b'\n', block) };
            let stop = newline.map_or(end, |index| at + index as u64 + 1);
            if newline.is_some() || is_last {
                let flow = if at > start {
                    whole(file, start..stop - u64::from(newline.is_some()), |line| visit(start, line))?
                } else {
                    visit(start, &block[..(stop - at) as usize])
                };
                if newline.is_none() {
                    break;
                }
                (start, at) = (stop, stop);
                if flow.is_break() {
                    break;
                }
            } else if size == BLOCK {
                at = end;
            }
            size = BLOCK;
        }
        Ok(start)
    })
}

/// Visits the blocks in `range`, newest first; the lines within a block are in the file's order.
/// It mirrors [`forwards`].
pub fn backwards(
    file: &impl ReadAt,
    range: Range<u64>,
    mut visit: impl FnMut(u64, &[u8]) -> ControlFlow<()>,
) -> io::Result<()> {
    with_buffer(|buffer| {
        let (mut end, mut at, mut size) = (range.end, range.end, FIRST_BLOCK);
        // Bytes from `at` to `end` are the rest of a long line.
        while end > range.start {
            let from = at.saturating_sub(size as u64).max(range.start);
            let block = fill(file, &mut buffer[..(at - from) as usize], from)?;
            let is_first = from == range.start;
            let newline = if at < end { memrchr(b'\n', block) } else { memchr(b'\n', block).filter(|_| !is_first) };
            if newline.is_some() || is_first {
                let skipped = newline.map_or(0, |index| index + 1);
                let start = from + skipped as u64;
                let flow = if at < end {
                    whole(file, start..end, |line| visit(start, line))?
                } else {
                    visit(start, &block[skipped..])
                };
                if flow.is_break() {
                    break;
                }
                end = from + newline.unwrap_or(0) as u64;
                at = end;
            } else if size == BLOCK {
                at = from;
            }
            size = BLOCK;
        }
        Ok(())
    })
}

fn trimmed(line: &[u8]) -> &[u8] {
    without_bom(line).trim_ascii()
}

/// The lines of a block that are not blank, without a BOM or a carriage return.
pub fn split(block: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    block.split(|&byte| byte == b'\n').map(trimmed).filter(|line| !line.is_empty())
}

/// The lines of a block in which `pattern` is found.
pub fn matching<'a>(block: &'a [u8], pattern: &'a Regex) -> impl Iterator<Item = &'a [u8]> {
    let mut rest = block;
    std::iter::from_fn(move || {
        let inside = pattern.shortest_match(rest).filter(|_| !rest.is_empty())?.saturating_sub(1);
        let start = memrchr(b'\n', &rest[..inside]).map_or(0, |index| index + 1);
        let end = memchr(b'\n', &rest[inside..]).map_or(rest.len(), |index| inside + index + 1);
        let line = trimmed(&rest[start..end]);
        rest = &rest[end..];
        Some(line)
    })
}

#[cfg(test)]
mod tests {
    use std::fs::File;
    use std::io::Write;
    use std::os::unix::fs::FileExt;

    use proptest::prelude::*;

    use super::*;

    fn file_of(bytes: &[u8]) -> File {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(bytes).unwrap();
        file
    }

    /// Each line's first byte and length, which both directions must agree on, and the place to go on from.
    fn read(file: &File, range: Range<u64>) -> (Vec<(u8, usize)>, u64) {
        let (mut ahead, mut back) = (Vec::new(), Vec::new());
        let next = forwards(file, range.clone(), |_, block| {
            ahead.extend(split(block).map(|line| (line[0], line.len())));
            ControlFlow::Continue(())
        });
        backwards(file, range, |_, block| {
            back.extend(split(block).rev().map(|line| (line[0], line.len())));
            ControlFlow::Continue(())
        })
        .unwrap();
        back.reverse();
        assert_eq!(ahead, back);
        (ahead, next.unwrap())
    }

    #[test]
    fn an_unfinished_line_is_read_again_and_a_file_may_shrink() {
        let file = file_of(b"\xef\xbb\xbfa\r\n\nbb\ncc");
        assert_eq!(read(&file, 0..12), (vec![(b'a', 1), (b'b', 2), (b'c', 2)], 10));
        assert_eq!(read(&file, 10..12), (vec![(b'c', 2)], 10));
        assert_eq!(read(&file, 10..5000), (vec![(b'c', 2)], 10));
    }

    #[test]
    fn only_a_line_over_the_limit_is_skipped() {
        let file = file_of(b"a\n");
        file.write_all_at(b"\nb", 2 + LINE_LIMIT).unwrap();
        file.write_all_at(b"\nc\n", 4 + 2 * LINE_LIMIT).unwrap();
        let size = file.metadata().unwrap().len();
        assert_eq!(read(&file, 0..size), (vec![(b'a', 1), (0, LINE_LIMIT as usize), (b'c', 1)], size));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, ..crate::seeded() })]

        #[test]
        fn lines_are_whole_wherever_blocks_end(
            sizes in prop::collection::vec((prop::sample::select(vec![2, FIRST_BLOCK, BLOCK, 2 * BLOCK]), 0..5usize), 1..6),
            is_finished: bool,
        ) {
            let expected: Vec<_> = (b'a'..).zip(sizes.iter().map(|(size, more)| size + more - 2)).collect();
            let mut bytes = expected.iter().map(|&(byte, size)| vec![byte; size]).collect::<Vec<_>>().join(&b'\n');
            bytes.extend(is_finished.then_some(b'\n'));
            let next = memrchr(b'\n', &bytes).map_or(0, |index| index as u64 + 1);
            let expected = expected.into_iter().filter(|line| line.1 > 0).collect();
            prop_assert_eq!(read(&file_of(&bytes), 0..bytes.len() as u64), (expected, next));
        }
    }
}
