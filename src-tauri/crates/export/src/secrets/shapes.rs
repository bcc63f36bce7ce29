//! Secrets that give themselves away: vendors' keys, private key blocks, and passwords inside URLs.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{has_digit, is_placeholder};

/// Lengths are lower bounds below the real ones, so that a key that was cut short is masked too.
const VENDOR_KEYS: &[&str] = &[
    r"sk-(?:ant|proj|svcacct|admin|or|lf)-[\w-]{12,}", // Anthropic, OpenAI, OpenRouter, Langfuse
    r"sk-[[:alnum:]]{20,}",                            // Older OpenAI keys, DeepSeek and others
    r"(?:gsk_|xai-|pplx-|r8_|hf_|npm_)[[:alnum:]]{30,}", // Groq, xAI, Perplexity, Replicate, Hugging Face, npm
    r"gh[pousr]_[[:alnum:]]{20,}|github_pat_\w{20,}",  // GitHub
    r"gl(?:pat|rt|dt|ptt)-[\w-]{20,}(?:\.[\w-]+)*",    // GitLab
    r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",                    // AWS
    r"AIza[\w-]{30,}|GOCSPX-[\w-]{20,}|ya29\.[\w.-]{30,}", // Google
    r"(?:xox[abeprs]|xapp)-[0-9][\w-]{15,}",           // Slack
    r"hooks\.slack\.com/services/T\w+/B\w+/\w{20,}",
    r"[sr]k_(?:live|test)_[[:alnum:]]{16,}|whsec_[[:alnum:]]{24,}", // Stripe
    r"pypi-AgE[\w-]{30,}",
    r"SG\.[\w-]{20,}\.[\w-]{20,}",                                // SendGrid
    r"do[opr]_v1_[a-f0-9]{40,}|shp(?:at|ss|ca|pa)_[a-f0-9]{30,}", // DigitalOcean, Shopify
    r"dckr_pat_[\w-]{20,}|lin_api_\w{30,}|hvs\.[\w-]{24,}",       // Docker, Linear, Vault
    r"AGE-SECRET-KEY-1[A-Z0-9]{40,}",
    r"eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}", // JSON Web Tokens
];

/// Where there is a group, it is the secret.
struct Shapes {
    /// Starts with literal text, unlike `vendor_key`, and so rules a text out several times faster.
    any_vendor_key: Regex,
    vendor_key: Regex,
    key_block: Regex,
    url_password: Regex,
}

static SHAPES: LazyLock<Shapes> = LazyLock::new(|| {
    let compile = |pattern: &str| Regex::new(pattern).expect("a valid pattern");
    // Between the lines of a block: line breaks, also escaped ones, and the numbers, signs and quotes of a listing.
    let gap = r#"(?:[\s"'+>#*,|:→0-9-]|\\+[nr])*"#;
    let header = format!("(?:{gap}(?:Proc-Type|DEK-Info|Version|Comment): [^\\n\\\\]*)*");
    let end = "-----END [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----";
    Shapes {
        any_vendor_key: compile(&format!("(?-u){}", VENDOR_KEYS.join("|"))),
        // In escaped text a key may follow `\n` or `%3D` directly.
        vendor_key: compile(&format!(r"(?-u)(?:\b|\\[nrt]|%3D|%20)({})", VENDOR_KEYS.join("|"))),
        key_block: compile(&format!(
            "(-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----{header}(?:{gap}[A-Za-z0-9+/=]{{16,}})+\
             (?:(?:{gap}[A-Za-z0-9+/=]+){{0,2}}{gap}{end})?)"
        )),
        url_password: compile(r#"://[^\s:/@"'`<>\[]*:([^\s/?,"'`<>\\]+)@[A-Za-z0-9\[$]"#),
    }
});

pub fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    let matches = move |shape: &'static Regex| shape.captures_iter(text).filter_map(|groups| groups.get(1));
    let candidates = SHAPES.any_vendor_key.is_match(text).then(|| matches(&SHAPES.vendor_key));
    let keys = candidates.into_iter().flatten().filter(|key| is_random(key.as_str()) && !is_placeholder(key.as_str()));
    let passwords = matches(&SHAPES.url_password).filter(|password| {
        let is_stand_in = ["password", "pass", "passwd", "pwd", "token"].contains(&&*password.as_str().to_lowercase());
        !is_stand_in && !is_placeholder(password.as_str())
    });
    keys.chain(matches(&SHAPES.key_block)).chain(passwords).map(|secret| secret.range())
}

/// Tells a key from a name that happens to start like one.
fn is_random(key: &str) -> bool {
    has_digit(key) || key.bytes().filter(u8::is_ascii_uppercase).count() * 4 > key.len()
}
