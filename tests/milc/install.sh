#!/bin/sh
# install.sh CMAKE BUILD_FOLDER C_COMPILER
# Installs the library, moves it, and builds and runs a C client with the flags that MILC uses.
set -eu
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

"$1" --install "$2" --prefix "$folder/first" --component library
prefix=$folder/moved
mv "$folder/first" "$prefix"
"$3" -std=c99 -Wall -Wpedantic -Werror -I"$prefix/include" "$(dirname "$0")/installed_client.c" -o "$folder/client" \
  -Wl,-rpath,"$prefix/lib" -L"$prefix/lib" -lquda

libraries=$(ldd "$folder/client")
if echo "$libraries" | grep -F "$2/"; then
  echo "the client depends on the build folder"
  exit 1
fi
"$folder/client"
