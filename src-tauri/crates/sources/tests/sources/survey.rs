//! The quick read that lists a session before it is stored.

use crate::formats::Act::*;
use crate::formats::all_formats;
use crate::support::{Home, Stored};

#[test]
fn a_survey_finds_the_prompts_and_facts_of_a_full_read() {
    let (ask, answer) = (|text: &str| Prompt(text.into()), || Reply("ok".into()));
    let acts =
        [ask("a"), Tools(2), answer(), Compact, ask("b"), Interrupt, ask("c"), answer(), Rewind, ask("d"), answer()];
    for format in all_formats() {
        let home = Home::new(format.agent());
        format.save(&home.path, &format.texts(&acts));
        let (full, mut survey) = (home.read_only(), Stored { is_survey: true, ..Stored::default() });
        home.read_into(&home.only(), &mut survey).unwrap();
        assert!(full.prompts().len() >= 2, "{format:?}");
        assert_eq!((survey.prompts(), &survey.facts), (full.prompts(), &full.facts), "{format:?}");
    }
}
