//! What lies around a call: the case's own names, the student's trials, and the problem's other cases.

use serde_json::json;

use crate::support::Project;

const ANSWER: &str = "[[case]]\ncall = 'f()'\nexpected = '42'";

#[test]
#[ignore = "needs python3"]
fn a_trial_at_the_end_of_the_file_leaves_the_variables_as_they_were() {
    let project = Project::with(
        r#"case = [
            { call = "add('tea')", expected = "2" },
            { call = "a = Ticket()\na.number", expected = "1" },
            { call = "size()", expected = "1", hidden = true },
        ]"#,
    );
    let module = "items = []\ndef load(): items.append('salt')\ndef size(): return len(items)\n\
        def add(item):\n    items.append(item)\n    return size()\n\
        class Ticket:\n    made = 0\n    def __init__(self):\n        \
        Ticket.made += 1\n        self.number = Ticket.made\n";
    let trials = [
        ("print.py", "load()\nprint(add('milk'))\n"),
        ("between.py", "load()\nprint(add('milk'))\ndef last(): pass\n"),
        ("asks.py", "def main():\n    add('milk')\n    input()\nload()\nmain()\n"),
        ("assert.py", "load()\nassert add('milk') == 2\nexit()\n"),
        ("bare.py", "load()\nadd('milk')\nprint(items)\n"),
        ("object.py", "load()\na = Ticket()\nprint(a.number)\n"),
        ("main.py", "def main(): print(add('milk'))\nload()\nmain()\n"),
    ];
    for (name, trial) in trials {
        project.student(name, format!("{module}{trial}"));
    }
    project
        .student("starts.py", format!("{module}add('salt')\n"))
        .student("harmless.py", format!("{module}load()\nprint(size())\n"))
        .student("typo.py", format!("{module}load()\nprint(add(milk))\n"))
        .student("unloaded.py", format!("{module}print(size())\n"));
    let run = project.grade().verdicts(&[("typo.py", "runtime_error")]);
    for (name, _) in trials {
        assert_eq!(run.each(name, "score"), json!([1, 1, 1]), "{name}");
        assert_eq!(run.row(name)["notes"][0]["kind"], "own_main_ignored", "{name}");
    }
    for name in ["starts.py", "harmless.py"] {
        assert_eq!(run.each(name, "score"), json!([1, 1, 1]), "{name}");
        assert!(run.row(name)["notes"].is_null(), "{name}");
    }
    assert_eq!(run.each("unloaded.py", "score"), json!([0, 1, 0]));
}

#[test]
#[ignore = "needs python3"]
fn the_wrong_number_of_parameters_is_not_the_type_error_that_was_asked_for() {
    let project = Project::with(
        r#"case = [
            { call = "half(4)", expected = "2" },
            { call = "half('a')", raises = "TypeError" },
            { call = "half(1, 2, 3)", raises = "TypeError" },
        ]"#,
    );
    project
        .student("right.py", "def half(n): return n / 2\n")
        .student("none.py", "def half(): pass\n")
        .student("two.py", "def half(a, b): pass\n");
    let run = project.grade();
    assert_eq!(run.each("right.py", "score"), json!([1, 1, 1]));
    assert_eq!(run.each("none.py", "score"), json!([0, 0, 1]));
    assert_eq!(run.each("two.py", "score"), json!([0, 0, 1]));
}

#[test]
#[ignore = "needs python3"]
fn a_case_may_use_a_standard_module_that_the_student_did_not_import() {
    let project = Project::with("[[case]]\ncall = 'double(math.pi) > 6'\nexpected = 'True'");
    project.student("a.py", "def double(n): return 2 * n\n");
    project.student("forgot.py", "def double(n): return 2 * math.fabs(n)\n");
    project.grade().verdicts(&[("a.py", "accepted"), ("forgot.py", "runtime_error")]);
}

#[test]
#[ignore = "needs python3"]
fn a_setup_that_fails_for_everyone_gives_no_zeros() {
    let project = Project::with(&format!("setup = 'n = LIMT'\n{ANSWER}"));
    for name in ["a.py", "b.py", "c.py"] {
        project.student(name, "LIMIT = 1\ndef f(): return 42\n");
    }
    let run = project.grade().exits(3).says(&["`setup` fails for everyone", "'LIMT'"]);
    assert!(run.row("a.py")["score"].is_null());
    project.student("d.py", "LIMT = 1\ndef f(): return 42\n");
    project.grade().exits(1).verdicts(&[("a.py", "runtime_error"), ("d.py", "accepted")]);
}

#[test]
#[ignore = "needs python3"]
fn the_cases_imports_and_helpers_replace_nothing_but_its_stand_ins_do() {
    let project = Project::with(
        r#"setup = "import datetime\ndef build(n): return [n]\ndef fetch(): return 7"
        case = [
            { call = "year(datetime.date(2020, 1, 2))", expected = "2020" },
            { call = "size(build(5))", expected = "2" },
            { call = "fetched()", expected = "7" },
        ]"#,
    );
    project.student(
        "a.py",
        "from datetime import datetime\ndef year(day): return datetime(day.year, 1, 1).year\n\
         def build(items, last): return items + [last]\ndef size(items): return len(build(items, 0))\n\
         def fetch(): return 0\ndef fetched(): return fetch()\n",
    );
    assert_eq!(project.grade().each("a.py", "score"), json!([1, 1, 1]));
}

#[test]
#[ignore = "needs python3"]
fn a_function_cannot_read_its_argument_as_a_global() {
    let project = Project::with("[[case]]\ncall = \"xs = [1, 2]\\ntotal(xs)\"\nexpected = '3'");
    project.student("right.py", "def total(items): return sum(items)\n");
    project.student("global.py", "def total(items): return sum(xs)\n");
    project.grade().verdicts(&[("right.py", "accepted"), ("global.py", "runtime_error")]);
}

#[test]
#[ignore = "needs python3"]
fn a_name_that_only_the_reference_imports_costs_nobody() {
    let project = Project::with("reference = 'right.py'\n[[case]]\ncall = 'top(Counter(\"aab\"))'");
    let top = "def top(counts): return max(counts, key=counts.get)\n";
    project
        .file("p/right.py", format!("from collections import Counter\n{top}"))
        .student("plain.py", top)
        .student("blank.py", "# TODO\n");
    let run = project.grade().exits(3).says(&["only the reference imports Counter"]);
    run.verdicts(&[("plain.py", "judge_error"), ("blank.py", "runtime_error")]);
}

#[test]
#[ignore = "needs python3"]
fn an_exception_counts_under_any_of_its_names_but_not_too_early() {
    let project = Project::with(
        "reference = 'right.py'\n[[case]]\ncall = \"take(1)\\ntake(9)\"\nraises = 'IOError'",
    );
    let right = "def take(n):\n    if n > 5: raise IOError(n)\n";
    project
        .file("p/right.py", right)
        .student("right.py", right)
        .student("early.py", right.replace('>', "<"));
    project.grade().verdicts(&[("right.py", "accepted"), ("early.py", "wrong_answer")]);
}

#[test]
#[ignore = "needs python3"]
fn a_call_finds_the_files_that_the_import_set_up_and_none_of_the_judges() {
    let project = Project::with(
        r#"case = [
            { call = "add('a')", expected_files = { "log.csv" = "name\na\n" } },
            { call = "names()", files = { "x.txt" = "" }, expected = "['log.csv', 'x.txt']" },
        ]"#,
    );
    project.student(
        "a.py",
        "import os\ndef start():\n    with open('log.csv', 'w') as log: log.write('name\\n')\n\
         def add(name):\n    with open('log.csv', 'a') as log: print(name, file=log)\n\
         def names(): return sorted(os.listdir())\nstart()\n",
    );
    assert_eq!(project.grade().each("a.py", "score"), json!([1, 1]));
}

#[test]
#[ignore = "needs python3"]
fn several_calls_that_only_print_are_judged_by_what_they_print() {
    let project = Project::with("reference = 'right.py'\n[[case]]\ncall = 'row(2), row(1)'");
    let right = "def row(n): print('*' * n)\n";
    project.file("p/right.py", right).student("right.py", right);
    project.student("stub.py", "def row(n): pass\n");
    project.grade().verdicts(&[("right.py", "accepted"), ("stub.py", "wrong_answer")]);
}

#[test]
#[ignore = "needs python3"]
fn a_checker_may_accept_another_value() {
    let project = Project::with(
        "[[case]]\ncall = 'parts(5)'\nexpected = '(1, 4)'\ncompare.checker = 'sum.py'",
    );
    project
        .file("p/sum.py", "exit(42 if sum(eval(input())) == 5 else 43)\n")
        .student("other.py", "def parts(n): return 2, n - 2\n")
        .student("wrong.py", "def parts(n): return 2, 2\n")
        .student("stub.py", "def parts(n): pass\n");
    project
        .grade()
        .verdicts(&[("stub.py", "wrong_answer")])
        .verdicts(&[("other.py", "accepted"), ("wrong.py", "wrong_answer")]);
}

#[test]
#[ignore = "needs python3"]
fn a_function_may_spawn_processes() {
    let project = Project::with(&format!("limits.time = '20s'\n{ANSWER}"));
    project.student(
        "a.py",
        "import multiprocessing\ndef twice(n): return 2 * n\ndef f():\n    \
         with multiprocessing.get_context('spawn').Pool(1) as pool: return pool.apply(twice, [21])\n",
    );
    project.grade().verdicts(&[("a.py", "accepted")]);
}

#[test]
#[ignore = "needs python3"]
fn beside_a_driver_a_trial_between_two_functions_is_not_run() {
    let project = Project::with(
        "files = ['driver.py']\nrequired = ['lib.py']\n[[case]]\ninput = '2'\nexpected = '4'",
    );
    project
        .file(
            "p/driver.py",
            "import lib\nif __name__ == '__main__': print(lib.twice(int(input())))\n",
        )
        .student("a.py", "def one(): return 1\nprint(one())\ndef twice(n): return 2 * n\n");
    project.student(
        "early.py",
        "def one(): return 1\nprint(twice(one()))\ndef twice(n): return 2 * n\n",
    );
    project.grade().verdicts(&[("a.py", "accepted"), ("early.py", "runtime_error")]);
}

#[test]
#[ignore = "needs python3"]
fn lines_that_set_the_module_up_are_no_trial_though_they_print() {
    let project = Project::with(
        r#"case = [{ call = "twice([1])", expected = "[2]" }, { call = "nums", expected = "[6]" }]"#,
    );
    let module = "nums = []\ndef load(): nums.append(3)\n\
        def twice(items):\n    items[0] *= 2\n    return items\n";
    project
        .student(
            "main.py",
            format!("{module}def main():\n    load()\n    print(twice(nums))\nmain()\n"),
        )
        .student("shows.py", format!("{module}load()\nprint(twice(nums))\n"));
    project.grade().verdicts(&[("main.py", "accepted"), ("shows.py", "accepted")]);
}

#[test]
#[ignore = "needs python3"]
fn a_stand_in_and_a_setting_apply_whatever_other_cases_call() {
    let project = Project::with(
        r#"setup = "LIMIT = 3"
        case = [
            { call = "roll()", expected = "1" },
            { setup = "def roll(): return 5", call = "turn()", expected = "10" },
            { call = "fits(LIMIT)", expected = "True" },
            { call = "fits(4)", expected = "False" },
        ]"#,
    );
    let right = "LIMIT = 9\ndef roll(): return 1\ndef turn(): return 2 * roll()\ndef fits(n): return n <= LIMIT\n";
    project.student("right.py", right);
    project.student("fixed.py", right.replace("* roll()", "").replace("<= LIMIT", "<= 9"));
    let run = project.grade();
    assert_eq!(run.each("right.py", "score"), json!([1, 1, 1, 1]));
    assert_eq!(run.each("fixed.py", "score"), json!([1, 0, 1, 0]));
}

#[test]
#[ignore = "needs python3"]
fn a_students_import_does_not_hide_the_module_that_a_case_uses() {
    let project =
        Project::with("[[case]]\ncall = \"random.seed(1)\\nroll() < 1\"\nexpected = 'True'");
    project.student("a.py", "from random import *\ndef roll(): return random()\n");
    project.grade().verdicts(&[("a.py", "accepted")]);
}

#[test]
#[ignore = "needs python3"]
fn a_variable_of_setup_is_the_modules_own_though_a_case_passes_it() {
    let cases = r#"setup = "balance = 100.0"
        case = [{ call = "show(balance)", expected = "100" }, { call = "pay(5)\nbalance", expected = "105" }]"#;
    let functions = "def show(n): return n\ndef pay(n):\n    global balance\n    balance += n\n";
    let project = Project::with(cases);
    project.student("zero.py", format!("balance = 0\n{functions}"));
    project.student("none.py", format!("balance = None\n{functions}"));
    project.grade().verdicts(&[("zero.py", "accepted"), ("none.py", "accepted")]);

    let project = Project::with(
        "reference = 'right.py'\nsetup = 'board = [7]'\ncase = [{ call = 'size(board)' }, { call = 'first()' }]",
    );
    let functions = "def size(items): return len(items)\ndef first(): return board[0]\n";
    project.file("p/right.py", functions).student("a.py", format!("board = ()\n{functions}"));
    project.grade().verdicts(&[("a.py", "accepted")]);
}

#[test]
#[ignore = "needs python3"]
fn an_argument_does_not_replace_a_students_table_of_the_same_name() {
    let project = Project::with(
        "setup = 'letters = \"banana\"'\ncase = [{ call = 'vowels(letters)', expected = '3' }]",
    );
    project
        .student(
            "table.py",
            "letters = 'aeiou'\ndef vowels(word): return sum(c in letters for c in word)\n",
        )
        .student("wrong.py", "letters = 'xyz'\ndef vowels(word): return letters.count('a')\n");
    project.grade().verdicts(&[("table.py", "accepted"), ("wrong.py", "wrong_answer")]);
}

#[test]
#[ignore = "needs python3"]
fn a_students_name_does_not_hide_a_standard_module_that_the_call_uses() {
    let project = Project::with(
        "case = [{ call = 'same(copy.deepcopy([1]))', expected = '[1]' },\n\
         { call = 'same(string.digits[1])', expected = '\"1\"' },\n\
         { call = 'array.count(2)', expected = '1' }]",
    );
    project
        .student("a.py", "string = 'abc'\narray = [2]\ndef copy(x): pass\ndef same(x): return x\n");
    project.grade().verdicts(&[("a.py", "accepted")]);
}

#[test]
#[ignore = "needs python3"]
fn a_parameter_of_a_coroutine_does_not_keep_a_trial_loop() {
    let project = Project::with("case = [{ call = 'add(1)', expected = '1' }]");
    project.student(
        "a.py",
        "items = []\ndef add(x):\n    items.append(x)\n    return len(items)\n\
         async def later(x): return x\nfor x in 'ab':\n    print(add(x))\n",
    );
    project.grade().verdicts(&[("a.py", "accepted")]);
}

#[test]
#[ignore = "needs python3"]
fn a_stand_in_counts_wherever_the_function_is_kept() {
    let project = Project::with(
        "setup = \"import random\\nrandom.randint = lambda a, b: b * 100\"\n[[case]]\ncall = 'roll()'\nexpected = '600'",
    );
    let class = [
        ("default.py", "accepted", "def roll(pick=random.randint): return pick(1, 6)"),
        ("partial.py", "accepted", "roll = functools.partial(random.randint, 1, 6)"),
        (
            "member.py",
            "accepted",
            "class Die: pick = random.randint\ndef roll(): return Die().pick(1, 6)",
        ),
        ("wrong.py", "wrong_answer", "def roll(pick=random.randint): return pick(1, 5)"),
    ];
    for (name, _, source) in class {
        project.student(name, format!("import functools, random\n{source}\n"));
    }
    project.grade().verdicts(&class.map(|(name, verdict, _)| (name, verdict)));
}

#[test]
#[ignore = "needs python3"]
fn a_misspelt_name_is_not_the_exception_that_a_case_asks_for() {
    let project = Project::with("[[case]]\ncall = 'check(-1)'\nraises = 'Exception'");
    project.student("right.py", "def check(n): raise NameError('empty')\n");
    project.student("wrong.py", "def check(n): return m\n");
    project.grade().verdicts(&[("right.py", "accepted"), ("wrong.py", "wrong_answer")]);
}

#[test]
#[ignore = "needs python3"]
fn a_helper_may_have_the_name_of_a_module_that_the_driver_uses() {
    let project = Project::with("required = ['lab.py']\n[[case]]\ncall = 'f()'\nexpected = '[3]'");
    let names = ["ast", "json", "re", "types", "operator", "collections"];
    for name in names {
        project.student(
            &format!("{name}/lab.py"),
            format!("from {name} import N\ndef f(): return [N]\n"),
        );
        project.student(&format!("{name}/{name}.py"), "N = 3\n");
    }
    project.grade().verdicts(&names.map(|name| (name, "accepted")));
}

#[test]
#[ignore = "needs python3"]
fn a_class_that_the_call_replaces_counts_in_its_next_step() {
    let project = Project::with(
        r#"setup = """
import datetime
class Day(datetime.date):
    today = classmethod(lambda own: own(2020, 1, 1))
def freeze(): datetime.date = Day"""
        case = [{ call = "freeze()\nfound = year()\nfound", expected = "2020" }]"#,
    );
    let right = "from datetime import date\ndef year(): return date.today().year\n";
    project.student("right.py", right).student("wrong.py", right.replace(").year", ").month"));
    project.grade().verdicts(&[("right.py", "accepted"), ("wrong.py", "wrong_answer")]);
}
