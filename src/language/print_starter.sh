#!/bin/sh
# Prints a script that runs these arguments as a command, followed by its own arguments.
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
