//! The results as one audience may see them. This is the only place that decides what is secret.
//!
//! A view keeps the results private, and has a method or a field for each thing that may be shown. So
//! a field that is added to the results stays secret until it is added here. The audience is part of
//! the type, and is [`Students`] unless another is named, so a renderer for students cannot be handed
//! a view for staff.
//!
//! Students see only the name, the verdict and the points of a hidden case. They never see what a
//! checker tells staff, the builds of hidden cases, anything that the reference printed, the cause
//! of a judge error, which may quote the reference or a hidden answer, or a warning that a case is
//! suspect or too easy.

mod audience;
mod case;
mod problem;
mod work;

use std::collections::HashMap;
use std::marker::PhantomData;

pub use audience::{Audience, Staff, Students};
pub use case::CaseView;
pub use problem::ProblemView;
pub use work::Work;

use crate::model::{Concern, Isolation, Results, Student};

#[derive(Clone, Copy)]
pub struct View<'a, A = Students> {
    pub isolation: Isolation,
    pub isolation_notes: &'a [String],
    pub students: &'a [Student],
    /// Whether `--case` left some cases out.
    pub lacks_cases: bool,
    results: &'a Results,
    audience: PhantomData<A>,
}

/// All of one student's work.
pub struct OneStudent<'a> {
    pub student: &'a Student,
    pub works: Vec<Work<'a>>,
    pub lacks_cases: bool,
}

impl<'a> View<'a, Staff> {
    pub fn for_staff(results: &'a Results) -> Self {
        Self::new(results)
    }
}

impl<'a> View<'a, Students> {
    pub fn for_students(results: &'a Results) -> Self {
        Self::new(results)
    }

    /// Divides the work among the students, in the order of the results.
    pub fn by_student(self) -> Vec<OneStudent<'a>> {
        let mut works: HashMap<_, Vec<_>> = HashMap::new();
        for work in self.graded() {
            works.entry(work.student).or_default().push(work);
        }
        let own = |student: &'a Student| OneStudent {
            student,
            works: works.remove(&Some(student.id.as_str())).unwrap_or_default(),
            lacks_cases: self.lacks_cases,
        };
        self.students.iter().map(own).collect()
    }
}

impl<'a, A: Audience> View<'a, A> {
    fn new(results: &'a Results) -> Self {
        Self {
            isolation: results.isolation,
            isolation_notes: &results.isolation_notes,
            students: &results.students,
            lacks_cases: results.partial,
            results,
            audience: PhantomData,
        }
    }

    /// The notes on the run that this audience does not read elsewhere.
    pub fn notes(self) -> Vec<&'a String> {
        if A::IS_STAFF {
            self.results.unlisted_notes()
        } else {
            self.results.notes.iter().collect()
        }
    }

    /// What these results lack, if they are not those of a whole run.
    pub fn partial(self) -> Option<String> {
        self.results.partial_notice()
    }

    /// The list that ends a class's run. Students never have one.
    pub fn before_you_publish(self) -> Option<&'a [Concern]> {
        self.results.before_you_publish.as_deref().filter(|_| A::IS_STAFF)
    }

    pub fn problems(self) -> impl ExactSizeIterator<Item = ProblemView<'a, A>> + Clone {
        let excerpts = &self.results.excerpts;
        self.results.problems.iter().map(move |problem| ProblemView::new(problem, excerpts))
    }

    /// Every row of every problem, the references' included.
    pub fn works(self) -> impl Iterator<Item = Work<'a, A>> + Clone {
        self.problems().flat_map(ProblemView::works)
    }

    /// Every row but the references'.
    pub fn graded(self) -> impl Iterator<Item = Work<'a, A>> {
        self.problems().flat_map(ProblemView::graded)
    }
}
