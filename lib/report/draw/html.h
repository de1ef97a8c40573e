/* One offline HTML file: the kit (web/), a page's script and its data. The kit's functions are
 * described in its files, starting from web/main.js. */
#ifndef REPORT_DRAW_HTML_H
#define REPORT_DRAW_HTML_H

#include <jansson.h>

#include "report/draw/grid.h"

/* Writes the file whole or not at all, and releases `data`, which the script gets from pageData().
 * `scripts` is the embedded folder of the page's JavaScript and CSS, ending in '/'; its main.js
 * runs last. `title` is all that a reader without scripts sees, so it should hold the verdict. No
 * text in `title` or `data` can become markup. */
int html_write(const char *path, const char *title, const char *scripts, json_t *data,
               struct error *err);

/* Each of the following gives a new reference. */

/* Any bytes, with control characters spelled out; NULL gives null. */
json_t *html_text(const char *text);
json_t *html_texts(const struct strlist *texts);
/* The kit's Tone. */
json_t *html_tone(enum tone tone);
/* For gridTable(); and for factList(), of a grid whose rows are a name and a text. */
json_t *html_grid(const struct grid *grid);
json_t *html_facts(const struct grid *grid);
/* For unpack(): a long column, exact, and far quicker to write and load than a JSON array. */
json_t *html_numbers(const double *numbers, size_t count);

#endif
