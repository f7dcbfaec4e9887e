//! The locales that this machine has, and a stand-in for one that it lacks.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use super::folder::make_dir;
use super::run_dirs::RunDirs;
use super::system::SYSTEM_PATH;
use super::wire::RunRequest;

/// The folder in a run's temporary folder where the C library finds the stand-in.
const FOLDER: &str = ".locales";

/// Returns whether `setlocale` finds the locale of this name.
pub fn has_locale(name: &str) -> bool {
    // The C library takes `en_US.UTF-8` and `en_US.utf8` for the same name.
    let plain = |name: &str| name.to_lowercase().replace('-', "");
    static INSTALLED: LazyLock<String> = LazyLock::new(|| {
        let mut command = Command::new("locale");
        let listed = command.arg("-a").env_clear().env("PATH", SYSTEM_PATH.join(":")).output();
        String::from_utf8_lossy(&listed.map(|own| own.stdout).unwrap_or_default()).into_owned()
    });
    INSTALLED.lines().any(|installed| plain(installed) == plain(name))
}

fn plain_locale() -> Option<&'static Path> {
    let folders = ["/usr/lib/locale/C.utf8", "/usr/lib/locale/C.UTF-8"].map(Path::new);
    folders.into_iter().find(|folder| folder.is_dir())
}

/// Returns whether a run with the variables `env` can have a stand-in. It would hide the installed
/// locales, so a run that chooses one gets none.
pub fn can_stand_in<'a>(mut env: impl Iterator<Item = (&'a String, &'a String)>) -> bool {
    let chooses_locale = |(name, value): (&String, &String)| {
        name == "LOCPATH" || (name == "LANG" || name.starts_with("LC_")) && value.contains('_')
    };
    !env.any(chooses_locale) && plain_locale().is_some()
}

/// Puts the stand-in that `request` asks for in place, and returns the variable that leads to it.
/// The C library looks for `pt` when it finds no `pt_BR.UTF-8`.
pub fn place_stand_in(
    request: &RunRequest,
    dirs: &RunDirs,
) -> io::Result<Option<(String, String)>> {
    let env = request.env.iter().map(|(name, value)| (name, value));
    let language = request.provisions.stand_in_locale.map(String::from_iter);
    let names: BTreeSet<_> = language.iter().chain(&request.other_locales).collect();
    let is_wanted = !names.is_empty() && can_stand_in(env);
    let Some(plain) = is_wanted.then(plain_locale).flatten() else { return Ok(None) };
    let folder = dirs.temp.join(FOLDER);
    make_dir(&folder, 0o755)?;
    for name in names.into_iter().filter(|name| !name.contains('/')) {
        match std::os::unix::fs::symlink(plain, folder.join(name)) {
            // Some file systems take two spellings for one name.
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            linked => linked?,
        }
    }
    Ok(Some(("LOCPATH".into(), format!("{}/{FOLDER}", dirs.sandbox_temp))))
}
