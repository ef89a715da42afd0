/* A report as one HTML file. The page is the files of web/, and its script draws it from the JSON that is
 * gathered here. Nothing of the user's is ever markup. */
#ifndef DN_REPORT_PAGE_H
#define DN_REPORT_PAGE_H

#include "formats/output/output.h"
#include "formats/output/seal.h"
#include "formats/text/json_out.h"
#include "report/plot.h"

extern const char dn_page_template[], dn_page_style[], dn_page_script[];

typedef struct dn_page {
    dn_context *context;
    const char *title;
    dn_writer data;
    dn_json_out json; /* open on the root object; give it no user's text */
    bool is_cut;      /* something was left out, for size */
} dn_page;

/* `kind` names the script's entry in web/pages/start.js. */
dn_page *dn_page_create(dn_context *context, const char *kind, const char *title);

/* Whether this many more bytes of arrays keep the file under 10 MB. If not, the page will say that it is
 * incomplete. Ask before each item of which there may be many. */
bool dn_page_has_room(dn_page *page, size_t bytes);

/* A long text is cut short. */
void dn_page_text(dn_page *page, const char *key, const char *text);

/* Takes the JSON in a writer in memory. Long texts and lists are cut short. */
void dn_page_json(dn_page *page, const char *key, dn_writer *json);

typedef enum dn_page_precision {
    DN_PAGE_COARSE = 2, /* bytes a number, over the range of its column */
    DN_PAGE_FINE = 4
} dn_page_precision;

/* Rows of `columns` numbers, at most 16. What is not finite becomes NaN. */
void dn_page_numbers(dn_page *page, const char *key, const double *values, size_t rows, int columns,
                     dn_page_precision precision);
void dn_page_indices(dn_page *page, const char *key, const uint32_t *values, size_t count);

/* An object with the title, and as many of the plots as there is room for. */
void dn_page_figure(dn_page *page, const char *key, const dn_figure *figure);

/* Ends the page. */
void dn_put_page(dn_writer *out, dn_page *page);

#endif
