//! Lists the parts of the machine that every program may read.

use std::path::Path;
#[cfg(target_os = "linux")]
use std::path::PathBuf;

/// The folders that are searched for a program's commands, after its own toolchain.
pub const SYSTEM_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];

/// The name by which a program knows its user.
pub const USER_NAME: &str = "student";

const FOLDERS: [&str; 8] =
    ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store"];

/// These folders stay hidden, because containers keep their application in them.
const NOT_SYSTEM: [&str; 2] = ["/usr/src", "/usr/local/src"];

/// `/etc` also holds keys and passwords, so only names that start like these are shown.
#[cfg(target_os = "linux")]
const ETC: &[&str] = &[
    "alternatives",
    "ImageMagick",
    "R",
    "clang",
    "crypto-policies",
    "debian_version",
    "fonts",
    "fpc",
    "gdb",
    "ghc",
    "groovy",
    "java",
    "ld.so.",
    "ld-musl",
    "locale.alias",
    "magic",
    "matplotlibrc",
    "mime.types",
    "mono",
    "nsswitch.conf",
    "ocamlfind",
    "octave",
    "os-release",
    "perl",
    "protocols",
    "python",
    "racket",
    "services",
    "terminfo",
    "texmf",
];

/// Single files and folders of `/etc`, whose neighbours may hold secrets.
#[cfg(target_os = "linux")]
const ETC_PATHS: [&str; 7] = [
    "/etc/group",
    "/etc/maven/logging",
    "/etc/maven/m2.conf",
    "/etc/maven/toolchains.xml",
    "/etc/passwd",
    "/etc/shells",
    "/etc/ssl/openssl.cnf",
];

/// The number of processors, and the sizes of their caches.
#[cfg(target_os = "linux")]
const CPU_FACTS: &str = "/sys/devices/system/cpu";

#[cfg(target_os = "linux")]
const MAVEN_SETTINGS: &str = "/etc/maven/settings.xml";

/// Whether Maven's settings have none of the parts that can hold a password.
#[cfg(target_os = "linux")]
fn holds_no_password(settings: &str) -> bool {
    // The stock file shows each of those parts in a comment.
    let mut pieces = settings.split("<!--");
    let before_comments = pieces.next();
    let after_comments =
        pieces.map(|piece| piece.split_once("-->").map_or(piece, |(_, rest)| rest));
    let signs = ["<password", "<passphrase", "<configuration", "<properties", "@"];
    before_comments
        .into_iter()
        .chain(after_comments)
        .all(|text| !signs.iter().any(|sign| text.contains(sign)))
}

pub fn is_system(path: &Path) -> bool {
    FOLDERS.iter().any(|folder| path.starts_with(folder))
        && !NOT_SYSTEM.iter().any(|folder| path.starts_with(folder))
}

/// Makes a path visible to a program, or hides a path inside a visible one.
#[cfg(target_os = "linux")]
pub struct PathRule {
    /// The path as the program sees it.
    pub sandbox_path: PathBuf,
    /// The same path with its symbolic links resolved.
    pub real_path: PathBuf,
    pub visible: bool,
}

/// Returns the rules for what a program sees of the machine, with outer paths first. The longest
/// path that covers a file decides. So a toolchain inside the hidden home folder is visible, and a
/// problem inside `/usr` is hidden.
#[cfg(target_os = "linux")]
pub fn path_rules(expose: &[PathBuf], hidden: &[PathBuf]) -> Vec<PathRule> {
    let etc = std::fs::read_dir("/etc").into_iter().flatten().flatten();
    let etc = etc.filter(|entry| {
        ETC.iter().any(|start| entry.file_name().to_string_lossy().starts_with(start))
    });
    let maven_settings = std::fs::read_to_string(MAVEN_SETTINGS)
        .is_ok_and(|settings| holds_no_password(&settings))
        .then_some(MAVEN_SETTINGS);
    let system = FOLDERS.into_iter().chain(ETC_PATHS).chain(maven_settings);
    let system = system.chain([CPU_FACTS]).map(PathBuf::from);
    let hidden: Vec<_> = hidden
        .iter()
        .cloned()
        .chain(NOT_SYSTEM.map(PathBuf::from))
        .filter(|path| path.exists() && !FOLDERS.iter().any(|folder| path == Path::new(folder)))
        .collect();
    let mut path_rules = Vec::new();
    for sandbox_path in system.chain(etc.map(|entry| entry.path())).chain(expose.iter().cloned()) {
        let Ok(real_path) = sandbox_path.canonicalize() else { continue };
        if hidden.contains(&real_path) {
            continue;
        }
        for hidden_path in &hidden {
            if let Ok(inside) = hidden_path.strip_prefix(&real_path) {
                path_rules.push(PathRule {
                    sandbox_path: sandbox_path.join(inside),
                    real_path: hidden_path.clone(),
                    visible: false,
                });
            }
        }
        path_rules.push(PathRule { sandbox_path, real_path, visible: true });
    }
    path_rules.sort_by(|a, b| a.sandbox_path.cmp(&b.sandbox_path));
    // A rule is not needed if it says the same as the rule for the folder around it.
    let mut needed: Vec<PathRule> = Vec::new();
    for rule in path_rules {
        if is_visible(&needed, &rule.sandbox_path) != rule.visible {
            needed.push(rule);
        }
    }
    needed
}

/// Returns whether `path` is visible, according to the innermost rule that covers it.
#[cfg(target_os = "linux")]
pub fn is_visible(path_rules: &[PathRule], path: &Path) -> bool {
    path_rules
        .iter()
        .rfind(|outer| path.starts_with(&outer.sandbox_path))
        .is_some_and(|outer| outer.visible)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn mavens_settings_are_shown_only_without_passwords() {
        for (inside, is_shown) in [
            ("<servers><!-- <server><password>x</password></server> --></servers>", true),
            ("<servers><server><password>x</password></server></servers>", false),
            ("<mirror><url>https://me:x@example.org</url></mirror>", false),
            ("<!-- never closed <password>x</password>", false),
        ] {
            assert_eq!(holds_no_password(&format!("<settings>{inside}</settings>")), is_shown);
        }
    }
}
