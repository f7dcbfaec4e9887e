//! Exercises in which students write a function of the C library themselves, such as `strlen`.
//!
//! The compiler works out such a call without calling anything, and the linker takes the library's
//! function where there is no other. Either would give points for code that is wrong or absent.

use std::collections::BTreeSet;

use super::source::identifiers;
use super::{Lack, Plan, c};
use crate::model::File;

const FUNCTIONS: &str = "abs atof atoi atol bsearch cbrt ceil cos exp fabs floor fmax fmin fmod \
    hypot isalnum isalpha isascii isblank iscntrl isdigit isgraph islower isprint ispunct isspace \
    isupper isxdigit labs log log10 log2 memchr memcmp memcpy memmove memset pow qsort round sin \
    sqrt strcasecmp strcat strchr strcmp strcpy strcspn strdup strlen strncat strncmp strncpy \
    strndup strnlen strpbrk strrchr strsep strspn strstr strtok strtol tan tolower toupper trunc";

/// A declaration has one of these before the function's name.
const TYPES: [&str; 6] = ["int", "long", "char", "double", "size_t", "void"];

/// The library's functions that the problem's own source calls, and that a student's may replace.
#[derive(Default)]
pub struct LibraryFunctions {
    /// The reference defines these, so every submission must.
    required: BTreeSet<String>,
    /// These are required, or the problem's source declares them itself.
    replaceable: BTreeSet<String>,
    /// These are required, but the reference may only have written them for its own use.
    perhaps_helpers: BTreeSet<String>,
    /// Whether there is no reference, so that only the driver's declarations ask for them.
    is_unconfirmed: bool,
}

/// The C sources and headers among `files`, without comments and strings.
fn code_of<'a>(files: impl IntoIterator<Item = &'a File>) -> String {
    let sources = files.into_iter().filter(|file| matches!(file.extension(), "c" | "h"));
    let texts = sources.filter_map(|file| file.data.head(1 << 20).ok());
    texts.map(|text| c::blanked(&String::from_utf8_lossy(&text)) + "\n").collect()
}

impl LibraryFunctions {
    pub fn of(supplied: &[File], reference: &[File]) -> Self {
        let driver = code_of(supplied);
        let is_library = |name: &&str| FUNCTIONS.split(' ').any(|known| known == *name);
        let used: BTreeSet<_> = identifiers(&driver).filter(is_library).collect();
        if used.is_empty() {
            return Self::default();
        }
        let in_driver = c::names_with_bodies(&driver);
        let in_reference = c::global_functions(&code_of(reference));
        let open =
            used.iter().copied().filter(|name| !in_driver.contains(*name)).map(str::to_owned);
        let is_declared = |name: &String| {
            let after = |(at, _): (usize, &str)| driver[..at].trim_end_matches([' ', '*']);
            let mut before = driver.match_indices(name.as_str()).map(after);
            before.any(|text| TYPES.iter().any(|kind| text.ends_with(kind)))
        };
        let required: BTreeSet<_> = open.clone().filter(|own| in_reference.contains(own)).collect();
        let declared: BTreeSet<_> = open.filter(is_declared).collect();
        let has_other_task = identifiers(&driver).any(|name| {
            !is_library(&name)
                && in_reference.contains(name)
                && !in_driver.contains(name)
                && name != "main"
        });
        if reference.is_empty() {
            return Self {
                replaceable: declared.clone(),
                required: declared,
                is_unconfirmed: true,
                ..Self::default()
            };
        }
        let perhaps_helpers = if has_other_task { &required - &declared } else { BTreeSet::new() };
        Self {
            replaceable: &required | &declared,
            required,
            perhaps_helpers,
            is_unconfirmed: false,
        }
    }

    /// Makes the build of `plan` call the submission's functions.
    pub fn apply(&self, plan: &mut Plan) -> Result<(), Lack<'_>> {
        if self.replaceable.is_empty() || plan.language.name != "c" {
            return Ok(());
        }
        self.lacking_in(&plan.files).map_or(Ok(()), Err)?;
        if !plan.build.is_empty() {
            plan.build.extend(self.flags());
        }
        Ok(())
    }

    pub(super) fn flags(&self) -> impl Iterator<Item = String> {
        self.replaceable.iter().map(|name| format!("-fno-builtin-{name}"))
    }

    /// A function that the C among `files` must define, and does not.
    pub(super) fn lacking_in(&self, files: &[File]) -> Option<Lack<'_>> {
        // A macro, assembly or C++ may define one too, and is taken on trust.
        let is_other = |file: &File| matches!(file.extension(), "s" | "S" | "cpp" | "cc");
        if self.required.is_empty() || files.iter().any(is_other) {
            return None;
        }
        let code = code_of(files);
        let defined = c::names_with_bodies(&code);
        let is_defined =
            |name: &str| defined.contains(name) || code.contains(&format!("define {name}"));
        let lacking = self.required.iter().filter(|name| !is_defined(name));
        let name = lacking.min_by_key(|name| self.perhaps_helpers.contains(*name))?;
        Some(if self.is_unconfirmed {
            Lack::PerhapsAskedFor(name)
        } else if self.perhaps_helpers.contains(name) {
            Lack::PerhapsHelper(name)
        } else {
            Lack::Function(name)
        })
    }
}
