/* Tries the central person on every seat, and prints the numbering. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

struct person {
    char name;
    int row, col; /* relative to the central person */
};

static char hall[30][32];
static struct person people[26];
static int width, height, count;

static bool fits(int row, int col) {
    for (int i = 0; i < count; i++) {
        int r = row + people[i].row, c = col + people[i].col;
        if (r < 0 || r >= height || c < 0 || c >= width || hall[r][c] != '.')
            return false;
    }
    return true;
}

static void show(int row, int col) {
    char seated[30][32];
    memcpy(seated, hall, sizeof hall);
    for (int i = 0; i < count; i++)
        seated[row + people[i].row][col + people[i].col] = people[i].name;
    putchar(' ');
    for (int c = 0; c < width; c++)
        putchar('0' + c % 10);
    putchar('\n');
    for (int r = 0; r < height; r++)
        printf("%d%s\n", r % 10, seated[r]);
    puts("----------");
}

int main(void) {
    int rules;
    if (scanf("%d %d", &width, &height) != 2)
        return 1;
    for (int r = 0; r < height; r++)
        if (scanf("%31s", hall[r]) != 1)
            return 1;
    if (scanf("%d %c", &rules, &people[0].name) != 2)
        return 1;
    for (count = 1; count <= rules; count++) {
        char name, side, other;
        if (scanf(" %c%c%c", &name, &side, &other) != 3)
            return 1;
        int i = 0;
        while (people[i].name != other)
            i++;
        people[count].name = name;
        people[count].row = people[i].row + (side == 'B') - (side == 'A');
        people[count].col = people[i].col + (side == 'R') - (side == 'L');
    }

    int total = 0;
    for (int row = 0; row < height; row++)
        for (int col = 0; col < width; col++)
            if (fits(row, col)) {
                show(row, col);
                total++;
            }
    printf("%d\n", total);
    return 0;
}
