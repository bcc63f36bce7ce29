//! What a user types into the search box. An input's first byte picks the options.

use threadkeep_model::api::{SearchHit, SearchOptions, SearchParams};
use threadkeep_testbed::Home;

use crate::Target;
use crate::tokens::open;

const TEXT: &str = "parseHttpHeader at src/cart.py:12 => naïve Straße 缓存失效 😀 0123456789abcdef0123 gcc -static a_b";
const MAX_QUERY_BYTES: usize = 4096;
const QUERIES: [&str; 8] = [
    "parseHttp \"at src\" -missing",
    "agent:claude in:\"shop\" is:all role:user output:no file:cart.py naïve",
    "after:2020-01-31 before:2099-02-03 缓存",
    "“cart.py:12 =>” -\"to do\"",
    r"^(?i)pa[r-t]+\w{2,9}|\p{Han}$",
    "gcc -static",
    "=>",
    "456789abc",
];

/// No query is a syntax error, highlights lie in their snippets, and any stretch of a stored text finds it.
pub fn target() -> Target {
    let home = Home::default();
    home.claude(1, "shop", &[TEXT]);
    home.claude(2, "blog", &["something else"]);
    let client = open(&home);
    let check = move |input: &[u8]| {
        let _keep = &home;
        let [flags, typed @ ..] = input else { return };
        let search = |query: String, regex, inside_words| {
            let options = SearchOptions { regex: Some(regex), inside_words: Some(inside_words), ..Default::default() };
            client.search(SearchParams { query, options, ..Default::default() }).map(|page| page.hits)
        };
        let query = String::from_utf8_lossy(typed).into_owned();
        match (query.len() <= MAX_QUERY_BYTES, search(query, flags & 1 != 0, flags & 2 != 0)) {
            (true, hits) => hits.unwrap().iter().for_each(assert_highlights_fit),
            (false, outcome) => assert!(outcome.is_err()),
        }

        let [start, length, ..] = *typed else { return };
        let stretch: String = TEXT.chars().skip(usize::from(start % 96)).take(usize::from(length % 24)).collect();
        if !stretch.trim().is_empty() {
            let hits = search(format!("\"{stretch}\""), false, true).unwrap();
            assert!(hits.iter().any(|hit| hit.title.starts_with("parse")), "{stretch:?} is not found");
        }
    };
    let seeds = (0..4).flat_map(|flags| QUERIES.map(|query| [&[flags], query.as_bytes()].concat())).collect();
    Target { seeds, check: Box::new(check) }
}

fn assert_highlights_fit(hit: &SearchHit) {
    let units: Vec<u16> = hit.snippet.encode_utf16().collect();
    for span in &hit.highlights {
        assert!(String::from_utf16(&units[span.start as usize..span.end as usize]).is_ok());
    }
}
