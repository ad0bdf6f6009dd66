#!/usr/bin/env bash
# Builds a release into dist/: an archive for each platform, checksums.txt, and release.txt, which
# the release's commit carries as action/release.txt.
#
#   .github/release.sh VERSION OWNER/REPO [OS/ARCH...]
set -euo pipefail

if [[ $# -lt 2 || ! $1 =~ ^v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.]+)?$ || ! $2 =~ ^[A-Za-z0-9_.-]+/[A-Za-z0-9_.-]+$ ]]; then
  echo "usage: $0 VERSION OWNER/REPO [OS/ARCH...], as in: $0 v1.2.3 acme/wiggum linux/amd64" >&2
  exit 2
fi
version=$1 repo=$2
shift 2
[[ $# -gt 0 ]] || set -- {linux,darwin,windows}/{amd64,arm64}

cd "$(dirname "$0")/.."
package=$(go list -m)/internal/version
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
rm -rf dist
mkdir dist
dist=$PWD/dist

for platform; do
  os=${platform%/*} arch=${platform#*/}
  name=wiggum_${version#v}_${os}_$arch
  echo "$name" >&2
  mkdir "$stage/$name"
  GOOS=$os GOARCH=$arch CGO_ENABLED=0 go build -trimpath -buildvcs=false -o "$stage/$name/" \
    -ldflags "-s -w -X $package.release=$version -X $package.action=$repo@$version" ./cmd/wiggum
  cp LICENSE "$stage/$name/"
  (
    # With fixed times and owners, anyone with the same tools can rebuild the same bytes.
    cd "$stage/$name"
    export TZ=UTC
    chmod 644 LICENSE
    chmod 755 wiggum*
    touch -t 200001010000 LICENSE wiggum*
    if [[ $os == windows ]]; then
      zip -qX "$dist/$name.zip" LICENSE wiggum.exe
    else
      tar --owner=0 --group=0 --numeric-owner -cf - LICENSE wiggum | gzip -n >"$dist/$name.tar.gz"
    fi
  )
done

cd dist
sha256sum wiggum_* >checksums.txt
while read -r sum archive; do
  echo "$sum ${GITHUB_SERVER_URL:-https://github.com}/$repo/releases/download/$version/$archive"
done <checksums.txt >release.txt
