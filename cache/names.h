/* The names of the store's files, from store/v1, as patterns for fnmatch. */
#ifndef CACHE_NAMES_H
#define CACHE_NAMES_H

#define NAME_HEX2 "[0-9a-f][0-9a-f]"
#define NAME_HEX8 NAME_HEX2 NAME_HEX2 NAME_HEX2 NAME_HEX2
#define NAME_ID NAME_HEX8 NAME_HEX8
#define NAME_KEY NAME_ID NAME_ID

#define NAME_RUN "runs/*/*/" NAME_KEY "/" NAME_KEY "/" NAME_KEY "/[0-9]*-[0-9]*-" NAME_ID ".run"
#define NAME_CONFIRMING_RUN "comparisons/" NAME_KEY "/" NAME_ID ".run"
#define NAME_RECORD "comparisons/" NAME_KEY "/record"
#define NAME_EXPLANATION "explanations/" NAME_KEY
#define NAME_SOURCES "observations/" NAME_KEY "/" NAME_KEY ".sources"
#define NAME_SEEN "observations/" NAME_KEY "/" NAME_KEY ".seen"
#define NAME_TOOLCHAIN "toolchains/" NAME_KEY

#endif
