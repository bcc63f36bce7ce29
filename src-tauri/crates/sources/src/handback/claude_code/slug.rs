//! The name of the folder in which Claude Code files a project's sessions.

const MAX_LENGTH: usize = 200;

pub fn of(folder: &str) -> String {
    let plain = |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    let slug: String = folder.encode_utf16().map(plain).collect();
    if slug.len() <= MAX_LENGTH {
        return slug;
    }
    let hash = folder.encode_utf16().fold(0_i32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
    format!("{}-{}", &slug[..MAX_LENGTH], base36(hash.unsigned_abs()))
}

fn base36(number: u32) -> String {
    let higher = if number < 36 { String::new() } else { base36(number / 36) };
    higher.chars().chain(char::from_digit(number % 36, 36)).collect()
}
