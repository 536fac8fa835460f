# shellcheck shell=bash disable=SC2034
# The builds with clang's sanitizers, which scripts/fuzz and scripts/sanitize share.

# build_sanitized SANITIZERS TARGET...
build_sanitized() {
  install_packages build sanitizers
  CI=false CC=clang CXX=clang++ CMAKE_BUILD_TYPE=None \
    CXXFLAGS="-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS -fsanitize=$1 -fno-sanitize-recover=all" \
    build "${@:2}" >&2
}

# Each sets BUILD to its folder.
build_with_asan() { BUILD=$ROOT/build-fuzz && build_sanitized address,undefined,fuzzer-no-link "$@"; }
build_with_tsan() { BUILD=$ROOT/build-tsan && build_sanitized thread "$@"; }
