#!/bin/sh
# The first five minutes, on the files beside this script, in a scratch repository and a scratch home.
# usage: demo.sh FOLDER_THAT_HOLDS_MEMRATO
set -eu
example=$(cd "$(dirname "$0")" && pwd)

if [ "${2:-}" != --inside ]; then
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  env -i HOME="$scratch" PATH="$1:$PATH" TERM="${TERM:-dumb}" MEMRATO_OFFLINE=1 sh "$0" "$1" --inside
  exit
fi

step() {
  printf '\n# %s\n$ ' "$1"
  shift
  echo "$@"
  "$@"
}

review() {
  if [ -t 0 ]; then
    step "$1" memrato review
  else
    yes | step "$1" memrato review
  fi
}

mkdir -p "$HOME/shop/.memory"
cd "$HOME/shop"
git init --quiet
cp "$example/project.md" "$example/local.md" .memory/
cp "$example/session.jsonl" "$HOME/"
"$1/python" "$example/history.py"
memrato config set model.backend rules >/dev/null

# With a terminal for its input, `init` would itself offer the next step.
step "Set up a repository that has some memory, and a month of sessions" memrato init </dev/null
step "Find what repeats in them, here with no model" memrato learn
if [ ! -t 0 ] || [ ! -t 1 ]; then
  review "You decide what is kept (in a terminal, learn leads straight here)"
fi
step "A later session ends, and is distilled (a hook does this for you)" memrato distill ../session.jsonl
review "You decide again"
step "The next session knows it all" memrato inject
