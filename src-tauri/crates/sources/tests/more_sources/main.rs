mod archives;
mod exports;
mod gemini;
mod gemini_damage;
mod importing;
mod opencode;
mod opencode_files;
mod plain_lists;
mod samples;

use threadkeep_testbed::reader as support;
