//! Walks JSON of any size, and hands over the text of each value without building it.
//!
//! serde_json is four times as fast on a slice as on a reader, so it is given one buffer after
//! another, and only the punctuation between values is read here.

use std::io::{self, ErrorKind, Read};

use serde::de::{DeserializeOwned, IgnoredAny};

use base::text;

const CHUNK_BYTES: usize = 1 << 18;
/// DynamoDB's own limit is 400 kB an item, without the JSON around it.
const MAX_VALUE_BYTES: usize = 16 << 20;

pub struct JsonStream<R> {
    reader: R,
    buffer: Vec<u8>,
    /// How much of the buffer has been walked.
    at: usize,
    lines_before_buffer: usize,
}

impl<R: Read> JsonStream<R> {
    pub fn new(reader: R) -> Self {
        Self {
            reader,
            buffer: Vec::new(),
            at: 0,
            lines_before_buffer: 0,
        }
    }

    /// Drops what has been walked, and at least doubles the rest. False at the end of the input.
    fn read_more(&mut self) -> io::Result<bool> {
        self.lines_before_buffer += count_lines(&self.buffer[..self.at]);
        self.buffer.drain(..self.at);
        self.at = 0;
        let wanted = self.buffer.len().max(CHUNK_BYTES);
        self.buffer.reserve(wanted);
        let mut chunk = self.reader.by_ref().take(wanted as u64);
        Ok(chunk.read_to_end(&mut self.buffer)? > 0)
    }

    /// The next byte that is not white space.
    pub fn peek(&mut self) -> io::Result<Option<u8>> {
        loop {
            let rest = self.buffer[self.at..].trim_ascii_start();
            self.at = self.buffer.len() - rest.len();
            if let Some(next) = rest.first() {
                return Ok(Some(*next));
            }
            if !self.read_more()? {
                return Ok(None);
            }
        }
    }

    pub fn expect(&mut self, wanted: u8) -> io::Result<()> {
        match self.peek()? {
            None => Err(ErrorKind::UnexpectedEof.into()),
            Some(next) if next == wanted => {
                self.at += 1;
                Ok(())
            }
            Some(_) => Err(self.invalid(&format!("expected `{}`", char::from(wanted)))),
        }
    }

    /// Calls `read` at each member of a list or an object.
    pub fn each_between(
        &mut self,
        [open, close]: [u8; 2],
        mut read: impl FnMut(&mut Self) -> io::Result<()>,
    ) -> io::Result<()> {
        self.expect(open)?;
        let mut is_first = true;
        while self.peek()? != Some(close) {
            if !std::mem::take(&mut is_first) {
                self.expect(b',')?;
            }
            read(self)?;
        }
        self.expect(close)
    }

    /// The text of the next value.
    pub fn raw(&mut self) -> io::Result<&str> {
        let length = self.measure_value()?;
        let Ok(text) = str::from_utf8(&self.buffer[self.at..self.at + length]) else {
            return Err(self.invalid("the text is not UTF-8"));
        };
        self.at += length;
        Ok(text)
    }

    pub fn parse<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        serde_json::from_str(self.raw()?).map_err(|cause| self.invalid(&without_place(&cause)))
    }

    fn measure_value(&mut self) -> io::Result<usize> {
        self.peek()?;
        loop {
            let rest = &self.buffer[self.at..];
            let mut values = serde_json::Deserializer::from_slice(rest).into_iter::<IgnoredAny>();
            let value = values.next().ok_or(ErrorKind::UnexpectedEof)?;
            let (length, available) = (values.byte_offset(), rest.len());
            // A number that ends with the buffer may go on, and so may what looks like a mistake.
            let is_settled = value.is_ok() && length < available;
            if !is_settled && available < MAX_VALUE_BYTES && self.read_more()? {
                continue;
            }
            return match value {
                Ok(_) => Ok(length),
                Err(cause) if !cause.is_eof() => {
                    self.lines_before_buffer += cause.line() - 1;
                    Err(self.invalid(&without_place(&cause)))
                }
                Err(_) if available < MAX_VALUE_BYTES => Err(ErrorKind::UnexpectedEof.into()),
                Err(_) => Err(self.invalid("a value is larger than the limit of 16 MiB")),
            };
        }
    }

    pub fn line(&self) -> usize {
        self.lines_before_buffer + count_lines(&self.buffer[..self.at]) + 1
    }

    pub fn invalid(&self, why: &str) -> io::Error {
        let message = format!("{} at line {}", text::shorten(why, 200), self.line());
        io::Error::new(ErrorKind::InvalidData, message)
    }
}

fn count_lines(bytes: &[u8]) -> usize {
    bytes.iter().filter(|byte| **byte == b'\n').count()
}

/// serde_json counts lines from the start of the value, and not of the file.
fn without_place(cause: &serde_json::Error) -> String {
    let mut message = cause.to_string();
    message.truncate(message.rfind(" at line ").unwrap_or(message.len()));
    message
}

#[cfg(test)]
mod tests {
    use super::*;

    fn members(json: &str) -> io::Result<Vec<String>> {
        let mut found = Vec::new();
        JsonStream::new(json.as_bytes()).each_between(*b"[]", |json| {
            found.push(json.raw()?.to_owned());
            Ok(())
        })?;
        Ok(found)
    }

    #[test]
    fn a_value_is_whole_wherever_the_buffer_ends() {
        let values = [r#"{"a\"}": [1, "é]"]}"#, "-12.5e3", "null", "4711"];
        let list = format!("[{}]", values.join(" ,\r\n"));
        for inside in 0..list.len() {
            let padded = " ".repeat(CHUNK_BYTES - inside) + &list;
            assert_eq!(members(&padded).unwrap(), values, "{inside}");
        }
    }

    #[test]
    fn a_mistake_is_given_its_line_in_the_file() {
        let json = "\n".repeat(CHUNK_BYTES + 5) + "[1,\n{\n\"a\" 2}]";
        let expected = format!("expected `:` at line {}", CHUNK_BYTES + 8);
        assert_eq!(members(&json).unwrap_err().to_string(), expected);
    }
}
