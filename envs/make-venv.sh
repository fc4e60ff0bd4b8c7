#!/bin/sh
# Make .venv with the Python that is named, or else with the first installed one that tagsvm supports.
check="$(dirname "$0")/check_python.py"

if [ -x .venv/bin/python ]; then
  reason=$(.venv/bin/python "$check" 2>&1) || {
    echo "tagsvm cannot use the Python of .venv: $reason. Remove .venv, and run make again." >&2
    exit 1
  }
  .venv/bin/python -m pip --version >/dev/null 2>&1 || exec .venv/bin/python -m ensurepip
  exit 0
fi

[ $# -gt 0 ] || set -- python3 python3.13 python3.12 python3.11 python3.14 \
  "$HOME"/.pyenv/versions/3.1[1-4]*/bin/python3 "$HOME"/.local/share/uv/python/cpython-3.1[1-4]*/bin/python3
tried=
for python; do
  command -v "$python" >/dev/null || continue
  reason=$("$python" "$check" 2>&1) && exec "$python" -m venv .venv
  tried="$tried
  $python: $(echo "$reason" | head -n 1)"
done

cat >&2 <<END
tagsvm needs Python 3.11, 3.12 or 3.13, on Linux (x86-64 or Arm, glibc 2.28 or later) or on macOS 14 or later
with Apple silicon. No such Python was found.$tried
Get Python 3.13 from your package manager or python.org. If it is not on the PATH, add PYTHON=/its/path to make.
END
exit 1
