/* A sweep as curves over two logarithmic axes. */
#include "sweeps.h"

#include "fabdiag/results/speed.h"
#include "html.h"

#include <math.h>

enum {
    WIDTH = 560,
    LEFT = 80,
    RIGHT = WIDTH - 24,
    TOP = 22,
    BOTTOM = 280,
    LINE_HEIGHT = 18,
    MOST_SIZE_LABELS = 7,
};

/* Okabe and Ito's, which stay apart for the colour-blind. */
static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#000000"};

/* The logarithms of the ends of each. */
struct axes {
    double left;
    double right;
    double bottom;
    double top;
};

/* An empty message sits where one of half a byte would. */
static double log_of_size(uint64_t size)
{
    return size ? log2((double)size) : -1;
}

static double x_of(struct axes axes, uint64_t size)
{
    return LEFT + (log_of_size(size) - axes.left) / (axes.right - axes.left) * (RIGHT - LEFT);
}

static double y_of(struct axes axes, double value)
{
    return BOTTOM - (log10(value) - axes.bottom) / (axes.top - axes.bottom) * (BOTTOM - TOP);
}

static struct axes fit_axes(const struct sweep *sweep)
{
    struct axes axes = {log_of_size(sweep->sizes.items[0]),
                        log_of_size(sweep->sizes.items[sweep->sizes.count - 1]), INFINITY,
                        -INFINITY};
    ARRAY_EACH(series, sweep->series) {
        ARRAY_EACH(point, series->points) {
            axes.bottom = fmin(axes.bottom, floor(log10(point->value)));
            axes.top = fmax(axes.top, floor(log10(point->value)) + 1);
        }
    }
    return axes;
}

static void print_label(FILE *stream, double x, double y, const char *attributes, const char *text)
{
    html_element(stream, phrase("text x=\"%.1f\" y=\"%.1f\" %s", x, y, attributes).text, text);
}

static void print_grid(FILE *stream, const struct sweep *sweep, struct axes axes)
{
    for (int power = (int)axes.bottom; power <= (int)axes.top; power++) {
        double y = y_of(axes, pow(10, power));
        fprintf(stream, "<path class=\"grid\" d=\"M%d %.1fH%d\"/>\n", LEFT, y, RIGHT);
        print_label(stream, LEFT - 6, y + 4, "text-anchor=\"end\"",
                    speed_text(sweep->kind, pow(10, power)).text);
    }
    double last_x = -INFINITY;
    ARRAY_EACH(size, sweep->sizes) {
        double x = x_of(axes, *size);
        if (x - last_x < (double)(RIGHT - LEFT) / MOST_SIZE_LABELS)
            continue;
        fprintf(stream, "<path class=\"grid\" d=\"M%.1f %dV%d\"/>\n", x, TOP, BOTTOM);
        print_label(stream, x, BOTTOM + LINE_HEIGHT, "text-anchor=\"middle\"",
                    text_size(*size).text);
        last_x = x;
    }
}

static void print_threshold(FILE *stream, const struct sweep *sweep, struct axes axes)
{
    double x = x_of(axes, sweep->threshold);
    if (!sweep->threshold || x < LEFT || x > RIGHT)
        return;
    fprintf(stream, "<path class=\"threshold\" d=\"M%.1f %dV%d\"/>\n", x, TOP - 4, BOTTOM);
    print_label(stream, fmin(x, RIGHT - 70), TOP - 8, "text-anchor=\"middle\"",
                phrase("rendezvous from %s", text_size(sweep->threshold).text).text);
}

static void print_series(FILE *stream, const struct sweep *sweep, size_t index, struct axes axes)
{
    const struct sweep_series *series = &sweep->series.items[index];
    const char *colour = colours[index % COUNT_OF(colours)];
    fprintf(stream,
            "<g fill=\"%s\">\n<polyline fill=\"none\" stroke=\"%s\" stroke-width=\"2\" points=\"",
            colour, colour);
    ARRAY_EACH(point, series->points)
        fprintf(stream, "%.1f,%.1f ", x_of(axes, point->size), y_of(axes, point->value));
    fputs("\"/>\n", stream);
    ARRAY_EACH(point, series->points) {
        fprintf(stream, "<circle r=\"3\" cx=\"%.1f\" cy=\"%.1f\">", x_of(axes, point->size),
                y_of(axes, point->value));
        html_element(stream, "title",
                     phrase("%s: %s", text_size(point->size).text,
                            speed_text(sweep->kind, point->value).text)
                         .text);
        fputs("</circle>\n", stream);
    }
    print_label(stream, LEFT, BOTTOM + ((double)index + 2.5) * LINE_HEIGHT, "font-weight=\"600\"",
                series->label);
    fputs("</g>\n", stream);
}

void sweep_print_curves(FILE *stream, const struct sweep *sweep)
{
    struct axes axes = fit_axes(sweep);
    size_t height = BOTTOM + (sweep->series.count + 2) * LINE_HEIGHT;
    fprintf(stream, "<svg role=\"img\" width=\"%d\" viewBox=\"0 0 %d %zu\">\n", WIDTH, WIDTH,
            height);
    print_grid(stream, sweep, axes);
    print_threshold(stream, sweep, axes);
    for (size_t i = 0; i < sweep->series.count; i++)
        print_series(stream, sweep, i, axes);
    fputs("</svg>\n", stream);
}
