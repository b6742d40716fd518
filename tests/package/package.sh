#!/usr/bin/env bash
# Usage: package.sh BUILD_FOLDER MPIRUN...
# Uses the install, the tarball and the .deb as someone would who has nothing else. CC, CXX and MPICC name compilers.
set -euo pipefail
build=$1
mpirun=("${@:2}")
here=$(dirname -- "$(readlink -f -- "$0")")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

step() { printf '\n== %s\n' "$*"; }
fail() {
  echo "FAILED: $*"
  exit 1
}
# cmake_project SOURCE BUILD
cmake_project() {
  cmake -S "$1" -B "$2" -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
  cmake --build "$2"
}

step "install, and move the prefix"
for component in library programs; do cmake --install "$build" --prefix first --component $component >/dev/null; done
mv first moved
prefix=$folder/moved
examples=$prefix/share/doc/quiver/examples
if { readelf -d moved/lib/libquda.so moved/bin/quiver && find moved/lib -type f ! -name '*.so.*' -exec cat {} +; } |
  grep -F -e "$build" -e "${here%/tests/package}/" -e "$folder/first"; then
  fail "the install remembers where it came from"
fi
[[ $(readelf -d moved/lib/libquda.so) =~ soname:\ \[libquda\.so\.[0-9]+\] ]] || fail "the library's name has no version"

step "the library exports the functions that the C headers declare, the C++ API, and nothing else"
nm -D --defined-only --format=just-symbols moved/lib/libquda.so | grep -Ev '^_ZNK?6quiver2v1' | sort >exported
sed -nE '/^(typedef|static)/d; s/^[A-Za-z][A-Za-z0-9_ *]*[ *]([A-Za-z0-9_]+)\(.*/\1/p' moved/include/*.h | sort -u >declared
diff declared exported || fail "< is declared and missing, and > is exported and not declared"

step "find_package"
moved/bin/quiver generate --dim 4 4 4 4 --beta 5.7 --sweeps 2 --out links.ildg
cmake_project "$examples" by_cmake
by_cmake/example_solve
by_cmake/example_solve_cpp links.ildg
"${mpirun[@]}" 2 by_cmake/example_solve_mpi
cmake_project "$here/client" as_quda
as_quda/milc_client

step "pkg-config"
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
read -ra flags < <(pkg-config --cflags --libs quiver)
flags+=(-lm -Wall -Wextra -Wpedantic -Werror)
"$CC" -std=c99 "$examples/solve.c" -o solve "${flags[@]}"
"$CC" -std=c99 "$here/client/milc_client.c" -o milc_client "${flags[@]}"
"$CXX" -std=c++20 "$examples/solve.cpp" -o solve_cpp "${flags[@]}"
"$MPICC" -std=c99 "$examples/solve_mpi.c" -o solve_mpi "${flags[@]}"
[[ $(ldd solve) == *"$prefix/lib"* ]] || fail "the client does not load the installed library"
./solve
./milc_client
"${mpirun[@]}" 2 ./solve_mpi
"${mpirun[@]}" 2 ./solve_cpp links.ildg

step "quiver pion from the tarball"
cpack --config "$build/CPackConfig.cmake" -G TGZ -B packages
mkdir unpacked
tar -xzf packages/*.tar.gz -C unpacked --strip-components 1
diff <(cd moved && find . | sort) <(cd unpacked && find . | sort) || fail "the tarball is not the install"
unpacked/bin/quiver pion links.ildg --action wilson --kappa 0.1

if command -v dpkg-shlibdeps >/dev/null; then
  step "the .deb"
  cpack --config "$build/CPackConfig.cmake" -G DEB -B packages
  [[ $(dpkg-deb --field packages/*.deb Depends) == *libstdc++* ]] || fail "the .deb does not name what it needs"
  dpkg-deb --extract packages/*.deb deb
  diff -r deb/usr unpacked || fail "the .deb and the tarball differ"
fi
