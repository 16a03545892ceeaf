#!/bin/sh
# Prints the library's version.
sed -n 's/^#define BALE_VERSION "\(.*\)"/\1/p' "$(dirname "$0")/../include/bale/common.h"
