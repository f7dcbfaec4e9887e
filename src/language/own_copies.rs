//! What students have added to their own copies of the problem's helpers, which the problem's replace.

use super::dependencies::read_text;
use super::make::is_makefile;
use super::pattern::pattern;
use super::source::identifiers;
use super::{Plan, c};
use crate::model::File;

/// Whether `copy` has all the words of `given` in their order, and more.
fn only_adds(copy: &File, given: &File) -> bool {
    let (own, theirs) = (c::blanked(&read_text(copy)), c::blanked(&read_text(given)));
    let mut words = identifiers(&own);
    identifiers(&theirs).all(|word| words.any(|own| own == word))
        && identifiers(&own).count() > identifiers(&theirs).count()
}

/// Puts back each such copy. A driver or a test stays the problem's.
pub fn restore(plan: &mut Plan) {
    let of_driver = pattern!(r"(?-u)\bmain\b|@Test|#\[test|assert|console\.log");
    for file in
        plan.files.iter_mut().chain(&mut plan.data).filter(|file| !plan.as_written.has(&file.path))
    {
        let is_helper = is_makefile(file.name())
            || ["java", "js", "rs"].contains(&file.extension())
                && !of_driver.is_match(&c::blanked(&read_text(file)));
        let mut copies = plan.handed_in.iter().filter(|own| is_helper && own.name() == file.name());
        if let Some(copy) = copies.find(|own| only_adds(own, file)) {
            file.data = copy.data.clone();
        }
    }
}

/// Says so if these `errors` come from a student's copy, among `files`, of one that a case has `given`.
pub fn clash_with_copy(errors: &str, files: &[File], given: &[File]) -> Option<String> {
    let lack = pattern!(
        r"(?x) ['‘]([0-9A-Za-z_]+)['’]\ (?:undeclared|was\ not\ declared) | (?:has\ no\ attribute|cannot\ import\ name|no\ member\ named|reference\ to|unknown\ type\ name|NameError:\ name)\ ['‘`]([0-9A-Za-z_]+)
        | (?:incomplete|undefined)\ type\ .(?:struct|class)\ ([0-9A-Za-z_]+) | [‘]([0-9A-Za-z_]+)[’]\ does\ not\ name | symbol:\ +(?:method|variable)\ ([0-9A-Za-z_]+) | ([0-9A-Za-z_]+)\ is\ not\ a\ function"
    );
    let names =
        Vec::from_iter(lack.captures_iter(errors).map(|found| found.extract::<1>().1[0]).take(20));
    given.iter().find_map(|given| {
        let copy = files.iter().find(|own| own.name() == given.name())?;
        if copy.path != given.path && errors.contains("duplicate class: ") && errors.contains(copy.name()) {
            return Some(format!("its {} repeats a class that a case brings; remove that copy", copy.path));
        }
        let is_about_member = ["cannot be applied to given types", "no suitable constructor", "no declaration matches"].iter().any(|sign| errors.contains(sign));
        if is_about_member && errors.contains(given.stem()) && only_adds(copy, given) {
            return Some(format!("it needs a member from its own {}, which a case's replaces; grade it by hand", copy.path));
        }
        let types = |file: &File| read_text(file).matches("struct ").count();
        if c::is_header(copy) && types(copy) > types(given) && ["storage size of", "incomplete type"].iter().any(|sign| errors.contains(sign)) {
            return Some(format!("it needs a type from its own {}, which a case's replaces; move that to another of its files", copy.path));
        }
        let has = |file: &File, name: &str| identifiers(&read_text(file)).any(|word| word == name);
        let includes = |file: &File| read_text(file).matches("#include").count();
        let is_added = |name: &&&str| {
            !has(given, name) && (has(copy, name) || c::is_header(copy) && includes(copy) > includes(given))
        };
        let is_used = |name: &&&str| files.iter().any(|own| own.path != copy.path && has(own, name));
        let name = names.iter().filter(is_added).find(is_used)?;
        Some(format!("it needs {name} from its own {}, which a case's replaces; move that to another of its files", copy.path))
    })
}
