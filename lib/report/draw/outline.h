/* A report that is a verdict and some titled parts, drawn alike for a terminal, as Markdown and for
 * a page's script. All its text is plain, not yet escaped. */
#ifndef REPORT_DRAW_OUTLINE_H
#define REPORT_DRAW_OUTLINE_H

#include <jansson.h>

#include "report/draw/grid.h"

/* Whatever is empty or NULL is left out. */
struct part {
    const char *title;
    struct grid facts; /* rows of a name and a text; one without a name goes on from the last */
    struct grid table;
    struct grid reasons; /* rows of a subject and what is said of it */
    const char *remark;
    const char *code; /* lines to be copied: valid UTF-8 without control characters, drawn as is */
};

/* Start from outline_new. */
struct outline {
    struct arena *arena;
    enum tone tone;
    const char *word;  /* "CULPRIT" */
    const char *title; /* may be NULL for a terminal */
    const char *headline;
    struct part *parts;
    size_t part_count;
    struct grid facts;
    struct strlist notes; /* a terminal gets these from the console instead */
};

/* An empty grid of facts. */
struct grid outline_facts(struct arena *arena);

struct outline outline_new(struct arena *arena);
/* Valid until the next call. */
struct part *outline_add_part(struct outline *outline, const char *title);
/* Puts these around the remark of each part that has one. */
void outline_wrap_remarks(struct outline *outline, const char *before, const char *after);

/* These append to `out`. */
void outline_terminal(struct buffer *out, const struct outline *outline, bool colour);
void outline_markdown(struct buffer *out, const struct outline *outline);
/* All that follows the verdict. `heading` starts each title, as "##" does. */
void outline_markdown_body(struct buffer *out, const struct outline *outline, const char *heading);
/* A new reference, with members named as above. */
json_t *outline_page_data(const struct outline *outline);

/* Removes <stem>.json, <stem>.md and <stem>.html. */
int outline_clear(const char *stem, struct error *err);

/* As for html_write; {0} is no page. */
struct outline_page {
    const char *scripts;
    json_t *data;
};

/* Writes <stem>.html, <stem>.md and, last, <stem>.json, in a folder that exists. Of two processes
 * at once, one's files stay. Releases the page's data. */
int outline_write(const char *stem, const struct outline *outline, json_t *json,
                  struct outline_page page, struct error *err);

#endif
