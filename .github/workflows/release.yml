name: Release

# The tag goes on a commit beside the default branch that adds action/release.txt, the archives'
# checksums. So a pinned Action pins its binary, and the default branch never names a stale one.
on:
  workflow_dispatch:
    inputs:
      version:
        description: The tag to make, such as v1.2.3 or v1.2.3-rc.1
        required: true

permissions: {}

concurrency: release

env:
  VERSION: ${{ inputs.version }}

jobs:
  test:
    if: github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: .ci/run

  archives:
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false
      - name: Build
        run: .github/release.sh "$VERSION" "$GITHUB_REPOSITORY"
      - name: Tag and publish
        env:
          GH_TOKEN: ${{ github.token }}
          PRIVATE: ${{ github.event.repository.private }}
        run: |
          git switch --detach
          cp dist/release.txt action/release.txt
          # Another repository's job gets this commit, but could not download a private release.
          if [[ $PRIVATE == true ]]; then cp dist/wiggum_*_linux_amd64.tar.gz action/; fi
          git add --force action
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit --message "Release $VERSION"
          git push origin "HEAD:refs/tags/$VERSION"
          if [[ $VERSION == *-* ]]; then prerelease=true; else prerelease=false; fi
          gh release create "$VERSION" --verify-tag --generate-notes --prerelease="$prerelease" dist/wiggum_* dist/checksums.txt
          # The major tag moves last, once there is something to download.
          if [[ $prerelease == false ]]; then git push --force origin "HEAD:refs/tags/${VERSION%%.*}"; fi

  image:
    needs: archives
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v5
        with:
          ref: refs/tags/${{ inputs.version }}
          persist-credentials: false
      - uses: docker/setup-qemu-action@v3
        with:
          platforms: arm64
      - name: Build and push
        env:
          TOKEN: ${{ github.token }}
        run: |
          image=ghcr.io/${GITHUB_REPOSITORY,,}
          tags=(--tag "$image:$VERSION")
          if [[ $VERSION != *-* ]]; then tags+=(--tag "$image:${VERSION%%.*}" --tag "$image:latest"); fi
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker buildx create --use
          docker buildx build --push --platform linux/amd64,linux/arm64 --build-arg "VERSION=$VERSION" \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" "${tags[@]}" .
