//! Describes a terminal on which `clear` and `tput` succeed and print nothing.

use std::sync::LazyLock;

pub const NAME: &str = "dumb";

/// The places in the terminfo format of `el`, `ed`, `home`, `clear`, `bold`, `sgr0` and the other
/// common capabilities that take no argument.
const PLAIN: [usize; 28] = [
    1, 5, 6, 7, 12, 13, 16, 19, 20, 26, 27, 28, 30, 32, 34, 35, 36, 39, 40, 43, 44, 45, 126, 128,
    269, 297, 311, 321,
];
/// Those of `hpa`, `cud`, `cub`, `cuf`, `cuu`, `setf`, `setb`, `setaf` and `setab`.
const WITH_ONE_ARGUMENT: [usize; 9] = [8, 107, 111, 112, 114, 302, 303, 359, 360];
/// That of `cup`.
const WITH_TWO_ARGUMENTS: [usize; 1] = [10];
const CAPABILITIES: usize = 361;

/// Returns the value for `TERMINFO`. ncurses reads a whole compiled description from that variable,
/// so no run needs a file for it. `man 5 term` explains the format.
pub fn description() -> &'static str {
    static DESCRIPTION: LazyLock<String> = LazyLock::new(|| {
        const MAGIC: i16 = 0o432;
        const ABSENT: i16 = -1;
        // `tput` refuses an argument that is not used, so these store theirs in variables.
        let groups: [(&[usize], &str); 3] =
            [(&PLAIN, ""), (&WITH_ONE_ARGUMENT, "%p1%Pa"), (&WITH_TWO_ARGUMENTS, "%p1%Pa%p2%Pb")];
        let (mut offsets, mut strings) = ([ABSENT; CAPABILITIES], Vec::new());
        for (places, string) in groups {
            places.iter().for_each(|&place| offsets[place] = strings.len() as i16);
            strings.extend(string.bytes().chain([0]));
        }
        let (columns, lines) = (80, 24);
        let numbers = [columns, ABSENT, lines];
        let mut names = [NAME.as_bytes(), &[0]].concat();
        let sizes = [names.len(), 0, numbers.len(), offsets.len(), strings.len()];
        names.resize(names.len().next_multiple_of(2), 0);
        let header = [MAGIC].into_iter().chain(sizes.map(|size| size as i16));
        let tables = numbers.into_iter().chain(offsets).flat_map(i16::to_le_bytes);
        let bytes = header.flat_map(i16::to_le_bytes).chain(names).chain(tables).chain(strings);
        bytes.fold("hex:".to_owned(), |text, byte| text + &format!("{byte:02x}"))
    });
    &DESCRIPTION
}
