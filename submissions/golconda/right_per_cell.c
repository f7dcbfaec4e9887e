/* Asks of every cell, with modular arithmetic, whether a man stands there. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

struct layer {
    int x, y, often;
};

static int mod(int a, int m) {
    return (a % m + m) % m;
}

static bool man_at(const struct layer *layer, int x, int y) {
    int f = layer->often;
    int dx = mod(x - layer->x, 2 * f), dy = mod(y - layer->y, f);
    return (dx == 0 && dy == 0) || (dx == f && dy == f / 2);
}

static char mark_at(const struct layer *layers, int x, int y) {
    if (man_at(&layers[0], x, y))
        return 'O';
    if (man_at(&layers[0], x, y - 1))
        return 'A';
    if (man_at(&layers[1], x, y))
        return '!';
    return man_at(&layers[2], x, y) ? '.' : ' ';
}

int main(void) {
    struct layer layers[3] = {0};
    int width = 0, height = 0, value;
    char key[32];
    while (scanf(" %*[{,] \"%31[^\"]\" :%d", key, &value) == 2) {
        if (strcmp(key, "width") == 0)
            width = value;
        else if (strcmp(key, "height") == 0)
            height = value;
        else if (strcmp(key + 1, "_men_x") == 0)
            layers[key[0] - '1'].x = value;
        else if (strcmp(key + 1, "_men_y") == 0)
            layers[key[0] - '1'].y = value;
        else
            layers[key[0] - '1'].often = value;
    }

    for (int y = 0; y < height; y++) {
        if (y > 0)
            putchar('\n');
        for (int x = 0; x < width; x++)
            putchar(mark_at(layers, x, y));
    }
    return 0;
}
