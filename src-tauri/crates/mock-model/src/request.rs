use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read};

use serde_json::Value;

/// What a client sent.
#[derive(Debug, Clone)]
pub struct Request {
    pub method: String,
    /// With its query.
    pub path: String,
    /// `Null` when there was no JSON body.
    pub body: Value,
    headers: BTreeMap<String, String>,
}

impl Request {
    /// `name` is in lower case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }

    pub(crate) fn read(connection: impl Read) -> io::Result<Self> {
        let mut reader = BufReader::new(connection);
        let mut head = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let first = head.next().ok_or(io::ErrorKind::UnexpectedEof)?;
        let headers: BTreeMap<_, _> = head
            .filter_map(|line| line.split_once(':').map(|(name, value)| (name.to_lowercase(), value.trim().to_owned())))
            .collect();
        let mut body = vec![0; headers.get("content-length").and_then(|length| length.parse().ok()).unwrap_or(0)];
        reader.read_exact(&mut body)?;

        let mut words = first.split(' ').map(str::to_owned);
        let (method, path) = words.next().zip(words.next()).ok_or(io::ErrorKind::InvalidData)?;
        Ok(Self { method, path, headers, body: serde_json::from_slice(&body).unwrap_or_default() })
    }
}
