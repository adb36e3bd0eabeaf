#!/bin/sh
# Builds FOLDER/ocamlrun from Debian's ocaml-source, with the plugin and the adapter.
# CC and CFLAGS are honoured, and `ftrace` must be on PATH.
set -eu

fail() {
    echo "${0##*/}: $1" >&2
    exit 2
}

if [ $# -ne 1 ] || [ "${1#-}" != "$1" ]; then fail "usage: ${0##*/} FOLDER"; fi
here=$(dirname "$(realpath "$0")")
plugin=$(ftrace flags) || fail "put ftrace on PATH."
version=$(ocamlc -version) || fail "install Debian's ocaml and ocaml-compiler-libs."
archive=/usr/src/ocaml-source-$version.tar
[ -f "$archive" ] || fail "$archive is missing: install Debian's ocaml-source."
cc=${CC:-gcc}

mkdir -p "$1"
out=$(cd "$1" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

quietly() {
    "$@" >>"$out/build.log" 2>&1 || fail "$1 failed: see $out/build.log."
}
: >"$out/build.log"

tar -xOf "$archive" --wildcards '*.orig.tar.gz' | tar -xz --strip-components=1
cp "$here/adapter.h" runtime/
sed -i -f "$here/hooks.sed" runtime/interp.c runtime/meta.c
[ "$(cat runtime/interp.c runtime/meta.c | grep -c 'adapter_')" -eq 13 ] ||
    fail "hooks.sed does not fit OCaml $version. It is written for 4.13."

# The system's library folder has the ld.conf that finds the C stubs of Unix, Str and threads.
quietly ./configure CC="$cc" --libdir="$(ocamlc -where)" --disable-native-compiler \
    --disable-dependency-generation

# The adapter is compiled without the plugin. What `ftrace flags` prints is quoted for a shell.
for part in adapter names; do
    eval "quietly $cc -O2 -D_GNU_SOURCE -Iruntime -I\"\$here/..\" $(ftrace flags --cflags) \
        -c \"\$here/$part.c\" -o runtime/ftrace_$part.o"
done
cp "$here/common.a" runtime/ftrace_common.a
quietly make -C runtime -j"$(nproc)" ocamlrun CFLAGS="$plugin ${CFLAGS:-}" \
    SAK_CFLAGS= BYTECCLIBS="ftrace_adapter.o ftrace_names.o ftrace_common.a \
    $(ftrace flags --libs) -lm -ldl -lpthread"

cp "$here/list_functions.ml" .
quietly ocamlopt -I +compiler-libs ocamlcommon.cmxa ocamlbytecomp.cmxa list_functions.ml \
    -o list_functions
install -s list_functions "$out"
install runtime/ocamlrun "$out"
echo "$out/ocamlrun"
