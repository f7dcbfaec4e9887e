//! `judge completions` and `judge man`: the command line, described for shells and for `man`.

use std::io;

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use super::{Cli, Exit, Failure, say};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  judge completions bash > ~/.local/share/bash-completion/completions/judge"
)]
pub struct Completions {
    shell: Shell,
}

pub fn completions(args: &Completions) -> Result<Exit, Failure> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "judge", &mut script);
    say(&String::from_utf8_lossy(&script));
    Ok(Exit::Success)
}

/// One page, with a section for each command.
pub fn man() -> Result<Exit, Failure> {
    let render = |part: &dyn Fn(&mut Vec<u8>) -> io::Result<()>| {
        let mut roff = Vec::new();
        part(&mut roff).map(|()| String::from_utf8_lossy(&roff).into_owned())
    };
    // Examples and tables keep their lines.
    let verbatim = |text: String| format!(".PP\n.nf\n{}\n.fi\n", text.replace('-', "\\-"));
    let mut cli = Cli::command().disable_help_subcommand(true);
    cli.build();
    let top = Man::new(cli.clone());
    let mut page = render(&|roff| {
        top.render_title(roff)
            .and_then(|()| top.render_name_section(roff))
            .and_then(|()| top.render_synopsis_section(roff))
    })?;
    page += ".SH DESCRIPTION\n";
    page.extend(cli.get_after_help().map(|text| verbatim(text.to_string())));
    for command in cli.get_subcommands() {
        let man = Man::new(command.clone());
        let body = render(&|roff| {
            man.render_synopsis_section(roff).and_then(|()| man.render_options_section(roff))
        })?;
        page += &format!(
            ".SH \"JUDGE {}\"\n{}.\n{}",
            command.get_name().to_uppercase(),
            command.get_about().unwrap_or_default(),
            body.replace("\n.SH ", "\n.SS ")
        );
        page.extend(command.get_after_help().map(|text| verbatim(text.to_string())));
    }
    say(&page);
    Ok(Exit::Success)
}
