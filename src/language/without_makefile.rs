//! Building without the Makefile where it would ignore a group's compiler flags.

use super::checking_flags::with_checks_of_kin;
use super::make::NAME;
use super::{Leniency, Plan, PlanRequest, plan_hand_in};
use crate::model::{File, Language};

/// The judge's error for sources that build with their Makefile, but not without it.
pub const NEEDS_MAKEFILE: &str = "a group's compiler flags cannot be applied: it builds only with \
    its Makefile; give the group `language.make.flags` instead, such as \
    \"CC=cc -fsanitize=address\"";

/// A plan that compiles the sources directly, if `plan` uses a Makefile and a group changes the
/// compiler's flags, which the Makefile would not pass on. `usual` are the languages without that
/// change.
pub fn plan_without_makefile(
    plan: &Plan,
    files: &[File],
    request: PlanRequest,
    leniency: Leniency,
    usual: &[Language],
) -> Option<Plan> {
    if plan.language.name != NAME || !usual.contains(&plan.language) || request.languages == usual {
        return None;
    }
    log::debug!("a group changes the languages, so planning again without the Makefile");
    let mut languages = request.languages.to_vec();
    languages.retain(|language| language.name != NAME);
    let direct = plan_hand_in(
        files,
        PlanRequest { languages: &languages, ..request },
        leniency,
        &mut Vec::new(),
    )
    .ok()?;
    let Language { name, flags, .. } = &direct.language;
    let usual_flags =
        |own| with_checks_of_kin(own, PlanRequest { languages: usual, ..request }).flags;
    if !usual.iter().any(|language| language.name == *name && usual_flags(language) != *flags) {
        log::debug!("keeping the Makefile: the group does not change the flags of {name}");
        return None;
    }
    log::debug!("not using the Makefile: it would ignore the group's flags for {name}");
    Some(direct)
}
