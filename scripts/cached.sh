#!/bin/sh
# A compiler launcher that uses ccache where it is installed. Paths under the parent of the build folder
# are made relative, so that a copy of the source, such as pip's, finds what the checkout compiled.
command -v ccache >/dev/null 2>&1 || exec "$@"
CCACHE_BASEDIR=$(pwd -P)
export CCACHE_BASEDIR="${CCACHE_BASEDIR%/*}" CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1
exec ccache "$@"
