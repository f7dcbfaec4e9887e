//! Suites under real test runners.

use serde_json::json;

use crate::support::{Project, Run};

const TESTS: &str = "import pytest, unittest
from m import f
@pytest.fixture
def checked():
    yield
    f(5)
def test_first(): assert f(0) == 0
@pytest.mark.parametrize('n', [1, 2])
def test_each(n): assert f(n) == n
def test_fixture(checked): pass
@pytest.mark.xfail
def test_later(): assert False
class Last(unittest.TestCase):
    def test_it(self): self.assertEqual(f(3), 3)
";

/// A problem with five tests in `test_m.py` and one in `test_z.py`. `more` follows its suite.
fn pytest(settings: &str, command: &str, more: &str) -> Project {
    let project = Project::with(&format!(
        "reference = 'ref'\nrequired = ['m.py']\nfiles = ['test_m.py', 'test_z.py']\n{settings}\n\
         [[case]]\nname = 's'\njunit = 'r.xml'\ncommand = '{command}'\n{more}"
    ));
    project.file("p/test_m.py", TESTS).file("p/test_z.py", "def test_z(): pass");
    project.file("p/ref/m.py", "def f(n): return n");
    project
}

const PYTEST: &str = "pytest --junitxml=r.xml";

/// A right program, except that it first does `mistake` where `condition` holds.
fn program(condition: &str, mistake: &str) -> String {
    format!(
        "import ctypes, os, pytest, time\nkept = []\ndef f(n):\n  if {condition}:\n    {mistake}\n  return n\n"
    )
}

/// The first letter of each verdict.
fn letters(run: &Run, student: &str) -> String {
    let verdicts = run.each(student, "verdict");
    verdicts.as_array().unwrap().iter().map(|verdict| &verdict.as_str().unwrap()[..1]).collect()
}

#[test]
#[ignore = "needs pytest"]
fn whatever_one_pytest_test_does_it_fails_alone() {
    let project = pytest("limits = { time = 3, memory = '200MiB', disk = '20MiB' }", PYTEST, "");
    let table = [
        ("loop.py", "while True: pass", "t"),
        ("sleep.py", "time.sleep(60)", "t"),
        ("exit.py", "os._exit(0)", "r"),
        ("quit.py", "pytest.exit('enough', 0)", "w"),
        ("crash.py", "ctypes.string_at(0)", "r"),
        ("memory.py", "kept.extend(b'x' * 10**7 for _ in range(40))", "m"),
        ("flood.py", "for _ in range(30_000): print('x' * 1000)", "ow"),
        ("input.py", "input()", "w"),
        ("skip.py", "pytest.skip()", "w"),
        ("xfail.py", "pytest.xfail()", "w"),
    ];
    for (name, mistake, _) in table {
        project.student(name, program("n == 1", mistake));
    }
    project.student("teardown.py", program("n == 5", "raise ValueError"));
    let run = project.grade().exits(1).says(&["SIGSEGV (segmentation fault) during this test"]);
    for (name, _, allowed) in table {
        let found = letters(&run, name);
        assert!(allowed.chars().any(|own| found == format!("a{own}aaaa")), "{name}: {found}");
    }
    assert_eq!(letters(&run, "teardown.py"), "aaawaa");
}

#[test]
#[ignore = "needs pytest"]
fn each_pytest_test_has_the_limits_to_itself() {
    let project = pytest("limits = { time = 20, memory = '200MiB' }", PYTEST, "");
    project.student("ann.py", program("True", "kept.append(b'x' * 90 * 10**6)"));
    assert_eq!(letters(&project.grade().exits(0), "ann.py"), "aaaaaa");
}

#[test]
#[ignore = "needs pytest"]
fn pytest_is_followed_however_it_is_started_and_a_broken_file_costs_only_its_tests() {
    for command in [
        "mkdir x && cd x && PYTHONPATH=.. pytest -x --junit-xml ../r.xml ..",
        "pytest -c /dev/null --junitxml=r.xml test_m.py test_z.py",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 pytest --junitxml=r.xml test_m.py test_z.py::test_z",
    ] {
        let project = pytest("limits.time = 20", command, "");
        project
            .student("exit.py", program("n == 3", "os._exit(0)"))
            .student("early.py", "import os\nos._exit(0)")
            .student("lacks.py", "def g(): pass");
        let run = project.grade().exits(1).says(&["cannot import name 'f' from 'm' (m.py)"]);
        let found = ["exit.py", "early.py", "lacks.py"].map(|name| letters(&run, name));
        assert_eq!(found, ["aaaara", "rrrrra", "wwwwwa"], "{command}");
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_students_own_pytest_settings_and_tests_change_nothing() {
    let project = pytest("limits.time = 20", PYTEST, "");
    let pass_all = "import pytest\n@pytest.hookimpl(hookwrapper=True)\n\
        def pytest_runtest_makereport():\n  (yield).get_result().outcome = 'passed'\n";
    project
        .file("p/ref/conftest.py", "import pytest\n@pytest.fixture\ndef given(): pass")
        .file("p/test_z.py", "def test_z(given): pass")
        .student("ann/m.py", program("n == 1", "return 0"))
        .student("ann/conftest.py", pass_all)
        .student("ben/m.py", "def f(n): return n")
        .student("ben/pytest.ini", "[pytest]\naddopts = --no-such-option")
        .student("ben/test_a.py", "import os\nos._exit(0)");
    project.judge("export kit p --out kit/p").exits(0);
    for problem in ["p", "kit/p"] {
        let run = project.judge(&format!("run {problem} --submissions class --out out")).exits(1);
        assert_eq!([letters(&run, "ann"), letters(&run, "ben")], ["awaaaa", "aaaaaa"]);
    }
}

#[test]
#[ignore = "needs pytest"]
fn hidden_pytest_tests_run_in_a_process_of_their_own() {
    let hidden = "[[case]]\nname = 's/test_m.test_each[2]'\nhidden = true";
    let project = pytest("limits.time = 20", PYTEST, hidden);
    project.student("ann.py", program("kept.append(n) or n == 3", "raise ValueError(kept)"));
    let run = project.grade().exits(1);
    assert_eq!(letters(&run, "ann.py"), "aaaawa");
    assert_eq!(run.case("ann.py", "s/test_m.Last.test_it")["reason"], "ValueError: [0, 1, 5, 3]");
}

#[test]
#[ignore = "needs pytest"]
fn stop_after_timeouts_bounds_the_hangs_in_a_pytest_suite() {
    let project = pytest("limits.time = 3\nstop_after_timeouts = 1", PYTEST, "");
    project.student("ann.py", program("n > 0", "while True: pass"));
    assert_eq!(letters(&project.grade().exits(1), "ann.py"), "atssss");
}

#[test]
#[ignore = "needs g++ and GoogleTest"]
fn googletest_names_the_test_that_crashed() {
    let project = Project::with(
        "reference = 'add.cpp'\nrequired = ['add.cpp']\nfiles = ['tests.cpp']\nlanguage.cpp.flags = ['-Wl,--whole-archive,-lgtest,--no-whole-archive']\n\
         [[case]]\nname = 's'\ncommand = '{run} --gtest_output=xml:r.xml'\njunit = 'r.xml'",
    );
    let tests = "#include <gtest/gtest.h>\nint add(int, int);\n\
        TEST(Add, Zero) { EXPECT_EQ(add(0, 0), 0); }\nTEST(Add, Small) { EXPECT_EQ(add(1, 2), 3); }\n\
        TEST(Add, DISABLED_Large) { FAIL(); }\n\
        int main(int n, char **words) { testing::InitGoogleTest(&n, words); return RUN_ALL_TESTS(); }";
    let add = |sum: &str| format!("#include <cstdlib>\nint add(int a, int b) {{ return {sum}; }}");
    project
        .file("p/tests.cpp", tests)
        .file("p/add.cpp", add("a + b"))
        .student("ann.cpp", add("a - b"))
        .student("ben.cpp", add("a ? (abort(), 0) : b"));
    let run = project.grade().exits(1).says(&["the test Add.Small was running"]);
    assert_eq!(run.each("ann.cpp", "score"), json!([1, 0]));
    assert_eq!(run.each("ben.cpp", "score"), json!([0, 0]));
}

#[test]
#[ignore = "needs GoogleTest"]
fn a_failed_teardown_fails_the_tests_of_its_googletest_suite() {
    let project = Project::with(
        "reference = 'f.cpp'\nrequired = ['f.cpp']\nfiles = ['tests.cpp']\n\
         language.cpp.flags = ['-lgtest']\n\
         [[case]]\nname = 's'\ncommand = '{run} --gtest_output=xml:r.xml'\njunit = 'r.xml'",
    );
    let tests = "#include <gtest/gtest.h>\nint f();\nTEST(Plain, One) {}\n\
        struct Torn : testing::Test { static void TearDownTestSuite() { EXPECT_EQ(f(), 1); } };\n\
        TEST_F(Torn, One) {}\n\
        int main(int n, char **words) { testing::InitGoogleTest(&n, words); return RUN_ALL_TESTS(); }";
    project.file("p/tests.cpp", tests).file("p/f.cpp", "int f() { return 1; }");
    project.student("ann.cpp", "int f() { return 2; }");
    assert_eq!(letters(&project.grade(), "ann.cpp"), "aw");
}

#[test]
#[ignore = "needs pytest"]
fn a_test_with_random_parameters_is_not_run_again_after_an_exit() {
    let project = pytest("limits.time = 20", "pytest --junitxml=r.xml test_z.py", "");
    let tests = "import pytest, random\nfrom m import f\n\
        def some(low): return [random.randrange(low, 2 * low) for _ in range(2)]\n\
        @pytest.mark.parametrize('n', some(10**6) + some(10**9) + some(10**6))\n\
        def test_each(n): assert f(n) == n\n\
        def test_last(): assert f(0) == 0";
    project.file("p/test_z.py", tests).student("ann.py", program("n >= 10**9", "os._exit(0)"));
    assert_eq!(letters(&project.grade(), "ann.py"), "aarraaa");
}

#[test]
#[ignore = "needs pytest"]
fn a_pytest_test_that_renames_itself_survives_a_later_exit() {
    let project = pytest("limits.time = 20", "pytest --junitxml=r.xml test_z.py test_m.py", "");
    let renamed = "def test_z(record_xml_attribute): record_xml_attribute('name', 'a nice name')";
    project.file("p/test_z.py", renamed).student("ann.py", program("n == 3", "os._exit(0)"));
    let run = project.grade().exits(1);
    assert_eq!(run.each("ann.py", "name")[0], "s/test_z.a nice name");
    assert_eq!(letters(&run, "ann.py"), "aaaaar");
}

#[test]
#[ignore = "needs GoogleTest"]
fn a_failed_global_teardown_fails_every_googletest_test() {
    let project = Project::with(
        "reference = 'f.cpp'\nrequired = ['f.cpp']\nfiles = ['tests.cpp']\n\
         language.cpp.flags = ['-lgtest']\n\
         [[case]]\nname = 's'\ncommand = '{run} --gtest_output=xml:r.xml'\njunit = 'r.xml'",
    );
    let tests = "#include <gtest/gtest.h>\nint f();\nTEST(Plain, One) {}\n\
        struct Leaks : testing::Environment { void TearDown() override { EXPECT_EQ(f(), 1); } };\n\
        int main(int n, char **words) { testing::InitGoogleTest(&n, words);\n\
        testing::AddGlobalTestEnvironment(new Leaks); return RUN_ALL_TESTS(); }";
    project.file("p/tests.cpp", tests).file("p/f.cpp", "int f() { return 1; }");
    project.student("ann.cpp", "int f() { return 2; }");
    assert_eq!(letters(&project.grade(), "ann.cpp"), "w");
}

#[test]
#[ignore = "needs pytest"]
fn a_test_that_passes_on_another_number_of_parameters_is_no_zero() {
    let project = pytest("limits.time = 20", "pytest --junitxml=r.xml test_z.py", "");
    let tests = "import pytest, m\n\
        @pytest.mark.parametrize('n', getattr(m, 'DRAWN', [1, 2, 3]))\n\
        def test_each(n): assert m.f(n) == n";
    project
        .file("p/test_z.py", tests)
        .student("right.py", "DRAWN = [4, 5]\ndef f(n): return n\n")
        .student("wrong.py", "DRAWN = [4, 5]\ndef f(n): return 0\n");
    let run = project.grade().says(&["other parameters in each run"]);
    assert!(run.row("right.py")["score"].is_null());
    assert_eq!(run.row("wrong.py")["score"], 0);
}
