/* Line plots as SVG. */
#ifndef DN_REPORT_PLOT_H
#define DN_REPORT_PLOT_H

#include "formats/output/output.h"

/* Okabe and Ito's palette, which colour-blind readers can tell apart. */
enum {
    DN_BLUE,
    DN_RED,
    DN_GREEN,
    DN_PINK,
    DN_ORANGE,
    DN_SKY,
    DN_BLACK,
    DN_GREY
};

typedef enum dn_series_style {
    DN_SERIES_LINE,
    DN_SERIES_DASHES,
    DN_SERIES_DOTS,
    DN_SERIES_RINGS,
    DN_SERIES_CROSSES,
    DN_SERIES_TRIANGLES,
    DN_SERIES_AREA /* a filled polygon */
} dn_series_style;

typedef struct dn_series {
    const char *name;    /* for the legend; may be NULL */
    const double *x, *y; /* NaN breaks a line */
    int count;
    dn_series_style style;
    int colour; /* an index into the palette, which repeats */
} dn_series;

typedef struct dn_plot {
    const char *title, *x_label, *y_label; /* a label has its unit */
    const dn_series *series;
    int series_count;
} dn_plot;

typedef struct dn_figure {
    const char *title; /* may be NULL */
    const dn_plot *plots;
    int count, columns;
} dn_figure;

/* One whole file that carries our mark. */
void dn_put_figure(dn_writer *out, const dn_figure *figure);
void dn_output_add_figure(dn_context *context, dn_output *output, const char *name, const dn_figure *figure);

#endif
