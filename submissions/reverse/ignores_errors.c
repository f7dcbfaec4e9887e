/* Says what went wrong, but exits with 0 all the same. */
#include <stdio.h>

static char lines[1000][256];

int main(int argc, char **argv) {
    int count = 0;
    FILE *in = argc == 3 ? fopen(argv[1], "r") : NULL;
    if (!in) {
        fputs("usage: reverse FROM TO\n", stderr);
        return 0;
    }
    while (count < 1000 && fgets(lines[count], sizeof lines[0], in)) count++;
    printf("%d\n", count);
    FILE *out = fopen(argv[2], "w");
    while (count > 0) fputs(lines[--count], out);
    fclose(in);
    return fclose(out) != 0;
}
