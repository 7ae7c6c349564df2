#!/bin/sh
# Installs funfa for this user, with no root, where SteamOS updates leave it alone.
# Usage: install.sh [RELEASE_FOLDER | BINARY]. By default it takes the release files beside it, or a checkout's build.
set -eu

fail() { printf 'install.sh: %s\n' "$*" >&2; exit 1; }

here=$(cd "$(dirname "$0")" && pwd)
source=${1:-$here}
if [ $# = 0 ] && [ -x "$here/build" ]; then
  "$here/build"
  source="$here/../dist/funfa"
fi

bin="$HOME/.local/bin"
data=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$bin"
staged="$bin/.funfa.$$"
trap 'rm -f "$staged"' EXIT

if [ -d "$source" ]; then
  name="funfa-$(uname -s | tr '[:upper:]' '[:lower:]')-$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/').gz"
  [ -f "$source/$name" ] || fail "$name is not in $source. Download it and SHA256SUMS into that folder."
  [ -f "$source/SHA256SUMS" ] || fail "SHA256SUMS is not in $source. Download it into that folder."
  sum=$({ sha256sum 2>/dev/null || shasum -a 256; } <"$source/$name" | cut -d' ' -f1)
  tr -d '\r' <"$source/SHA256SUMS" | grep -qxF "$sum  $name" || fail "$name does not match its checksum. Download it again."
  gzip -dc "$source/$name" >"$staged"
else
  cp "$source" "$staged"
fi
chmod 755 "$staged"
version=$("$staged" --version) || fail "this build does not run on this computer."
mv -f "$staged" "$bin/funfa"

mkdir -p "$data/applications" "$data/bash-completion/completions" "$data/fish/vendor_completions.d"
"$bin/funfa" completions bash >"$data/bash-completion/completions/funfa"
"$bin/funfa" completions fish >"$data/fish/vendor_completions.d/funfa.fish"
# The window stays open at the end, so that the result can be read.
cat >"$data/applications/funfa.desktop" <<'ENTRY'
[Desktop Entry]
Type=Application
Name=funfa
Comment=Get a game running
Exec=sh -c "~/.local/bin/funfa; echo; echo Press Enter to close.; read -r line"
Terminal=true
Icon=applications-games
Categories=Game;
ENTRY

echo "funfa $version is installed, and is in your applications menu under Games."
case ":$PATH:" in
  *":$bin:"*) echo 'In a terminal: funfa "<game>"' ;;
  *) echo 'In a terminal: ~/.local/bin/funfa "<game>"' ;;
esac
