//! `judge completions` and `judge man`: the command line, described for shells and for `man`.

use std::io;

use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;

use super::exit::Exit;
use super::stdout::say;
use crate::pipeline::Failure;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  judge completions bash > ~/.local/share/bash-completion/completions/judge"
)]
pub struct Completions {
    shell: Shell,
}

pub fn completions(args: &Completions, mut cli: Command) -> Result<Exit, Failure> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut cli, "judge", &mut script);
    say(&String::from_utf8_lossy(&script));
    Ok(Exit::Success)
}

/// Prints one page, with a section for each command.
pub fn man(cli: Command) -> Result<Exit, Failure> {
    let render = |part: &dyn Fn(&mut Vec<u8>) -> io::Result<()>| {
        let mut roff = Vec::new();
        part(&mut roff).map(|()| String::from_utf8_lossy(&roff).into_owned())
    };
    // Examples and tables keep their lines.
    let verbatim = |text: String| format!(".PP\n.nf\n{}\n.fi\n", text.replace('-', "\\-"));
    let mut cli = cli.disable_help_subcommand(true);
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
