# Sourced by the scripts beside this folder, which set `root`. Prints to stderr only, as stdout may be funfa's JSON.

say() { printf 'funfa: %s\n' "$*" >&2; }
has() { command -v "$1" >/dev/null 2>&1; }

# Puts the pinned Bun on PATH, fetching it into .cache when the machine has another or none.
need_bun() {
  local version own="$root/.cache/bun"
  version=$(sed -n 's/.*"packageManager": *"bun@\([^"]*\)".*/\1/p' "$root/package.json")
  PATH="$own/bin:$PATH"
  [ "$(bun --version 2>/dev/null)" = "$version" ] && return
  mkdir -p "$own/bin"
  if has npx; then
    say "getting Bun $version through npx"
    cp -f "$(cd "$own" && npx --yes --prefix "$own" "bun@$version" --print process.execPath)" "$own/bin/bun"
  else
    say "getting Bun $version with Bun's own installer, into $own"
    # An unknown SHELL keeps the installer out of the start-up files.
    curl -fsSL https://bun.sh/install | BUN_INSTALL="$own" SHELL=none bash -s "bun-v$version" >&2
  fi
  hash -r
}

need_packages() {
  need_bun
  (cd "$root" && bun install --frozen-lockfile --silent "$@" >&2)
}

# Runs a command as root where that needs no password.
as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else has sudo && sudo -n "$@" 2>/dev/null; fi
}

# Takes PROGRAM:PACKAGE pairs, and installs the missing ones where allowed. Fails when it could not.
need_programs() {
  local pair missing=()
  for pair in "$@"; do has "${pair%%:*}" || [ -e "${pair%%:*}" ] || missing+=("${pair#*:}"); done
  [ ${#missing[@]} = 0 ] && return
  say "installing ${missing[*]}"
  if has apt-get; then
    as_root apt-get update -qq && as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
  elif has dnf; then
    as_root dnf install -y -q "${missing[@]}"
  elif has pacman; then
    as_root pacman -S --needed --noconfirm "${missing[@]}"
  elif has zypper; then
    as_root zypper --non-interactive install "${missing[@]}"
  else
    false
  fi >&2
}

# compile OUTFILE [FLAG...]. The autoload flags keep a .env or bunfig.toml in the player's folder from being loaded.
compile() {
  local outfile=$1
  shift
  (cd "$root" && bun build apps/cli/src/main.ts --compile --minify --format=esm \
    --no-compile-autoload-dotenv --no-compile-autoload-bunfig "$@" --outfile "$outfile.$$" >/dev/null) &&
    mv -f "$outfile.$$" "$outfile"
}

FAST_START=(--bytecode --splitting --trim)
