/* Lists every way to enter a piece, in each direction, and walks a marked grid. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* Tiles are {rows down, columns forward} from the entry circle; the other circle is last. */
struct way {
    char name;
    int size;
    int tile[4][2];
};

enum { WAYS = 6 };
enum { EMPTY, BLOCKED, COVERED };

static const struct way RIGHTWARD[WAYS] = {
    {'A', 3, {{0, 0}, {0, 1}, {0, 2}}},
    {'B', 3, {{0, 0}, {1, 0}, {2, 0}}},
    {'B', 3, {{0, 0}, {-1, 0}, {-2, 0}}},
    {'C', 3, {{0, 0}, {1, 0}, {1, 1}}},
    {'D', 4, {{0, 0}, {0, 1}, {1, 1}, {2, 1}}},
    {'E', 4, {{0, 0}, {0, 1}, {1, 1}, {1, 2}}},
};
static const struct way LEFTWARD[WAYS] = {
    {'A', 3, {{0, 0}, {0, 1}, {0, 2}}},
    {'B', 3, {{0, 0}, {1, 0}, {2, 0}}},
    {'B', 3, {{0, 0}, {-1, 0}, {-2, 0}}},
    {'C', 3, {{0, 0}, {0, 1}, {-1, 1}}},
    {'D', 4, {{0, 0}, {-1, 0}, {-2, 0}, {-2, 1}}},
    {'E', 4, {{0, 0}, {0, 1}, {-1, 1}, {-1, 2}}},
};

static char grid[30][60]; /* columns count from the starting side */
static int rows, cols;

static bool fits(const struct way *way, int row, int col) {
    int in_first = 0, in_last = 0;
    for (int i = 0; i < way->size; i++) {
        int r = row + way->tile[i][0], c = col + way->tile[i][1];
        if (r < 0 || r >= rows || c >= cols || grid[r][c] != EMPTY)
            return false;
        if (i > 0 && c > 0 && grid[r][c - 1] == COVERED)
            return false;
        in_first += c == 0;
        in_last += c == cols - 1;
    }
    return in_first <= 1 && in_last <= 1;
}

static void walk(const struct way *ways, int start_row) {
    int exits[2] = {start_row, start_row};
    int col = 0, skipped = 0;
    for (int turn = 0; col < cols && skipped < 5; turn++) {
        const struct way *way = NULL;
        int row = 0;
        for (int w = 0; w < WAYS; w++)
            for (int e = 0; e < 2; e++)
                if (ways[w].name == 'A' + turn % 5 && fits(&ways[w], exits[e], col)) {
                    way = &ways[w];
                    row = exits[e];
                }
        if (!way) {
            skipped++;
            continue;
        }
        skipped = 0;
        putchar(way->name);
        for (int i = 0; i < way->size; i++)
            grid[row + way->tile[i][0]][col + way->tile[i][1]] = COVERED;
        const int *last = way->tile[way->size - 1];
        exits[0] = row + last[0];
        exits[1] = way->name == 'B' ? row : exits[0];
        col += last[1] + 1;
    }
    putchar('\n');
}

int main(void) {
    int start, blocked;
    while (scanf("%d %d %d %d", &rows, &cols, &start, &blocked) == 4) {
        bool leftward = start % cols == 0;
        memset(grid, EMPTY, sizeof grid);
        while (blocked-- > 0) {
            int cell;
            if (scanf("%d", &cell) != 1)
                return 1;
            int c = (cell - 1) % cols;
            grid[(cell - 1) / cols][leftward ? cols - 1 - c : c] = BLOCKED;
        }
        walk(leftward ? LEFTWARD : RIGHTWARD, (start - 1) / cols);
    }
    return 0;
}
