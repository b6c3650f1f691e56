//! The stand-in for S3, which takes objects and gives none back.
//!
//! <https://docs.aws.amazon.com/AmazonS3/latest/API/API_PutObject.html>

use std::io::Read;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::read::MultiGzDecoder;
use percent_encoding::percent_decode_str;
use serde_json::Value;

#[derive(Default)]
pub struct Archive(Vec<Object>);

struct Object {
    /// As `bucket/key`.
    path: String,
    /// The one that put it.
    operation: usize,
    lines: Vec<Value>,
}

impl Archive {
    /// Replaces any object of the same path. The driver sends its bytes in base64.
    pub fn put(&mut self, operation: usize, path: &str, encoded: &str) {
        self.0.retain(|object| object.path != path);
        self.0.push(Object {
            path: path.to_owned(),
            operation,
            lines: lines(encoded),
        });
    }

    pub fn lines_from(&self, operations: &[usize]) -> Vec<Value> {
        let objects = (self.0.iter()).filter(|object| operations.contains(&object.operation));
        objects.flat_map(|object| object.lines.clone()).collect()
    }

    /// In the order put.
    pub fn key_patterns(&self) -> Vec<String> {
        self.0
            .iter()
            .map(|object| key_pattern(&object.path))
            .collect()
    }
}

/// Queries find an object by its folders and decode it by its ending. The rest of its name is random.
fn key_pattern(path: &str) -> String {
    let key = path.split_once('/').map_or(path, |(_bucket, key)| key);
    let key = percent_decode_str(key).decode_utf8_lossy();
    let (folders, name) = key.split_at(key.rfind('/').map_or(0, |at| at + 1));
    let is_ending = |part: &&str| part.chars().all(|c| c.is_ascii_alphabetic());
    let endings = Vec::from_iter(name.split('.').skip(1).filter(is_ending));
    format!("{folders}*.{}", endings.join("."))
}

/// An object may be gzipped. A line that is not JSON is given as text.
fn lines(encoded: &str) -> Vec<Value> {
    let bytes = BASE64_STANDARD.decode(encoded).unwrap_or_default();
    let mut unzipped = Vec::new();
    let content = match MultiGzDecoder::new(&bytes[..]).read_to_end(&mut unzipped) {
        Ok(_) => String::from_utf8_lossy(&unzipped),
        Err(_) => String::from_utf8_lossy(&bytes),
    };
    let parse = |line: &str| serde_json::from_str(line).unwrap_or_else(|_| line.into());
    content.lines().map(parse).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_object_replaces_only_one_of_its_own_key() {
        let mut archive = Archive::default();
        let keys = ["day%3D05/a-00.25Z.jsonl.gz", "b.json", "b.json"];
        for (operation, key) in keys.into_iter().enumerate() {
            let line = BASE64_STANDARD.encode(operation.to_string());
            archive.put(operation, &format!("bucket/{key}"), &line);
        }
        assert_eq!(archive.key_patterns(), ["day=05/*.jsonl.gz", "*.json"]);
        assert_eq!(archive.lines_from(&[0, 1, 2]), [0, 2]);
        assert_eq!(archive.lines_from(&[2]), [2]);
    }
}
