#!/bin/sh
# Gradescope runs this once, as root, when it builds the container. Written by `judge export`.
set -eu
source=${AUTOGRADER_DIR:-/autograder}/source

apt-get update
DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
    patchelf libc6-dev @PACKAGES@

# The judge was built for a C library that may be newer than this system's, so it brings its own.
# It starts itself again as /proc/self/exe with no variables, so the paths must be in the binary.
chmod +x "$source/judge"
for loader in "$source"/lib/ld-*; do
    [ -e "$loader" ] || continue
    chmod +x "$loader"
    patchelf --set-interpreter "$loader" --force-rpath --set-rpath "$source/lib" "$source/judge"
done

"$source/judge" --version
"$source/judge" doctor || true
