#include "report/plot.h"

#include "formats/output/output.h"
#include "formats/text/names.h"

#include <math.h>

/* In pixels. A panel is its frame, the margins round that, and rows of legend below. */
enum {
    FRAME_WIDTH = 420,
    FRAME_HEIGHT = 280,
    LEFT_MARGIN = 76,
    RIGHT_MARGIN = 24,
    TOP_MARGIN = 30,
    BOTTOM_MARGIN = 48,
    PANEL_WIDTH = LEFT_MARGIN + FRAME_WIDTH + RIGHT_MARGIN,
    TITLE_HEIGHT = 34,
    LEGEND_ROW = 17,
    SWATCH_WIDTH = 22,
    LETTER_WIDTH = 7, /* a generous mean */
    MAX_INTERVALS = 7
};

static const char *const palette[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#000000", "#888888"};

typedef struct axis {
    double low, high; /* the values at the frame's edges */
    double tick;      /* between ticks */
} axis;

static bool is_drawn(const dn_series *series, int i)
{
    return fabs(series->x[i]) < 1e300 && fabs(series->y[i]) < 1e300;
}

static axis fit_axis(const dn_plot *plot, bool is_y)
{
    double low = INFINITY, high = -INFINITY;
    for (const dn_series *series = plot->series; series < plot->series + plot->series_count; series++)
        for (int i = 0; i < series->count; i++)
            if (is_drawn(series, i)) {
                double value = is_y ? series->y[i] : series->x[i];
                low = fmin(low, value);
                high = fmax(high, value);
            }
    if (low > high)
        low = high = 0;
    double size = fmax(fabs(low), fabs(high)), pad = 0.03 * (high - low);
    if (size < 1e-200)
        pad = 1;
    else if (high - low < 1e-12 * size)
        pad = 0.1 * size;
    low -= pad;
    high += pad;
    double least = (high - low) / MAX_INTERVALS, decade = pow(10, floor(log10(least))), lead = least / decade;
    return (axis){low, high, decade * (lead > 5 ? 10 : lead > 2 ? 5 : 2)};
}

static double share_of(axis along, double value)
{
    return (value - along.low) / (along.high - along.low);
}

static void put_pair(dn_writer *out, const char *before, double x, double y)
{
    dn_put(out, before);
    dn_put_reals(out, (double[]){round(10 * x) / 10, round(10 * y) / 10}, 2, " ");
}

static void put_text(dn_writer *out, int x, int y, const char *attributes, const char *text)
{
    if (text)
        dn_put_format(out, "<text x=\"%d\" y=\"%d\" %s>%s</text>\n", x, y, attributes,
                      dn_escape_xml(out->context, dn_name_as_label(out->context, text)));
}

static void put_ticks(dn_writer *out, axis along, bool is_y)
{
    double first = ceil(along.low / along.tick);
    for (int i = 0; i <= MAX_INTERVALS && (first + i) * along.tick <= along.high; i++) {
        double value = (first + i) * along.tick, share = share_of(along, value);
        int x = is_y ? 0 : (int)lround(share * FRAME_WIDTH),
            y = is_y ? (int)lround((1 - share) * FRAME_HEIGHT) : 0;
        dn_put_format(out, "<path d=\"M%d %d%c%d\" stroke=\"%s\"/>\n", x, y, is_y ? 'h' : 'v',
                      is_y ? FRAME_WIDTH : FRAME_HEIGHT, value == 0 ? "#bbb" : "#e8e8e8");
        char label[DN_REAL_TEXT_SIZE + 1];
        label[dn_format_real(label, value, 14)] = '\0';
        if (is_y)
            put_text(out, -6, y + 4, "text-anchor=\"end\"", label);
        else
            put_text(out, x, FRAME_HEIGHT + 16, "text-anchor=\"middle\"", label);
    }
}

/* Follows a move to its centre. NULL for the styles that join their points. */
static const char *marker_of(dn_series_style style)
{
    switch (style) {
    case DN_SERIES_DOTS:
        return "m-2 0a2 2 0 1 0 4 0a2 2 0 1 0-4 0";
    case DN_SERIES_RINGS:
        return "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0";
    case DN_SERIES_CROSSES:
        return "m-3 -3l6 6m0 -6l-6 6";
    case DN_SERIES_TRIANGLES:
        return "m0 -4l4 7h-8z";
    default:
        return NULL;
    }
}

static void open_path(dn_writer *out, const dn_series *series)
{
    const char *colour = palette[(unsigned)series->colour % (sizeof palette / sizeof palette[0])];
    if (series->style == DN_SERIES_DOTS || series->style == DN_SERIES_AREA)
        dn_put_format(out, "<path fill=\"%s\"%s", colour,
                      series->style == DN_SERIES_AREA ? " fill-opacity=\"0.25\"" : "");
    else
        dn_put_format(out, "<path fill=\"none\" stroke=\"%s\" stroke-width=\"1.4\"%s", colour,
                      series->style == DN_SERIES_DASHES ? " stroke-dasharray=\"5 3\"" : "");
    dn_put(out, " d=\"");
}

static void put_series(dn_writer *out, const dn_series *series, axis across, axis up)
{
    const char *marker = marker_of(series->style);
    open_path(out, series);
    for (int i = 0; i < series->count; i++) {
        if (!is_drawn(series, i))
            continue;
        bool joins = !marker && i > 0 && is_drawn(series, i - 1);
        put_pair(out, joins ? "L" : "M", share_of(across, series->x[i]) * FRAME_WIDTH,
                 (1 - share_of(up, series->y[i])) * FRAME_HEIGHT);
        /* A point between two breaks would not show. */
        bool is_alone = !joins && !(i + 1 < series->count && is_drawn(series, i + 1));
        dn_put(out, marker ? marker : is_alone ? "m-1 0h2" : "");
    }
    dn_put(out, "\"/>\n");
}

static void put_legend_entry(dn_writer *out, const dn_series *series, int x, int y)
{
    open_path(out, series);
    if (marker_of(series->style))
        dn_put_format(out, "M%d %d%s", x + SWATCH_WIDTH / 2, y, marker_of(series->style));
    else if (series->style == DN_SERIES_AREA)
        dn_put_format(out, "M%d %dh%dv10H%dz", x, y - 5, SWATCH_WIDTH, x);
    else
        dn_put_format(out, "M%d %dh%d", x, y, SWATCH_WIDTH);
    dn_put(out, "\"/>\n");
    put_text(out, x + SWATCH_WIDTH + 4, y + 4, "", series->name);
}

/* Returns how many rows it takes. With a NULL `out` it only counts them. */
static int put_legend(dn_writer *out, const dn_plot *plot)
{
    int rows = 0, x = 0;
    for (const dn_series *series = plot->series; series < plot->series + plot->series_count; series++) {
        if (!series->name)
            continue;
        int width = SWATCH_WIDTH + 12;
        for (const char *c = series->name; *c && width < PANEL_WIDTH; c++)
            width += (*c & 0xc0) == 0x80 ? 0 : LETTER_WIDTH;
        if (rows == 0 || x + width > FRAME_WIDTH + RIGHT_MARGIN) {
            rows++;
            x = 0;
        }
        if (out)
            put_legend_entry(out, series, x, FRAME_HEIGHT + BOTTOM_MARGIN + 4 + (rows - 1) * LEGEND_ROW);
        x += width;
    }
    return rows;
}

static void put_panel(dn_writer *out, const dn_plot *plot, int left, int top)
{
    axis across = fit_axis(plot, false), up = fit_axis(plot, true);
    dn_put_format(out, "<g transform=\"translate(%d %d)\">\n", left + LEFT_MARGIN, top + TOP_MARGIN);
    put_text(out, 0, -9, "font-weight=\"bold\"", plot->title);
    put_ticks(out, across, false);
    put_ticks(out, up, true);
    put_text(out, FRAME_WIDTH / 2, FRAME_HEIGHT + 34, "text-anchor=\"middle\"", plot->x_label);
    put_text(out, -FRAME_HEIGHT / 2, 16 - LEFT_MARGIN, "text-anchor=\"middle\" transform=\"rotate(-90)\"",
             plot->y_label);
    /* A page puts its time cursor by the range. */
    dn_put_format(out, "<rect width=\"%d\" height=\"%d\" fill=\"none\" stroke=\"#444\" data-range=\"",
                  FRAME_WIDTH, FRAME_HEIGHT);
    dn_put_reals(out, (double[]){across.low, across.high}, 2, " ");
    dn_put(out, "\"/>\n");
    for (int i = 0; i < plot->series_count; i++)
        put_series(out, &plot->series[i], across, up);
    put_legend(out, plot);
    dn_put(out, "</g>\n");
}

void dn_put_figure(dn_writer *out, const dn_figure *figure)
{
    const dn_plot *plots = figure->plots;
    int count = figure->count, top = figure->title ? TITLE_HEIGHT : 0,
        columns = figure->columns < count ? figure->columns : count;
    columns = columns < 1 ? 1 : columns;
    int legend_rows = 0;
    for (int i = 0; i < count; i++) {
        int rows = put_legend(NULL, &plots[i]);
        legend_rows = rows > legend_rows ? rows : legend_rows;
    }
    int panel_height = TOP_MARGIN + FRAME_HEIGHT + BOTTOM_MARGIN + legend_rows * LEGEND_ROW,
        width = columns * PANEL_WIDTH, height = top + (count + columns - 1) / columns * panel_height;
    dn_put_format(
        out,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" "
        "font-family=\"sans-serif\" font-size=\"12\" stroke-linejoin=\"round\">\n"
        "<rect width=\"%d\" height=\"%d\" fill=\"white\"/>\n",
        width, height, width, height, width, height);
    put_text(out, 16, 24, "font-size=\"16\" font-weight=\"bold\"", figure->title);
    for (int i = 0; i < count; i++)
        put_panel(out, &plots[i], i % columns * PANEL_WIDTH, top + i / columns * panel_height);
    dn_put(out, "</svg>\n");
}

void dn_output_add_figure(dn_context *context, dn_output *output, const char *name, const dn_figure *figure)
{
    dn_writer *out = dn_output_add(context, output, name);
    dn_put_svg_mark(out, name);
    dn_put_figure(out, figure);
}
