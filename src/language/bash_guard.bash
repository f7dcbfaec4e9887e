# shellcheck shell=bash
# Bash reads this before each script. JUDGE_SOURCING lists the names of the problem's scripts that
# source the submission, each between slashes. These fail if the submission exits in the meantime.
# JUDGE_SHELL_SCRIPTS lists all of the problem's scripts in the same way.
if [[ $JUDGE_SOURCING == */"${0##*/}"/* ]]; then
    exit() {
        local code=${1-$?}
        if [[ $code == 0 && $BASH_SUBSHELL == 0 && " ${FUNCNAME[*]} " == *" source "* &&
            $JUDGE_SHELL_SCRIPTS != */"${BASH_SOURCE[1]##*/}"/* ]]; then
            echo "${BASH_SOURCE[1]##*/} ended the program while the tests were sourcing it" >&2
            code=1
        fi
        builtin exit "$code"
    }
fi
