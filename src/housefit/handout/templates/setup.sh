#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the image.
set -euo pipefail
umask 022
here=$(cd "$(dirname "$0")" && pwd)
# Student code needs to read Python, so it lives outside the autograder's folder, which is closed to them.
environment=${HOUSEFIT_ENV:-/opt/housefit}

make_environment() {
    for python in /usr/bin/python3 /usr/bin/python3.1{3,2,1} /usr/local/bin/python3; do
        "$python" -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))' 2>/dev/null &&
            "$python" -m venv "$environment" && return
    done
    return 1
}

if ! make_environment; then
    export DEBIAN_FRONTEND=noninteractive
    apt-get update
    apt-get install -y libseccomp2 python3-venv
    make_environment || { apt-get install -y python3.11-venv && make_environment; }
fi

"$environment/bin/python" -m pip install --quiet -r "$here/requirements.txt" -c "$here/constraints.txt"
packages=$("$environment/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
rm -rf "$packages/housefit"
cp -r "$here/engine/housefit" "$packages/"
chmod -R a+rX "$packages/housefit"
"$environment/bin/python" -m compileall -q "$packages/housefit"
XDG_CACHE_HOME="$environment/cache" "$environment/bin/python" -c 'import matplotlib.font_manager'
