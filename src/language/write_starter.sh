#!/bin/sh
# Prints one word that runs these arguments as a command. That is the path of a new script, unless
# they are one plain word already: a tool such as valgrind must be given the program itself.
if [ $# = 1 ] && [ "$1" = "${1#*[!A-Za-z0-9_./-]}" ]; then
    printf '%s' "$1"
    exit
fi
starter=$PWD/.judge/run
{
    printf '#!/bin/sh\nexec'
    for word; do
        printf " '"
        while [ "$word" != "${word#*\'}" ]; do
            printf '%s' "${word%%\'*}'\\''"
            word=${word#*\'}
        done
        printf "%s'" "$word"
    done
    printf ' "$@"\n'
} > "$starter"
chmod +x "$starter"
printf '%s' "$starter"
