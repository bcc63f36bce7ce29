//! Borrowing, tolerant JSON types: a field of an unexpected type costs that field, not its record.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::bulk;

pub const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();

/// Of a parsed list, whose every `{}` takes hundreds of bytes. It has room for 100,000 of any kind of item.
const MAX_LIST_BYTES: usize = 64 << 20;

/// JSON bytes as text. Invalid UTF-8 and halves of a cut emoji become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let bytes = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    // The strict check is many times faster than the lossy one.
    mend_surrogates(simdutf8::basic::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed))
}

/// Like [`decode`], without a copy.
pub fn decode_owned(mut bytes: Vec<u8>) -> String {
    if bytes.starts_with(BYTE_ORDER_MARK) {
        bytes.drain(..BYTE_ORDER_MARK.len());
    }
    mend_surrogates(lossy(bytes).into()).into_owned()
}

pub fn lossy(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

/// JavaScript writes lone surrogate escapes, which serde_json refuses.
fn mend_surrogates(mut json: Cow<'_, str>) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Finder> = LazyLock::new(|| Finder::new("\\u"));
    let unit = |json: &str, at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut from = 0;
    while let Some(at) = ESCAPE.find(&json.as_bytes()[from..]).map(|found| from + found) {
        from = at + 2;
        let Some(first @ 0xD800..=0xDFFF) = unit(&json, at) else { continue };
        let backslashes_before = json[..at].bytes().rev().take_while(|&byte| byte == b'\\').count();
        if backslashes_before % 2 == 1 {
            continue;
        }
        if first < 0xDC00 && matches!(unit(&json, at + 6), Some(0xDC00..=0xDFFF)) {
            from = at + 12;
        } else {
            json.to_mut().replace_range(at..at + 6, "\\ufffd");
        }
    }
    json
}

/// The `type` of a record that did not fit its reader's shape.
pub fn record_type(record: &str) -> serde_json::Result<Text<'_>> {
    #[derive(Deserialize)]
    struct Typed<'a> {
        #[serde(borrow, default)]
        r#type: Text<'a>,
    }
    serde_json::from_str::<Typed>(record).map(|typed| typed.r#type)
}

/// A string or a list. A single object counts as a list of one.
#[derive(Default)]
pub enum Content<'a, T> {
    #[default]
    Absent,
    Text(Cow<'a, str>),
    List(Vec<T>),
    /// `null`, a number or a boolean.
    Other,
}

impl<T> Content<'_, T> {
    pub fn into_list(self) -> Vec<T> {
        if let Self::List(items) = self { items } else { Vec::new() }
    }
}

impl<'de: 'a, 'a, T: Deserialize<'de>> Deserialize<'de> for Content<'a, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ContentVisitor(PhantomData))
    }
}

struct ContentVisitor<T>(PhantomData<T>);

macro_rules! visit_as_other {
    ($($method:ident($($value:ty)?)),+) => {
        $(fn $method<E>(self $(, _: $value)?) -> Result<Self::Value, E> {
            Ok(Content::Other)
        })+
    };
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for ContentVisitor<T> {
    type Value = Content<'de, T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Content::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Content::Text(bulk::redeem(text).unwrap_or_else(|| text.to_owned()).into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut list = Vec::new();
        while let Some(item) = items.next_element()? {
            if size_of_val(list.as_slice()) > MAX_LIST_BYTES {
                return Err(A::Error::custom("the list is too long"));
            }
            list.push(item);
        }
        Ok(Content::List(list))
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Self::Value, A::Error> {
        T::deserialize(MapAccessDeserializer::new(fields)).map(|item| Content::List(vec![item]))
    }

    visit_as_other!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64));
}

/// A string. Any other value reads as an empty one.
#[derive(Default, Clone)]
pub struct Text<'a>(pub Cow<'a, str>);

impl Text<'_> {
    pub fn non_empty(&self) -> Option<String> {
        (!self.is_empty()).then(|| self.0.to_string())
    }

    pub fn or(self, other: Self) -> Self {
        if self.is_empty() { other } else { self }
    }
}

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl From<Text<'_>> for String {
    fn from(text: Text) -> Self {
        text.0.into_owned()
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Text<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match Content::<IgnoredAny>::deserialize(deserializer)? {
            Content::Text(text) => Self(text),
            _ => Self::default(),
        })
    }
}

/// A value that is `None` unless it has the expected shape. It is scanned twice, so keep it to small ones.
#[derive(Clone, Copy)]
pub struct Maybe<T>(pub Option<T>);

impl Maybe<bool> {
    pub fn is_true(self) -> bool {
        self.0 == Some(true)
    }
}

impl<T> Default for Maybe<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Maybe<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|raw| Self(serde_json::from_str(raw.get()).ok()))
    }
}

/// An object's fields in their order.
#[derive(Debug, Clone)]
pub struct Fields<V>(pub Vec<(String, V)>);

impl<'de, V: Deserialize<'de>> Deserialize<'de> for Fields<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Fields(Vec::new()))
    }
}

impl<'de, V: Deserialize<'de>> Visitor<'de> for Fields<V> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<Self, A::Error> {
        while let Some(field) = fields.next_entry()? {
            self.0.push(field);
        }
        Ok(self)
    }
}
