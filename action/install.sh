#!/usr/bin/env bash
# Puts wiggum on the runner: the release's binary where there is one, otherwise a build of this tree.
#
# A release's commit holds action/release.txt, with the SHA-256 and the URL of each archive. The
# checksum thus comes with the ref that the workflow pinned, not from where the archive is served.
set -euo pipefail

fail() {
  echo "::error title=wiggum::$*"
  exit 2
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

# download fails softly when there is nothing to fetch, and hard when it fetched the wrong thing.
download() {
  local want url got
  [[ -f $source/action/release.txt ]] || return 1
  read -r want url < <(grep -F "_${os}_${arch}." "$source/action/release.txt") || return 1
  # A private copy's release carries an archive, since the job's token cannot read another repository's releases.
  if [[ -f $source/action/${url##*/} ]]; then
    cp "$source/action/${url##*/}" archive || return 1
  elif ! curl --fail --silent --show-error --location --retry 3 --connect-timeout 10 --max-time 120 --output archive "$url"; then
    echo "::warning title=wiggum::Could not download $url, so wiggum is built from source."
    return 1
  fi
  got=$(sha256 <archive)
  [[ $got == "$want" ]] || fail "$url has the SHA-256 $got, but this release recorded $want. It was not run. Check any proxy on the way, or report it."
  case $url in
  *.zip) unzip -q archive "$program" ;;
  *) tar -xzf archive "$program" ;;
  esac || fail "Could not unpack $url. The runner needs tar, or unzip on Windows."
  rm archive
  echo "Unpacked $url and verified its checksum."
}

# build ignores what the job has set up for its own Go code.
build() {
  local go
  go=$(command -v go || compgen -G "${RUNNER_TOOL_CACHE:-/nonexistent}/go/*/*/bin/go*" | grep -E '/go(\.exe)?$' | tail -n 1) ||
    fail "There is no wiggum binary for this ref on $os/$arch, and no Go to build one. Use a tag that the Release workflow made, or a runner that has Go, such as ubuntu-latest."
  echo "Building wiggum from source."
  GOOS='' GOARCH='' GOFLAGS='' GOWORK=off GOTOOLCHAIN=auto CGO_ENABLED=0 \
    "$go" build -C "$source" -trimpath -buildvcs=false -o "$folder/$program" ./cmd/wiggum ||
    fail "Could not build wiggum from source. It needs Go 1.21 or later and a module proxy; a release tag needs neither."
}

os=$(tr '[:upper:]' '[:lower:]' <<<"$RUNNER_OS")
arch=$(tr '[:upper:]' '[:lower:]' <<<"$RUNNER_ARCH")
os=${os/macos/darwin}
arch=${arch/x64/amd64}
source=$GITHUB_ACTION_PATH

cd "$RUNNER_TEMP"
cd "$(mktemp -d wiggum.XXXXXX)"
if [[ $os == windows ]]; then
  program=wiggum.exe folder=$(pwd -W) # The runner does not understand Git Bash's /d/a/… paths.
else
  program=wiggum folder=$PWD
fi

download || build
echo "$folder" >>"$GITHUB_PATH"
echo "program=$folder/$program" >>"$GITHUB_OUTPUT"
