//! The parts of the machine that every program may read.

use std::path::Path;
#[cfg(target_os = "linux")]
use std::path::PathBuf;

/// Where a program's commands are looked for, after its own toolchain.
pub const SYSTEM_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];

const FOLDERS: [&str; 8] =
    ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store"];

/// Containers keep their application here.
const NOT_SYSTEM: [&str; 2] = ["/usr/src", "/usr/local/src"];

/// `/etc` also holds keys and passwords, so only names that start like these are shown.
#[cfg(target_os = "linux")]
const ETC: [&str; 17] = [
    "alternatives",
    "clang",
    "crypto-policies",
    "fonts",
    "fpc",
    "java",
    "ld.so.",
    "ld-musl",
    "locale.alias",
    "mime.types",
    "mono",
    "nsswitch.conf",
    "os-release",
    "perl",
    "protocols",
    "python",
    "terminfo",
];

pub fn is_system(path: &Path) -> bool {
    FOLDERS.iter().any(|folder| path.starts_with(folder))
        && !NOT_SYSTEM.iter().any(|folder| path.starts_with(folder))
}

/// A path that a program may read, or one inside such a path that it may not.
#[cfg(target_os = "linux")]
pub struct Layer {
    /// Where the program sees it.
    pub seen: PathBuf,
    /// The same without links.
    pub real: PathBuf,
    pub shown: bool,
}

/// What a program sees of the machine, outer paths first. The longest path that covers a file
/// decides, so a toolchain inside the hidden home is shown and a problem inside `/usr` is not.
#[cfg(target_os = "linux")]
pub fn layers(expose: &[PathBuf], hidden: &[PathBuf]) -> Vec<Layer> {
    let etc = std::fs::read_dir("/etc").into_iter().flatten().flatten();
    let etc = etc.filter(|entry| {
        ETC.iter().any(|start| entry.file_name().to_string_lossy().starts_with(start))
    });
    let system = FOLDERS
        .iter()
        .chain(&["/etc/passwd", "/etc/group", "/etc/ssl/openssl.cnf"])
        .map(PathBuf::from);
    let hidden: Vec<_> = hidden
        .iter()
        .cloned()
        .chain(NOT_SYSTEM.map(PathBuf::from))
        .filter(|path| path.exists() && !FOLDERS.iter().any(|folder| path == Path::new(folder)))
        .collect();
    let mut layers = Vec::new();
    for seen in system.chain(etc.map(|entry| entry.path())).chain(expose.iter().cloned()) {
        let Ok(real) = seen.canonicalize() else { continue };
        if hidden.contains(&real) {
            continue;
        }
        for secret in &hidden {
            if let Ok(inside) = secret.strip_prefix(&real) {
                layers.push(Layer { seen: seen.join(inside), real: secret.clone(), shown: false });
            }
        }
        layers.push(Layer { seen, real, shown: true });
    }
    layers.sort_by(|a, b| a.seen.cmp(&b.seen));
    // A layer that agrees with the one around it adds nothing.
    let mut needed: Vec<Layer> = Vec::new();
    for layer in layers {
        if is_shown(&needed, &layer.seen) != layer.shown {
            needed.push(layer);
        }
    }
    needed
}

/// Whether the innermost of `layers` that covers `path` shows it.
#[cfg(target_os = "linux")]
pub fn is_shown(layers: &[Layer], path: &Path) -> bool {
    layers.iter().rfind(|outer| path.starts_with(&outer.seen)).is_some_and(|outer| outer.shown)
}
