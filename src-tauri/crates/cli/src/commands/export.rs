//! `export`: one conversation to standard output or a file, or many to a folder.

use std::path::{Path, PathBuf};

use threadkeep_model::ErrorCode;
use threadkeep_model::api::*;

use super::arrange;
use crate::arguments::Chosen;
use crate::context::{Context, Outcome, absolute};
use crate::terminal::{self, counted};

#[derive(clap::Args)]
pub struct Export {
    #[command(flatten)]
    chosen: Chosen,
    /// markdown, html or json; by default what --output ends in, or else markdown
    #[arg(long, short)]
    format: Option<ExportFormat>,
    /// A folder, or for one conversation a file; by default standard output
    #[arg(long, short, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Replace the file that --output names
    #[arg(long, requires = "output")]
    overwrite: bool,
    /// full (calls and their output), calls or none
    #[arg(long, value_name = "DETAIL", default_value_t)]
    tools: ToolDetail,
    /// Leave reasoning out
    #[arg(long)]
    no_reasoning: bool,
    /// Include rewound messages, marked as such
    #[arg(long)]
    rewound: bool,
    /// Do not mask keys, tokens and passwords
    #[arg(long)]
    keep_secrets: bool,
}

pub fn run(context: &Context, export: &Export) -> Outcome {
    let selection = arrange::selection(context, Action::default(), &export.chosen)?;
    let options = ExportOptions {
        tools: Some(export.tools),
        reasoning: Some(!export.no_reasoning),
        rewound: Some(export.rewound),
        mask_secrets: Some(!export.keep_secrets),
    };
    let only = selection.targets.as_deref().filter(|targets| targets.len() == 1).map(|targets| &targets[0]);
    let Some(output) = &export.output else {
        let target = only.ok_or(ErrorCode::InvalidInput.because("Name a folder for them with --output."))?;
        let format = export.format.or(context.json.then_some(ExportFormat::Json)).unwrap_or_default();
        let mut out: Box<dyn std::io::Write> = match (format, std::io::stdout().lock()) {
            (ExportFormat::Json, out) => Box::new(terminal::JsonWriter { out, held: Vec::new() }),
            (_, out) => Box::new(out),
        };
        mention_masked(context.library.export_to(&mut out, target, format, options)??);
        return Ok(());
    };
    let ends_in_separator = output.to_string_lossy().ends_with(std::path::is_separator);
    let is_file = !output.is_dir() && !ends_in_separator && (only.is_some() || format_of(output).is_some());
    let params = ExportSessions {
        format: export.format.or(format_of(output).filter(|_| is_file)).unwrap_or_default(),
        selection,
        options: Some(options),
        folder: (!is_file).then(|| absolute(output)).transpose()?,
        file: is_file.then(|| absolute(output)).transpose()?,
        overwrite: Some(export.overwrite),
        operation_id: None,
    };
    let report = context.with_progress("Exporting", || context.client.export_sessions(params))?;
    context.print(&report, |report| report.files.iter().map(|file| terminal::block(&file.path)).collect())?;
    if report.files.is_empty() && report.failures.is_empty() {
        eprintln!("Nothing to export.");
    }
    mention_masked(report.masked_secrets);
    arrange::report_failures(&report.failures)
}

fn format_of(path: &Path) -> Option<ExportFormat> {
    let extension = path.extension()?;
    let is_meant = |format: &ExportFormat| {
        [format.extension(), format.name()].iter().any(|known| extension.eq_ignore_ascii_case(known))
    };
    ExportFormat::ALL.iter().copied().find(is_meant)
}

fn mention_masked(secrets: u32) {
    if secrets > 0 {
        eprintln!("Masked {}; --keep-secrets turns masking off.", counted(secrets, "secret"));
    }
}
