//! Shows the built page in the folder that its argument names, so that this compiles whether or not a page is built.

use std::borrow::Cow;
use std::error::Error;
use std::path::PathBuf;

use tauri::utils::assets::{AssetKey, AssetsIter, CspHash};

struct Folder(PathBuf);

impl tauri::Assets<tauri::Wry> for Folder {
    fn get(&self, key: &AssetKey) -> Option<Cow<'_, [u8]>> {
        std::fs::read(self.0.join(key.as_ref().trim_start_matches('/'))).ok().map(Cow::Owned)
    }

    fn iter(&self) -> Box<AssetsIter<'_>> {
        Box::new(std::iter::empty())
    }

    fn csp_hashes(&self, _: &AssetKey) -> Box<dyn Iterator<Item = CspHash<'_>> + '_> {
        Box::new(std::iter::empty())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let page = std::env::args_os().nth(1).ok_or("Name the folder of the built page.")?;
    let mut context = tauri::generate_context!();
    context.set_assets(Box::new(Folder(page.into())));
    Ok(tauri::Builder::default().run(context)?)
}
