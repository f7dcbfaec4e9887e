use crate::model::Problem;
pub fn load(_: &std::path::Path, _: &mut super::Mistakes) -> Problem {
    Problem::default()
}
